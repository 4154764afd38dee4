package store

// Limits are the sizes at which Redis gives up a compact encoding. The
// structures here keep one layout at every size, but track the encoding that
// Redis would use: OBJECT ENCODING shows it, and it decides the order of elements.
type Limits struct {
	HashEntries, HashValue int64 // hash-max-listpack-entries and -value
	IntsetEntries          int64 // set-max-intset-entries
	SetEntries, SetValue   int64 // set-max-listpack-entries and -value
	ListSize               int64 // list-max-listpack-size: a count, or -1 to -5 for 4 to 64 KB
	SparseBytes            int64 // hll-sparse-max-bytes

	SortedSetEntries, SortedSetValue   int64 // zset-max-listpack-entries and -value
	StreamNodeEntries, StreamNodeBytes int64 // stream-node-max-entries and -bytes
	IdempotencySeconds, IdempotencyIDs int64 // stream-idmp-duration and -maxsize
}

// DefaultLimits returns Redis's defaults.
func DefaultLimits() Limits {
	return Limits{
		HashEntries: 512, HashValue: 64,
		IntsetEntries: 512, SetEntries: 128, SetValue: 64,
		ListSize:    -2,
		SparseBytes: 3000,

		SortedSetEntries: 128, SortedSetValue: 64,
		StreamNodeEntries: 100, StreamNodeBytes: 4096,
		IdempotencySeconds: 100, IdempotencyIDs: 100,
	}
}

// An Encoding is a layout that Redis gives a list, hash, set or sorted set. The numbers are stored: only append.
type Encoding uint8

// The encodings, which OBJECT ENCODING names.
const (
	Listpack   Encoding = iota // in order of arrival
	ListpackEx                 // a hash: fields with deadlines first, the soonest leading
	Intset                     // a set of integers, ascending
	Hashtable                  // in no promised order
	Quicklist                  // a long list
	Skiplist                   // a large sorted set
)

// String returns the name that OBJECT ENCODING gives.
func (e Encoding) String() string {
	return [...]string{"listpack", "listpackex", "intset", "hashtable", "quicklist", "skiplist"}[e]
}

// compactEntries caps a configured limit at the size up to which a Dict keeps its order.
func compactEntries(limit int64) int { return int(min(limit, maxOrdered)) }

// move puts item at the given position, and shifts those in between.
func (d *Dict[V]) move(item *Item[V], to int) {
	step := 1
	if to < int(item.at) {
		step = -1
	}
	for at := int(item.at); at != to; at += step {
		d.items[at] = d.items[at+step]
		d.items[at].at = int32(at)
	}
	d.items[to], item.at = item, int32(to)
}
