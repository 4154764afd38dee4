package redis

import "math/bits"

// generator is SplitMix64. It is part of the scenario format: a file's random
// picks stay the same in every release, so the algorithm must never change.
type generator struct{ state uint64 }

func (g *generator) next() uint64 {
	g.state += 0x9e3779b97f4a7c15
	z := g.state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// below returns a number from 0 to n-1.
func (g *generator) below(n int) int {
	high, _ := bits.Mul64(g.next(), uint64(n))
	return int(high)
}

// RandomState returns what a Seed entry must hold for another server to draw the same numbers from here on.
func (s *Server) RandomState() uint64 { return s.random.state }
