package lua

import "strconv"

func tableLibrary() *Table {
	return ReadOnly(
		Function("concat", tableConcat),
		Function("foreach", tableForEach),
		Function("foreachi", tableForEachIndex),
		Function("getn", func(s *State) int { return s.returnNumber(float64(s.CheckTable(1).Len())) }),
		Function("insert", tableInsert),
		Function("maxn", tableMaxN),
		Function("remove", tableRemove),
		Function("setn", tableSetN),
		Function("sort", tableSort),
	)
}

func tableConcat(s *State) int {
	separator, t := s.optionalString(2, ""), s.CheckTable(1)
	first, last := s.optionalInt32(3, 1), s.optionalInt32(4, t.Len())
	parts := make([]Value, 0, min(max(last-first+1, 0), len(t.array)))
	for i := first; i <= last; i++ {
		v := t.At(i)
		if !isText(v) {
			s.Charge(len(parts))
			s.RaiseMessage("invalid value (" + TypeName(v) + ") at index " + strconv.Itoa(i) + " in table for 'concat'")
		}
		parts = append(parts, v)
	}
	s.Charge(len(parts))
	return s.Return(s.join(parts, separator))
}

func tableForEach(s *State) int {
	t, visit := s.CheckTable(1), s.checkFunction(2)
	for key, v := t.Next(Nil); !isNil(key); key, v = s.next(t, key) {
		s.work(1)
		if result := s.Call(visit, key, v); !isNil(result) {
			return s.Return(result)
		}
	}
	return 0
}

func tableForEachIndex(s *State) int {
	t, visit := s.CheckTable(1), s.checkFunction(2)
	for i := range t.Len() {
		s.work(1)
		if result := s.Call(visit, s.integer(i+1), t.At(i+1)); !isNil(result) {
			return s.Return(result)
		}
	}
	return 0
}

func tableInsert(s *State) int {
	t := s.CheckTable(1)
	end := t.Len() + 1
	place := end
	if s.ArgCount() == 3 {
		place = s.checkInt32(2)
	} else if s.ArgCount() != 2 {
		s.RaiseMessage("wrong number of arguments to 'insert'")
	}
	s.checkWritable(t)
	if 1 <= place && place < end {
		t.SetAt(end, t.At(end-1))
		s.Charge(copy(t.array[place:end-1], t.array[place-1:]) / 4)
	} else {
		for i := end; i > place; i-- {
			s.work(2)
			t.SetAt(i, t.At(i-1))
		}
	}
	t.SetAt(place, s.Arg(s.ArgCount()))
	return 0
}

func tableRemove(s *State) int {
	t := s.CheckTable(1)
	last := t.Len()
	place := s.optionalInt32(2, last)
	if place < 1 || place > last {
		return 0
	}
	removed := t.array[place-1]
	s.Charge(copy(t.array[place-1:], t.array[place:last]) / 4)
	t.array[last-1] = Nil
	return s.Return(removed)
}

func tableMaxN(s *State) int {
	t, greatest := s.CheckTable(1), Number(0)
	t.useAsList()
	for key := range t.All() {
		if n, ok := key.(Number); ok && n > greatest {
			greatest = n
		}
	}
	return s.Return(greatest)
}

func tableSetN(s *State) int {
	s.CheckTable(1)
	s.RaiseMessage("'setn' is obsolete")
	return 0
}

func tableSort(s *State) int {
	list := sorter{State: s, table: s.CheckTable(1)}
	if !isNil(s.Arg(2)) {
		list.order = s.checkFunction(2)
	}
	list.sort(1, list.table.Len())
	return 0
}

// sorter is a quicksort on the median of three. It compares and swaps in the
// order that Lua's does, because that decides where equal items end up.
type sorter struct {
	*State
	table *Table
	order Value // nil for <
}

func (l sorter) before(a, b Value) bool {
	l.work(2)
	if l.order == nil {
		return l.less(a, b, false)
	}
	return Truthy(l.Call(l.order, a, b))
}

func (l sorter) swap(i, j int) {
	a, b := l.table.At(i), l.table.At(j)
	l.table.SetAt(i, b)
	l.table.SetAt(j, a)
}

// arrange puts two items in order, and reports whether they were not.
func (l sorter) arrange(i, j int) bool {
	reversed := l.before(l.table.At(j), l.table.At(i))
	if reversed {
		l.swap(i, j)
	}
	return reversed
}

// sort recurses only into the smaller part, which bounds its depth.
func (l sorter) sort(low, high int) {
	for low < high {
		if l.arrange(low, high); high-low == 1 {
			return
		}
		middle := (low + high) / 2
		if !l.arrange(low, middle) {
			l.arrange(middle, high)
		}
		if high-low == 2 {
			return
		}
		if pivot := l.partition(low, middle, high); pivot-low < high-pivot {
			l.sort(low, pivot-1)
			low = pivot + 1
		} else {
			l.sort(pivot+1, high)
			high = pivot - 1
		}
	}
}

// partition returns where the item at middle belongs.
func (l sorter) partition(low, middle, high int) int {
	pivot := l.table.At(middle)
	l.swap(middle, high-1)
	up, down := low, high-1
	for {
		for up++; l.before(l.table.At(up), pivot); up++ {
			l.checkOrder(up <= high)
		}
		for down--; l.before(pivot, l.table.At(down)); down-- {
			l.checkOrder(down >= low)
		}
		if down < up {
			l.swap(high-1, up)
			return up
		}
		l.swap(up, down)
	}
}

func (l sorter) checkOrder(inRange bool) {
	if !inRange {
		l.RaiseMessage("invalid order function for sorting")
	}
}
