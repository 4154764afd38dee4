package resp

import (
	"math"
	"strings"

	"redlane/engine/wire"
)

const (
	maxLine = 64 << 10  // an inline command, or the line that gives a length
	maxBulk = 512 << 20 // one argument
)

// A ProtocolError is input that is not a request. Redis answers it and hangs up.
type ProtocolError string

func (e ProtocolError) Error() string { return "ERR Protocol error: " + string(e) }

// Command returns args as the request that a client library would send.
func Command(args ...string) string {
	var w Writer
	w.Bulks(args...)
	return string(w.Bytes)
}

// Requests splits a connection's input into commands. Input may arrive in any
// pieces, and is read in linear time. The zero value is ready to use.
type Requests struct {
	args    []string // of the request being read
	missing int      // how many arguments it still lacks
	unread  string
	later   []string // pieces behind unread, joined only once they let reading go on
	waiting int      // bytes in later
	held    int      // bytes that the unfinished request's args account for
}

// Feed adds input.
func (r *Requests) Feed(data string) {
	if r.unread == "" && r.waiting == 0 {
		r.unread = data
	} else if data != "" {
		r.later = append(r.later, data)
		r.waiting += len(data)
	}
}

// Buffered returns how many bytes of input are held.
func (r *Requests) Buffered() int { return r.held + len(r.unread) + r.waiting }

// Next returns the next command, or nil if it has not all arrived. The strings
// are views of the input; the slice is reused by the next call.
func (r *Requests) Next() ([]string, error) {
	if r.missing == 0 && r.readUsual() {
		return r.args, nil
	}
	for {
		need, err := r.read()
		switch {
		case err != nil:
			return nil, err
		case need == 0 && len(r.args) > 0:
			r.held = 0
			return r.args, nil
		case need > r.waiting:
			return nil, nil
		case need > 0:
			r.unread = strings.Join(append([]string{r.unread}, r.later...), "")
			r.later, r.waiting = nil, 0
		}
	}
}

// readUsual reads a whole request of under ten arguments, each under a hundred bytes, which is nearly
// every one. It leaves anything else to read, whose bookkeeping takes twice the time.
func (r *Requests) readUsual() bool {
	input := r.unread
	if len(input) < 4 || input[0] != '*' || input[1]-'1' > 8 || input[2] != '\r' {
		return false
	}
	count := int(input[1] - '0')
	if count > cap(r.args) {
		return false
	}
	args, at := r.args[:count], 4
	for i := range args {
		if at+4 > len(input) {
			return false
		}
		header := input[at : at+4]
		length := int(header[1] - '0')
		switch {
		case header[0] != '$' || length > 9:
			return false
		case header[2] == '\r':
			at += 4
		case header[3] == '\r' && header[2]-'0' <= 9 && length > 0:
			length, at = 10*length+int(header[2]-'0'), at+5
		default:
			return false
		}
		if at+length+2 > len(input) {
			return false
		}
		args[i], at = input[at:at+length], at+length+2
	}
	r.args, r.unread = r.args[:count], input[at:]
	return true
}

// read goes on with one request, and returns how many more bytes it needs at least.
func (r *Requests) read() (need int, err error) {
	if r.missing == 0 {
		if r.unread == "" {
			return 1, nil
		}
		r.args = r.args[:0]
		if r.unread[0] != '*' {
			return r.readInline()
		}
		count, size, ok := readLength(r.unread)
		if size == 0 {
			return r.awaitLine("too big mbulk count string")
		}
		if !ok || count > math.MaxInt32 {
			return 0, ProtocolError("invalid multibulk length")
		}
		r.unread, r.missing = r.unread[size:], int(max(count, 0))
	}
	for ; r.missing > 0; r.missing-- {
		length, size, ok := readLength(r.unread)
		switch {
		case size == 0:
			return r.awaitLine("too big bulk count string")
		case r.unread[0] != '$':
			return 0, ProtocolError("expected '$', got '" + r.unread[:1] + "'")
		case !ok || length < 0 || length > maxBulk:
			return 0, ProtocolError("invalid bulk length")
		}
		end := size + int(length)
		if end+2 > len(r.unread) {
			return end + 2 - len(r.unread), nil
		}
		r.args = append(r.args, r.unread[size:end])
		r.held += heldBy(int(length))
		r.unread = r.unread[end+2:]
	}
	return 0, nil
}

func heldBy(argLength int) int { return argLength + 16 }

func (r *Requests) readInline() (need int, err error) {
	line, rest, found := strings.Cut(r.unread, "\n")
	if !found {
		return r.awaitLine("too big inline request")
	}
	r.unread = rest
	if r.args, err = SplitArgs(strings.TrimSuffix(line, "\r")); err != nil {
		return 0, ProtocolError("unbalanced quotes in request")
	}
	return 0, nil
}

func (r *Requests) awaitLine(tooLong ProtocolError) (need int, err error) {
	if len(r.unread) > maxLine {
		return 0, tooLong
	}
	return 1, nil
}

// readLength reads a line such as "$5\r\n". Its size is 0 if the line is incomplete.
func readLength(input string) (n int64, size int, ok bool) {
	end := strings.IndexByte(input, '\r')
	if end < 0 || end+2 > len(input) {
		return 0, 0, false
	}
	n, ok = ParseInt(input[min(1, end):end])
	return n, end + 2, ok
}

// Encode writes the input that has not yet been returned as commands.
func (r *Requests) Encode(w *wire.Writer) {
	w.Uint(uint64(r.missing))
	if r.missing > 0 {
		w.Texts(r.args)
	}
	w.Text(r.unread + strings.Join(r.later, ""))
}

// DecodeRequests reads what Encode wrote.
func DecodeRequests(r *wire.Reader) Requests {
	requests := Requests{missing: int(r.Uint() & math.MaxInt32)}
	if requests.missing > 0 {
		requests.args = r.Texts()
	}
	for _, arg := range requests.args {
		requests.held += heldBy(len(arg))
	}
	requests.unread = r.Text()
	return requests
}
