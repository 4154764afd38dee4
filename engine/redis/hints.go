package redis

// What may follow the words that have been typed so far, for a shell's hints and
// completion. Each word uses up part of the command's syntax, and what is left is the hint.

import (
	"slices"
	"strings"
)

// An Expectation says how an unfinished command can go on.
type Expectation struct {
	Syntax   string   // of the rest
	Keywords []string // that may come next: commands, subcommands or options
	Key      bool     // a key may come next
}

// Expect returns what may follow words. It is empty if they fit no command.
func Expect(words []string) Expectation {
	if len(words) == 0 {
		return Expectation{Keywords: lastWords(table.topLevel)}
	}
	cmd, words := commandNamed(words[0]), words[1:]
	if cmd != nil && cmd.subcommands != nil {
		if len(words) == 0 {
			return Expectation{Syntax: "subcommand", Keywords: lastWords(cmd.subcommands)}
		}
		cmd, words = commandNamed(cmd.name+"|"+words[0]), words[1:]
	}
	if cmd == nil {
		return Expectation{}
	}
	rest := parseSyntax(cmd.syntax)
	for _, word := range words {
		after, ok := useWord(rest, func(a argument) bool { return a.token != "" && strings.EqualFold(a.token, word) })
		if !ok {
			after, _ = useWord(rest, func(a argument) bool { return a.token == "" })
		}
		rest = after
	}
	e := Expectation{Syntax: printSyntax(rest, " ")}
	useWord(rest, func(a argument) bool {
		if a.token != "" && !slices.Contains(e.Keywords, a.token) {
			e.Keywords = append(e.Keywords, a.token)
		}
		e.Key = e.Key || a.kind == "key" || a.name == "source" || a.name == "destination"
		return false
	})
	return e
}

func lastWords(commands []*command) []string {
	words := make([]string, len(commands))
	for i, cmd := range commands {
		words[i] = keyword(cmd.name[strings.IndexByte(cmd.name, '|')+1:])
	}
	return words
}

// useWord finds the first word that may come next and fits, and returns what is left after it.
// Options may come in any order, up to the next argument that is required.
func useWord(arguments []argument, fits func(argument) bool) (rest []argument, ok bool) {
	for i, a := range arguments {
		optional := slices.Contains(a.flags, "optional")
		if rest, ok = a.useWord(fits); ok {
			if optional {
				rest = append(rest, arguments[:i]...)
			}
			if slices.Contains(a.flags, "multiple") {
				rest = append(rest, a.with("optional"))
			}
			return append(rest, arguments[i+1:]...), true
		}
		if !optional {
			break
		}
	}
	return nil, false
}

func (a argument) useWord(fits func(argument) bool) (rest []argument, ok bool) {
	switch a.kind {
	case "block":
		return useWord(a.parts, fits)
	case "oneof":
		for _, choice := range a.parts {
			if rest, ok = useWord([]argument{choice}, fits); ok {
				return rest, true
			}
		}
		return nil, false
	default:
		return nil, fits(a)
	}
}

func printSyntax(arguments []argument, separator string) string {
	words := make([]string, len(arguments))
	for i, a := range arguments {
		words[i] = a.String()
	}
	return strings.Join(words, separator)
}

func (a argument) String() string {
	inner := a.name
	switch a.kind {
	case "pure-token":
		inner = a.token
	case "block":
		inner = printSyntax(a.parts, " ")
	case "oneof":
		inner = printSyntax(a.parts, " | ")
	}
	alone := inner
	if a.kind == "oneof" {
		alone = "<" + inner + ">"
	}
	switch optional, multiple := slices.Contains(a.flags, "optional"), slices.Contains(a.flags, "multiple"); {
	case optional && multiple:
		return "[" + inner + " ...]"
	case optional:
		return "[" + inner + "]"
	case multiple:
		return alone + " [" + inner + " ...]"
	default:
		return alone
	}
}
