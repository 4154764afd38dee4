package lua

import (
	"math"
	"slices"
	"strings"
)

func stringLibrary() *Table {
	gmatch := Func(stringGmatch).Value()
	return ReadOnly(
		Function("byte", stringByte),
		Function("char", stringChar),
		Function("dump", stringDump),
		Function("find", func(s *State) int { return s.search(true) }),
		Function("format", stringFormat),
		Field{"gfind", gmatch},
		Field{"gmatch", gmatch},
		Function("gsub", stringGsub),
		Function("len", func(s *State) int { return s.returnNumber(float64(len(s.CheckString(1)))) }),
		Function("lower", changeCase('A', 'Z')),
		Function("match", func(s *State) int { return s.search(false) }),
		Function("rep", stringRep),
		Function("reverse", stringReverse),
		Function("sub", stringSub),
		Function("upper", changeCase('a', 'z')),
	)
}

// fromStart turns a position that may count from the end into one that does not.
func fromStart(position int, text string) int {
	if position < 0 {
		position += len(text) + 1
	}
	return max(position, 0)
}

// between returns the bytes from first to last, counted from 1, that text has.
func between(text string, first, last int) string {
	if first, last = max(first, 1), min(last, len(text)); first <= last {
		return text[first-1 : last]
	}
	return ""
}

func stringSub(s *State) int {
	text := s.CheckString(1)
	return s.Return(s.substring(between(text, fromStart(s.CheckInteger(2), text), fromStart(s.optionalInteger(3, -1), text))))
}

func stringByte(s *State) int {
	text := s.CheckString(1)
	first := fromStart(s.optionalInteger(2, 1), text)
	part := between(text, first, fromStart(s.optionalInteger(3, first), text))
	if !s.hasRoomFor(len(part)) {
		s.RaiseMessage("stack overflow (string slice too long)")
	}
	s.Charge(len(part))
	for i := range len(part) {
		s.push(s.integer(int(part[i])))
	}
	return len(part)
}

func stringChar(s *State) int {
	buf := make([]byte, s.ArgCount())
	for i := range buf {
		code := s.checkInt32(i + 1)
		if code < 0 || code > 255 {
			s.ArgError(i+1, "invalid value")
		}
		buf[i] = byte(code)
	}
	return s.Return(s.bytesToString(buf))
}

func stringDump(s *State) int {
	s.checkFunction(1)
	s.RaiseMessage("unable to dump given function")
	return 0
}

func changeCase(first, last byte) Func {
	return func(s *State) int {
		buf := []byte(s.CheckString(1))
		for i, c := range buf {
			if first <= c && c <= last {
				buf[i] ^= 'a' - 'A'
			}
		}
		s.Charge(len(buf) / 8)
		return s.Return(s.bytesToString(buf))
	}
}

func stringRep(s *State) int {
	text, count := s.CheckString(1), min(max(s.CheckInteger(2), 0), math.MaxInt32)
	s.checkSize(len(text) * count)
	s.Allocate(stringBytes + len(text)*count)
	return s.Return(String(strings.Repeat(text, count)))
}

func stringReverse(s *State) int {
	buf := []byte(s.CheckString(1))
	slices.Reverse(buf)
	s.Charge(len(buf) / 8)
	return s.Return(s.bytesToString(buf))
}

// search is string.find, or string.match.
func (s *State) search(wantsPlace bool) int {
	subject, pattern := s.CheckString(1), s.CheckString(2)
	start := min(max(fromStart(s.optionalInteger(3, 1), subject)-1, 0), len(subject))
	if wantsPlace && (Truthy(s.Arg(4)) || !strings.ContainsAny(cString(pattern), "^$*+?.([%-")) {
		return s.findPlain(subject, pattern, start)
	}
	m := matcher{state: s, subject: subject}
	m.setPattern(pattern, true)
	start, end := m.find(start)
	switch {
	case end < 0:
		return s.Return(Nil)
	case !wantsPlace:
		return m.pushCaptures(start, end)
	case m.captured == 0:
		return s.Return(s.integer(start+1), s.integer(end))
	}
	return s.Return(s.integer(start+1), s.integer(end)) + m.pushCaptures(start, end)
}

func (s *State) findPlain(subject, wanted string, start int) int {
	offset := strings.Index(subject[start:], wanted)
	if offset < 0 {
		s.Charge((len(subject) - start + len(wanted)) / 8)
		return s.Return(Nil)
	}
	s.Charge((offset + len(wanted)) / 8)
	return s.Return(s.integer(start+offset+1), s.integer(start+offset+len(wanted)))
}

func stringGmatch(s *State) int {
	m := &matcher{state: s, subject: s.CheckString(1)}
	m.setPattern(s.CheckString(2), false)
	return s.Return(s.closure(func(*State) int {
		from := s.currentFrame.Fn.Upvalues[0]
		start, end := m.find(int(from.Value().(Number)))
		if end < 0 {
			return 0
		}
		from.SetValue(s.integer(max(end, start+1)))
		return m.pushCaptures(start, end)
	}, Number(0), s.Arg(1), s.Arg(2)))
}

func stringGsub(s *State) int {
	m := matcher{state: s, subject: s.CheckString(1)}
	m.setPattern(s.CheckString(2), true)
	replacement, limit := s.Arg(3), s.optionalInt32(4, len(m.subject)+1)
	template, isTemplate := ToString(replacement)
	if !isTemplate && !IsFunction(replacement) && AsTable(replacement) == nil {
		s.ArgError(3, "string/function/table expected")
	}
	if m.anchored {
		limit = min(limit, 1)
	}
	out := buffer{state: s}
	count, copied := 0, 0
	for from := 0; count < limit; count++ {
		start, end := m.find(from)
		if end < 0 {
			break
		}
		out.add(m.subject[copied:start])
		if isTemplate {
			m.expand(&out, template, start, end)
		} else {
			out.add(m.lookUp(replacement, start, end))
		}
		copied, from = end, max(end, start+1)
	}
	out.add(m.subject[copied:])
	return s.Return(out.value(), s.integer(count))
}

// expand writes a replacement string, in which %1 is a capture.
func (m *matcher) expand(out *buffer, template string, start, end int) {
	for {
		plain, rest, found := strings.Cut(template, "%")
		if out.add(plain); !found {
			return
		}
		if rest == "" {
			rest = "\x00" // what Lua finds there
		}
		switch c := rest[0]; {
		case c == '0':
			out.add(m.subject[start:end])
		case '1' <= c && c <= '9':
			text, _ := ToString(m.capture(int(c-'1'), start, end))
			out.add(text)
		default:
			out.add(rest[:1])
		}
		template = rest[1:]
	}
}

// lookUp asks a table or a function what replaces a match.
func (m *matcher) lookUp(source Value, start, end int) string {
	s := m.state
	var v Value
	if IsFunction(source) {
		s.push(source)
		s.call(m.pushCaptures(start, end), 1)
		v = s.pop()
	} else {
		v = s.index(source, m.capture(0, start, end))
	}
	if !Truthy(v) {
		return m.subject[start:end]
	}
	text, ok := ToString(v)
	if !ok {
		s.RaiseMessage("invalid replacement value (a " + TypeName(v) + ")")
	}
	return text
}
