package resp

import (
	"math"
	"strconv"
	"strings"
)

// ParseInt reads an integer as Redis does: only in the form that it would
// print, so with no plus sign, spaces or leading zeros.
func ParseInt[T string | []byte](text T) (n int64, ok bool) {
	negative := len(text) > 1 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > 19 || text[0] == '0' && (negative || len(text) > 1) {
		return 0, false
	}
	var magnitude uint64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		magnitude = magnitude*10 + uint64(digit)
	}
	if negative {
		return -int64(magnitude), magnitude <= 1<<63
	}
	return int64(magnitude), magnitude <= math.MaxInt64
}

// ParseDouble reads a float as Redis reads an argument: C's syntax, with "inf"
// allowed, and NaN, overflow and underflow to zero refused.
func ParseDouble(text string) (f float64, ok bool) {
	f, ok, inRange := parseFloat(text)
	return f, ok && inRange
}

// ParseLenientDouble reads a float as Redis reads the bound of a range. It also
// takes leading spaces, an empty text for 0, and numbers out of range.
func ParseLenientDouble(text string) (f float64, ok bool) {
	if text, _, _ = strings.Cut(text, "\x00"); text == "" {
		return 0, true
	}
	f, ok, _ = parseFloat(strings.TrimLeft(text, Spaces))
	return f, ok
}

// Spaces are the characters that C skips before a number.
const Spaces = " \t\n\v\f\r"

func parseFloat(text string) (f float64, ok, inRange bool) {
	if n, isInt := ParseInt(text); isInt { // most scores, and much quicker
		return float64(n), true, true
	}
	mantissa, _, hasExponent := strings.Cut(strings.ToLower(text), "p")
	if !strings.Contains(mantissa, "0x") {
		mantissa, _, _ = strings.Cut(mantissa, "e")
	} else if !hasExponent {
		text += "p0" // Go, unlike C, wants an exponent on a hexadecimal float
	}
	f, err := strconv.ParseFloat(text, 64)
	underflowed := f == 0 && strings.ContainsAny(mantissa, "123456789abcdef")
	ok = (err == nil || math.IsInf(f, 0)) && !math.IsNaN(f) && !strings.Contains(text, "_")
	return f, ok, err == nil && !underflowed
}

// AppendDouble appends f as Redis prints a score: digits that read back the
// same, with an exponent only where zeros would pile up.
func AppendDouble(dst []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 0):
		return append(dst, pick(f > 0, "inf", "-inf")...)
	case f == 0:
		return append(dst, pick(math.Signbit(f), "-0", "0")...)
	case f == math.Trunc(f) && math.Abs(f) <= 1<<62:
		return strconv.AppendInt(dst, int64(f), 10)
	}
	if f < 0 {
		dst = append(dst, '-')
	}
	var scratch [20]byte
	number, power := grisu(math.Abs(f))
	digits := strconv.AppendUint(scratch[:0], number, 10)
	point := len(digits) + power // how many digits stand before the decimal point
	switch {
	case power >= 0 && power < 8:
		return append(append(dst, digits...), "0000000"[:power]...)
	case power >= 0 || power <= -7 && (point > 4 || point < -2):
		dst = append(dst, digits[0])
		if len(digits) > 1 {
			dst = append(append(dst, '.'), digits[1:]...)
		}
		return strconv.AppendInt(append(dst, pick(point > 0, "e+", "e")...), int64(point-1), 10)
	case point <= 0:
		return append(append(dst, "0.00000"[:2-point]...), digits...)
	default:
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	}
}
