package store

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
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
		for power, got := range []float64{cosine(x), sine(x)} {
			if want, _ := bigSine(big.NewFloat(x), int64(power)).Float64(); got != want {
				t.Fatalf("series %d of %v is %v, want %v", power, x, got, want)
			}
		}
		// The true arc sine lies between the points halfway to the result's neighbours.
		x = math.Abs(x) / math.Pi
		angle := arcSine(x)
		for side, towards := range map[int]float64{-1: 0, 1: 2} {
			halfway := new(big.Float).SetPrec(200).SetFloat64(angle)
			halfway.Add(halfway, big.NewFloat((math.Nextafter(angle, towards)-angle)/2))
			if bigSine(halfway, 1).Cmp(big.NewFloat(x)) != side {
				t.Fatalf("the arc sine of %v is not %v", x, angle)
			}
		}
	}
}

func TestWithinFindsWhatMeasuringEveryPlaceFinds(t *testing.T) {
	r, limits, found := rand.New(rand.NewPCG(3, 4)), DefaultLimits(), 0
	for range 200 {
		degrees := math.Ldexp(1, 2-r.IntN(14))
		centre := Point{r.Float64()*360 - 180, r.Float64()*120 - 60}
		metres := func() float64 { return r.Float64() * degrees * 100_000 }
		area := Area{Centre: centre, Box: r.IntN(2) == 0, Radius: metres(), Width: metres(), Height: metres(), Unit: 1}
		z, inside := new(SortedSet), map[string]bool{}
		for i := range 50 {
			p := Point{math.Remainder(centre.Longitude+r.NormFloat64()*degrees/2, 360), centre.Latitude + r.NormFloat64()*degrees/2}
			z.Set(strconv.Itoa(i), p.Score(), &limits)
			if off := p.Distance(PointAt(p.Score())); off > 0.5 {
				t.Fatalf("%v is stored %v m away", p, off)
			}
			if _, ok := area.measure(PointAt(p.Score())); ok {
				inside[strconv.Itoa(i)] = true
			}
		}
		for m := range z.Within(area) {
			if found++; !inside[m.Member] {
				t.Fatalf("%+v wrongly holds %v", area, PointAt(m.Score))
			}
			delete(inside, m.Member)
		}
		if len(inside) > 0 {
			t.Fatalf("%+v misses %d places", area, len(inside))
		}
	}
	if found < 1000 {
		t.Fatalf("only %d places were inside an area", found)
	}
}
