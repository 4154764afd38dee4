package store

import (
	"math"
	"strconv"

	"redlane/engine/wire"
)

// A StreamID names a stream entry: usually a time in milliseconds, and a number within it.
type StreamID struct{ Millis, Sequence uint64 }

// MaxStreamID returns the greatest ID. The least is the zero value.
func MaxStreamID() StreamID { return StreamID{math.MaxUint64, math.MaxUint64} }

// IsZero reports whether id is 0-0, which no entry has.
func (id StreamID) IsZero() bool { return id == StreamID{} }

// Before reports whether id is less than other.
func (id StreamID) Before(other StreamID) bool {
	return id.Millis < other.Millis || id.Millis == other.Millis && id.Sequence < other.Sequence
}

// Next returns the ID after id, if there is one.
func (id StreamID) Next() (next StreamID, ok bool) {
	if id.Sequence++; id.Sequence == 0 {
		id.Millis++
	}
	return id, !id.IsZero()
}

// Previous returns the ID before id, if there is one.
func (id StreamID) Previous() (previous StreamID, ok bool) {
	if id.Sequence--; id.Sequence == math.MaxUint64 {
		id.Millis--
	}
	return id, id != MaxStreamID()
}

// Append appends the ID as text, such as 1700000000000-0.
func (id StreamID) Append(dst []byte) []byte {
	return strconv.AppendUint(append(strconv.AppendUint(dst, id.Millis, 10), '-'), id.Sequence, 10)
}

// String returns the ID as text.
func (id StreamID) String() string { return string(id.Append(nil)) }

func (id StreamID) encode(w *wire.Writer) {
	w.Uint(id.Millis)
	w.Uint(id.Sequence)
}

func decodeStreamID(r *wire.Reader) StreamID { return StreamID{r.Uint(), r.Uint()} }
