package portable

import "math"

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
	if math.Abs(x) > 1<<52 {
		x = math.Mod(x, 2*math.Pi) // inexact, but such an angle means nothing
	}
	turns := math.Floor(x/halfPiHigh + 0.5)
	rest = exactly(x)
	for _, part := range [...]float64{halfPiHigh, halfPiMiddle, halfPiLow} {
		whole := product(turns, part)
		rest = rest.sub(exactly(whole.hi)).sub(exactly(whole.lo))
	}
	return rest, int(turns)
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
