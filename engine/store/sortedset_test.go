package store

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"redlane/engine/internal/property"
)

func TestSortedSetBehavesAsASortedSlice(t *testing.T) {
	limits := DefaultLimits()
	members := rapid.Map(rapid.IntRange(0, 300), strconv.Itoa)
	scores := rapid.SampledFrom([]float64{math.Inf(-1), -1, 0, 0.5, 1, 2, math.Inf(1)})
	property.Check(t, func(t *rapid.T) {
		z, model := new(SortedSet), []ScoredMember(nil)
		forget := func(member string) (found bool) {
			before := len(model)
			model = slices.DeleteFunc(model, func(m ScoredMember) bool { return m.Member == member })
			return len(model) < before
		}
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				for _, member := range rapid.SliceOfN(members, 1, 60).Draw(t, "members") {
					score := scores.Draw(t, "score")
					z.Set(member, score, &limits)
					forget(member)
					model = append(model, ScoredMember{member, score})
				}
				slices.SortFunc(model, func(a, b ScoredMember) int {
					return cmp.Or(cmp.Compare(a.Score, b.Score), strings.Compare(a.Member, b.Member))
				})
			},
			"remove": func(t *rapid.T) {
				if member := members.Draw(t, "member"); z.Remove(member) != forget(member) {
					t.Fatalf("Remove(%q) is wrong", member)
				}
			},
			"span": func(t *rapid.T) {
				r := ScoreRange{scores.Draw(t, "min"), scores.Draw(t, "max"), rapid.Bool().Draw(t, "(min"), rapid.Bool().Draw(t, "(max")}
				want := slices.DeleteFunc(slices.Clone(model), func(m ScoredMember) bool {
					return m.Score < r.Min || m.Score > r.Max || r.MinExcluded && m.Score == r.Min || r.MaxExcluded && m.Score == r.Max
				})
				from, to := z.ScoreSpan(r)
				if got := slices.Collect(z.Range(from, to, false)); !slices.Equal(got, want) {
					t.Fatalf("%v holds %v, want %v", r, got, want)
				}
			},
			"reload": func(t *rapid.T) { z = reloaded(t, z) },
			"": func(t *rapid.T) {
				if z.Len() != len(model) {
					t.Fatalf("length %d, want %d", z.Len(), len(model))
				}
				for rank, m := range model {
					if score, _ := z.Score(m.Member); z.At(rank) != m || z.Rank(m) != rank || score != m.Score {
						t.Fatalf("rank %d holds %v, want %v", rank, z.At(rank), m)
					}
				}
			},
		})
	})
}
