package lua

import (
	"math"
	"strconv"
	"strings"

	gopher "github.com/yuin/gopher-lua"

	"redlane/engine/lua/syntax"
)

func baseLibrary() []Field {
	return []Field{
		{"_VERSION", String("Lua 5.1")},
		Function("assert", baseAssert),
		Function("collectgarbage", baseCollectGarbage),
		Function("error", baseError),
		Function("gcinfo", func(s *State) int { return s.returnNumber(float64(s.bytes >> 10)) }),
		Function("getmetatable", baseGetMetatable),
		Function("ipairs", func(s *State) int { return s.Return(s.library.ipairsStep, s.CheckTable(1).Value(), Number(0)) }),
		Function("load", baseLoad),
		Function("loadstring", baseLoadString),
		Function("next", baseNext),
		Function("pairs", func(s *State) int { return s.Return(s.library.pairsStep, s.CheckTable(1).Value(), Nil) }),
		Function("pcall", basePcall),
		Function("rawequal", func(s *State) int { return s.Return(Bool(s.rawEqual(s.CheckAny(1), s.CheckAny(2)))) }),
		Function("rawget", func(s *State) int { return s.Return(s.CheckTable(1).Get(s.CheckAny(2))) }),
		Function("rawset", baseRawSet),
		Function("select", baseSelect),
		Function("setmetatable", baseSetMetatable),
		Function("tonumber", baseToNumber),
		Function("tostring", baseToString),
		Function("type", baseType),
		Function("unpack", baseUnpack),
		Function("xpcall", baseXpcall),
	}
}

// cString cuts text where C would.
func cString(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

func baseAssert(s *State) int {
	if !Truthy(s.CheckAny(1)) {
		s.RaiseMessage(cString(s.optionalString(2, "assertion failed!")))
	}
	return s.ArgCount()
}

func baseError(s *State) int {
	v, level := s.Arg(1), s.optionalInt32(2, 1)
	if text, ok := ToString(v); ok && level > 0 {
		v = s.NewString(s.where(level) + text)
	}
	s.Raise(v)
	return 0
}

func basePcall(s *State) int {
	s.CheckAny(1)
	base := s.currentFrame.LocalBase
	failure := s.protect(base, func() { s.call(s.ArgCount()-1, gopher.MultRet) })
	if failure == nil {
		return s.returnSuccess(base)
	}
	// Redis raises its errors as tables, and its pcall unwraps them.
	if AsTable(failure.Value) == nil {
		return s.Return(Bool(false), failure.Value)
	}
	message := s.index(failure.Value, String("err"))
	if isText(message) {
		return s.Return(Bool(false), message)
	}
	return s.Return(Bool(false), failure.Value, message)
}

// returnSuccess returns true, and then the registers from base up.
func (s *State) returnSuccess(base int) int {
	s.push(Nil)
	results := s.reg.array[base:s.reg.top]
	copy(results[1:], results)
	results[0] = Bool(true)
	return len(results)
}

// baseXpcall calls the handler after the unwinding. Without a debug library a
// script can hardly tell.
func baseXpcall(s *State) int {
	handler, base := s.CheckAny(2), s.currentFrame.LocalBase+2
	s.reg.top = base
	s.push(s.Arg(1))
	failure := s.protect(base, func() { s.call(0, gopher.MultRet) })
	if failure == nil {
		return s.returnSuccess(base)
	}
	// An error in the handler goes to the handler.
	for tries := 0; IsFunction(handler) && tries < maxDepth; tries++ {
		v := failure.Value
		if failure = s.protect(base, func() { v = s.Call(handler, v) }); failure == nil {
			return s.Return(Bool(false), v)
		}
	}
	return s.Return(Bool(false), String("error in error handling"))
}

func baseCollectGarbage(s *State) int {
	const usualSetting = 200
	option := s.checkOption(1, "collect", "count", "step", "setpause", "setstepmul", "collect", "stop", "restart")
	s.optionalInteger(2, 0)
	switch option {
	case 0:
		return s.returnNumber(float64(s.bytes) / 1024)
	case 1:
		return s.Return(Bool(true))
	case 2, 3:
		return s.returnNumber(usualSetting)
	case 4:
		s.makeRoom(0)
	}
	return s.returnNumber(0)
}

func baseGetMetatable(s *State) int {
	meta := s.metatableOf(s.CheckAny(1))
	if meta == nil {
		return s.Return(Nil)
	}
	if facade := meta.Field("__metatable"); !isNil(facade) {
		return s.Return(facade)
	}
	return s.Return(meta.Value())
}

func baseSetMetatable(s *State) int {
	t, meta := s.CheckTable(1), AsTable(s.Arg(2))
	if s.ArgCount() < 2 || meta == nil && !isNil(s.Arg(2)) {
		s.ArgError(2, "nil or table expected")
	}
	if !isNil(s.metamethod(t.Value(), "__metatable")) {
		s.RaiseMessage("cannot change a protected metatable")
	}
	s.checkWritable(t)
	t.SetMetatable(meta)
	return s.Return(t.Value())
}

func baseRawSet(s *State) int {
	t, key, v := s.CheckTable(1), s.CheckAny(2), s.CheckAny(3)
	s.checkWritable(t)
	s.checkKey(key)
	t.Set(key, v)
	return s.Return(t.Value())
}

func baseNext(s *State) int {
	key, v := s.next(s.CheckTable(1), s.Arg(2))
	if isNil(key) {
		return s.Return(Nil)
	}
	return s.Return(key, v)
}

// next is Table.Next, for a walk that a script can disturb.
func (s *State) next(t *Table, key Value) (next, v Value) {
	if next, v = t.Next(key); next == nil {
		s.fail("invalid key to 'next'")
	}
	return next, v
}

func ipairsStep(s *State) int {
	i := s.checkInt32(2) + 1
	t := s.CheckTable(1)
	if v := t.At(i); !isNil(v) {
		return s.Return(s.integer(i), v)
	}
	t.useAsList()
	return 0
}

func baseLoadString(s *State) int {
	source := s.CheckString(1)
	return s.load(source, s.optionalString(2, source))
}

func baseLoad(s *State) int {
	name, reader := s.optionalString(2, "=(load)"), s.checkFunction(1)
	var source []byte
	failure := s.protect(s.reg.top, func() {
		for len(source) <= MaxSource {
			piece := s.Call(reader)
			text, ok := ToString(piece)
			if !ok && !isNil(piece) {
				s.RaiseMessage("reader function must return a string")
			}
			if text == "" {
				return
			}
			source = append(source, text...)
			s.work(1 + len(text)/bytesPerStep)
		}
	})
	if failure != nil {
		return s.Return(Nil, failure.Value)
	}
	return s.load(string(source), name)
}

func (s *State) load(source, name string) int {
	const setupSteps, stepsPerByte = 1000, 50
	s.work(setupSteps + stepsPerByte*min(len(source), MaxSource) + len(name)/bytesPerStep)
	// Only the start and the end of a name are ever shown.
	if len(name) > 256 {
		name = name[:128] + name[len(name)-128:]
	}
	program, err := Compile(source, name)
	if err != nil {
		return s.Return(Nil, s.NewString(err.Error()))
	}
	s.Allocate(program.bytes)
	return s.Return(s.Load(program))
}

func baseSelect(s *State) int {
	count := s.ArgCount() - 1
	if text, ok := s.Arg(1).(String); ok && strings.HasPrefix(string(text), "#") {
		return s.returnNumber(float64(count))
	}
	first := s.checkInt32(1)
	if first < 0 {
		first += count + 1
	}
	if first < 1 {
		s.ArgError(1, "index out of range")
	}
	return max(count-first+1, 0)
}

func baseToNumber(s *State) int {
	base := s.optionalInt32(2, 10)
	if base == 10 {
		if n, ok := s.toNumber(s.CheckAny(1)); ok {
			return s.returnNumber(n)
		}
		return s.Return(Nil)
	}
	text := s.CheckString(1)
	if base < 2 || base > 36 {
		s.ArgError(2, "base out of range")
	}
	s.Charge(len(text) / 4)
	if n, ok := parseUnsigned(cString(text), base); ok {
		return s.returnNumber(float64(n))
	}
	return s.Return(Nil)
}

// parseUnsigned is C's strtoul, for a whole string: a negative number wraps round.
func parseUnsigned(text string, base int) (uint64, bool) {
	digits, negative := strings.CutPrefix(strings.Trim(text, syntax.Spaces), "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	if base == 16 && len(digits) > 2 && strings.EqualFold(digits[:2], "0x") {
		digits = digits[2:]
	}
	for i := range len(digits) {
		if syntax.DigitValue(digits[i]) >= base {
			return 0, false
		}
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		return math.MaxUint64, digits != ""
	}
	if negative {
		n = -n
	}
	return n, true
}

func baseToString(s *State) int {
	switch v := s.CheckAny(1).(type) {
	case String:
		return s.Return(s.Arg(1))
	case Number:
		return s.Return(s.NewString(FormatNumber(float64(v))))
	case Bool, *gopher.LNilType:
		return s.Return(String(v.String()))
	case *gopher.LUserData:
		return s.Return(String("userdata: (nil)")) // cjson.null is the only one
	default:
		if handler := s.metamethod(v, "__tostring"); !isNil(handler) {
			return s.Return(s.Call(handler, v))
		}
		const firstAddress = 0x7f0000000000
		return s.Return(s.NewString(TypeName(v) + ": 0x" + strconv.FormatUint(firstAddress+64*uint64(s.idOf(v)), 16)))
	}
}

// idOf numbers objects in the order in which a run asks, in place of addresses.
func (s *State) idOf(v Value) uint32 {
	if t := AsTable(v); t != nil && t.owner != nil {
		if t.id == 0 {
			s.lastID++
			t.id = s.lastID
		}
		return t.id
	}
	if s.ids == nil {
		s.ids = map[Value]uint32{}
	}
	if s.ids[v] == 0 {
		s.lastID++
		s.ids[v] = s.lastID
	}
	return s.ids[v]
}

func baseType(s *State) int {
	// Constants, which need no allocation to become values; in gopher.LValueType's order.
	return s.Return([...]Value{
		String("nil"), String("boolean"), String("number"), String("string"),
		String("function"), String("userdata"), String("thread"), String("table"),
	}[s.CheckAny(1).Type()])
}

func baseUnpack(s *State) int {
	t := s.CheckTable(1)
	first, last := s.optionalInt32(2, 1), s.optionalInt32(3, t.Len())
	count := max(last-first+1, 0)
	if !s.hasRoomFor(count) {
		s.RaiseMessage("too many results to unpack")
	}
	s.Charge(count)
	for i := first; i <= last; i++ {
		s.push(t.At(i))
	}
	return count
}
