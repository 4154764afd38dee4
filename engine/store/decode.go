package store

import "redlane/engine/wire"

// Decode reads what Encode wrote. The result means nothing if r has failed.
func Decode(r *wire.Reader) Value {
	switch Type(r.Byte()) {
	case StringType:
		return decodeString(r)
	default:
		r.Fail()
		return &String{}
	}
}
