package lua

// Lua's operators in full: coercions, metamethods and errors.

import (
	"math"
	"strings"

	gopher "github.com/yuin/gopher-lua"
)

// maxIndirections is how many __index or __newindex tables may be chained.
const maxIndirections = 100

func (s *State) metatableOf(v Value) *Table {
	if t := AsTable(v); t != nil {
		return AsTable(t.metatable)
	}
	if _, ok := v.(String); ok {
		return s.library.stringMeta
	}
	return nil
}

func (s *State) metamethod(v Value, event string) Value {
	if meta := s.metatableOf(v); meta != nil {
		return meta.Field(event)
	}
	return Nil
}

// binaryMetamethod returns the handler of either operand, or Nil.
func (s *State) binaryMetamethod(a, b Value, event string) Value {
	if handler := s.metamethod(a, event); !isNil(handler) {
		return handler
	}
	return s.metamethod(b, event)
}

// sharedMetamethod returns the handler that both operands have, or Nil.
func (s *State) sharedMetamethod(a, b Value, event string) Value {
	if handler := s.metamethod(a, event); handler == s.metamethod(b, event) {
		return handler
	}
	return Nil
}

func (s *State) coercedArithmetic(op int, a, b Value) Value {
	x, isNumber := s.toNumber(a)
	y, alsoNumber := s.toNumber(b)
	if isNumber && alsoNumber {
		return s.numbers.box(arithmetic(op, x, y))
	}
	event := [...]string{"__add", "__sub", "__mul", "__div", "__mod", "__pow", "__unm"}[op-gopher.OP_ADD]
	handler := s.binaryMetamethod(a, b, event)
	if isNil(handler) {
		if isNumber {
			s.failOn("perform arithmetic on", b, s.operand(1))
		}
		s.failOn("perform arithmetic on", a, s.operand(0))
	}
	return s.Call(handler, a, b)
}

func (s *State) rawEqual(a, b Value) bool {
	if text, ok := a.(String); ok {
		other, ok := b.(String)
		s.Charge(min(len(text), len(other)) / bytesPerStep)
		return ok && text == other
	}
	return a == b
}

func (s *State) equal(a, b Value) bool {
	if s.rawEqual(a, b) {
		return true
	}
	if AsTable(a) == nil || AsTable(b) == nil {
		return false
	}
	handler := s.sharedMetamethod(a, b, "__eq")
	return !isNil(handler) && Truthy(s.Call(handler, a, b))
}

func (s *State) less(a, b Value, orEqual bool) bool {
	switch x := a.(type) {
	case Number:
		if y, ok := b.(Number); ok {
			return x < y || orEqual && x == y
		}
	case String:
		if y, ok := b.(String); ok {
			s.Charge(min(len(x), len(y)) / 8)
			return x < y || orEqual && x == y
		}
	}
	if a.Type() != b.Type() {
		s.failToCompare(a, b)
	}
	if orEqual {
		if handler := s.sharedMetamethod(a, b, "__le"); !isNil(handler) {
			return Truthy(s.Call(handler, a, b))
		}
		a, b = b, a
	}
	handler := s.sharedMetamethod(a, b, "__lt")
	if isNil(handler) {
		s.failToCompare(a, b)
	}
	return Truthy(s.Call(handler, a, b)) != orEqual
}

func (s *State) failToCompare(a, b Value) {
	// Lua tells types apart by their third letter, so it takes a string for a thread.
	first, second := TypeName(a), TypeName(b)
	if first[2] == second[2] {
		s.fail("attempt to compare two " + first + " values")
	}
	s.fail("attempt to compare " + first + " with " + second)
}

func (s *State) length(v Value) int {
	if t := AsTable(v); t != nil {
		return t.Len()
	}
	text, ok := v.(String)
	if !ok {
		s.failOn("get length of", v, s.operand(0))
	}
	return len(text)
}

func isText(v Value) bool {
	switch v.(type) {
	case String, Number:
		return true
	}
	return false
}

// concat joins the registers from first to last, starting at the right.
func (s *State) concat(first, last int) Value {
	for last > first {
		registers := s.reg.array
		from := last
		for from > first && isText(registers[from]) && isText(registers[from-1]) {
			from--
		}
		var joined Value
		if from < last {
			joined = s.join(registers[from:last+1], "")
		} else {
			from--
			joined = s.concatByMetamethod(registers[from], registers[last], from-first)
		}
		s.reg.array[from], last = joined, from
	}
	return s.reg.array[first]
}

func (s *State) concatByMetamethod(a, b Value, operand int) Value {
	handler := s.binaryMetamethod(a, b, "__concat")
	if isNil(handler) {
		if isText(a) {
			s.failOn("concatenate", b, s.operand(operand+1))
		}
		s.failOn("concatenate", a, s.operand(operand))
	}
	return s.Call(handler, a, b)
}

// join copies strings and numbers into one string, once there is room for it.
func (s *State) join(parts []Value, separator string) Value {
	const numberSteps = 2
	size, digits := len(separator)*max(len(parts)-1, 0), s.scratch[:0]
	for _, part := range parts {
		if text, ok := part.(String); ok {
			size += len(text)
			continue
		}
		// Each number is formatted once, and kept behind its length.
		start := len(digits)
		digits = appendNumber(append(digits, 0), float64(part.(Number)), 14)
		digits[start] = byte(len(digits) - start - 1)
		size += int(digits[start])
		s.Charge(numberSteps)
	}
	if cap(digits) <= 1024 {
		s.scratch = digits
	}
	s.Allocate(stringBytes + size)
	var joined strings.Builder
	joined.Grow(size)
	for i, part := range parts {
		if i > 0 && separator != "" {
			joined.WriteString(separator)
		}
		if text, ok := part.(String); ok {
			joined.WriteString(string(text))
		} else {
			end := 1 + digits[0]
			joined.Write(digits[1:end])
			digits = digits[end:]
		}
	}
	return String(joined.String())
}

// index is object[key].
func (s *State) index(object, key Value) Value {
	for hops := range maxIndirections {
		t := AsTable(object)
		if t != nil {
			if v := t.Get(key); !isNil(v) || isNil(t.metatable) {
				return v
			}
		}
		handler := s.indexHandler(object, "__index", hops)
		if isNil(handler) {
			return Nil
		}
		if IsFunction(handler) {
			return s.Call(handler, object, key)
		}
		object = handler
	}
	s.fail("loop in gettable")
	return nil
}

// indexHandler returns a metamethod that only a table may lack.
func (s *State) indexHandler(object Value, event string, hops int) Value {
	s.Charge(1)
	handler := s.metamethod(object, event)
	if isNil(handler) && AsTable(object) == nil {
		if hops > 0 {
			s.failOn("index", object, variable{})
		}
		s.failOn("index", object, s.operand(0))
	}
	return handler
}

// assign is object[key] = v.
func (s *State) assign(object, key, v Value) {
	for hops := range maxIndirections {
		t := AsTable(object)
		if t != nil {
			s.checkWritable(t)
			s.checkKey(key)
			if isNil(t.metatable) || !isNil(t.Get(key)) {
				t.Set(key, v)
				return
			}
		}
		handler := s.indexHandler(object, "__newindex", hops)
		if isNil(handler) {
			t.Set(key, v)
			return
		}
		if IsFunction(handler) {
			s.Call(handler, object, key, v)
			return
		}
		object = handler
	}
	s.fail("loop in settable")
}

func (s *State) checkWritable(t *Table) {
	if t.owner == nil {
		s.fail("Attempt to modify a readonly table")
	}
}

func (s *State) checkKey(key Value) {
	switch key := key.(type) {
	case *gopher.LNilType:
		s.fail("table index is nil")
	case Number:
		if math.IsNaN(float64(key)) {
			s.fail("table index is NaN")
		}
	}
}
