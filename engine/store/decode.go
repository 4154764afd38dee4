package store

import "redlane/engine/wire"

// Decode reads what Encode wrote. The result means nothing if r has failed.
func Decode(r *wire.Reader) Value {
	switch Type(r.Byte()) {
	case StringType:
		return decodeString(r)
	case ListType:
		return decodeList(r)
	case HashType:
		return decodeHash(r)
	case SetType:
		return decodeSet(r)
	case SortedSetType:
		return decodeSortedSet(r)
	case StreamType:
		return decodeStream(r)
	default:
		r.Fail()
		return &String{}
	}
}
