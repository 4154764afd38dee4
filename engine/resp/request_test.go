package resp

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"redlane/engine/wire"
)

// readAll feeds input in pieces of a size, through Encode and Decode if asked.
func readAll(input string, size int, reencode bool) (commands [][]string, fault error) {
	var requests Requests
	for piece := range slices.Chunk([]byte(input), size) {
		requests.Feed(string(piece))
		for {
			args, err := requests.Next()
			if err != nil {
				return commands, err
			}
			if args == nil {
				break
			}
			commands = append(commands, slices.Clone(args))
		}
		if reencode {
			var w wire.Writer
			requests.Encode(&w)
			requests = DecodeRequests(wire.NewReader(w.Bytes))
		}
	}
	return commands, nil
}

func TestRequestsOfBothKinds(t *testing.T) {
	input := Command("SET", "k", "a\r\nb") + "\r\n*0\r\nGET \"k\"\nPING\r\n" + Command("ECHO", "")
	want := [][]string{{"SET", "k", "a\r\nb"}, {"GET", "k"}, {"PING"}, {"ECHO", ""}}
	for size := 1; size <= len(input); size++ {
		if got, err := readAll(input, size, true); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("in pieces of %d: %q, %v", size, got, err)
		}
	}
}

func TestMalformedRequests(t *testing.T) {
	for input, want := range map[string]ProtocolError{
		"*x\r\n":                             "invalid multibulk length",
		"*1\r\n+OK\r\n":                      "expected '$', got '+'",
		"*1\r\n$-1\r\n":                      "invalid bulk length",
		"*1\r\n$999999999999\r\n":            "invalid bulk length",
		"GET \"k\r\n":                        "unbalanced quotes in request",
		strings.Repeat("x", maxLine+1):       "too big inline request",
		"*" + strings.Repeat("1", maxLine+1): "too big mbulk count string",
	} {
		if _, err := readAll(input, len(input), false); err != want {
			t.Errorf("%.20q gave %v, want %v", input, err, want)
		}
	}
}

func FuzzRequestsIgnoreHowInputIsSplit(f *testing.F) {
	f.Add(Command("SET", "key", "value")+"PING\r\n", uint8(3))
	f.Add("*2\r\n$1\r\na\r\n:1\r\n", uint8(0))
	f.Fuzz(func(t *testing.T, input string, size uint8) {
		if len(input) > maxLine {
			t.Skip("the limit on a line applies only while it is incomplete")
		}
		whole, wholeErr := readAll(input, len(input)+1, false)
		split, splitErr := readAll(input, int(size)+1, true)
		if !reflect.DeepEqual(whole, split) || wholeErr != splitErr {
			t.Fatalf("whole: %q, %v; split: %q, %v", whole, wholeErr, split, splitErr)
		}
	})
}
