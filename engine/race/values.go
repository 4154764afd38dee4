package race

// Lua values outside Lua: a client's result as bytes, and any value as a short text.

import (
	"errors"
	"strconv"
	"strings"

	"redlane/engine/lua"
	"redlane/engine/resp"
	"redlane/engine/wire"
)

const (
	maxResultBytes = 64 << 10
	maxResultDepth = 32
	maxShownBytes  = 80
)

const (
	endOfTable byte = iota
	boolTag
	numberTag
	stringTag
	tableTag
)

var errNotPlainData = errors.New("not plain data")

// encodeResult returns "" for nil.
func encodeResult(v lua.Value) (string, error) {
	var w wire.Writer
	if v != lua.Nil && !writeValue(&w, v, 0) {
		return "", errNotPlainData
	}
	return string(w.Bytes), nil
}

func writeValue(w *wire.Writer, v lua.Value, depth int) bool {
	switch plain := v.(type) {
	case lua.Bool:
		w.Byte(boolTag)
		w.Bool(bool(plain))
	case lua.Number:
		w.Byte(numberTag)
		w.Float(float64(plain))
	case lua.String:
		w.Byte(stringTag)
		w.Text(string(plain))
	default:
		t := lua.AsTable(v)
		if t == nil || depth == maxResultDepth {
			return false
		}
		w.Byte(tableTag)
		for key, item := range t.All() {
			if !writeValue(w, key, depth+1) || !writeValue(w, item, depth+1) {
				return false
			}
		}
		w.Byte(endOfTable)
	}
	return len(w.Bytes) <= maxResultBytes
}

// decodeResult returns nil, not lua.Nil, at the end of a table.
func decodeResult(s *lua.State, r *wire.Reader) lua.Value {
	switch r.Byte() {
	case boolTag:
		return lua.Bool(r.Bool())
	case numberTag:
		return lua.Number(r.Float())
	case stringTag:
		return s.NewString(r.Text())
	case tableTag:
		t := s.NewTable(0)
		for key := decodeResult(s, r); key != nil; key = decodeResult(s, r) {
			t.Set(key, decodeResult(s, r))
		}
		return t.Value()
	}
	return nil
}

func encodeTexts(texts []string) []byte {
	var w wire.Writer
	w.Texts(texts)
	return w.Bytes
}

// formatNumber keeps every digit.
func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// show writes a value much as Lua source would, cut short if it is long.
func show(v lua.Value) string { return shortened(string(appendShown(nil, v)), maxShownBytes) }

func shortened(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

func appendShown(text []byte, v lua.Value) []byte {
	switch plain := v.(type) {
	case lua.Bool:
		return strconv.AppendBool(text, bool(plain))
	case lua.Number:
		return append(text, lua.FormatNumber(float64(plain))...)
	case lua.String:
		return append(text, resp.Quote(shortened(string(plain), maxShownBytes))...)
	}
	t := lua.AsTable(v)
	if t == nil {
		return append(text, lua.TypeName(v)...)
	}
	text = append(text, '{')
	place := 1
	for key, item := range t.All() {
		if len(text) > maxShownBytes {
			break
		}
		if place > 1 {
			text = append(text, ", "...)
		}
		if name, ok := key.(lua.String); ok {
			text = append(text, shortened(string(name), maxShownBytes)+" = "...)
		} else if key != lua.Number(place) {
			text = append(appendShown(append(text, '['), key), "] = "...)
		}
		text, place = appendShown(text, item), place+1
	}
	return append(text, '}')
}
