package resp

import (
	"bytes"
	"errors"
	"strconv"
)

// Kind is the type of a reply. Its value is the byte that opens it on the wire.
type Kind byte

// The kinds of reply. RESP2's two nulls are both KindNull, and a blob error is KindError.
const (
	KindStatus    Kind = '+'
	KindError     Kind = '-'
	KindInt       Kind = ':'
	KindBulk      Kind = '$'
	KindArray     Kind = '*'
	KindNull      Kind = '_'
	KindDouble    Kind = ','
	KindBool      Kind = '#'
	KindBigNumber Kind = '('
	KindVerbatim  Kind = '='
	KindMap       Kind = '%'
	KindSet       Kind = '~'
	KindPush      Kind = '>'

	kindBlobError Kind = '!'
	kindAttribute Kind = '|'
)

// Value is one reply, as a client reads it.
type Value struct {
	Kind Kind
	// Format is a verbatim string's three letters, such as "txt".
	Format string
	// Text holds strings and errors, and doubles and big numbers as they were sent.
	Text string
	// Int holds an integer, or a boolean as 0 or 1.
	Int int64
	// Items holds an aggregate's members; a map's keys and values alternate.
	Items []Value
}

// MaxReplyDepth is how deeply a reply may nest. Scripts can return nearly 8,000 levels.
const MaxReplyDepth = 10_000

// What Parse can fail with.
var (
	ErrIncompleteReply = errors.New("the reply is incomplete")
	ErrMalformedReply  = errors.New("the reply is not valid RESP")
	ErrReplyTooDeep    = errors.New("the reply nests too deeply")
)

// Parse reads the first reply in buf, RESP2 or RESP3, and says how many bytes it took.
// Attributes are skipped. The value shares no memory with buf.
func Parse(buf []byte) (Value, int, error) {
	d := Decoder{buf: buf}
	v, err := d.Next()
	return v, len(buf) - len(d.buf), err
}

// Decoder reads replies from bytes that arrive in pieces. It finds a reply's end before it
// builds anything, resuming where the last piece ended, so a large reply costs linear time
// and a declared length allocates nothing until its bytes are there.
type Decoder struct {
	buf     []byte
	scanned int // bytes of the next reply known to be whole elements
	missing int // elements still to come after them
}

// Feed adds bytes that have arrived.
func (d *Decoder) Feed(p []byte) { d.buf = append(d.buf, p...) }

// Next returns the next reply, or ErrIncompleteReply until all of it has been fed.
func (d *Decoder) Next() (Value, error) {
	if d.scanned == 0 {
		d.missing = 1
	}
	for d.missing > 0 {
		el, err := readElement(d.buf[d.scanned:])
		if err != nil {
			return Value{}, err
		}
		d.scanned += el.size
		d.missing += el.members
		if el.kind != kindAttribute {
			d.missing--
		}
	}
	v, rest, err := buildValue(d.buf, 0)
	if err != nil {
		return Value{}, err
	}
	d.buf, d.scanned = rest, 0
	return v, nil
}

// element is a scalar, or the header of an aggregate.
type element struct {
	kind    Kind
	text    []byte
	members int
	size    int
}

func readElement(buf []byte) (element, error) {
	end := bytes.Index(buf, []byte("\r\n"))
	if end < 0 {
		return element{}, ErrIncompleteReply
	}
	if end == 0 {
		return element{}, ErrMalformedReply
	}
	el := element{kind: Kind(buf[0]), text: buf[1:end], size: end + 2}
	switch el.kind {
	case KindStatus, KindError, KindInt, KindNull, KindDouble, KindBool, KindBigNumber:
		return el, nil
	case KindBulk, KindVerbatim, kindBlobError, KindArray, KindSet, KindPush, KindMap, kindAttribute:
		return readSized(el, buf[el.size:])
	default:
		return element{}, ErrMalformedReply
	}
}

// readSized completes an element whose first line is a length.
func readSized(el element, rest []byte) (element, error) {
	length, err := strconv.ParseInt(string(el.text), 10, 32)
	n := int(length)
	el.text = nil
	switch {
	case n == -1 && (el.kind == KindBulk || el.kind == KindArray):
		el.kind = KindNull
	case err != nil || n < 0:
		return element{}, ErrMalformedReply
	case el.kind == KindMap || el.kind == kindAttribute:
		el.members = 2 * n
	case el.kind == KindArray || el.kind == KindSet || el.kind == KindPush:
		el.members = n
	case len(rest) < n+2:
		return element{}, ErrIncompleteReply
	case rest[n] != '\r' || rest[n+1] != '\n':
		return element{}, ErrMalformedReply
	default:
		el.text = rest[:n]
		el.size += n + 2
	}
	return el, nil
}

// buildValue builds the reply at the start of buf, which is known to hold all of it.
func buildValue(buf []byte, depth int) (Value, []byte, error) {
	if depth > MaxReplyDepth {
		return Value{}, nil, ErrReplyTooDeep
	}
	el, err := readElement(buf)
	if err != nil {
		return Value{}, nil, err
	}
	buf = buf[el.size:]
	v, ok := el.scalar()
	if !ok {
		return Value{}, nil, ErrMalformedReply
	}
	if el.members > 0 {
		v.Items = make([]Value, el.members)
	}
	for i := range v.Items {
		if v.Items[i], buf, err = buildValue(buf, depth+1); err != nil {
			return Value{}, nil, err
		}
	}
	if el.kind == kindAttribute {
		return buildValue(buf, depth+1)
	}
	return v, buf, nil
}

// scalar is the element's value without its members.
func (el element) scalar() (Value, bool) {
	switch el.kind {
	case KindInt:
		n, err := strconv.ParseInt(string(el.text), 10, 64)
		return Value{Kind: KindInt, Int: n}, err == nil
	case KindBool:
		if string(el.text) == "t" {
			return Value{Kind: KindBool, Int: 1}, true
		}
		return Value{Kind: KindBool}, string(el.text) == "f"
	case KindVerbatim:
		if len(el.text) < 4 || el.text[3] != ':' {
			return Value{}, false
		}
		return Value{Kind: KindVerbatim, Format: string(el.text[:3]), Text: string(el.text[4:])}, true
	case kindBlobError:
		return Value{Kind: KindError, Text: string(el.text)}, true
	default:
		return Value{Kind: el.kind, Text: string(el.text)}, true
	}
}
