// Package wire is the binary encoding of checkpoints, journals and room
// messages: varints and length-prefixed strings, with no field names.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
)

// ErrMalformed reports bytes that no Writer produced.
var ErrMalformed = errors.New("the data is cut short or damaged")

// A Writer appends values to Bytes. The zero value is ready to use.
type Writer struct{ Bytes []byte }

// Byte writes one byte.
func (w *Writer) Byte(b byte) { w.Bytes = append(w.Bytes, b) }

// Uint writes an unsigned varint.
func (w *Writer) Uint(n uint64) { w.Bytes = binary.AppendUvarint(w.Bytes, n) }

// Int writes a signed varint.
func (w *Writer) Int(n int64) { w.Bytes = binary.AppendVarint(w.Bytes, n) }

// Len writes how many items follow.
func (w *Writer) Len(n int) { w.Uint(uint64(n)) }

// Float writes the exact bits of f.
func (w *Writer) Float(f float64) {
	w.Bytes = binary.LittleEndian.AppendUint64(w.Bytes, math.Float64bits(f))
}

// Bool writes a flag.
func (w *Writer) Bool(b bool) {
	if b {
		w.Byte(1)
	} else {
		w.Byte(0)
	}
}

// Text writes a string of any bytes.
func (w *Writer) Text(s string) {
	w.Len(len(s))
	w.Bytes = append(w.Bytes, s...)
}

// Blob writes a byte slice, in the same form as Text.
func (w *Writer) Blob(b []byte) {
	w.Len(len(b))
	w.Bytes = append(w.Bytes, b...)
}

// Texts writes a list of strings.
func (w *Writer) Texts(list []string) {
	w.Len(len(list))
	for _, s := range list {
		w.Text(s)
	}
}

// A Reader reads what a Writer wrote. After the first fault every read gives a
// zero value, so a decoder checks Err once, at its end.
type Reader struct {
	rest   []byte
	failed bool
}

// NewReader returns a Reader of data.
func NewReader(data []byte) *Reader { return &Reader{rest: data} }

// Fail marks the input as malformed, for a decoder that finds a value it cannot accept.
func (r *Reader) Fail() { r.rest, r.failed = nil, true }

// Err is ErrMalformed once any read has failed.
func (r *Reader) Err() error {
	if r.failed {
		return ErrMalformed
	}
	return nil
}

// Rest returns the bytes not yet read.
func (r *Reader) Rest() []byte { return r.rest }

// Finish is Err, with bytes left over counted as a fault.
func (r *Reader) Finish() error {
	if len(r.rest) > 0 {
		r.Fail()
	}
	return r.Err()
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.Fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// Int reads a signed varint.
func (r *Reader) Int() int64 {
	zigzag := r.Uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Len reads how many items follow. Each takes at least a byte, so a forged
// count cannot make a decoder allocate more than its input justifies.
func (r *Reader) Len() int {
	n := r.Uint()
	if n > uint64(len(r.rest)) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Float reads a float64.
func (r *Reader) Float() float64 {
	if b := r.take(8); b != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return 0
}

// Bool reads a flag.
func (r *Reader) Bool() bool { return r.Byte() != 0 }

// Text reads a string, which is a copy.
func (r *Reader) Text() string { return string(r.Blob()) }

// Blob reads a byte slice, which is a view of the input.
func (r *Reader) Blob() []byte { return r.take(r.Len()) }

// Texts reads a list of strings.
func (r *Reader) Texts() []string {
	list := make([]string, r.Len())
	for i := range list {
		list[i] = r.Text()
	}
	return list
}

func (r *Reader) take(n int) []byte {
	if n > len(r.rest) {
		r.Fail()
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}
