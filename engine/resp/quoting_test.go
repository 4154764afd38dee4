package resp_test

import (
	"errors"
	"slices"
	"testing"

	"redlane/engine/resp"
)

// splitByRedisCLI follows what redis-cli 8.8 sends for each line.
var splitByRedisCLI = []struct {
	line string
	args []string
	err  error
}{
	{line: "  "},
	{line: " echo \t hi\r\n", args: []string{"echo", "hi"}},
	{line: `a"b c" a'b c' ""`, args: []string{"ab c", "ab c", ""}},
	{line: `'a\'b\n\\c'`, args: []string{`a'b\n\\c`}},
	{line: `"\x4g\q\x41\n" a\x41`, args: []string{"x4gqA\n", `a\x41`}},
	{line: "a\vb \va \"a\"\fb", args: []string{"a\vb", "a", "a", "b"}},
	{line: `"a"b`, err: resp.ErrTextAfterQuote},
	{line: `'a\\'`, err: resp.ErrOpenQuote},
	{line: `"a\`, err: resp.ErrOpenQuote},
}

func TestSplitArgs(t *testing.T) {
	for _, c := range splitByRedisCLI {
		if args, err := resp.SplitArgs(c.line); !errors.Is(err, c.err) || !slices.Equal(args, c.args) {
			t.Errorf("%q: %q, %v; want %q, %v", c.line, args, err, c.args, c.err)
		}
	}
}

func TestQuoteArgsQuotesOnlyWhatNeedsIt(t *testing.T) {
	got := resp.QuoteArgs([]string{"SET", "库存:1", "a b", "", "#x", "\xff"})
	if want := `SET 库存:1 "a b" "" "#x" "\xff"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzQuotingRoundTrip(f *testing.F) {
	for _, c := range splitByRedisCLI {
		f.Add(c.line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		args, _ := resp.SplitArgs(text)
		args = append(args, text)
		if back, err := resp.SplitArgs(resp.QuoteArgs(args)); err != nil || !slices.Equal(back, args) {
			t.Fatalf("%q came back as %q, %v", args, back, err)
		}
	})
}
