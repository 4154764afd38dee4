package lua

import (
	"math"

	"redlane/engine/portable"
)

// mathSteps is the cost of a function of package portable.
const mathSteps = 20

const radiansPerDegree = math.Pi / 180

func mathLibrary() *Table {
	return ReadOnly(
		Field{"huge", Number(math.Inf(1))},
		Field{"pi", Number(math.Pi)},
		Function("abs", func(s *State) int { return s.returnNumber(math.Abs(s.CheckNumber(1))) }),
		Function("ceil", func(s *State) int { return s.returnNumber(math.Ceil(s.CheckNumber(1))) }),
		Function("floor", func(s *State) int { return s.returnNumber(math.Floor(s.CheckNumber(1))) }),
		Function("sqrt", func(s *State) int { return s.returnNumber(math.Sqrt(s.CheckNumber(1))) }),
		Function("deg", func(s *State) int { return s.returnNumber(s.CheckNumber(1) / radiansPerDegree) }),
		Function("rad", func(s *State) int { return s.returnNumber(s.CheckNumber(1) * radiansPerDegree) }),
		Function("acos", unary(portable.Acos)),
		Function("asin", unary(portable.Asin)),
		Function("atan", unary(portable.Atan)),
		Function("atan2", binary(portable.Atan2)),
		Function("cos", unary(portable.Cos)),
		Function("cosh", unary(portable.Cosh)),
		Function("exp", unary(portable.Exp)),
		Function("log", unary(portable.Log)),
		Function("log10", unary(portable.Log10)),
		Function("pow", binary(portable.Pow)),
		Function("sin", unary(portable.Sin)),
		Function("sinh", unary(portable.Sinh)),
		Function("tan", unary(portable.Tan)),
		Function("tanh", unary(portable.Tanh)),
		Function("fmod", mathFmod),
		Function("mod", mathFmod),
		Function("frexp", mathFrexp),
		Function("ldexp", mathLdexp),
		Function("modf", mathModf),
		Function("max", extreme(1)),
		Function("min", extreme(-1)),
		Function("random", mathRandom),
		Function("randomseed", mathRandomSeed),
	)
}

func unary(f func(float64) float64) Func {
	return func(s *State) int {
		s.Charge(mathSteps)
		return s.returnNumber(f(s.CheckNumber(1)))
	}
}

// binary, like the C that Redis is compiled from, checks its last argument first.
func binary(f func(x, y float64) float64) Func {
	return func(s *State) int {
		s.Charge(mathSteps)
		y := s.CheckNumber(2)
		return s.returnNumber(f(s.CheckNumber(1), y))
	}
}

func mathFmod(s *State) int {
	y, x := s.CheckNumber(2), s.CheckNumber(1)
	if a, b := ToInteger(x), ToInteger(y); float64(a) == x && float64(b) == y && b != 0 {
		return s.returnNumber(math.Copysign(float64(a%b), x))
	}
	// math.Mod takes a turn for each bit of the quotient.
	_, high := math.Frexp(x)
	_, low := math.Frexp(y)
	s.Charge(max(high-low, 0))
	return s.returnNumber(math.Mod(x, y))
}

func mathFrexp(s *State) int {
	fraction, exponent := math.Frexp(s.CheckNumber(1))
	return s.Return(Number(fraction), Number(exponent))
}

func mathLdexp(s *State) int {
	exponent := s.checkInt32(2)
	return s.returnNumber(math.Ldexp(s.CheckNumber(1), exponent))
}

func mathModf(s *State) int {
	n := s.CheckNumber(1)
	whole, fraction := math.Modf(n)
	if math.IsInf(n, 0) {
		fraction = math.Copysign(0, n)
	}
	return s.Return(Number(whole), Number(fraction))
}

func extreme(direction float64) Func {
	return func(s *State) int {
		best := s.CheckNumber(1)
		for i := 2; i <= s.ArgCount(); i++ {
			if n := s.CheckNumber(i); n*direction > best*direction {
				best = n
			}
		}
		return s.returnNumber(best)
	}
}

// Rand48 is the state of POSIX's lrand48, which Redis has behind math.random.
type Rand48 uint64

// InitialRand48 is the state of a Redis that has just started.
const InitialRand48 Rand48 = 0x1234abcd330e

// SeededRand48 returns the state after math.randomseed(seed).
func SeededRand48(seed int32) Rand48 { return Rand48(uint32(seed))<<16 | 0x330e }

// draw returns a number that is at least 0 and less than 1.
func (r *Rand48) draw() float64 {
	*r = (*r*0x5deece66d + 11) & (1<<48 - 1)
	return float64(*r>>17%math.MaxInt32) / math.MaxInt32
}

func mathRandom(s *State) int {
	fraction, low := s.Random.draw(), 1
	switch s.ArgCount() {
	case 0:
		return s.returnNumber(fraction)
	case 1:
	case 2:
		low = s.checkInt32(1)
	default:
		s.RaiseMessage("wrong number of arguments")
	}
	high := s.checkInt32(s.ArgCount())
	if low > high {
		s.ArgError(s.ArgCount(), "interval is empty")
	}
	return s.returnNumber(math.Floor(fraction*float64(int32(high-low+1))) + float64(low))
}

func mathRandomSeed(s *State) int {
	s.Random = SeededRand48(int32(s.checkInt32(1)))
	return 0
}
