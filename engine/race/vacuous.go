package race

// An assertion that looks in the wrong place finds nothing wrong, and the race holds.

import (
	"slices"
	"strings"

	"redlane/engine/lua"
	"redlane/engine/phrase"
	"redlane/engine/scenario"
)

// checkNotListed refuses a block that takes `results` for a list, which is always empty.
// It goes by the text, since Lua has no hook for # or ipairs.
func checkNotListed(b *scenario.Block) error {
	for i, line := range strings.Split(b.Body, "\n") {
		code, _, _ := strings.Cut(line, "--")
		words := strings.ReplaceAll(code, " ", "")
		if strings.Contains(words, "localresults") || strings.Contains(words, "results={") {
			return nil
		}
		_, after, measures := strings.Cut(code+" ", "#results")
		if measures && strings.ContainsAny(after[:1], " ,)=~<>+-") || strings.Contains(words, "ipairs(results)") {
			return errorAt(b.Line+1+i, phrase.New("results goes by the clients' names and is no list; loop over it with pairs(results)"))
		}
	}
	return nil
}

// noteMissing remembers that an assertion has looked for an entry of counts or results that was not there.
func (l *lab) noteMissing(table string, key lua.Value) {
	const most = 100
	var name string
	if text, ok := key.(lua.String); ok {
		name = table + "." + string(text)
	} else {
		name = table + "[" + show(key) + "]"
	}
	if len(l.missing) < most && len(name) <= maxShownBytes && !slices.Contains(l.missing, name) {
		l.missing = append(l.missing, name)
	}
}

// neverSet returns the first few of those entries that name no client, and no counter of any ordering.
func (s *Search) neverSet() []string {
	const few = 5
	known := map[string]bool{}
	for _, seat := range s.rules.seats {
		known["results."+seat.name] = true
	}
	for _, tally := range s.rules.tallies.all {
		for _, c := range tally.counters {
			known["counts."+c.Name] = true
		}
	}
	names := slices.DeleteFunc(slices.Clone(s.lab.missing), func(name string) bool { return known[name] })
	return names[:min(len(names), few)]
}
