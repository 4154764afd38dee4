// Package store holds the data structures behind Redis's types. It knows no
// commands. Each structure keeps an order of its own, which its encoding
// preserves, and copies the strings that it keeps, since arguments are views of
// a much larger journal.
package store

import "redlane/engine/wire"

// Type is the kind of a value. The numbers are stored: only append.
type Type uint8

// The types that a key can hold.
const (
	StringType Type = iota
	ListType
	HashType
	SetType
	SortedSetType
	StreamType
)

// String returns the name that TYPE gives.
func (t Type) String() string {
	return [...]string{"string", "list", "hash", "set", "zset", "stream"}[t]
}

// A Value is what a key holds.
type Value interface {
	Type() Type
	// Len is the number of elements, or of bytes for a string.
	Len() int
	// Bytes is what the value counts against maxmemory. It takes constant time
	// and depends on the contents alone, never on capacities.
	Bytes() int
	// Encode writes the contents, for the type's case in Decode.
	Encode(w *wire.Writer)
}

// Vanishes reports whether v is a collection that has lost its last element,
// and with it its key. Strings and streams may be empty.
func Vanishes(v Value) bool {
	switch v.(type) {
	case *String, *Stream:
		return false
	}
	return v.Len() == 0
}

// Encode writes a value with its type.
func Encode(w *wire.Writer, v Value) {
	w.Byte(byte(v.Type()))
	v.Encode(w)
}
