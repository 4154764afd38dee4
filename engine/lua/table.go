package lua

// A Table is gopher-lua's table, filled by rules of our own. The array part
// holds keys 1 to n and grows only at its end, so a far key costs one entry and
// does not count towards the length. Other keys are walked in the order in
// which they came. A removed key stays, holding nil, until its room is needed,
// so that a walk may clear the entries that it visits.

import (
	"iter"
	"slices"
)

// Table is a Lua table. Its methods are raw: they call no metamethod.
type Table struct {
	tableParts
	owner  *State // pays for growth; nil in a read-only table, which states may share
	cursor int32  // where in keys the latest Next stopped
	noList bool   // see DeclareNoList
	id     uint32 // stands in for an address
	census uint32 // the latest census that counted it
}

// Field is an entry of a read-only table.
type Field struct {
	Name  string
	Value Value
}

// ReadOnly returns a table that no script can change, so that states may share it.
func ReadOnly(fields ...Field) *Table {
	t := &Table{tableParts: tableParts{metatable: Nil}}
	for _, field := range fields {
		t.setHashed(String(field.Name), field.Value)
	}
	return t
}

// NewTable returns an empty table with room for a list of the given length.
func (s *State) NewTable(room int) *Table {
	s.Allocate(tableBytes + room*slotBytes)
	return &Table{tableParts: tableParts{metatable: Nil, array: make([]Value, 0, room)}, owner: s}
}

// NewList returns a table of strings, such as KEYS.
func (s *State) NewList(items []string) *Table {
	t := s.NewTable(len(items))
	for _, item := range items {
		t.array = append(t.array, s.NewString(item))
	}
	return t
}

// SetMetatable gives t a metatable, or none.
func (t *Table) SetMetatable(meta *Table) {
	t.metatable = Nil
	if meta != nil {
		t.metatable = meta.Value()
	}
}

// DeclareNoList has State.OnListUse called whenever t is measured, walked as a list or asked for a number.
// Lua 5.1 has no metamethod for most of these.
func (t *Table) DeclareNoList() { t.noList = true }

func (t *Table) useAsList() {
	if t.noList {
		t.owner.OnListUse(t)
	}
}

// Get returns t[key].
func (t *Table) Get(key Value) Value {
	if i := t.arrayIndex(key); uint(i) < uint(len(t.array)) {
		return t.array[i]
	}
	return t.getHashed(key)
}

// At returns t[i].
func (t *Table) At(i int) Value {
	if uint(i-1) < uint(len(t.array)) {
		return t.array[i-1]
	}
	return orNil(t.dict[Number(i)])
}

// Field returns t[name].
func (t *Table) Field(name string) Value { return orNil(t.strdict[name]) }

func orNil(v Value) Value {
	if v == nil {
		return Nil
	}
	return v
}

// arrayIndex returns key-1 for a whole number that an array could hold, else -1.
func (*Table) arrayIndex(key Value) int {
	if n, ok := key.(Number); ok && n >= 1 && n < 1<<31 && Number(int(n)) == n {
		return int(n) - 1
	}
	return -1
}

func (t *Table) getHashed(key Value) Value {
	if name, ok := key.(String); ok {
		t.chargeHashing(name)
		return orNil(t.strdict[string(name)])
	}
	if _, ok := key.(Number); ok {
		t.useAsList()
	}
	return orNil(t.dict[key])
}

func (t *Table) chargeHashing(name String) {
	if t.owner != nil {
		t.owner.Charge(len(name) / bytesPerStep)
	}
}

// Set stores t[key]. The key is neither nil nor NaN.
func (t *Table) Set(key, v Value) {
	if i := t.arrayIndex(key); uint(i) <= uint(len(t.array)) {
		t.SetAt(i+1, v)
	} else {
		t.setHashed(key, v)
	}
}

// SetAt stores t[i].
func (t *Table) SetAt(i int, v Value) {
	switch {
	case uint(i-1) < uint(len(t.array)):
		t.array[i-1] = v
	case i-1 != len(t.array):
		t.setHashed(Number(i), v)
	case !isNil(v):
		t.Append(v)
	}
}

// SetField stores t[name].
func (t *Table) SetField(name string, v Value) { t.setHashed(String(name), v) }

// Append adds v, which may be nil, to a list that is being built.
func (t *Table) Append(v Value) {
	t.owner.Allocate(slotBytes + numberBytes)
	t.array = append(t.array, v)
	if t.dict != nil {
		t.adoptSuccessors()
	}
}

// adoptSuccessors moves the keys that now continue the array into it.
func (t *Table) adoptSuccessors() {
	for {
		next := t.At(len(t.array) + 1)
		if isNil(next) {
			return
		}
		t.array = append(t.array, next)
		t.dict[Number(len(t.array))] = Nil
	}
}

func (t *Table) setHashed(key, v Value) {
	if name, ok := key.(String); ok {
		t.chargeHashing(name)
		if t.strdict[string(name)] == nil && !t.admit(key, v) {
			return
		}
		if t.strdict == nil {
			t.strdict = map[string]Value{}
		}
		t.strdict[string(name)] = v
		return
	}
	if t.dict[key] == nil && !t.admit(key, v) {
		return
	}
	if t.dict == nil {
		t.dict = map[Value]Value{}
	}
	t.dict[key] = v
}

// admit gives a new key its place in the order, unless there is nothing to store.
func (t *Table) admit(key, v Value) bool {
	if isNil(v) {
		return false
	}
	if t.owner != nil {
		t.owner.Allocate(hashBytes(len(t.keys)+1) - hashBytes(len(t.keys)))
	}
	if len(t.keys) == cap(t.keys) {
		t.dropRemovedKeys()
	}
	if t.k2i != nil {
		t.k2i[key] = len(t.keys)
	}
	t.keys = append(t.keys, key)
	return true
}

// dropRemovedKeys leaves room for as many keys again as remain.
func (t *Table) dropRemovedKeys() {
	kept := t.keys[:0]
	for _, key := range t.keys {
		if !isNil(t.getHashed(key)) {
			kept = append(kept, key)
		} else if name, ok := key.(String); ok {
			delete(t.strdict, string(name))
		} else {
			delete(t.dict, key)
		}
	}
	t.keys = append(make([]Value, 0, max(4, 2*len(kept))), kept...)
	t.k2i = nil
}

// Len is Lua's # operator: a place where a value is followed by nil.
func (t *Table) Len() int {
	t.useAsList()
	filled, empty := 0, len(t.array)
	if empty == 0 || !isNil(t.array[empty-1]) {
		return empty
	}
	for empty-filled > 1 {
		if middle := (filled + empty) / 2; isNil(t.array[middle-1]) {
			empty = middle
		} else {
			filled = middle
		}
	}
	return filled
}

// Next returns the entry after key; Nil starts a walk and ends it. The key
// returned is nil, not Nil, if the table never had the key given.
func (t *Table) Next(key Value) (next, v Value) {
	start := 0
	if i := t.arrayIndex(key); uint(i) < uint(len(t.array)) {
		start = i + 1
	} else if !isNil(key) {
		place := t.placeOf(key)
		if place < 0 {
			return nil, Nil
		}
		start = len(t.array) + place + 1
	}
	place, next, v := t.entryFrom(start)
	if t.owner != nil {
		t.cursor = int32(place - len(t.array))
		t.owner.Charge(place - start)
	}
	return next, v
}

// All yields the entries of a table that does not change meanwhile.
func (t *Table) All() iter.Seq2[Value, Value] {
	return func(yield func(key, v Value) bool) {
		place, key, v := t.entryFrom(0)
		for !isNil(key) && yield(key, v) {
			place, key, v = t.entryFrom(place + 1)
		}
		if t.owner != nil {
			t.owner.Charge(place)
		}
	}
}

func (t *Table) entryFrom(place int) (found int, key, v Value) {
	for ; place < len(t.array); place++ {
		if v := t.array[place]; !isNil(v) {
			return place, t.owner.numbers.box(float64(place + 1)), v
		}
	}
	for ; place < len(t.array)+len(t.keys); place++ {
		key := t.keys[place-len(t.array)]
		if v := t.getHashed(key); !isNil(v) {
			return place, key, v
		}
	}
	return place, Nil, Nil
}

// placeOf finds key in keys. Only a walk that is interleaved with another pays for an index.
func (t *Table) placeOf(key Value) int {
	if uint(t.cursor) < uint(len(t.keys)) && t.keys[t.cursor] == key {
		return int(t.cursor)
	}
	if len(t.keys) <= 8 || t.owner == nil {
		return slices.Index(t.keys, key)
	}
	if t.k2i == nil {
		t.owner.Charge(len(t.keys))
		t.k2i = make(map[Value]int, len(t.keys))
		for place, key := range t.keys {
			t.k2i[key] = place
		}
	}
	if place, ok := t.k2i[key]; ok {
		return place
	}
	return -1
}
