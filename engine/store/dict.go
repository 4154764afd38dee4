package store

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
)

const (
	// Up to this size a search of the items beats an index, and saves its memory.
	maxUnindexed = 8
	// Up to this size a deletion keeps the order, as Redis's small encodings do.
	maxOrdered = 512
)

// A Dict maps strings to values and keeps them in a dense sequence, so that
// iteration, random picks and SCAN are deterministic. New items go last. In a
// large Dict, the last item takes a deleted one's place.
// The zero value is an empty Dict.
type Dict[V any] struct {
	items []*Item[V]
	// index holds chains of items by their hash, and its length is a power of two. In wasm,
	// Go's own map takes three times as long over a short key.
	index []*Item[V]
}

// An Item is a key with its value. Its address is stable.
type Item[V any] struct {
	Key   string
	Value V
	at    int
	hash  uint32
	next  *Item[V]
}

// Len returns the number of items.
func (d *Dict[V]) Len() int { return len(d.items) }

// Items returns the items in order. The slice is the Dict's own, and is valid until it changes.
func (d *Dict[V]) Items() []*Item[V] { return d.items }

// Find returns the item for key, or nil.
func (d *Dict[V]) Find(key string) *Item[V] {
	if d.index == nil {
		for _, item := range d.items {
			if item.Key == key {
				return item
			}
		}
		return nil
	}
	hash := hashOf(key)
	item := *d.chain(hash)
	for item != nil && (item.hash != hash || item.Key != key) {
		item = item.next
	}
	return item
}

// Reserve makes room for n items in all.
func (d *Dict[V]) Reserve(n int) {
	if n > max(cap(d.items), maxUnindexed) {
		d.items = append(make([]*Item[V], 0, n), d.items...)
		d.reindex()
	}
}

// Put returns the item for key, after adding one with a zero value if there was none.
func (d *Dict[V]) Put(key string) (item *Item[V], added bool) {
	if item = d.Find(key); item != nil {
		return item, false
	}
	item = &Item[V]{Key: strings.Clone(key), at: len(d.items), hash: hashOf(key)}
	d.items = append(d.items, item)
	if len(d.items) > max(len(d.index), maxUnindexed) {
		d.reindex()
	} else if d.index != nil {
		d.link(item)
	}
	return item, true
}

// Delete removes key and returns its item, or nil if there was none.
func (d *Dict[V]) Delete(key string) *Item[V] {
	item := d.Find(key)
	if item == nil {
		return nil
	}
	if d.index != nil {
		link := d.chain(item.hash)
		for *link != item {
			link = &(*link).next
		}
		*link, item.next = item.next, nil
	}
	last := len(d.items) - 1
	if len(d.items) <= maxOrdered {
		for _, later := range d.items[item.at+1:] {
			later.at--
			d.items[later.at] = later
		}
	} else {
		d.items[item.at] = d.items[last]
		d.items[item.at].at = item.at
	}
	d.items[last] = nil
	d.items = d.items[:last]
	if cap(d.items) > maxOrdered && len(d.items) < cap(d.items)/8 { // slices never shrink by themselves
		d.items = slices.Clone(d.items)
		d.reindex()
	}
	return item
}

// Scan returns up to count items and the cursor of the next call. A scan begins
// and ends at cursor 0. It walks from the end to the start, and items only ever
// move towards the start, so it misses none that stayed throughout.
func (d *Dict[V]) Scan(cursor uint64, count int) (items []*Item[V], next uint64) {
	end := len(d.items)
	if cursor != 0 && cursor < uint64(end) {
		end = int(cursor)
	}
	start := max(end-count, 0)
	return d.items[start:end], uint64(start)
}

func (d *Dict[V]) chain(hash uint32) **Item[V] { return &d.index[int(hash)&(len(d.index)-1)] }

func (d *Dict[V]) link(item *Item[V]) {
	first := d.chain(item.hash)
	item.next, *first = *first, item
}

func (d *Dict[V]) reindex() {
	d.index = make([]*Item[V], 1<<bits.Len(uint(cap(d.items)-1)))
	for _, item := range d.items {
		d.link(item)
	}
}

// hashSeed differs in each process, so that nobody can choose keys that collide. It has no effect
// but on speed, since nothing ever walks the index.
var hashSeed = maphash.String(maphash.MakeSeed(), "seed")

func hashOf(key string) uint32 {
	const odd = 0x9e3779b97f4a7c15
	h := hashSeed + uint64(len(key))*odd
	for ; len(key) >= 4; key = key[4:] {
		h = (h ^ uint64(key[0]) ^ uint64(key[1])<<8 ^ uint64(key[2])<<16 ^ uint64(key[3])<<24) * odd
		h ^= h >> 29
	}
	for i := range len(key) {
		h ^= uint64(key[i]) << (8 * i & 31)
	}
	h *= odd
	return uint32((h ^ h>>29) * odd >> 32)
}
