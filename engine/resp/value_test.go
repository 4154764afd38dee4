package resp_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"redlane/engine/resp"
)

// printedByRedisCLI was recorded from redis-cli 8.8 on a terminal.
var printedByRedisCLI = []struct{ wire, printed string }{
	{"%2\r\n+a\r\n:1\r\n+b\r\n*2\r\n:1\r\n:2\r\n", "1# a => (integer) 1\n2# b => \n   1) (integer) 1\n   2) (integer) 2"},
	{"%1\r\n+a\r\n%1\r\n+x\r\n:1\r\n", "1# a => 1# x => (integer) 1"},
	{"%1\r\n+a\r\n%2\r\n+x\r\n:1\r\n+y\r\n:1\r\n", "1# a => \n   1# x => (integer) 1\n   2# y => (integer) 1"},
	{"%2\r\n+a\r\n*1\r\n:1\r\n+b\r\n*0\r\n", "1# a => 1) (integer) 1\n2# b => (empty array)"},
	{"%1\r\n+a\r\n*1\r\n*2\r\n:1\r\n:2\r\n", "1# a => \n   1) 1) (integer) 1\n      2) (integer) 2"},
	{"%1\r\n*2\r\n:1\r\n:2\r\n:3\r\n", "1# 1) (integer) 1\n   2) (integer) 2 => (integer) 3"},
	{"~2\r\n:1\r\n#t\r\n", "1~ (integer) 1\n2~ (true)"},
	{"*0\r\n", "(empty array)"},
	{"%0\r\n", "(empty hash)"},
	{"~0\r\n", "(empty set)"},
	{
		"*10\r\n" + strings.Repeat(":1\r\n", 8) + "*2\r\n-ERR x\r\n$-1\r\n*-1\r\n",
		" 1) (integer) 1\n 2) (integer) 1\n 3) (integer) 1\n 4) (integer) 1\n 5) (integer) 1\n 6) (integer) 1\n" +
			" 7) (integer) 1\n 8) (integer) 1\n 9) 1) (error) ERR x\n    2) (nil)\n10) (nil)",
	},
	{"$10\r\n\a\b\t\\\"'\x7f\v\x00 \r\n", `"\a\b\t\\\"'\x7f\x0b\x00 "`},
	{"*2\r\n>2\r\n+a\r\n+b\r\n>0\r\n", "1) 1) a\n   2) b\n2) (empty push)"},
	{",inf\r\n", "(double) inf"},
	{"+\r\n", ""},
}

// printedOurWay is where redis-cli gives up, or prints what a text file cannot hold.
var printedOurWay = []struct{ wire, printed string }{
	{"(123\r\n", "(big number) 123"},
	{"!3\r\nERR\r\n", "(error) ERR"},
	{"|1\r\n+a\r\n:1\r\n+v\r\n", "v"},
	{"=10\r\ntxt:a\r\nb\r\n\r\n", "a\nb"},
	{"$10\r\n你好\xe4\xbd\u00a0\r\n", `"你好\xe4\xbd\xc2\xa0"`},
	{"-ERR \xff\x1b\r\n", `(error) ERR \xff\x1b`},
}

func TestPrint(t *testing.T) {
	for _, c := range append(printedOurWay, printedByRedisCLI...) {
		v, n, err := resp.Parse([]byte(c.wire + "+next\r\n"))
		if got := resp.Print(v); err != nil || n != len(c.wire) || got != c.printed {
			t.Errorf("%q: took %d bytes, error %v, printed\n%s\nwant\n%s", c.wire, n, err, got, c.printed)
		}
	}
}

func TestReportsPrintAsText(t *testing.T) {
	v := resp.Value{Kind: resp.KindBulk, Text: "# A\r\nb:1\r\n"}
	if got := resp.PrintReply([]string{"Client", "LIST"}, v); got != "# A\nb:1" {
		t.Errorf("CLIENT LIST printed %q", got)
	}
	if got := resp.PrintReply([]string{"GET", "info"}, v); got != `"# A\r\nb:1\r\n"` {
		t.Errorf("GET printed %q", got)
	}
}

func TestParseRefuses(t *testing.T) {
	for wire, want := range map[string]error{
		"":                      resp.ErrIncompleteReply,
		"*2000000000\r\n:1\r\n": resp.ErrIncompleteReply,
		"$5\r\nab":              resp.ErrIncompleteReply,
		"HTTP/1.1 400\r\n":      resp.ErrMalformedReply,
		"$1\r\nab\r\n":          resp.ErrMalformedReply,
		":x\r\n":                resp.ErrMalformedReply,
		"*-2\r\n":               resp.ErrMalformedReply,
		strings.Repeat("*1\r\n", resp.MaxReplyDepth+1) + ":1\r\n": resp.ErrReplyTooDeep,
	} {
		if _, _, err := resp.Parse([]byte(wire)); !errors.Is(err, want) {
			t.Errorf("%.30q: %v, want %v", wire, err, want)
		}
	}
}

// FuzzParseReply checks that how the bytes are split makes no difference, and that any reply prints as text.
func FuzzParseReply(f *testing.F) {
	for _, c := range append(printedOurWay, printedByRedisCLI...) {
		f.Add([]byte(c.wire))
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		whole, _, wholeErr := resp.Parse(wire)
		var d resp.Decoder
		got, err := d.Next()
		for i := 0; i < len(wire) && errors.Is(err, resp.ErrIncompleteReply); i++ {
			d.Feed(wire[i : i+1])
			got, err = d.Next()
		}
		if !errors.Is(err, wholeErr) || !cmp.Equal(got, whole) {
			t.Fatalf("byte by byte %v, %v; whole %v, %v", got, err, whole, wholeErr)
		}
		if printed := resp.Print(whole); !utf8.ValidString(printed) || strings.Contains(printed, "\r") {
			t.Fatalf("printed %q", printed)
		}
	})
}
