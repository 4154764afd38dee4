package store

// Redis does INCRBYFLOAT's arithmetic in C's long double, which on x86 has a
// 64-bit mantissa: that is why 0.1 + 0.2 gives 0.3 there. This file does the
// same in software. Every operation finds its exact result as a natural number
// times a power of two, and then rounds it once.

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

const (
	minExponent      = -16445 // of the smallest subnormal
	maxExponent      = 16320  // of the largest finite number
	maxLongDoubleLen = 5119   // the longest text that Redis reads as a number
	printedDecimals  = 17
)

// A LongDouble is an x87 extended float other than NaN: ±mantissa × 2^exponent.
// The zero value is 0.
type LongDouble struct {
	mantissa uint64 // the top bit is set, except in zero and subnormals
	exponent int    // above maxExponent for infinity
	negative bool
}

// MaxLongDouble returns the largest finite LongDouble.
func MaxLongDouble() LongDouble { return LongDouble{mantissa: math.MaxUint64, exponent: maxExponent} }

// ParseLongDouble reads a float in C's syntax. It allows "inf", and refuses
// NaN, overflow and underflow to zero.
func ParseLongDouble(text string) (f LongDouble, ok bool) {
	if len(text) > maxLongDoubleLen {
		return f, false
	}
	negative := strings.HasPrefix(text, "-")
	if negative || strings.HasPrefix(text, "+") {
		text = text[1:]
	}
	text = strings.Map(lowerASCII, text)
	if text == "inf" || text == "infinity" {
		return LongDouble{1 << 63, maxExponent + 1, negative}, true
	}
	base, marker := uint32(10), "e"
	text, isHex := strings.CutPrefix(text, "0x")
	if isHex {
		base, marker = 16, "p"
	}
	digits, exponentText, hasExponent := strings.Cut(text, marker)
	whole, fraction, _ := strings.Cut(digits, ".")
	n, ok := parseNatural(whole+fraction, base)
	exponent := 0
	if ok && hasExponent {
		exponent, ok = parseExponent(exponentText)
	}
	if !ok || len(n) == 0 {
		return f, ok
	}
	if isHex {
		f = round(n, exponent-4*len(fraction), false)
	} else {
		f = fromDecimal(n, exponent-len(fraction))
	}
	f.negative = negative
	return f, f.mantissa != 0 && !f.IsInf()
}

// IsInf reports whether f is infinite.
func (f LongDouble) IsInf() bool { return f.exponent > maxExponent }

// Neg returns -f.
func (f LongDouble) Neg() LongDouble {
	f.negative = !f.negative && f.mantissa != 0
	return f
}

// Less reports whether f < g.
func (f LongDouble) Less(g LongDouble) bool {
	if f.negative != g.negative {
		return f.negative
	}
	if f.negative {
		f, g = g, f
	}
	return f.compareMagnitude(g) < 0
}

// Add returns f + g. Where C would give NaN, it gives an infinity.
func (f LongDouble) Add(g LongDouble) LongDouble {
	if f.compareMagnitude(g) < 0 {
		f, g = g, f
	}
	gap := f.exponent - g.exponent
	if f.IsInf() || g.mantissa == 0 || gap > 66 { // g is too small to affect the rounding
		return f
	}
	exact := naturalOf(f.mantissa).shiftLeft(gap).add(g.mantissa, f.negative != g.negative)
	sum := round(exact, g.exponent, false)
	sum.negative = f.negative && sum.mantissa != 0
	return sum
}

// String prints a finite f as Redis does: to 17 decimal places, less trailing zeros.
func (f LongDouble) String() string {
	scaled := naturalOf(f.mantissa).timesPowerOfTen(printedDecimals)
	if f.exponent >= 0 {
		scaled = scaled.shiftLeft(f.exponent)
	} else {
		scaled = scaled.shiftRightRounding(-f.exponent, false)
	}
	if len(scaled) == 0 {
		return "0"
	}
	digits := scaled.decimal(printedDecimals + 1)
	point := len(digits) - printedDecimals
	text := digits[:point] + strings.TrimRight("."+digits[point:], ".0")
	if f.negative {
		return "-" + text
	}
	return text
}

func (f LongDouble) compareMagnitude(g LongDouble) int {
	if f.mantissa == 0 || g.mantissa == 0 || f.exponent == g.exponent {
		return cmp.Compare(f.mantissa, g.mantissa)
	}
	return f.exponent - g.exponent
}

// fromDecimal returns the float nearest to n × 10^exponent.
func fromDecimal(n natural, exponent int) LongDouble {
	// Settle hopeless exponents without computing their powers: 10^±5000 is out of range.
	if magnitude := exponent + n.bitLen()*301/1000; magnitude > 5000 || magnitude < -5000 {
		return round(n, 4*magnitude-n.bitLen(), false)
	}
	if exponent >= 0 {
		return round(n.timesPowerOfTen(exponent), 0, false)
	}
	shift := 66 - exponent*10/3 // leaves the quotient more bits than a mantissa has
	quotient, inexact := n.shiftLeft(shift).overPowerOfTen(-exponent)
	return round(quotient, -shift, inexact)
}

// round returns the float nearest to n × 2^exponent. Inexact says that the true value is a little above that.
func round(n natural, exponent int, inexact bool) LongDouble {
	excess := max(n.bitLen()-64, minExponent-exponent)
	if excess > 0 {
		n = n.shiftRightRounding(excess, inexact)
	} else {
		n = n.shiftLeft(-excess)
	}
	switch {
	case len(n) == 0:
		return LongDouble{}
	case n.bitLen() > 64: // rounding carried into a new bit
		return LongDouble{mantissa: 1 << 63, exponent: exponent + excess + 1}
	default:
		return LongDouble{mantissa: uint64(n.word(1))<<32 | uint64(n.word(0)), exponent: exponent + excess}
	}
}

// parseExponent reads a signed integer of any length, and clamps it far outside the range of floats.
func parseExponent(text string) (exponent int, ok bool) {
	n, err := strconv.ParseInt(text, 10, 20)
	tooLong := n != 0 && strings.Trim(text[1:], "0123456789") == ""
	return int(n), err == nil || tooLong
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}
