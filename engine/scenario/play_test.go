package scenario_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const subscribed = "a> SUBSCRIBE c\n1) \"subscribe\"\n2) \"c\"\n3) (integer) 1\n"

const message = "a<\n1) \"message\"\n2) \"c\"\n3) \"m\"\n"

func TestWhatCountsAsADifference(t *testing.T) {
	for name, c := range map[string]struct {
		transcript string
		differs    bool
	}{
		"another reply":               {"a> ECHO x\n\"y\"", true},
		"a longer reply":              {"a> PING\nPONG\nPONG", true},
		"other spaces in a string":    {"a> ECHO 'x y'\n\"x  y\"", true},
		"a hash inside a string":      {"a> ECHO x\n\"x # y\"", true},
		"other nesting":               {"a> EVAL 'return {{1,2}}' 0\n1) 1) (integer) 1\n2) (integer) 2", true},
		"no lines":                    {"a> NOSUCH", false},
		"any":                         {"a> TIME\n(any)", false},
		"waiting, but answered":       {"a> PING\n(waiting)", true},
		"a status that reads waiting": {"a> EVAL \"return {ok='(waiting)'}\" 0\n(waiting)", true},
		"a listed arrival":            {subscribed + "b> PUBLISH c m\n(integer) 1\n" + message, false},
		"an unlisted arrival":         {subscribed + "b> PUBLISH c m\n(any)", true},
		"a missing arrival":           {"b> PUBLISH c m\n(integer) 0\n" + message, true},
		"arrival on no lines":         {subscribed + "b> PUBLISH c m", false},
		"unlisted after a directive":  {"a> BLPOP k 1\n(waiting)\n@advance 1s\n@advance 1ms", true},
		"late reply, never checked":   {"a> BLPOP k 1\n@advance 2s", false},
		"queued behind a wait":        {"a> BLPOP k 1\n(waiting)\na> PING\n(waiting)\n@advance 2s\na<\n(nil)\na<\nPONG", false},
		"a restart's closing":         {"a> PING\nPONG\n@restart\na> PING\nPONG", false},
		"a restart's closing, listed": {"a> PING\nPONG\n@crash\na<\n(closed)", false},
		"opened again":                {"a> MULTI\nOK\n@drop a\na> PING\nPONG", false},
		"the clock's start":           {"@advance 1.5s\na> TIME\n1) \"1767225601\"\n2) \"500000\"", false},
		"another start":               {"@clock 5000\n@skip 1s\na> TIME\n1) \"6\"\n2) \"0\"", false},
		"a guest":                     {"@connect a guest\na> CONFIG SET maxclients 9\nOK", true},
		"raw bytes":                   {"@send a PI\n@send a \"NG\\r\\n\"\na<\nPONG", false},
	} {
		_, results := play(t, block(c.transcript))
		differs := false
		for _, r := range results {
			differs = differs || r.Differs
		}
		if differs != c.differs {
			t.Errorf("%s: differs is %v; the last step gave\n%s", name, differs, results[len(results)-1].Report(name))
		}
	}
}

func TestReportNamesARemarkThatWasSent(t *testing.T) {
	_, results := play(t, block("a> ECHO x # greet\n\"x\""))
	want := `f.md:2: a> ECHO x # greet
    - "x"
    + (error) ERR wrong number of arguments for 'echo' command
    hint: # greet is not a comment: as in redis-cli, it was sent as arguments; put it on a line of its own`
	if diff := cmp.Diff(want, results[0].Report("f.md")); diff != "" {
		t.Error(diff)
	}
}

func TestUpdate(t *testing.T) {
	const prose = "\ufeff#  Prose\u00a0stays  \n\na> PING\n\n"
	for name, c := range map[string]struct{ before, after string }{
		"fills in":          {"a> PING\n# Next.\n\na> QUIT", "a> PING\nPONG\n# Next.\n\na> QUIT\nOK\na<\n(closed)"},
		"corrects":          {"a> ECHO x\n1) 1\n2) 2\n# Stays.", "a> ECHO x\n\"x\"\n# Stays."},
		"keeps any":         {subscribed + "b> PUBLISH c m\n(any) # who", subscribed + "b> PUBLISH c m\n(any) # who\n" + strings.TrimSpace(message)},
		"removes arrivals":  {"a> PING\nPONG\nb<\nOK", "a> PING\nPONG"},
		"adds prompts":      {"PING\n  ECHO 'a\nb'", "> PING\nPONG\n  > ECHO 'a\nb'\n  \"a\\nb\""},
		"writes literals":   {"a> INFO cluster", "a> INFO cluster\n| # Cluster\ncluster_enabled:0"},
		"escapes lookalike": {"a> EVAL \"return {ok='b> x'}\" 0\na> EVAL \"return {ok=''}\" 0", "a> EVAL \"return {ok='b> x'}\" 0\n| b> x\na> EVAL \"return {ok=''}\" 0\n|"},
	} {
		for _, newline := range []string{"\n", "\r\n", "\n  ", "\n> "} {
			saved := func(transcript string) string {
				return strings.ReplaceAll(prose+block(transcript)+"End.", "\n", newline)
			}
			file, results := play(t, saved(c.before))
			if diff := cmp.Diff(saved(c.after), file.Update(results)); diff != "" {
				t.Errorf("%s with %q: %s", name, newline, diff)
			}
		}
	}
}
