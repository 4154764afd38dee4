package scenario

import (
	"strings"
	"unicode/utf8"

	"redlane/engine/phrase"
)

// StrayCharacter explains a syntax error on a line of a block if its cause is a character beyond ASCII, such
// as a typographic quote, and otherwise returns nil. Lua's own message names just the first byte of it.
func (b *Block) StrayCharacter(line int, message string) *phrase.Phrase {
	lines := strings.Split(b.Body, "\n")
	if utf8.ValidString(message) || line < 1 || line > len(lines) {
		return nil
	}
	stray := fromStrayCharacter(lines[line-1])
	switch character, _ := utf8.DecodeRuneInString(stray); {
	case stray == "":
		return nil
	case strings.ContainsRune(typographicQuotes, character):
		return typographicQuoteError(stray)
	default:
		return phrase.New("{0} can stand only in a string or a comment; type the code in ASCII", string(character))
	}
}

// fromStrayCharacter returns a line of Lua from its first character beyond ASCII that is not in quotes.
func fromStrayCharacter(line string) string {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c >= utf8.RuneSelf:
			return line[i:]
		}
	}
	return ""
}
