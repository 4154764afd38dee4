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
	mantissa, _, hasExponent := strings.Cut(strings.ToLower(text), "p")
	if !strings.Contains(mantissa, "0x") {
		mantissa, _, _ = strings.Cut(mantissa, "e")
	} else if !hasExponent {
		text += "p0" // Go, unlike C, wants an exponent on a hexadecimal float
	}
	f, err := strconv.ParseFloat(text, 64)
	underflowed := f == 0 && strings.ContainsAny(mantissa, "123456789abcdef")
	return f, err == nil && !math.IsNaN(f) && !underflowed && !strings.Contains(text, "_")
}

// AppendDouble appends f as Redis prints a score: the shortest digits that read
// back the same, with an exponent only where zeros would pile up.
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
	mantissa, exponentText, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	exponent, _ := strconv.Atoi(exponentText)
	digits := max(len(strings.TrimPrefix(mantissa, "-"))-1, 1)
	zeros := exponent - digits + 1 // negative for decimal places
	if zeros >= 0 && zeros < 8 || zeros < 0 && (zeros > -7 || max(exponent, -exponent) < 4) {
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	dst = append(append(dst, mantissa...), pick(exponent < 0, "e", "e+")...)
	return strconv.AppendInt(dst, int64(exponent), 10)
}
