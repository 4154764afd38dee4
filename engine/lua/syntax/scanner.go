package syntax

import (
	"strconv"
	"strings"
)

// The kinds of token that are not spelled as themselves.
const (
	nameToken   = "<name>"
	numberToken = "<number>"
	stringToken = "<string>"
	endOfSource = "<eof>"
)

type token struct {
	kind string // a keyword, a symbol or one of the kinds above
	text string // how an error shows it; for a string, its value between its delimiters
	trim int    // the length of a string's delimiter
}

func (t token) value() string { return t.text[t.trim : len(t.text)-t.trim] }

type scanner struct {
	source string
	at     int
	line   int
}

// reject stops the parse; near is the text to blame, if any.
func (s *scanner) reject(message, near string) {
	if near, _, _ = strings.Cut(near, "\x00"); near != "" {
		message += " near '" + near + "'"
	}
	panic(&Error{Line: s.line, Message: message})
}

// peek returns the byte at an offset, or 0 past the end.
func (s *scanner) peek(offset int) byte {
	if s.at+offset < len(s.source) {
		return s.source[s.at+offset]
	}
	return 0
}

func (s *scanner) atEnd() bool { return s.at >= len(s.source) }

func isNewline(c byte) bool { return c == '\n' || c == '\r' }

func isWordByte(c byte) bool { return c == '_' || DigitValue(c) < 36 }

// newline passes \n, \r, or the two in either order.
func (s *scanner) newline() {
	if isNewline(s.peek(1)) && s.peek(1) != s.peek(0) {
		s.at++
	}
	s.at++
	s.line++
}

func (s *scanner) scan() token {
	for !s.atEnd() {
		switch c := s.peek(0); {
		case isNewline(c):
			s.newline()
		case strings.IndexByte(Spaces, c) >= 0:
			s.at++
		case c == '-' && s.peek(1) == '-':
			s.comment()
		case c == '"' || c == '\'':
			return s.quoted(c)
		case c == '[' && (s.peek(1) == '[' || s.peek(1) == '='):
			width, ok := s.bracket()
			if !ok {
				s.reject("invalid long string delimiter", s.source[s.at:s.at+width-1])
			}
			return s.long(width, "string")
		case isDigit(c) || c == '.' && isDigit(s.peek(1)):
			return s.number()
		case isWordByte(c):
			return s.word()
		default:
			return s.symbol()
		}
	}
	return token{kind: endOfSource, text: endOfSource}
}

func (s *scanner) comment() {
	s.at += 2
	if width, ok := s.bracket(); ok && s.peek(0) == '[' {
		s.long(width, "comment")
		return
	}
	for !s.atEnd() && !isNewline(s.peek(0)) {
		s.at++
	}
}

// bracket measures the likes of [==[ or ]==], without passing it.
func (s *scanner) bracket() (width int, ok bool) {
	width = 1
	for s.peek(width) == '=' {
		width++
	}
	return width + 1, s.peek(width) == s.peek(0)
}

func (s *scanner) long(width int, what string) token {
	text := []byte(s.source[s.at : s.at+width])
	s.at += width
	if isNewline(s.peek(0)) {
		s.newline()
	}
	for !s.atEnd() {
		c := s.peek(0)
		if isNewline(c) {
			s.newline()
			text = append(text, '\n')
			continue
		}
		if c == ']' {
			if found, ok := s.bracket(); ok && found == width {
				s.at += width
				return token{stringToken, string(text) + s.source[s.at-width:s.at], width}
			}
		}
		text = append(text, c)
		s.at++
	}
	s.reject("unfinished long "+what, endOfSource)
	return token{}
}

func (s *scanner) quoted(quote byte) token {
	text := []byte{quote}
	for s.at++; !s.atEnd(); {
		c := s.peek(0)
		if isNewline(c) {
			s.reject("unfinished string", string(text))
		}
		s.at++
		switch {
		case c == quote:
			return token{stringToken, string(append(text, quote)), 1}
		case c != '\\':
			text = append(text, c)
		case !s.atEnd():
			text = append(text, s.escape(text))
		}
	}
	s.reject("unfinished string", endOfSource)
	return token{}
}

func (s *scanner) escape(before []byte) byte {
	c := s.peek(0)
	if isNewline(c) {
		s.newline()
		return '\n'
	}
	if !isDigit(c) {
		s.at++
		if i := strings.IndexByte("abfnrtv", c); i >= 0 {
			return "\a\b\f\n\r\t\v"[i]
		}
		return c
	}
	code := 0
	for end := s.at + 3; s.at < end && isDigit(s.peek(0)); s.at++ {
		code = code*10 + DigitValue(s.peek(0))
	}
	if code > 255 {
		s.reject("escape sequence too large", string(before))
	}
	return byte(code)
}

func (s *scanner) number() token {
	start := s.at
	for isDigit(s.peek(0)) || s.peek(0) == '.' {
		s.at++
	}
	if s.peek(0)|0x20 == 'e' && (s.peek(1) == '+' || s.peek(1) == '-') {
		s.at += 2
	}
	for isWordByte(s.peek(0)) {
		s.at++
	}
	text := s.source[start:s.at]
	if _, ok := ParseNumber(text); !ok {
		s.reject("malformed number", text)
	}
	return token{kind: numberToken, text: text}
}

func (s *scanner) word() token {
	start := s.at
	for isWordByte(s.peek(0)) {
		s.at++
	}
	switch text := s.source[start:s.at]; text {
	case "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in",
		"local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while":
		return token{kind: text, text: text}
	default:
		return token{kind: nameToken, text: text}
	}
}

func (s *scanner) symbol() token {
	c, width := s.peek(0), 1
	switch {
	case c == '.' && s.peek(1) == '.' && s.peek(2) == '.':
		width = 3
	case c == '.' && s.peek(1) == '.', s.peek(1) == '=' && strings.IndexByte("=<>~", c) >= 0:
		width = 2
	}
	kind := s.source[s.at : s.at+width]
	s.at += width
	if c != 0 && c < ' ' || c == 127 {
		return token{kind: kind, text: "char(" + strconv.Itoa(int(c)) + ")"}
	}
	return token{kind: kind, text: kind}
}
