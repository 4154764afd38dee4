package portable

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// bigSine sums the Taylor series with far more bits than a float64 has.
func bigSine(x *big.Float, power int64) *big.Float {
	term := new(big.Float).SetPrec(200).SetInt64(1)
	if power == 1 {
		term.Set(x)
	}
	sum := new(big.Float).Copy(term)
	for n := power; n < 70; n += 2 {
		term.Mul(term, x).Mul(term, x).Quo(term, big.NewFloat(float64(-(n+1)*(n+2))))
		sum.Add(sum, term)
	}
	return sum
}

func TestTrigonometryGivesTheNearestFloat(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 1000 {
		x := math.Ldexp(r.Float64()*2*math.Pi-math.Pi, -(i % 4 * 5))
		for power, got := range []float64{Cos(x), Sin(x)} {
			if want, _ := bigSine(big.NewFloat(x), int64(power)).Float64(); got != want {
				t.Fatalf("series %d of %v is %v, want %v", power, x, got, want)
			}
		}
		// The true arc sine lies between the points halfway to the result's neighbours.
		x = math.Abs(x) / math.Pi
		angle := Asin(x)
		for side, towards := range map[int]float64{-1: 0, 1: 2} {
			halfway := new(big.Float).SetPrec(200).SetFloat64(angle)
			halfway.Add(halfway, big.NewFloat((math.Nextafter(angle, towards)-angle)/2))
			if bigSine(halfway, 1).Cmp(big.NewFloat(x)) != side {
				t.Fatalf("the arc sine of %v is not %v", x, angle)
			}
		}
	}
}
