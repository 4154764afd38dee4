package store

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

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
