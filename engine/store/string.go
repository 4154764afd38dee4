package store

import (
	"strconv"
	"unsafe"

	"redlane/engine/resp"
	"redlane/engine/wire"
)

// A String is a mutable run of bytes: text, a counter or a bitmap.
type String struct {
	Data []byte
	form stringForm
}

// stringForm is how a String came by its contents, which decides its encoding. The numbers are stored.
type stringForm uint8

const (
	assigned stringForm = iota // given whole; Redis keeps it as a number if it is one
	printed                    // the result of float arithmetic, kept as text even if whole
	edited                     // changed in place
)

// Redis allocates a key and a string in one piece if their lengths add up to no more than this.
const maxEmbedded = 41

// NewString returns a String with a copy of text.
func NewString(text string) *String {
	const short = 16
	if len(text) > short {
		return &String{Data: []byte(text)}
	}
	both := new(struct { // one allocation instead of two
		String
		room [short]byte
	})
	both.Data = append(both.room[:0], text...)
	return &both.String
}

// Type is StringType.
func (*String) Type() Type { return StringType }

// Len returns the number of bytes.
func (s *String) Len() int { return len(s.Data) }

// Bytes returns what the string counts against maxmemory.
func (s *String) Bytes() int { return len(s.Data) }

// View returns the contents without copying them. It is valid until the String changes.
func (s *String) View() string { return View(s.Data) }

// Set replaces the contents.
func (s *String) Set(text string) { s.Data, s.form = overwrite(s.Data, text), assigned }

// SetInt replaces the contents with the digits of n.
func (s *String) SetInt(n int64) { s.Data, s.form = strconv.AppendInt(s.Data[:0], n, 10), assigned }

// Step is SetInt for a String that holds from, or is empty. Most steps of a counter change only its last digit.
func (s *String) Step(from, to int64) {
	if from > 0 && to > 0 && from/10 == to/10 {
		s.Data[len(s.Data)-1], s.form = '0'+byte(to%10), assigned
	} else {
		s.SetInt(to)
	}
}

// SetFloat replaces the contents with the digits of f.
func (s *String) SetFloat(f LongDouble) { s.Data, s.form = []byte(f.String()), printed }

// Edit pads the string with zeros to at least size bytes, and returns all of it for the caller to change.
func (s *String) Edit(size int) []byte {
	if size > len(s.Data) {
		s.Data = append(s.Data, make([]byte, size-len(s.Data))...)
	}
	s.form = edited
	return s.Data
}

// Encoding names the layout that Redis would use for this string under the given key.
func (s *String) Encoding(key string) string {
	if _, isInt := resp.ParseInt(s.Data); isInt && s.form == assigned {
		return "int"
	}
	if s.form != edited && len(key)+len(s.Data) <= maxEmbedded {
		return "embstr"
	}
	return "raw"
}

// Encode writes the contents.
func (s *String) Encode(w *wire.Writer) {
	w.Byte(byte(s.form))
	w.Blob(s.Data)
}

func decodeString(r *wire.Reader) *String {
	form := stringForm(r.Byte())
	if form > edited {
		r.Fail()
	}
	s := NewString(View(r.Blob()))
	s.form = form
	return s
}

// overwrite returns a copy of text, in old's memory unless that would waste most of it.
func overwrite(old []byte, text string) []byte {
	if cap(old) > 2*len(text)+32 {
		old = nil
	}
	return append(old[:0], text...)
}

// View returns the bytes as a string without copying them. It is valid until they change.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
