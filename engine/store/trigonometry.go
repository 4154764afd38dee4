package store

import "math"

// Distances need a sine, cosine and arc sine that give the same bits on every machine, and
// the bits that Redis gets from its C library. Go's math package promises neither. So these
// sum Taylor series in about 100 bits and round once, which gives the float64 nearest to the
// true value. Every product is wrapped in float64(), which forbids fusing it with a sum.

// wide is the unevaluated sum of two float64s, the second tiny beside the first.
type wide struct{ high, low float64 }

const (
	halfPiHigh = 1.5707963267948966
	halfPiLow  = 6.123233995736766e-17
)

func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{sum, (a - (sum - fromB)) + (b - fromB)}
}

// halves splits a into two numbers of 26 bits, whose products are exact.
func halves(a float64) (high, low float64) {
	scaled := float64(a * (1<<27 + 1))
	high = scaled - (scaled - a)
	return high, a - high
}

func exactProduct(a, b float64) wide {
	product := float64(a * b)
	aHigh, aLow := halves(a)
	bHigh, bLow := halves(b)
	return wide{product, float64(aHigh*bHigh) - product + float64(aHigh*bLow) + float64(aLow*bHigh) + float64(aLow*bLow)}
}

func (a wide) plus(b wide) wide {
	sum := exactSum(a.high, b.high)
	return exactSum(sum.high, sum.low+a.low+b.low)
}

func (a wide) times(b wide) wide {
	product := exactProduct(a.high, b.high)
	return exactSum(product.high, product.low+float64(a.high*b.low)+float64(a.low*b.high))
}

// correction is what a lacks beyond the product of b and c, which is close to it.
func (a wide) correction(b, c float64) float64 {
	product := exactProduct(b, c)
	return a.high - product.high - product.low + a.low
}

func quotient(a, b float64) wide {
	q := a / b
	return wide{q, wide{high: a}.correction(q, b) / b}
}

// series sums terms that begin with x to the given power. Each is the one before it, which
// had power n, times x² times ratio(n).
func series(x wide, power float64, ratio func(n float64) wide) wide {
	square, term := x.times(x), x
	if power == 0 {
		term = wide{high: 1}
	}
	sum := term
	for n := power; math.Abs(term.high) > math.Abs(sum.high)*0x1p-72; n += 2 {
		term = term.times(square).times(ratio(n))
		sum = sum.plus(term)
	}
	return sum
}

func sineRatio(n float64) wide    { return quotient(-1, (n+1)*(n+2)) }
func arcSineRatio(n float64) wide { return quotient(n*n, (n+1)*(n+2)) }

// maxAngle is far beyond any angle on the globe. Only absurd search areas come to more.
const maxAngle = 1 << 40

func sine(x float64) float64   { return turnedSine(x, 0) }
func cosine(x float64) float64 { return turnedSine(x, 1) }

// turnedSine is the sine of x plus a number of quarter turns.
func turnedSine(x float64, quarters int64) float64 {
	if !(math.Abs(x) < maxAngle) {
		return math.NaN()
	}
	turns := math.Round(x / halfPiHigh)
	rest := wide{high: x}.plus(exactProduct(-turns, halfPiHigh)).plus(exactProduct(-turns, halfPiLow))
	quarters += int64(turns)
	result := series(rest, float64(1-quarters&1), sineRatio).high
	if quarters&2 != 0 {
		return -result
	}
	return result
}

// arcSine takes x from 0 to 1.
func arcSine(x float64) float64 {
	switch {
	case x <= 0.5:
		return series(wide{high: x}, 1, arcSineRatio).high
	case x >= 1:
		return halfPiHigh
	}
	// The series is slow near 1, so use asin x = π/2 - 2 asin √((1-x)/2).
	square := wide{high: float64((1 - x) / 2)}
	root := math.Sqrt(square.high)
	half := series(wide{root, square.correction(root, root) / (2 * root)}, 1, arcSineRatio)
	return wide{halfPiHigh, halfPiLow}.plus(half.times(wide{high: -2})).high
}
