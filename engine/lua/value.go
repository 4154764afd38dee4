package lua

import (
	"strconv"

	gopher "github.com/yuin/gopher-lua"

	"redlane/engine/lua/syntax"
)

// Value is any Lua value. Tell the kinds apart with a type switch on String,
// Number and Bool, a comparison with Nil, and AsTable. Its String method is
// not Lua's: use ToString.
type Value = gopher.LValue

// The kinds of Value that a host reads and makes directly.
type (
	// String is a Lua string: any bytes.
	String = gopher.LString
	// Number is a Lua number.
	Number = gopher.LNumber
	// Bool is a Lua boolean.
	Bool = gopher.LBool
)

// Nil is Lua's nil.
var Nil = gopher.LNil

// Func is a function written in Go. It reads its arguments with State.Arg and
// the Check methods, and ends with "return s.Return(results...)".
type Func func(s *State) int

// Value returns f as a Lua value, which any number of states may share.
func (f Func) Value() Value {
	return &gopher.LFunction{IsG: true, GFunction: func(l *gopher.LState) int { return f(threadOf(l).state) }}
}

// Truthy reports whether v is neither nil nor false.
func Truthy(v Value) bool {
	switch v := v.(type) {
	case Bool:
		return bool(v)
	case *gopher.LNilType:
		return false
	}
	return true
}

func isNil(v Value) bool {
	_, ok := v.(*gopher.LNilType)
	return ok
}

// TypeName is Lua's type(v).
func TypeName(v Value) string { return v.Type().String() }

// IsFunction reports whether v is a function.
func IsFunction(v Value) bool {
	_, ok := v.(*gopher.LFunction)
	return ok
}

// ToString returns the text of a string or a number.
func ToString(v Value) (string, bool) {
	switch v := v.(type) {
	case String:
		return string(v), true
	case Number:
		return FormatNumber(float64(v)), true
	}
	return "", false
}

// ToNumber returns the value of a number, or of a string that spells one.
func ToNumber(v Value) (float64, bool) {
	switch v := v.(type) {
	case Number:
		return float64(v), true
	case String:
		return syntax.ParseNumber(string(v))
	}
	return 0, false
}

// ToInteger cuts off a fraction as C does on x86-64, where NaN and whatever is
// out of range become the least integer. Go leaves those to the processor.
func ToInteger(n float64) int64 {
	if n >= -(1<<63) && n < 1<<63 {
		return int64(n)
	}
	return -1 << 63
}

// FormatNumber writes n as Lua does, with 14 significant digits.
func FormatNumber(n float64) string {
	var buf [24]byte
	return string(appendNumber(buf[:0], n, 14))
}

// appendNumber is C's %.*g.
func appendNumber(buf []byte, n float64, digits int) []byte {
	if whole := ToInteger(n); digits >= 14 && float64(whole) == n && whole != 0 && -1e14 < n && n < 1e14 {
		return strconv.AppendInt(buf, whole, 10)
	}
	if name := nonFiniteName(n); name != "" {
		return append(buf, name...)
	}
	return strconv.AppendFloat(buf, n, 'g', digits, 64)
}

// nonFiniteName gives every NaN the name that x86-64 gives 0/0, because the
// sign of a NaN depends on the processor.
func nonFiniteName(n float64) string {
	switch {
	case n-n == 0:
		return ""
	case n > 0:
		return "inf"
	case n < 0:
		return "-inf"
	}
	return "-nan"
}
