package store

import (
	"container/heap"

	"redlane/engine/wire"
)

const (
	hashFieldOverhead = 80
	// MaxFieldDeadline is the latest deadline that Redis accepts for a field.
	MaxFieldDeadline = 1<<46 - 1
)

// A Hash maps names to fields, each of which may have a deadline. While small it
// has Redis's order: fields with deadlines first, the soonest leading, and then
// the others as they arrived. The zero value is an empty Hash.
type Hash struct {
	fields   Dict[Field]
	expiring fieldHeap
	bytes    int
	encoding Encoding
}

// A Field is what a hash holds under one name.
type Field struct {
	text     []byte
	deadline int64
	heapAt   int
}

// Text returns the field's value without copying it. It is valid until the field changes.
func (f *Field) Text() string { return View(f.text) }

// Deadline returns when the field expires, or 0 if it does not.
func (f *Field) Deadline() int64 { return f.deadline }

// Type is HashType.
func (*Hash) Type() Type { return HashType }

// Len returns the number of fields.
func (h *Hash) Len() int { return h.fields.Len() }

// Bytes returns what the hash counts against maxmemory.
func (h *Hash) Bytes() int { return h.bytes }

// Encoding returns the layout that Redis would use.
func (h *Hash) Encoding() Encoding { return h.encoding }

// At returns the name and field at index, which must be in range.
func (h *Hash) At(index int) (name string, field *Field) {
	item := h.fields.items[index]
	return item.Key, &item.Value
}

// Scan takes a step of HSCAN, as Dict.Scan does. Like Redis, it returns a compact hash whole.
func (h *Hash) Scan(cursor uint64, count int) (items []*Item[Field], next uint64) {
	if h.encoding != Hashtable {
		return h.fields.items, 0
	}
	return h.fields.Scan(cursor, count)
}

// Find returns the named field, or nil. A nil Hash has no fields.
func (h *Hash) Find(name string) *Field {
	if h != nil {
		if item := h.fields.Find(name); item != nil {
			return &item.Value
		}
	}
	return nil
}

// Expect updates the encoding for count fields that are about to be set. Like Redis, it assumes that they all differ.
func (h *Hash) Expect(count int, limits *Limits) {
	if count > compactEntries(limits.HashEntries) {
		h.encoding = Hashtable
	}
}

// Set gives a field its value, and reports whether the field is new.
func (h *Hash) Set(name, text string, keepDeadline bool, limits *Limits) (added bool) {
	item, added := h.put(name, text)
	if item.Value.deadline != 0 && !keepDeadline {
		h.setDeadline(item, 0)
	}
	if int64(max(len(name), len(text))) > limits.HashValue || added && h.Len() > compactEntries(limits.HashEntries) {
		h.encoding = Hashtable
	}
	return added
}

// Delete removes a field, and reports whether it was there.
func (h *Hash) Delete(name string) bool {
	item := h.fields.Delete(name)
	if item == nil {
		return false
	}
	if item.Value.deadline != 0 {
		heap.Remove(&h.expiring, item.Value.heapAt)
	}
	h.bytes -= len(name) + len(item.Value.text) + hashFieldOverhead
	return true
}

// ExpectDeadlines updates the encoding for a command that may set deadlines.
func (h *Hash) ExpectDeadlines() {
	if h.encoding == Listpack {
		h.encoding = ListpackEx
	}
}

// SetDeadline sets the deadline of a field that exists, or with 0 removes it.
func (h *Hash) SetDeadline(name string, deadline int64) {
	h.ExpectDeadlines()
	h.setDeadline(h.fields.Find(name), deadline)
}

// NextExpiry is the earliest deadline of a field, or 0 if none has one.
func (h *Hash) NextExpiry() int64 {
	if len(h.expiring) == 0 {
		return 0
	}
	return h.expiring[0].Value.deadline
}

// Expire removes the fields whose deadline is now or earlier.
func (h *Hash) Expire(now int64) {
	for len(h.expiring) > 0 && h.NextExpiry() <= now {
		h.Delete(h.expiring[0].Key)
	}
}

// Encode writes the contents.
func (h *Hash) Encode(w *wire.Writer) {
	w.Byte(byte(h.encoding))
	w.Len(h.Len())
	for _, item := range h.fields.items {
		w.Text(item.Key)
		w.Blob(item.Value.text)
		w.Uint(uint64(item.Value.deadline))
	}
}

func decodeHash(r *wire.Reader) *Hash {
	h := &Hash{encoding: Encoding(r.Byte())}
	count := r.Len()
	if h.encoding != Hashtable && (count > maxOrdered || h.encoding != Listpack && h.encoding != ListpackEx) {
		r.Fail()
	}
	for i := 0; i < count && r.Err() == nil; i++ {
		item, added := h.put(View(r.Blob()), View(r.Blob()))
		deadline := r.Uint()
		if !added || deadline > MaxFieldDeadline || deadline != 0 && h.encoding == Listpack {
			r.Fail()
		} else if deadline != 0 {
			item.Value.deadline = int64(deadline)
			heap.Push(&h.expiring, item)
		}
	}
	return h
}

func (h *Hash) put(name, text string) (item *Item[Field], added bool) {
	item, added = h.fields.Put(name)
	if added {
		h.bytes += len(name) + hashFieldOverhead
	}
	h.bytes += len(text) - len(item.Value.text)
	item.Value.text = overwrite(item.Value.text, text)
	return item, added
}

func (h *Hash) setDeadline(item *Item[Field], deadline int64) {
	if item.Value.deadline != 0 {
		heap.Remove(&h.expiring, item.Value.heapAt)
	}
	item.Value.deadline = deadline
	if deadline != 0 {
		heap.Push(&h.expiring, item)
	}
	if h.encoding != ListpackEx {
		return
	}
	position := h.Len() - 1
	if deadline != 0 {
		position = 0
		for _, other := range h.expiring {
			if other.Value.deadline < deadline {
				position++
			}
		}
	}
	h.fields.move(item, position)
}

// fieldHeap holds the fields that have deadlines, the soonest first. Names break
// ties, so that fields leave in the same order whatever the heap's history.
type fieldHeap []*Item[Field]

func (q *fieldHeap) Len() int { return len(*q) }

func (q *fieldHeap) Less(i, j int) bool {
	a, b := (*q)[i], (*q)[j]
	return a.Value.deadline < b.Value.deadline || a.Value.deadline == b.Value.deadline && a.Key < b.Key
}

func (q *fieldHeap) Swap(i, j int) {
	items := *q
	items[i], items[j] = items[j], items[i]
	items[i].Value.heapAt, items[j].Value.heapAt = i, j
}

func (q *fieldHeap) Push(x any) {
	item := x.(*Item[Field])
	item.Value.heapAt = len(*q)
	*q = append(*q, item)
}

func (q *fieldHeap) Pop() any {
	last := len(*q) - 1
	item := (*q)[last]
	(*q)[last] = nil
	*q = (*q)[:last]
	return item
}
