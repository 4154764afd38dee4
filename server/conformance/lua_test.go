package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"redlane/engine/resp"
)

const (
	quickPrograms = 3_000
	fullPrograms  = 100_000
)

// TestRandomLua runs generated programs on both servers. REDLANE_PROGRAMS says how many, and
// REDLANE_SEED gives the first one's seed.
func TestRandomLua(t *testing.T) {
	wanted := quickPrograms
	if level(t) {
		wanted = fullPrograms
	}
	wanted = numberFromEnv(t, "REDLANE_PROGRAMS", wanted)
	p := newPair(t, startRedis(t), nil, false)
	defer p.close()
	id := p.connect("lua")

	finished := 0 // programs whose last note is that the outermost pcall succeeded
	compare := func(statements []string) (difference string) {
		source := luaPrelude + strings.Join(statements, ";\n") + luaEpilogue
		source = strings.ReplaceAll(source, ";;", ";")
		want, got := p.control.call("EVAL", source, "0"), p.ask(id, "EVAL", source, "0")
		if n := len(want.Items); n > 0 && want.Items[n-1].Text == "true" {
			finished++
		}
		return firstDifferentLine(resp.Print(want), resp.Print(got))
	}
	g, first := newLuaGenerator(), numberFromEnv(t, "REDLANE_SEED", 1)
	var compared, differences int
	for ; compared < wanted && differences < maxDifferences; compared++ {
		statements := g.statements(uint64(first + compared))
		if compare(statements) == "" {
			continue
		}
		differences++
		for i := range slices.Backward(statements) {
			if fewer := slices.Delete(slices.Clone(statements), i, i+1); compare(fewer) != "" {
				statements = fewer
			}
		}
		t.Errorf("seed %d:\n%s\n%s", first+compared, strings.Join(statements, "\n"), compare(statements))
	}
	t.Logf("%d programs compared, of which %d ran to their end: %d differences", compared, finished, differences)
	if finished < compared*3/4 {
		t.Error("too many programs end early to try much")
	}
}

func firstDifferentLine(want, got string) string {
	theirs, ours := append(strings.Split(want, "\n"), "(end)"), append(strings.Split(got, "\n"), "(end)")
	for i := range min(len(theirs), len(ours)) {
		if strings.TrimSpace(theirs[i]) != strings.TrimSpace(ours[i]) {
			return fmt.Sprintf("  Redis:   %.600s\n  redlane: %.600s", theirs[i], ours[i])
		}
	}
	return ""
}
