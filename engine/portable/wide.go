// Package portable has the transcendental functions, giving the same bits on
// every platform. Go's differ between amd64, arm64 and wasm, and from C's.
//
// These work with about 70 bits, from nothing but IEEE addition, multiplication,
// division and square root, and round once at the end. So nearly every result is
// the correctly rounded one, as nearly all of the GNU C library's are.
//
// Every product that feeds a sum is converted with float64(), which forbids the
// compiler to fuse the two.
package portable

import "math"

// wide is the number hi+lo, where lo is too small to change hi.
type wide struct{ hi, lo float64 }

func exactly(x float64) wide { return wide{x, 0} }

// sum is a+b without rounding.
func sum(a, b float64) wide {
	s := a + b
	part := s - a
	return wide{s, (a - (s - part)) + (b - part)}
}

// orderedSum is sum for an a that is no smaller than b.
func orderedSum(a, b float64) wide {
	s := a + b
	return wide{s, b - (s - a)}
}

// halves splits x into two numbers of 26 bits, whose products are exact.
func halves(x float64) (high, low float64) {
	scaled := float64(x * (1<<27 + 1))
	high = scaled - (scaled - x)
	return high, x - high
}

// product is a*b without rounding.
func product(a, b float64) wide { return exactly(a).mul(exactly(b)) }

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) add(b wide) wide {
	s := sum(a.hi, b.hi)
	return orderedSum(s.hi, s.lo+a.lo+b.lo)
}

func (a wide) sub(b wide) wide { return a.add(b.neg()) }

func (a wide) mul(b wide) wide {
	p := float64(a.hi * b.hi)
	ah, al := halves(a.hi)
	bh, bl := halves(b.hi)
	lost := float64(ah*bh) - p + float64(ah*bl) + float64(al*bh) + float64(al*bl)
	return orderedSum(p, lost+float64(a.hi*b.lo)+float64(a.lo*b.hi))
}

func (a wide) div(b wide) wide {
	q := a.hi / b.hi
	back := b.mul(exactly(q))
	return orderedSum(q, (a.hi-back.hi-back.lo+a.lo)/b.hi)
}

func (a wide) sqrt() wide {
	root := math.Sqrt(a.hi)
	if root == 0 {
		return wide{}
	}
	return orderedSum(root, a.sub(product(root, root)).hi/(root+root))
}

// scale multiplies by a power of two.
func (a wide) scale(factor float64) wide {
	return wide{float64(a.hi * factor), float64(a.lo * factor)}
}

// series is a power series. Its leading terms need wide coefficients.
type series struct {
	leading []wide
	rest    []float64
}

// newSeries takes the coefficients from next, which is given the one before.
func newSeries(leading, length int, next func(n float64, previous wide) wide) series {
	var s series
	term := exactly(1)
	for n := range length {
		if n > 0 {
			term = next(float64(n), term)
		}
		if n < leading {
			s.leading = append(s.leading, term)
		} else {
			s.rest = append(s.rest, term.hi)
		}
	}
	return s
}

func (s series) at(x wide) wide {
	tail := 0.0
	for i := len(s.rest) - 1; i >= 0; i-- {
		tail = float64(tail*x.hi) + s.rest[i]
	}
	// Horner's rule, with the rounding errors summed apart. It is written out
	// because calls are dear in wasm.
	total, lost := tail, 0.0
	xh, xl := halves(x.hi)
	for i := len(s.leading) - 1; i >= 0; i-- {
		p := float64(total * x.hi)
		th, tl := halves(total)
		lost = float64(lost*x.hi) + float64(total*x.lo) + (float64(th*xh) - p + float64(th*xl) + float64(tl*xh) + float64(tl*xl))
		next := sum(p, s.leading[i].hi)
		total, lost = next.hi, lost+next.lo+s.leading[i].lo
	}
	return orderedSum(total, lost)
}
