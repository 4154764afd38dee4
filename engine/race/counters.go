package race

import (
	"slices"
	"strings"

	"redlane/engine/wire"
)

// A Counter is one of the counters that count() keeps outside Redis.
type Counter struct {
	Name  string
	Value float64
}

// addTo changes counters that are sorted by name, and returns the new value as a program's reply.
func addTo(counters []Counter, name string, delta float64) (changed []Counter, reply string) {
	i, found := slices.BinarySearchFunc(counters, name, func(c Counter, name string) int { return strings.Compare(c.Name, name) })
	if !found {
		counters = slices.Insert(counters, i, Counter{Name: name})
	}
	counters[i].Value += delta
	return counters, formatNumber(counters[i].Value)
}

// showChanges writes changes to counters as "sold +1, stock -1", and leaves out those that cancelled out.
func showChanges(changes []Counter) string {
	var parts []string
	for _, c := range changes {
		if c.Value > 0 {
			parts = append(parts, c.Name+" +"+formatNumber(c.Value))
		} else if c.Value < 0 {
			parts = append(parts, c.Name+" "+formatNumber(c.Value))
		}
	}
	return shortened(strings.Join(parts, ", "), maxShownBytes)
}

// A tally is the value of every counter. It never changes, and equal tallies are the same one.
type tally struct {
	id       uint32
	counters []Counter
}

type tallies struct {
	all    []*tally
	byText map[string]*tally
	sums   map[sumKey]sum
	bytes  int
}

type sumKey struct {
	before *tally
	step   *point
}

type sum struct {
	after *tally
	reply string
}

func (ts *tallies) none() *tally {
	ts.byText, ts.sums = map[string]*tally{}, map[sumKey]sum{}
	return ts.intern(nil)
}

func (ts *tallies) add(before *tally, step *point) (after *tally, reply string) {
	known, ok := ts.sums[sumKey{before, step}]
	if !ok {
		counters, reply := addTo(slices.Clone(before.counters), step.counter, step.delta)
		known = sum{ts.intern(counters), reply}
		ts.sums[sumKey{before, step}] = known
		ts.bytes += mapEntryBytes
	}
	return known.after, known.reply
}

func (ts *tallies) intern(counters []Counter) *tally {
	var w wire.Writer
	for _, c := range counters {
		w.Text(c.Name)
		w.Float(c.Value)
	}
	t := ts.byText[string(w.Bytes)]
	if t == nil {
		t = &tally{id: uint32(len(ts.all)), counters: counters}
		ts.all, ts.byText[string(w.Bytes)] = append(ts.all, t), t
		ts.bytes += mapEntryBytes + len(w.Bytes) + 24*len(counters)
	}
	return t
}
