package resp

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// What splitting a line can fail with. An open quote may be closed by a further line.
var (
	ErrOpenQuote      = errors.New("a quote is never closed")
	ErrTextAfterQuote = errors.New("a closing quote must be followed by a space")
)

// The escapes that double quotes understand besides \xHH, and the bytes they stand for.
const (
	escapeLetters = "nrtba"
	escapedBytes  = "\n\r\t\b\a"
)

// SplitArgs splits a line by the quoting rules of redis-cli and of inline commands.
func SplitArgs(line string) ([]string, error) {
	var args []string
	for {
		line = strings.TrimLeft(line, " \t\r\n\v\f")
		if line == "" {
			return args, nil
		}
		arg, rest, err := CutArg(line, endsInlineArg)
		if err != nil {
			return nil, err
		}
		args, line = append(args, arg), rest
	}
}

func endsInlineArg(r rune) bool { return r == ' ' || r == '\t' || r == '\r' || r == '\n' }

// CutArg reads the argument that s starts with. Outside quotes it ends at a rune that isBlank accepts.
func CutArg(s string, isBlank func(rune) bool) (arg, rest string, err error) {
	for i, r := range s {
		if isBlank(r) {
			return s[:i], s[i:], nil
		}
		if r != '"' && r != '\'' {
			continue
		}
		quoted, rest, err := cutQuoted(s[i+1:], s[i])
		if err != nil {
			return "", "", err
		}
		if next, _ := utf8.DecodeRuneInString(rest); rest != "" && !isBlank(next) && next != '\v' && next != '\f' {
			return "", "", ErrTextAfterQuote
		}
		return s[:i] + quoted, rest, nil
	}
	return s, "", nil
}

// cutQuoted reads up to and past the closing quote.
func cutQuoted(s string, quote byte) (text, rest string, err error) {
	var unescaped []byte
	copied := 0
	for i := 0; i < len(s); i++ {
		if s[i] == quote {
			return string(unescaped) + s[copied:i], s[i+1:], nil
		}
		if s[i] != '\\' || i+1 == len(s) || quote == '\'' && s[i+1] != '\'' {
			continue
		}
		c, size := readEscape(s[i+1:])
		unescaped = append(append(unescaped, s[copied:i]...), c)
		i += size
		copied = i + 1
	}
	return "", "", ErrOpenQuote
}

// readEscape decodes what follows a backslash.
func readEscape(s string) (c byte, size int) {
	if s[0] == 'x' && len(s) >= 3 {
		if n, err := strconv.ParseUint(s[1:3], 16, 8); err == nil {
			return byte(n), 3
		}
	}
	if i := strings.IndexByte(escapeLetters, s[0]); i >= 0 {
		return escapedBytes[i], 1
	}
	return s[0], 1
}

// Quote puts s in double quotes as redis-cli does, except that printable UTF-8 stays readable.
// SplitArgs reads it back exactly.
func Quote(s string) string { return string(appendQuoted(make([]byte, 0, len(s)+2), s)) }

func appendQuoted(out []byte, s string) []byte {
	out = append(out, '"')
	for s != "" {
		size, printable := nextPrintable(s)
		switch {
		case s[0] == '"' || s[0] == '\\':
			out = append(out, '\\', s[0])
		case printable:
			out = append(out, s[:size]...)
		default:
			out = appendEscaped(out, s[:size])
		}
		s = s[size:]
	}
	return append(out, '"')
}

// nextPrintable measures the first rune of s and says whether it can be shown as it is.
func nextPrintable(s string) (size int, printable bool) {
	if s[0] < utf8.RuneSelf {
		return 1, s[0] >= ' ' && s[0] != 0x7f
	}
	r, size := utf8.DecodeRuneInString(s)
	return size, size > 1 && strconv.IsPrint(r)
}

func appendEscaped(out []byte, s string) []byte {
	const digits = "0123456789abcdef"
	for i := range len(s) {
		if letter := strings.IndexByte(escapedBytes, s[i]); letter >= 0 {
			out = append(out, '\\', escapeLetters[letter])
		} else {
			out = append(out, '\\', 'x', digits[s[i]>>4], digits[s[i]&15])
		}
	}
	return out
}

// QuoteArg writes one argument as a person would type it: bare if that is safe, else quoted.
// Safe includes pasting it back, so a leading "#" and typographic quotes are quoted too.
func QuoteArg(arg string) string {
	if arg == "" || arg[0] == '#' || strings.ContainsAny(arg, " \"'\\“”‘’„‚＂＇") {
		return Quote(arg)
	}
	for s := arg; s != ""; {
		size, printable := nextPrintable(s)
		if !printable {
			return Quote(arg)
		}
		s = s[size:]
	}
	return arg
}

// QuoteArgs writes a command as one line that SplitArgs reads back exactly.
func QuoteArgs(args []string) string {
	var line strings.Builder
	for i, arg := range args {
		if i > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(QuoteArg(arg))
	}
	return line.String()
}
