package syntax

import (
	"math"
	"strconv"
	"strings"
)

// Spaces are the bytes that C takes for white space.
const Spaces = " \t\n\v\f\r"

// ParseNumber reads a whole string as a number, as Lua does in source and at
// run time: decimal or hexadecimal, with spaces around it.
func ParseNumber(text string) (float64, bool) {
	n, length := ScanNumber(text)
	rest := text[length:]
	if rest != "" {
		rest = strings.TrimLeft(rest, Spaces)
	}
	return n, length > 0 && (rest == "" || rest[0] == 0)
}

// ScanNumber is C's strtod: it reads the longest number at the start of text,
// and returns how many bytes that took.
func ScanNumber(text string) (n float64, length int) {
	if whole, ok := smallInteger(text); ok {
		return whole, len(text)
	}
	rest := strings.TrimLeft(text, Spaces)
	sign := 1.0
	if rest != "" && (rest[0] == '-' || rest[0] == '+') {
		if rest[0] == '-' {
			sign = -1
		}
		rest = rest[1:]
	}
	n, length = scanUnsigned(rest)
	if length == 0 {
		return 0, 0
	}
	return sign * n, len(text) - len(rest) + length
}

func smallInteger(text string) (float64, bool) {
	if text == "" || len(text) > 15 {
		return 0, false
	}
	whole := 0
	for i := range len(text) {
		if !isDigit(text[i]) {
			return 0, false
		}
		whole = whole*10 + int(text[i]-'0')
	}
	return float64(whole), true
}

func scanUnsigned(text string) (float64, int) {
	switch {
	case hasPrefixFold(text, "infinity"):
		return math.Inf(1), 8
	case hasPrefixFold(text, "inf"):
		return math.Inf(1), 3
	case hasPrefixFold(text, "nan"):
		return math.NaN(), 3
	case hasPrefixFold(text, "0x"):
		if length, hasExponent := floatLength(text[2:], 16, 'p'); length > 0 {
			literal := text[:2+length]
			if !hasExponent {
				literal += "p0"
			}
			n, _ := strconv.ParseFloat(literal, 64) // out of range is infinite, as in C
			return n, 2 + length
		}
	}
	length, _ := floatLength(text, 10, 'e')
	if length == 0 {
		return 0, 0
	}
	n, _ := strconv.ParseFloat(text[:length], 64)
	return n, length
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func floatLength(text string, base int, exponentMark byte) (length int, hasExponent bool) {
	digitsEnd := func(from, base int) int {
		for from < len(text) && DigitValue(text[from]) < base {
			from++
		}
		return from
	}
	length = digitsEnd(0, base)
	digits := length
	if length < len(text) && text[length] == '.' {
		length = digitsEnd(length+1, base)
		digits = length - 1
	}
	if digits == 0 {
		return 0, false
	}
	if length == len(text) || text[length]|0x20 != exponentMark {
		return length, false
	}
	start := length + 1
	if start < len(text) && (text[start] == '-' || text[start] == '+') {
		start++
	}
	if end := digitsEnd(start, 10); end > start {
		return end, true
	}
	return length, false
}

// DigitValue returns the value of a digit or letter, or 36 for any other byte.
func DigitValue(c byte) int {
	switch {
	case isDigit(c):
		return int(c - '0')
	case 'a' <= c|0x20 && c|0x20 <= 'z':
		return int(c|0x20-'a') + 10
	}
	return 36
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
