package portable

import (
	"math"
	"math/bits"
)

const (
	halfPiHigh   = 0x1.921fb54442d18p0
	halfPiMiddle = 0x1.1a62633145c07p-54
	halfPiLow    = math.Pi/2 - halfPiHigh - halfPiMiddle
)

var (
	halfPi = wide{halfPiHigh, halfPiMiddle}

	// sin(x)/x and cos(x), in x²
	sinSeries = newSeries(5, 12, func(n float64, previous wide) wide { return previous.div(exactly(-(n + n) * (n + n + 1))) })
	cosSeries = newSeries(5, 12, func(n float64, previous wide) wide { return previous.div(exactly(-(n + n) * (n + n - 1))) })
)

// reduce returns what is left of x after a whole number of quarter turns.
func reduce(x float64) (rest wide, quarters int) {
	if math.Abs(x) >= 1<<50 {
		return reduceHuge(x)
	}
	turns := math.Floor(x/halfPiHigh + 0.5)
	rest = exactly(x)
	for _, part := range [...]float64{halfPiHigh, halfPiMiddle, halfPiLow} {
		whole := product(turns, part)
		rest = rest.sub(exactly(whole.hi)).sub(exactly(whole.lo))
	}
	return rest, int(turns)
}

// twoOverPi is 2/π in base 2^64, from the units on.
var twoOverPi = [...]uint64{
	0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
	0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
	0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
	0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
	0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// reduceHuge multiplies by only those bits of 2/π that do not make whole turns.
func reduceHuge(x float64) (rest wide, quarters int) {
	fraction, exponent := math.Frexp(math.Abs(x))
	whole, skipped := uint64(fraction*(1<<53)), exponent-53+62
	window := func(n int) uint64 {
		word, shift := skipped/64+n, skipped%64
		return twoOverPi[word]<<shift | twoOverPi[word+1]>>(64-shift)
	}
	// A number of quarter turns, with 2 bits before the point and 126 after.
	carried, _ := bits.Mul64(whole, window(2))
	high, low := bits.Mul64(whole, window(1))
	low, carry := bits.Add64(low, carried, 0)
	high += whole*window(0) + carry

	quarters = int((high + 1<<61) >> 62)
	ahead := int64(high<<2) >> 2
	rest = sum(float64(ahead&^0xffff), float64(ahead&0xffff)).add(exactly(float64(low >> 11)).scale(0x1p-53))
	if rest = rest.scale(0x1p-62).mul(halfPi); x < 0 {
		return rest.neg(), -quarters
	}
	return rest, quarters
}

// sine is that of x and some quarter turns.
func sine(x wide, quarters int) wide {
	var result wide
	if quarters&1 == 0 {
		result = sinSeries.at(x.mul(x)).mul(x)
	} else {
		result = cosSeries.at(x.mul(x))
	}
	if quarters&2 != 0 {
		return result.neg()
	}
	return result
}

// Sin returns the sine of x radians.
func Sin(x float64) float64 {
	if !isOrdinary(x) {
		return math.Sin(x)
	}
	return sine(reduce(x)).hi
}

// Cos returns the cosine of x radians.
func Cos(x float64) float64 {
	if !isOrdinary(x) {
		return math.Cos(x)
	}
	rest, quarters := reduce(x)
	return sine(rest, quarters+1).hi
}

// Tan returns the tangent of x radians.
func Tan(x float64) float64 {
	if !isOrdinary(x) {
		return math.Tan(x)
	}
	rest, quarters := reduce(x)
	return sine(rest, quarters).div(sine(rest, quarters+1)).hi
}

// angle is that of a point with y >= 0, whose larger coordinate is near 1.
func angle(y, x wide) wide {
	switch {
	case x.hi < 0:
		return halfPi.scale(2).sub(angle(y, x.neg()))
	case y.hi > x.hi:
		return halfPi.sub(angle(x, y))
	}
	// Halving the angle twice makes the series short.
	for range 2 {
		x = x.add(x.mul(x).add(y.mul(y)).sqrt())
	}
	slope := y.div(x)
	return oddSeries.at(slope.mul(slope).neg()).mul(slope).scale(4)
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	if !isOrdinary(x) || !isOrdinary(y) {
		return math.Atan2(y, x)
	}
	_, k := math.Frexp(max(math.Abs(x), math.Abs(y)))
	return math.Copysign(angle(exactly(math.Ldexp(math.Abs(y), -k)), exactly(math.Ldexp(x, -k))).hi, y)
}

// Atan returns the arctangent of x.
func Atan(x float64) float64 { return Atan2(x, 1) }

// otherLeg is that of a right triangle whose hypotenuse is 1.
func otherLeg(x float64) wide { return sum(1, x).mul(sum(1, -x)).sqrt() }

// Asin returns the arcsine of x.
func Asin(x float64) float64 {
	if !(math.Abs(x) <= 1) {
		return math.NaN()
	}
	return math.Copysign(angle(exactly(math.Abs(x)), otherLeg(x)).hi, x)
}

// Acos returns the arccosine of x.
func Acos(x float64) float64 {
	if !(math.Abs(x) <= 1) {
		return math.NaN()
	}
	return angle(otherLeg(x), exactly(x)).hi
}
