package store

import (
	"bytes"

	"redlane/engine/wire"
)

// A String is a mutable run of bytes: text, a counter or a bitmap.
type String struct{ Data []byte }

// NewString returns a String with a copy of text.
func NewString(text string) *String { return &String{Data: []byte(text)} }

// Type is StringType.
func (*String) Type() Type { return StringType }

// Len returns the number of bytes.
func (s *String) Len() int { return len(s.Data) }

// Bytes returns what the string counts against maxmemory.
func (s *String) Bytes() int { return len(s.Data) }

// Encode writes the contents.
func (s *String) Encode(w *wire.Writer) { w.Blob(s.Data) }

func decodeString(r *wire.Reader) *String { return &String{Data: bytes.Clone(r.Blob())} }
