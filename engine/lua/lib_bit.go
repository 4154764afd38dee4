package lua

import (
	"math"
	"math/bits"
	"strconv"
)

func bitLibrary() *Table {
	return ReadOnly(
		Function("tobit", func(s *State) int { return s.returnBits(s.checkBits(1)) }),
		Function("bnot", func(s *State) int { return s.returnBits(^s.checkBits(1)) }),
		Function("bswap", func(s *State) int { return s.returnBits(bits.ReverseBytes32(s.checkBits(1))) }),
		Function("band", combineBits(func(a, b uint32) uint32 { return a & b })),
		Function("bor", combineBits(func(a, b uint32) uint32 { return a | b })),
		Function("bxor", combineBits(func(a, b uint32) uint32 { return a ^ b })),
		Function("lshift", shiftBits(func(a uint32, n int) uint32 { return a << n })),
		Function("rshift", shiftBits(func(a uint32, n int) uint32 { return a >> n })),
		Function("arshift", shiftBits(func(a uint32, n int) uint32 { return uint32(int32(a) >> n) })),
		Function("rol", shiftBits(bits.RotateLeft32)),
		Function("ror", shiftBits(func(a uint32, n int) uint32 { return bits.RotateLeft32(a, -n) })),
		Function("tohex", bitToHex),
	)
}

// checkBits rounds by a sum that leaves the whole part in a float's low bits.
func (s *State) checkBits(arg int) uint32 {
	n := s.CheckNumber(arg)
	if math.IsNaN(n) {
		return 0
	}
	return uint32(math.Float64bits(n + (1<<52 + 1<<51)))
}

func (s *State) returnBits(b uint32) int { return s.returnNumber(float64(int32(b))) }

func combineBits(combine func(a, b uint32) uint32) Func {
	return func(s *State) int {
		result := s.checkBits(1)
		for arg := s.ArgCount(); arg > 1; arg-- {
			result = combine(result, s.checkBits(arg))
		}
		return s.returnBits(result)
	}
}

func shiftBits(shift func(a uint32, n int) uint32) Func {
	return func(s *State) int { return s.returnBits(shift(s.checkBits(1), int(s.checkBits(2)&31))) }
}

func bitToHex(s *State) int {
	digits, width, letter := strconv.FormatUint(1<<32|uint64(s.checkBits(1)), 16), 8, byte('x')
	if s.ArgCount() > 1 {
		width = int(int32(s.checkBits(2)))
	}
	if width < 0 {
		width, letter = -width, 'X'
	}
	return s.Return(s.NewString(inCaseOf(letter, digits[len(digits)-min(width, 8):])))
}
