package store

import (
	"sort"

	"redlane/engine/resp"
	"redlane/engine/wire"
)

const setMemberOverhead = 48

// A Set is a collection of distinct strings. While small it has Redis's order:
// ascending for integers alone, and otherwise that of arrival.
type Set struct {
	members  Dict[struct{}]
	bytes    int
	encoding Encoding
}

// NewSet returns an empty Set.
func NewSet() *Set { return &Set{encoding: Intset} }

// SetOf returns a Set of the members, in their order unless all are integers.
func SetOf(members []string, limits *Limits) *Set {
	s := NewSet()
	for _, member := range members {
		if _, isInt := resp.ParseInt(member); !isInt {
			s.encoding = Listpack
		}
	}
	for _, member := range members {
		s.Add(member, limits)
	}
	return s
}

// Type is SetType.
func (*Set) Type() Type { return SetType }

// Len returns the number of members.
func (s *Set) Len() int { return s.members.Len() }

// Bytes returns what the set counts against maxmemory.
func (s *Set) Bytes() int { return s.bytes }

// Encoding returns the layout that Redis would use.
func (s *Set) Encoding() Encoding { return s.encoding }

// At returns the member at index, which must be in range.
func (s *Set) At(index int) string { return s.members.items[index].Key }

// Scan takes a step of SSCAN, as Dict.Scan does. Like Redis, it returns a compact set whole.
func (s *Set) Scan(cursor uint64, count int) (items []*Item[struct{}], next uint64) {
	if s.encoding != Hashtable {
		return s.members.items, 0
	}
	return s.members.Scan(cursor, count)
}

// Has reports whether member is in the set. A nil Set has no members.
func (s *Set) Has(member string) bool { return s != nil && s.members.Find(member) != nil }

// Expect updates the encoding for count members that are about to be added, the
// first of which is given. Like Redis, it assumes that they all differ.
func (s *Set) Expect(count int, first string, limits *Limits) {
	limit := limits.SetEntries
	if s.encoding == Intset {
		if _, isInt := resp.ParseInt(first); isInt || s.Len() > 0 {
			limit = limits.IntsetEntries
		}
	}
	if count > compactEntries(limit) {
		s.encoding = Hashtable
	}
}

// Add adds a member, and reports whether it is new.
func (s *Set) Add(member string, limits *Limits) bool {
	item := s.insert(member)
	if item == nil || s.encoding == Hashtable {
		return item != nil
	}
	if n, isInt := resp.ParseInt(member); isInt && s.encoding == Intset {
		s.members.move(item, sort.Search(int(item.at), func(i int) bool { return s.intAt(i) > n }))
		if s.Len() > compactEntries(limits.IntsetEntries) {
			s.encoding = Hashtable
		}
	} else if s.Len() > compactEntries(limits.SetEntries) || int64(len(member)) > limits.SetValue {
		s.encoding = Hashtable
	} else {
		s.encoding = Listpack
	}
	return true
}

// Remove removes a member, and reports whether it was there.
func (s *Set) Remove(member string) bool {
	if s.members.Delete(member) == nil {
		return false
	}
	s.bytes -= len(member) + setMemberOverhead
	return true
}

// Encode writes the contents.
func (s *Set) Encode(w *wire.Writer) {
	w.Byte(byte(s.encoding))
	w.Len(s.Len())
	for _, item := range s.members.items {
		w.Text(item.Key)
	}
}

func decodeSet(r *wire.Reader) *Set {
	s := &Set{encoding: Encoding(r.Byte())}
	count := r.Len()
	if s.encoding != Hashtable && (count > maxOrdered || s.encoding != Intset && s.encoding != Listpack) {
		r.Fail()
	}
	for i := 0; i < count && r.Err() == nil; i++ {
		member := View(r.Blob())
		n, isInt := resp.ParseInt(member)
		if s.insert(member) == nil || s.encoding == Intset && (!isInt || i > 0 && n < s.intAt(i-1)) {
			r.Fail()
		}
	}
	return s
}

// insert adds a member at the end and returns its item, or nil if it was there already.
func (s *Set) insert(member string) *Item[struct{}] {
	item, added := s.members.Put(member)
	if !added {
		return nil
	}
	s.bytes += len(member) + setMemberOverhead
	return item
}

func (s *Set) intAt(index int) int64 {
	n, _ := resp.ParseInt(s.At(index))
	return n
}
