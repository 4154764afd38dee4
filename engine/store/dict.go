package store

import (
	"slices"
	"strings"
)

const (
	// Up to this size a search of the items beats a map, and saves its memory.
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
	index map[string]*Item[V]
}

// An Item is a key with its value. Its address is stable.
type Item[V any] struct {
	Key   string
	Value V
	at    int
}

// Len returns the number of items.
func (d *Dict[V]) Len() int { return len(d.items) }

// Items returns the items in order. The slice is the Dict's own, and is valid until it changes.
func (d *Dict[V]) Items() []*Item[V] { return d.items }

// Find returns the item for key, or nil.
func (d *Dict[V]) Find(key string) *Item[V] {
	if d.index != nil {
		return d.index[key]
	}
	for _, item := range d.items {
		if item.Key == key {
			return item
		}
	}
	return nil
}

// Put returns the item for key, after adding one with a zero value if there was none.
func (d *Dict[V]) Put(key string) (item *Item[V], added bool) {
	if item = d.Find(key); item != nil {
		return item, false
	}
	item = &Item[V]{Key: strings.Clone(key), at: len(d.items)}
	d.items = append(d.items, item)
	if d.index != nil {
		d.index[item.Key] = item
	} else if len(d.items) > maxUnindexed {
		d.reindex()
	}
	return item, true
}

// Delete removes key and returns its item, or nil if there was none.
func (d *Dict[V]) Delete(key string) *Item[V] {
	item := d.Find(key)
	if item == nil {
		return nil
	}
	delete(d.index, key)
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
	if cap(d.items) > maxOrdered && len(d.items) < cap(d.items)/8 { // Go's maps and slices never shrink by themselves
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

func (d *Dict[V]) reindex() {
	d.index = make(map[string]*Item[V], len(d.items))
	for _, item := range d.items {
		d.index[item.Key] = item
	}
}
