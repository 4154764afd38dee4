package lua

// cjson's settings and encoder. lib_json_decode.go has the decoder.

import (
	"math"
	"strconv"
	"strings"
)

// arrayMark, in a metatable, says that even an empty table is an array.
const arrayMark = "__is_cjson_array"

// maxDataDepth bounds the recursion into nested data, whatever the settings say.
const maxDataDepth = 1000

// The settings of cjson. Switches are 0 or 1.
const (
	sparseConvert = iota
	sparseRatio
	sparseSafe
	encodeDepth
	decodeDepth
	encodePrecision
	encodeInvalid // 2 writes null
	decodeInvalid
	keepBuffer
	markArrays
	jsonSettings
)

type jsonConfig [jsonSettings]int

func defaultJSONConfig() jsonConfig {
	return jsonConfig{
		sparseRatio: 2, sparseSafe: 10, encodeDepth: maxDataDepth, decodeDepth: maxDataDepth,
		encodePrecision: 14, decodeInvalid: 1, keepBuffer: 1,
	}
}

// jsonModule is cjson, which has its settings in the run, or a copy that has its own.
type jsonModule struct{ own *jsonConfig }

func (m jsonModule) config(s *State) *jsonConfig {
	if m.own != nil {
		return m.own
	}
	return &s.json
}

func (m jsonModule) fields(null Value) []Field {
	return []Field{
		{"_NAME", String("cjson")},
		{"_VERSION", String("2.1.0")},
		{"null", null},
		Function("encode", m.encode),
		Function("decode", m.decode),
		Function("new", jsonNew),
		Function("encode_sparse_array", m.settings(sparseConvert, sparseRatio, sparseSafe)),
		Function("encode_max_depth", m.settings(encodeDepth)),
		Function("decode_max_depth", m.settings(decodeDepth)),
		Function("encode_number_precision", m.settings(encodePrecision)),
		Function("encode_invalid_numbers", m.settings(encodeInvalid)),
		Function("decode_invalid_numbers", m.settings(decodeInvalid)),
		Function("encode_keep_buffer", m.settings(keepBuffer)),
		Function("decode_array_with_array_mt", m.settings(markArrays)),
	}
}

func jsonNew(s *State) int {
	config, module := defaultJSONConfig(), s.NewTable(0)
	for _, field := range (jsonModule{&config}).fields(s.library.null) {
		s.Allocate(closureBytes)
		module.SetField(field.Name, field.Value)
	}
	return s.Return(module.Value())
}

// settings returns a function that sets those given, and returns them all.
func (m jsonModule) settings(settings ...int) Func {
	return func(s *State) int {
		if s.ArgCount() > len(settings) {
			s.ArgError(len(settings)+1, "found too many arguments")
		}
		for i, setting := range settings {
			switch value := &m.config(s)[setting]; setting {
			case sparseRatio, sparseSafe:
				s.push(s.integerSetting(value, i+1, 0, math.MaxInt32))
			case encodeDepth, decodeDepth:
				s.push(s.integerSetting(value, i+1, 1, math.MaxInt32))
			case encodePrecision:
				s.push(s.integerSetting(value, i+1, 1, 14))
			case encodeInvalid:
				s.push(s.switchSetting(value, "off", "on", "null"))
			default:
				s.push(s.switchSetting(value, "off", "on"))
			}
		}
		return len(settings)
	}
}

func (s *State) integerSetting(setting *int, arg, least, most int) Value {
	n := s.optionalInt32(arg, *setting)
	if n < least || n > most {
		s.ArgError(1, "expected integer between "+strconv.Itoa(least)+" and "+strconv.Itoa(most))
	}
	*setting = n
	return Number(n)
}

func (s *State) switchSetting(setting *int, names ...string) Value {
	switch s.Arg(1) {
	case Bool(false):
		*setting = 0
	case Bool(true):
		*setting = 1
	default:
		*setting = s.checkOption(1, names[*setting], names...)
	}
	if *setting > 1 {
		return String(names[*setting])
	}
	return Bool(*setting == 1)
}

func (s *State) checkOneArgument() {
	if s.ArgCount() != 1 {
		s.ArgError(1, "expected 1 argument")
	}
}

type jsonEncoder struct {
	buffer
	config *jsonConfig
}

func (m jsonModule) encode(s *State) int {
	s.checkOneArgument()
	e := jsonEncoder{buffer{state: s, bytes: make([]byte, 0, 128)}, m.config(s)}
	e.encode(s.Arg(1), 1)
	return s.Return(e.value())
}

func (e *jsonEncoder) refuse(v Value, reason string) {
	e.state.RaiseMessage("Cannot serialise " + TypeName(v) + ": " + reason)
}

func (e *jsonEncoder) encode(v Value, depth int) {
	switch v := v.(type) {
	case String:
		e.quoted(string(v))
	case Number:
		e.number(v)
	case Bool:
		e.add(v.String())
	default:
		if t := AsTable(v); t != nil {
			e.table(t, depth)
		} else if isNil(v) || v == e.state.library.null {
			e.add("null")
		} else {
			e.refuse(v, "type not supported")
		}
	}
}

func (e *jsonEncoder) number(n Number) {
	switch isFinite := n-n == 0; {
	case !isFinite && e.config[encodeInvalid] == 0:
		e.refuse(n, "must not be NaN or Inf")
	case !isFinite && e.config[encodeInvalid] == 2:
		e.add("null")
	case math.IsNaN(float64(n)):
		e.add("nan")
	default:
		e.reserve(2 * bytesPerStep)
		e.bytes = appendNumber(e.bytes, float64(n), e.config[encodePrecision])
	}
}

func (e *jsonEncoder) quoted(text string) {
	const hex = "0123456789abcdef"
	e.state.Charge(len(text) / 8)
	e.add(`"`)
	copied := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' && c != '/' && c != 127 {
			continue
		}
		e.add(text[copied:i])
		copied = i + 1
		if short := strings.IndexByte("\"\\/\b\f\n\r\t", c); short >= 0 {
			e.bytes = append(e.bytes, '\\', `"\/bfnrt`[short])
		} else {
			e.bytes = append(e.bytes, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	e.add(text[copied:])
	e.bytes = append(e.bytes, '"')
}

func (e *jsonEncoder) table(t *Table, depth int) {
	if depth > min(e.config[encodeDepth], maxDataDepth) {
		e.state.RaiseMessage("Cannot serialise, excessive nesting (" + strconv.Itoa(depth) + ")")
	}
	relieveStack(depth)
	length, isArray := e.arrayLength(t)
	if !isArray {
		e.object(t, depth)
		return
	}
	e.add("[")
	for i := 1; i <= length; i++ {
		if i > 1 {
			e.add(",")
		}
		e.encode(t.At(i), depth+1)
	}
	e.add("]")
}

func (e *jsonEncoder) object(t *Table, depth int) {
	e.add("{")
	start := len(e.bytes)
	for key, v := range t.All() {
		if len(e.bytes) > start {
			e.add(",")
		}
		switch key := key.(type) {
		case String:
			e.quoted(string(key))
		case Number:
			e.add(`"`)
			e.number(key)
			e.add(`"`)
		default:
			e.refuse(key, "table key must be a number or string")
		}
		e.add(":")
		e.encode(v, depth+1)
	}
	e.add("}")
}

func (e *jsonEncoder) arrayLength(t *Table) (length int, isArray bool) {
	if Truthy(e.state.metamethod(t.Value(), arrayMark)) {
		return t.Len(), true
	}
	length, count := t.listShape()
	if length <= 0 {
		return 0, false
	}
	if ratio := e.config[sparseRatio]; ratio > 0 && length > count*ratio && length > e.config[sparseSafe] {
		if e.config[sparseConvert] == 0 {
			e.refuse(t.Value(), "excessively sparse array")
		}
		return 0, false
	}
	return length, true
}

// listShape returns the greatest key of t, or -1 unless all are whole and
// positive, and how many there are.
func (t *Table) listShape() (greatest, count int) {
	for key := range t.All() {
		index := t.arrayIndex(key)
		if index < 0 {
			return -1, 0
		}
		greatest, count = max(greatest, index+1), count+1
	}
	return greatest, count
}
