package store

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
	"unsafe"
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
	next  *Item[V] // what a search reads comes first, in one cache line
	hash  uint32
	at    int32
	Key   string
	Value V
}

// Len returns the number of items.
func (d *Dict[V]) Len() int { return len(d.items) }

// Items returns the items in order. The slice is the Dict's own, and is valid until it changes.
func (d *Dict[V]) Items() []*Item[V] { return d.items }

// Find returns the item for key, or nil.
func (d *Dict[V]) Find(key string) *Item[V] {
	if d.index == nil {
		for _, item := range d.items {
			if equal(item.Key, key) {
				return item
			}
		}
		return nil
	}
	hash := hashOf(key)
	item := *d.chain(hash)
	for item != nil && (item.hash != hash || !equal(item.Key, key)) {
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
	item = &Item[V]{Key: strings.Clone(key), hash: hashOf(key)}
	d.PutBack(item)
	return item, true
}

// PutBack adds an item that Delete returned. Its key must be absent.
func (d *Dict[V]) PutBack(item *Item[V]) {
	item.at = int32(len(d.items))
	d.items = append(d.items, item)
	if len(d.items) > max(len(d.index)/2, maxUnindexed) {
		d.reindex()
	} else if d.index != nil {
		d.link(item)
	}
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
	d.index = make([]*Item[V], 2<<bits.Len(uint(cap(d.items)-1)))
	for _, item := range d.items {
		d.link(item)
	}
}

// hashSeed differs in each process, so that nobody can choose keys that collide. It has no effect
// but on speed, since nothing ever walks the index.
var hashSeed = maphash.String(maphash.MakeSeed(), "seed")

func hashOf(key string) uint32 {
	const odd = 0x9e3779b97f4a7c15
	size := len(key)
	h := hashSeed + uint64(size)*odd
	switch {
	case size >= 8:
		// Half a word a round: a change in a whole word's top bit would pass the multiply alike for every seed.
		for at := 0; at < size-8; at += 4 {
			h = (h ^ uint64(wordAt[uint32](key, at))) * odd
			h ^= h >> 29
		}
		h ^= wordAt[uint64](key, size-8)
	case size >= 4:
		h ^= uint64(wordAt[uint32](key, 0))<<32 | uint64(wordAt[uint32](key, size-4))
	case size > 0:
		h ^= uint64(key[0])<<16 | uint64(key[size/2])<<8 | uint64(key[size-1])
	}
	h *= odd
	return uint32((h ^ h>>29) * odd >> 32)
}

// equal is a == b, which in wasm is a call that compares byte by byte.
func equal(a, b string) bool {
	switch size := len(a); {
	case size != len(b):
		return false
	case size < 4 || size > 16:
		return a == b
	case size < 8:
		return wordAt[uint32](a, 0) == wordAt[uint32](b, 0) && wordAt[uint32](a, size-4) == wordAt[uint32](b, size-4)
	default:
		return wordAt[uint64](a, 0) == wordAt[uint64](b, 0) && wordAt[uint64](a, size-8) == wordAt[uint64](b, size-8)
	}
}

// wordAt is one load, where package binary takes one for each byte in wasm. The word must lie within s.
func wordAt[Word uint32 | uint64](s string, at int) Word {
	return *(*Word)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), at))
}
