package store

import (
	"math/bits"
	"strings"

	"redlane/engine/resp"
	"redlane/engine/wire"
)

const (
	listElementOverhead = 16
	minRing             = 4
)

// An End is one of a list's two ends.
type End bool

// Head is the left end, with index 0, and Tail is the right.
const (
	Head End = false
	Tail End = true
)

// A List is a sequence of strings in a ring buffer: both ends and any index
// take constant time, and a change in the middle shifts the elements between it
// and an end. The zero value is an empty List.
type List struct {
	ring   []string // its length is a power of two
	head   int
	length int
	packed int // the bytes that the elements would take in a listpack
	long   bool
}

// Type is ListType.
func (*List) Type() Type { return ListType }

// Len returns the number of elements.
func (l *List) Len() int { return l.length }

// IsFresh reports whether the list could pass for a new one.
func (l *List) IsFresh() bool { return l.length == 0 && !l.long }

// Bytes returns what the list counts against maxmemory.
func (l *List) Bytes() int { return l.packed + l.length*listElementOverhead }

// At returns the element at index, which must be in range.
func (l *List) At(index int) string { return *l.slot(index) }

// Index returns the index of the element that lies distance away from an end.
func (l *List) Index(from End, distance int) int {
	if from == Head {
		return distance
	}
	return l.length - 1 - distance
}

// Set replaces the element at index, which must be in range.
func (l *List) Set(index int, element string) {
	slot := l.slot(index)
	l.packed += packedSize(element) - packedSize(*slot)
	*slot = strings.Clone(element)
}

// Push adds an element at an end.
func (l *List) Push(end End, element string) {
	if l.length == len(l.ring) {
		l.resize(max(2*l.length, minRing))
	}
	if end == Head {
		l.head = (l.head - 1) & (len(l.ring) - 1)
	}
	l.length++
	*l.slot(l.Index(end, 0)) = strings.Clone(element)
	l.packed += packedSize(element)
}

// Pop removes and returns the element at an end. The list must not be empty.
func (l *List) Pop(end End) string {
	slot := l.slot(l.Index(end, 0))
	element := *slot
	*slot = ""
	if end == Head {
		l.head = (l.head + 1) & (len(l.ring) - 1)
	}
	l.length--
	l.packed -= packedSize(element)
	if len(l.ring) > 16*minRing && l.length < len(l.ring)/4 {
		l.resize(len(l.ring) / 2)
	}
	return element
}

// Insert adds an element so that it has the given index.
func (l *List) Insert(index int, element string) {
	end, distance := Head, index
	if index > l.length/2 {
		end, distance = Tail, l.length-index
	}
	l.Push(end, element)
	for i := range distance {
		l.swap(l.Index(end, i), l.Index(end, i+1))
	}
}

// Remove deletes the first limit occurrences of element as seen from an end, and
// returns how many there were. It looks no further than the last of them.
func (l *List) Remove(from End, element string, limit int) (removed int) {
	reach := 0
	for distance := 0; distance < l.length && removed < limit; distance++ {
		if l.At(l.Index(from, distance)) == element {
			removed++
			reach = distance + 1
		}
	}
	// Gather the occurrences at the end that the search began at.
	free := reach - 1
	for distance := reach - 1; distance >= 0; distance-- {
		if l.At(l.Index(from, distance)) != element {
			l.swap(l.Index(from, distance), l.Index(from, free))
			free--
		}
	}
	for range removed {
		l.Pop(from)
	}
	return removed
}

// Encoding returns the layout that Redis would use.
func (l *List) Encoding() Encoding {
	if l.long {
		return Quicklist
	}
	return Listpack
}

// Expect updates the encoding for elements that are about to be added. Redis
// judges by their plain lengths, before it knows what they take when packed.
func (l *List) Expect(elements []string, limits *Limits) {
	if l.long {
		return
	}
	size := l.packed
	for _, element := range elements {
		size += len(element)
	}
	l.long = !fitsListpack(size, l.length+len(elements), 1, limits)
}

// Settle updates the encoding after a removal: a list is compact again at half the limit.
func (l *List) Settle(limits *Limits) {
	l.long = l.long && !fitsListpack(l.packed, l.length, 2, limits)
}

// Encode writes the contents.
func (l *List) Encode(w *wire.Writer) {
	w.Bool(l.long)
	w.Len(l.length)
	for i := range l.length {
		w.Text(l.At(i))
	}
}

func decodeList(r *wire.Reader) *List {
	l := &List{long: r.Bool()}
	for range r.Len() {
		l.Push(Tail, View(r.Blob()))
	}
	return l
}

func (l *List) slot(index int) *string { return &l.ring[(l.head+index)&(len(l.ring)-1)] }

func (l *List) swap(i, j int) {
	a, b := l.slot(i), l.slot(j)
	*a, *b = *b, *a
}

func (l *List) resize(size int) {
	ring := make([]string, size)
	copied := copy(ring[:l.length], l.ring[l.head:])
	copy(ring[copied:l.length], l.ring)
	l.ring, l.head = ring, 0
}

// fitsListpack reports whether count elements of the given packed size are within the limit over divisor.
func fitsListpack(packed, count, divisor int, limits *Limits) bool {
	const frame, safeBytes = 7, 8192
	if limits.ListSize < 0 {
		return frame+packed <= 2048<<-max(limits.ListSize, -5)/divisor
	}
	return int64(count) <= max(limits.ListSize, 1)/int64(divisor) && frame+packed <= safeBytes
}

// packedSize returns what an element takes in a listpack: a header, the text or
// a number in its place, and the length of those two for walking backwards.
func packedSize(element string) int {
	size := len(element)
	if size > 0 && element[0] <= '9' {
		if n, isInt := resp.ParseInt(element); isInt {
			return packedIntSize(n)
		}
	}
	switch {
	case size < 64:
		return size + 2
	case size < 4096:
		size += 2
	default:
		size += 5
	}
	return size + (bits.Len(uint(size))+6)/7
}

func packedIntSize(n int64) int {
	switch width := bits.Len64(uint64(n^n>>63)) + 1; {
	case n >= 0 && n < 128:
		return 2
	case width <= 13:
		return 3
	case width <= 32:
		return 2 + (width+7)/8
	default:
		return 10
	}
}
