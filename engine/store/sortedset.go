package store

import (
	"iter"
	"math"
	"slices"

	"redlane/engine/wire"
)

const sortedMemberOverhead = 96

// A SortedSet keeps members in order of score, and of name among equal scores. A Dict finds
// a member's score, and a counted tree finds ranks and ranges. The zero value is empty.
type SortedSet struct {
	scores Dict[float64]
	order  sequence[ScoredMember]
	bytes  int
	large  bool // Redis would have given up its listpack
}

// A ScoredMember is an element of a SortedSet.
type ScoredMember struct {
	Member string
	Score  float64
}

// Before reports whether m comes before other in a SortedSet.
func (m *ScoredMember) Before(other ScoredMember) bool {
	return m.Score < other.Score || m.Score == other.Score && m.Member < other.Member
}

// Type is SortedSetType.
func (*SortedSet) Type() Type { return SortedSetType }

// Len returns the number of members.
func (z *SortedSet) Len() int { return z.order.len() }

// Bytes returns what the set counts against maxmemory.
func (z *SortedSet) Bytes() int { return z.bytes }

// Encoding returns the layout that Redis would use.
func (z *SortedSet) Encoding() Encoding {
	if z.large {
		return Skiplist
	}
	return Listpack
}

// Expect updates the encoding for a size that the set is about to reach: so many members,
// and one of the given length.
func (z *SortedSet) Expect(count, length int, limits *Limits) {
	z.large = z.large || int64(count) > limits.SortedSetEntries || int64(length) > limits.SortedSetValue
}

// Score returns a member's score.
func (z *SortedSet) Score(member string) (score float64, found bool) {
	if item := z.scores.Find(member); item != nil {
		return item.Value, true
	}
	return 0, false
}

// Set adds a member or changes its score, which must not be NaN.
func (z *SortedSet) Set(member string, score float64, limits *Limits) {
	item, added := z.scores.Put(member)
	if added {
		z.bytes += len(member) + sortedMemberOverhead
		z.Expect(z.scores.Len(), len(member), limits)
	} else {
		z.order.remove(z.Rank(ScoredMember{member, item.Value}))
	}
	if score == 0 && !z.large {
		score = 0 // a listpack holds -0 as the integer 0
	}
	item.Value = score
	m := ScoredMember{item.Key, score}
	z.order.insert(z.Rank(m), m)
}

// Remove removes a member, and reports whether it was there.
func (z *SortedSet) Remove(member string) bool {
	score, found := z.Score(member)
	if found {
		z.RemoveAt(z.Rank(ScoredMember{member, score}))
	}
	return found
}

// RemoveAt removes the member of a rank, and returns it.
func (z *SortedSet) RemoveAt(rank int) ScoredMember {
	m := z.order.at(rank)
	z.order.remove(rank)
	z.scores.Delete(m.Member)
	z.bytes -= len(m.Member) + sortedMemberOverhead
	return m
}

// Rank returns how many members come before m.
func (z *SortedSet) Rank(m ScoredMember) int {
	return z.order.search(func(other *ScoredMember) bool { return other.Before(m) })
}

// At returns the member of a rank, which must be in range.
func (z *SortedSet) At(rank int) ScoredMember { return z.order.at(rank) }

// Range yields the members of ranks from up to, and not including, to.
func (z *SortedSet) Range(from, to int, reverse bool) iter.Seq[ScoredMember] {
	return z.order.between(from, to, reverse)
}

// Scan is like Dict.Scan. A small set comes whole and in order, as in Redis.
func (z *SortedSet) Scan(cursor uint64, count int) (members []ScoredMember, next uint64) {
	if !z.large {
		return slices.Collect(z.Range(0, z.Len(), false)), 0
	}
	items, next := z.scores.Scan(cursor, count)
	for _, item := range items {
		members = append(members, ScoredMember{item.Key, item.Value})
	}
	return members, next
}

// A ScoreRange is an interval of scores.
type ScoreRange struct {
	Min, Max                 float64
	MinExcluded, MaxExcluded bool
}

// ScoreSpan returns the ranks, for Range, of the members whose scores are in r.
func (z *SortedSet) ScoreSpan(r ScoreRange) (from, to int) {
	from = z.order.search(func(m *ScoredMember) bool { return m.Score < r.Min || r.MinExcluded && m.Score == r.Min })
	to = z.order.search(func(m *ScoredMember) bool { return m.Score < r.Max || !r.MaxExcluded && m.Score == r.Max })
	return from, max(from, to)
}

// A NameCut divides all names into those below it and those above.
type NameCut struct {
	Name     string
	After    bool // Name itself is below the cut
	Infinite int  // -1 or 1 for a cut below or above every name
}

func (c NameCut) isAbove(m *ScoredMember) bool {
	if c.Infinite != 0 {
		return c.Infinite > 0
	}
	return m.Member < c.Name || c.After && m.Member == c.Name
}

// NameSpan returns the ranks, for Range, of the members between two cuts, less the first
// skip of them in the direction of reading.
func (z *SortedSet) NameSpan(low, high NameCut, reverse bool, skip int) (from, to int) {
	first, last := z.At(0), z.At(z.Len()-1)
	if first.Score == last.Score {
		from, to = z.order.search(low.isAbove), z.order.search(high.isAbove)
		return SkipSpan(from, max(from, to), reverse, skip)
	}
	if low.isAbove(&last) || !high.isAbove(&first) {
		return 0, 0
	}
	// With mixed scores the names are in no order, and Redis promises nothing. This gives what
	// it does for a small set: it walks to the first name past one cut, and on up to the other.
	start, end := low, high
	if reverse {
		start, end = high, low
	}
	walked := 0
	for m := range z.Range(0, z.Len(), reverse) {
		if from == walked && start.isAbove(&m) != reverse {
			from++
		} else if (walked == from || walked-from >= skip) && end.isAbove(&m) == reverse {
			break
		}
		walked++
	}
	from, to = SkipSpan(from, walked, false, skip)
	if reverse {
		return z.Len() - to, z.Len() - from
	}
	return from, to
}

// SkipSpan takes up to skip ranks off the end of a span at which reading starts.
func SkipSpan(from, to int, reverse bool, skip int) (newFrom, newTo int) {
	if skip = min(skip, to-from); reverse {
		return from, to - skip
	}
	return from + skip, to
}

// Encode writes the contents, in the order on which ZSCAN's cursors rely.
func (z *SortedSet) Encode(w *wire.Writer) {
	w.Bool(z.large)
	w.Len(z.Len())
	for _, item := range z.scores.Items() {
		w.Text(item.Key)
		w.Float(item.Value)
	}
}

func decodeSortedSet(r *wire.Reader) *SortedSet {
	z := &SortedSet{large: r.Bool()}
	unlimited := Limits{SortedSetEntries: math.MaxInt64, SortedSetValue: math.MaxInt64}
	for i := range r.Len() {
		member, score := View(r.Blob()), r.Float()
		if !math.IsNaN(score) {
			z.Set(member, score, &unlimited)
		}
		if z.Len() <= i {
			r.Fail()
			break
		}
	}
	return z
}
