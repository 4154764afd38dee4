package store

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// TestSequence grows a sequence three levels deep and shrinks it to nothing, beside a slice.
func TestSequence(t *testing.T) {
	for name, position := range map[string]func(r *rand.Rand, length int) int{
		"anywhere": (*rand.Rand).IntN,
		"first":    func(*rand.Rand, int) int { return 0 },
		"last":     func(_ *rand.Rand, length int) int { return length - 1 },
	} {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			var s sequence[int]
			var model []int
			for step := 1; step < 12_000 || len(model) > 0; step++ {
				if growing := step < 12_000; len(model) == 0 || growing == (r.IntN(5) > 0) {
					at := position(r, len(model)+1)
					s.insert(at, step)
					model = slices.Insert(model, at, step)
				} else {
					at := position(r, len(model))
					s.remove(at)
					model = slices.Delete(model, at, at+1)
				}
				if step%97 == 0 {
					checkSequence(t, r, &s, model)
				}
			}
			checkSequence(t, r, &s, nil)
		})
	}
}

func checkSequence(t *testing.T, r *rand.Rand, s *sequence[int], model []int) {
	t.Helper()
	if got := flatten(t, &s.root, true); !slices.Equal(got, model) {
		t.Fatalf("holds %v, want %v", got, model)
	}
	to := r.IntN(len(model) + 1)
	from := r.IntN(to + 1)
	backwards := slices.Collect(s.between(from, to, true))
	if slices.Reverse(backwards); !slices.Equal(backwards, model[from:to]) || !slices.Equal(slices.Collect(s.between(from, to, false)), model[from:to]) {
		t.Fatalf("between(%d, %d) is wrong", from, to)
	}
	if got := s.search(func(item *int) bool { return slices.Index(model, *item) < to }); got != to {
		t.Fatalf("search gives %d, want %d", got, to)
	}
}

// flatten checks the shape on which the logarithmic costs depend.
func flatten(t *testing.T, b *branch[int], isRoot bool) []int {
	items := slices.Clone(b.items)
	for i := range b.children {
		items = append(items, flatten(t, &b.children[i], false)...)
	}
	if b.size != len(items) || len(items) > 0 && b.first != items[0] || b.width() > maxBranchWidth || !isRoot && b.width() < minBranchWidth {
		t.Fatalf("a branch of width %d, size %d and first item %d holds %v", b.width(), b.size, b.first, items)
	}
	return items
}
