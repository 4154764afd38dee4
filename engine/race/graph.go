package race

// What only the whole graph of states can tell: how many orderings there are,
// and from which states none ends. A fault may happen but need not, so a way out
// that takes one is no way out.

import (
	"slices"
	"strconv"
	"strings"
)

// A graph holds the states that a search has met, the first of them at index 0.
type graph struct {
	states []state
	edges  []edge
}

type state struct {
	key           string
	depth, parent int32 // on a shortest way from the start
	first, last   int32 // its edges; there are none until it is expanded
	visited       bool
}

// An edge holds the state that it leads to, and in its lowest bit whether it is a fault.
type edge int32

func newEdge(to int32, isFault bool) edge {
	if isFault {
		return edge(to<<1 | 1)
	}
	return edge(to << 1)
}

func (e edge) to() int32     { return int32(e >> 1) }
func (e edge) isFault() bool { return e&1 == 1 }

func (g *graph) edgesOf(id int32) []edge { return g.edges[g.states[id].first:g.states[id].last] }

// pathTo returns the states of a shortest ordering that reaches id, without the first.
func (g *graph) pathTo(id int32) []int32 {
	var path []int32
	for ; id != 0; id = g.states[id].parent {
		path = append(path, id)
	}
	slices.Reverse(path)
	return path
}

// eachComponent calls f with each set of states that lead to one another without a fault, and
// with a set only after all those that it leads to. This is Tarjan's algorithm, without recursion.
func (g *graph) eachComponent(f func(members []int32)) {
	const done = int32(1<<31 - 1)
	type frame struct{ id, nextEdge, number int32 }
	var (
		lowest  = make([]int32, len(g.states))
		calls   []frame
		pending []int32
		count   int32
	)
	enter := func(id int32) {
		count++
		lowest[id], calls, pending = count, append(calls, frame{id, g.states[id].first, count}), append(pending, id)
	}
	for root := range int32(len(g.states)) {
		if lowest[root] == 0 {
			enter(root)
		}
		for len(calls) > 0 {
			top := &calls[len(calls)-1]
			if top.nextEdge < g.states[top.id].last {
				switch e := g.edges[top.nextEdge]; {
				case e.isFault():
					top.nextEdge++
				case lowest[e.to()] == 0:
					enter(e.to())
				default:
					lowest[top.id] = min(lowest[top.id], lowest[e.to()])
					top.nextEdge++
				}
				continue
			}
			if calls = calls[:len(calls)-1]; lowest[top.id] == top.number {
				start := len(pending) - 1
				for pending[start] != top.id {
					start--
				}
				f(pending[start:])
				for _, id := range pending[start:] {
					lowest[id] = done
				}
				pending = pending[:start]
			}
		}
	}
}

// A fate is what lies ahead of a state, faults apart.
type fate uint8

const (
	undecided fate = iota
	mayEnd
	doomed  // no ordering from it ends
	trapped // doomed, and on a cycle with no way off
)

// fates decides every state's fate. A state without edges is an end or was never expanded, and
// either way may end. isEnd is asked about each set of states that has no way out.
func (g *graph) fates(isEnd func(trap []int32) bool) []fate {
	fates := make([]fate, len(g.states))
	g.eachComponent(func(members []int32) {
		common := trapped
		for _, id := range members {
			if len(g.edgesOf(id)) == 0 {
				common = mayEnd
			}
			for _, e := range g.edgesOf(id) {
				if next := fates[e.to()]; !e.isFault() && next != undecided {
					common = min(common, next, doomed)
				}
			}
		}
		if common == trapped && isEnd(members) {
			common = mayEnd
		}
		for _, id := range members {
			fates[id] = common
		}
	})
	return fates
}

// walk returns the states of a shortest way, of one move or more and no fault, from a state to one that is wanted.
func (g *graph) walk(from int32, wanted func(id int32) bool) []int32 {
	cameFrom := map[int32]int32{}
	for queue := []int32{from}; len(queue) > 0; queue = queue[1:] {
		for _, e := range g.edgesOf(queue[0]) {
			if _, met := cameFrom[e.to()]; met || e.isFault() {
				continue
			}
			cameFrom[e.to()], queue = queue[0], append(queue, e.to())
			if !wanted(e.to()) {
				continue
			}
			path := []int32{e.to()}
			for id := queue[0]; id != from; id = cameFrom[id] {
				path = append(path, id)
			}
			slices.Reverse(path)
			return path
		}
	}
	return nil
}

// Infinite is the number of orderings of a race in which a client can go round a loop any number of times.
const Infinite = "infinite"

// countOrderings returns, in decimal, how many paths lead from the first state to an end.
func (g *graph) countOrderings() string {
	incoming := make([]int32, len(g.states))
	for _, e := range g.edges {
		incoming[e.to()]++
	}
	if incoming[0] > 0 {
		return Infinite
	}
	var total natural
	ways, counted := make([]natural, len(g.states)), 0
	ways[0] = natural{1}
	for queue := []int32{0}; len(queue) > 0; queue, counted = queue[1:], counted+1 {
		id := queue[0]
		if len(g.edgesOf(id)) == 0 {
			total = total.plus(ways[id])
		}
		for _, e := range g.edgesOf(id) {
			ways[e.to()] = ways[e.to()].plus(ways[id])
			if incoming[e.to()]--; incoming[e.to()] == 0 {
				queue = append(queue, e.to())
			}
		}
		ways[id] = nil
	}
	if counted < len(g.states) {
		return Infinite
	}
	return total.String()
}

// A natural is a number of any size, in groups of 18 decimal digits, the lowest first.
// It keeps math/big out of the download.
type natural []uint64

const (
	naturalBase   = 1e18
	naturalDigits = 18
)

// plus adds to n in place.
func (n natural) plus(other natural) natural {
	for i, carry := 0, uint64(0); i < len(other) || carry > 0; i++ {
		if i == len(n) {
			n = append(n, 0)
		}
		if i < len(other) {
			carry += other[i]
		}
		n[i], carry = (n[i]+carry)%naturalBase, (n[i]+carry)/naturalBase
	}
	return n
}

func (n natural) String() string {
	text := ""
	for _, group := range slices.Backward(n) {
		digits := strconv.FormatUint(group, 10)
		if text != "" {
			text += strings.Repeat("0", naturalDigits-len(digits))
		}
		text += digits
	}
	return text
}
