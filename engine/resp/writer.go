// Package resp speaks Redis's protocol, RESP2 and RESP3, and quotes and prints
// as redis-cli does.
package resp

import (
	"strconv"
	"strings"
)

// MaxOutput bounds what a Writer holds. Without it, MGET of one large key named
// many times would exhaust memory.
const MaxOutput = 384 << 20

// A Writer appends replies to Bytes. Methods are named for RESP3's types and
// write the RESP2 stand-in unless RESP3 is set.
type Writer struct {
	Bytes []byte
	RESP3 bool
	// Limit, unless it is 0, stands in for MaxOutput.
	Limit int
	// Overflowed says that a string was left out because of the limit, so that
	// the reply is no longer well formed.
	Overflowed bool
}

// Raw writes bytes that are already RESP.
func (w *Writer) Raw(encoded string) { w.Bytes = append(w.Bytes, encoded...) }

// OK writes the status OK.
func (w *Writer) OK() { w.Bytes = append(w.Bytes, '+', 'O', 'K', '\r', '\n') }

// Status writes a simple string.
func (w *Writer) Status(text string) { w.line('+', text) }

// Failure writes an error. The text begins with its code, as in "ERR syntax error".
func (w *Writer) Failure(text string) { w.line('-', strings.TrimRight(text, "\r\n")) }

// Int writes an integer.
func (w *Writer) Int(n int64) { w.number(':', n) }

// Count writes an integer that is an int.
func (w *Writer) Count(n int) { w.number(':', int64(n)) }

// Flag writes the integer 1 or 0.
func (w *Writer) Flag(set bool) { w.Raw(pick(set, ":1\r\n", ":0\r\n")) }

// Bool writes a boolean, which is 1 or 0 in RESP2.
func (w *Writer) Bool(set bool) {
	if w.RESP3 {
		w.Raw(pick(set, "#t\r\n", "#f\r\n"))
	} else {
		w.Flag(set)
	}
}

// Null writes the absence of a string.
func (w *Writer) Null() { w.Raw(pick(w.RESP3, "_\r\n", "$-1\r\n")) }

// NullArray writes the absence of an array.
func (w *Writer) NullArray() { w.Raw(pick(w.RESP3, "_\r\n", "*-1\r\n")) }

// Bulk writes a string.
func (w *Writer) Bulk(s string) {
	if w.fits(len(s)) {
		w.number('$', int64(len(s)))
		w.Bytes = append(append(w.Bytes, s...), '\r', '\n')
	}
}

// BulkBytes writes a string held as bytes.
func (w *Writer) BulkBytes(b []byte) {
	if w.fits(len(b)) {
		w.number('$', int64(len(b)))
		w.Bytes = append(append(w.Bytes, b...), '\r', '\n')
	}
}

// Bulks writes an array of strings.
func (w *Writer) Bulks(list ...string) {
	w.Array(len(list))
	for _, s := range list {
		w.Bulk(s)
	}
}

// Double writes a float, which is a string in RESP2.
func (w *Writer) Double(f float64) {
	var scratch [32]byte
	digits := AppendDouble(scratch[:0], f)
	if w.RESP3 {
		w.Bytes = append(append(append(w.Bytes, ','), digits...), '\r', '\n')
	} else {
		w.BulkBytes(digits)
	}
}

// BigNumber writes an integer of any size, which is a string in RESP2.
func (w *Writer) BigNumber(digits string) {
	if w.RESP3 {
		w.line('(', digits)
	} else {
		w.Bulk(digits)
	}
}

// Verbatim writes text to be shown unquoted. The format is three letters, such as "txt".
func (w *Writer) Verbatim(format, text string) {
	if !w.RESP3 {
		w.Bulk(text)
	} else if w.fits(len(text)) {
		w.number('=', int64(len(format)+1+len(text)))
		w.Raw(format + ":" + text + "\r\n")
	}
}

// Array begins an array of n replies.
func (w *Writer) Array(n int) { w.number('*', int64(n)) }

// Set begins a set of n replies.
func (w *Writer) Set(n int) { w.number(pick[byte](w.RESP3, '~', '*'), int64(n)) }

// Push begins an out-of-band message of n replies.
func (w *Writer) Push(n int) { w.number(pick[byte](w.RESP3, '>', '*'), int64(n)) }

// Map begins n pairs of replies.
func (w *Writer) Map(n int) {
	if w.RESP3 {
		w.number('%', int64(n))
	} else {
		w.Array(2 * n)
	}
}

func (w *Writer) fits(n int) bool {
	if size := len(w.Bytes) + n; size > w.Limit && (w.Limit != 0 || size > MaxOutput) {
		w.Overflowed = true
	}
	return !w.Overflowed
}

func (w *Writer) number(prefix byte, n int64) {
	if uint64(n) < 10 { // most lengths; in wasm the call to strconv costs more than the rest of a reply
		w.Bytes = append(w.Bytes, prefix, '0'+byte(n), '\r', '\n')
		return
	}
	if uint64(n) < 100 {
		w.Bytes = append(w.Bytes, prefix, '0'+byte(n/10), '0'+byte(n%10), '\r', '\n')
		return
	}
	w.Bytes = append(strconv.AppendInt(append(w.Bytes, prefix), n, 10), '\r', '\n')
}

// line writes a one-line reply. Line breaks become spaces, so that a user's
// text cannot forge a second reply.
func (w *Writer) line(prefix byte, text string) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r", " "), "\n", " ")
	w.Bytes = append(append(append(w.Bytes, prefix), text...), '\r', '\n')
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
