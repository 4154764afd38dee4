package portable

import "math"

// Go's constants have enough digits to give the part that a float64 leaves out.
var (
	log10e = wide{math.Log10E, math.Log10E - 0x1.bcb7b1526e50ep-2}

	// (exp(x)-1)/x
	expSeries = newSeries(4, 16, func(n float64, previous wide) wide { return previous.div(exactly(n + 1)) })
	// atanh(x)/x in x², and atan(x)/x in -x²
	oddSeries = newSeries(3, 15, func(n float64, _ wide) wide { return exactly(1).div(exactly(n + n + 1)) })
)

// timesLn2 takes a whole number, whose product with so few bits of ln 2 is exact.
func timesLn2(k float64) wide {
	const leading = 0x1.62e42fefap-1
	return orderedSum(float64(k*leading), float64(k*(math.Ln2-leading)))
}

// splitExp returns m and k such that exp(x) is (1+m) * 2^k.
func splitExp(x wide) (m wide, k int) {
	doublings := math.Floor(x.hi/math.Ln2 + 0.5)
	rest := x.add(timesLn2(-doublings))
	return expSeries.at(rest).mul(rest), int(doublings)
}

func exp(x wide) float64 {
	m, k := splitExp(x)
	if -1000 < k && k < 1000 { // spares a call
		return m.add(exactly(1)).hi * math.Float64frombits(uint64(1023+k)<<52)
	}
	return math.Ldexp(m.add(exactly(1)).hi, k)
}

// Beyond this, exp is 0 or infinite.
const expRange = 800

// Exp returns e to the power x.
func Exp(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return exp(exactly(max(-expRange, min(x, expRange))))
}

// log takes a positive, finite x.
func log(x float64) wide {
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = m+m, k-1
	}
	ratio := exactly(m - 1).div(sum(m, 1))
	return oddSeries.at(ratio.mul(ratio)).mul(ratio).scale(2).add(timesLn2(float64(k)))
}

func isOrdinary(x float64) bool { return x != 0 && x-x == 0 }

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if x < 0 || !isOrdinary(x) {
		return math.Log(x)
	}
	return log(x).hi
}

// Log10 returns the decimal logarithm of x.
func Log10(x float64) float64 {
	if x < 0 || !isOrdinary(x) {
		return math.Log(x)
	}
	return log(x).mul(log10e).hi
}

// Pow returns x to the power y.
func Pow(x, y float64) float64 {
	isWhole := y == math.Floor(y)
	switch {
	case y == 2:
		return x * x
	case y == 0.5 && x > 0:
		return math.Sqrt(x)
	case x == 1 || !isOrdinary(x) || !isOrdinary(y) || x < 0 && !isWhole:
		return math.Pow(x, y) // the special cases, which need no arithmetic
	case x == 2 && isWhole && math.Abs(y) < 2000:
		return math.Ldexp(1, int(y))
	case isWhole && 0 < y && y <= 64 && 1e-4 < math.Abs(x) && math.Abs(x) < 1e4:
		return wholePower(x, int(y))
	case x < 0 && math.Mod(y, 2) != 0:
		return -Pow(-x, y)
	case x < 0:
		return Pow(-x, y)
	}
	logarithm := log(x)
	if rough := logarithm.hi * y; math.Abs(rough) > expRange {
		return Exp(rough)
	}
	return exp(logarithm.mul(exactly(y)))
}

func wholePower(x float64, n int) float64 {
	result, square := exactly(1), exactly(x)
	for {
		if n&1 == 1 {
			result = result.mul(square)
		}
		if n >>= 1; n == 0 {
			return result.hi
		}
		square = square.mul(square)
	}
}

// Past this, exp(-x) is nothing beside exp(x).
const oneSided = 40

// hyperbolic returns sinh and cosh of an x from 0 to oneSided.
func hyperbolic(x float64) (sinh, cosh wide) {
	m, k := splitExp(exactly(x))
	grown := m.add(exactly(1)).scale(math.Ldexp(1, k))
	if k > 0 {
		m = grown.sub(exactly(1))
	}
	sinh = m.add(m.div(grown)).scale(0.5)
	return sinh, grown.sub(sinh)
}

// Sinh returns the hyperbolic sine of x.
func Sinh(x float64) float64 {
	if !(math.Abs(x) < oneSided) {
		return math.Copysign(Cosh(x), x)
	}
	sinh, _ := hyperbolic(math.Abs(x))
	return math.Copysign(sinh.hi, x)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float64) float64 {
	switch x = math.Abs(x); {
	case math.IsNaN(x):
		return x
	case x >= oneSided:
		return exp(exactly(min(x, expRange)).sub(timesLn2(1)))
	}
	_, cosh := hyperbolic(x)
	return cosh.hi
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	sinh, cosh := hyperbolic(min(math.Abs(x), oneSided))
	return math.Copysign(sinh.div(cosh).hi, x)
}
