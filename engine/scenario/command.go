package scenario

// One command as people type or paste it: with a prompt or `redis-cli` in front, with --eval or
// -x, and over several lines while a quote is open. Transcripts and the page's shells share this.

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"redlane/engine/phrase"
	"redlane/engine/resp"
)

// DefaultClient sends the commands that have redis-cli's own prompt, or none.
const DefaultClient = "redis"

// Scripts finds the source of a named script.
type Scripts func(name string) (source string, ok bool)

// A Command is what one typed line asks for.
type Command struct {
	// Client is the name in the prompt.
	Client string
	// Text is the line as it was typed, without its prompt.
	Text string
	// Args is what goes to the server.
	Args []string
	// Script is the name of the script that --eval or -x put into Args, if any.
	Script string
	// Hint, if there is one, may explain an error reply.
	Hint *phrase.Phrase
}

// ReadCommands reads what was typed or pasted into a shell. Where lines have prompts, the replies
// between them are skipped. It fails with an *Error, which is Unfinished while a quote is open.
func ReadCommands(text string, scripts Scripts) ([]Command, error) {
	r := transcriptReader{scripts: scripts, typed: true}
	if err := r.read(cleanLines(splitLines(text), ""), 1); err != nil {
		return nil, err
	}
	commands := make([]Command, len(r.steps))
	for i, step := range r.steps {
		if step.Kind != Send {
			return nil, errorAt(step.Line, phrase.New("{0} works in a scenario, not in a shell", step.Text))
		}
		commands[i] = step.Command
	}
	return commands, nil
}

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_' || r == '-'
}

// IsName says whether s can name a client in a transcript.
func IsName(s string) bool { return s != "" && strings.TrimFunc(s, isNameRune) == "" }

// cutPrompt splits a line after its prompt, which ends in mark.
func cutPrompt(line string, mark byte) (client, rest string, ok bool) {
	end := strings.IndexByte(line, mark)
	if end < 0 {
		return "", line, false
	}
	name, rest := line[:end], line[end+1:]
	if IsName(name) {
		return name, rest, true
	}
	name = strings.Map(plainSpace, name)
	for _, state := range []string{"(subscribed mode)", "(TX)"} {
		name = strings.Replace(name, state, "", 1)
	}
	if open := strings.LastIndexByte(name, '['); open >= 0 && strings.HasSuffix(name, "]") && isDigits(name[open+1:len(name)-1]) {
		name = name[:open]
	}
	switch {
	case IsName(name):
		return name, rest, true
	case name == "" || name == "not connected" || isAddress(strings.TrimPrefix(name, "redis ")):
		return DefaultClient, rest, true
	default:
		return "", line, false
	}
}

// isAddress accepts what redis-cli shows in its prompt: host:port, or the path of a socket.
func isAddress(s string) bool {
	if strings.TrimFunc(s, func(r rune) bool { return isNameRune(r) || strings.ContainsRune(".:[]/%", r) }) != "" {
		return false
	}
	colon := strings.LastIndexByte(s, ':')
	return colon >= 0 && isDigits(s[colon+1:]) || strings.HasPrefix(s, "/")
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// cutProgram removes a leading `redis-cli`, with its path and the system shell's prompt.
func cutProgram(text string) (rest string, ok bool) {
	rest = trimLeft(strings.TrimLeft(text, "$%"))
	end := strings.IndexFunc(rest, isBlank)
	if end < 0 {
		end = len(rest)
	}
	program := strings.TrimSuffix(rest[:end], ".exe")
	if program[strings.LastIndexAny(program, `/\`)+1:] != "redis-cli" {
		return text, false
	}
	return rest[end:], true
}

// readCommand reads the command that text starts with, up to a line feed outside quotes. Args is
// empty if there is nothing to send. The caller sets the error's line.
func readCommand(text string, scripts Scripts) (c Command, rest string, err *Error) {
	text = strings.TrimLeftFunc(text, isBlankInLine)
	rest, _ = cutProgram(text)
	for {
		if rest = strings.TrimLeftFunc(rest, isBlankInLine); rest == "" || rest[0] == '\n' {
			break
		}
		if next, continues := cutContinuation(rest); continues {
			rest = next
			continue
		}
		arg, after, err := cutWord(rest)
		if err != nil {
			return c, "", err
		}
		if c.Hint == nil {
			c.Hint = hintFor(rest, arg)
		}
		c.Args, rest = append(c.Args, arg), after
	}
	c.Text = text[:len(text)-len(rest)]
	if cause := c.applyOptions(scripts); cause != nil {
		return c, "", &Error{Cause: cause}
	}
	return c, strings.TrimPrefix(rest, "\n"), nil
}

// cutContinuation removes a backslash that ends a line, if the next line is indented. That is
// how tutorials break a long command.
func cutContinuation(text string) (rest string, ok bool) {
	next, ok := strings.CutPrefix(text, "\\\n")
	rest = strings.TrimLeftFunc(next, isBlankInLine)
	return rest, ok && rest != next
}

func isBlankInLine(r rune) bool { return r != '\n' && isBlank(r) }

const typographicQuotes = "“”‘’„‚＂＇"

func cutWord(text string) (arg, rest string, _ *Error) {
	if strings.TrimLeft(text, typographicQuotes) != text {
		return "", "", &Error{Cause: typographicQuoteError(text)}
	}
	arg, rest, err := resp.CutArg(text, isBlank)
	if err == nil {
		return arg, rest, nil
	}
	line, _, _ := strings.Cut(text, "\n")
	switch {
	case strings.TrimRight(line, typographicQuotes) != line:
		return "", "", &Error{Cause: typographicQuoteError(line)}
	case errors.Is(err, resp.ErrOpenQuote):
		return "", "", &Error{Cause: phrase.New("the quote in {0} is never closed", excerpt(line)), Unfinished: true}
	default:
		return "", "", &Error{Cause: phrase.New(
			"the quotes in {0} are unbalanced: a closing quote must be followed by a space, and one inside the text needs a backslash", excerpt(line))}
	}
}

func typographicQuoteError(text string) *phrase.Phrase {
	return phrase.New("{0} has typographic quotes, which Redis does not read as quotes; use straight ones", excerpt(text))
}

// excerpt is the start of a text, short enough for a message.
func excerpt(text string) string {
	const limit = 40
	text, _, _ = strings.Cut(text, "\n")
	count := 0
	for i := range text {
		if count++; count > limit {
			return text[:i] + "…"
		}
	}
	return text
}

// hintFor notices what looks harmless in an argument, which typed starts with, but is sent to Redis.
func hintFor(typed, arg string) *phrase.Phrase {
	switch {
	case typed[0] == '#' || strings.HasPrefix(typed, "//") || strings.HasPrefix(typed, "-- "):
		return phrase.New("{0} is not a comment: as in redis-cli, it was sent as arguments; put it on a line of its own", excerpt(typed))
	case strings.ContainsRune(arg, '\u00a0'):
		return phrase.New("{0} has a non-breaking space inside its quotes, which was sent as it is", excerpt(typed))
	default:
		return nil
	}
}

// applyOptions carries out the options of redis-cli that stand before the command.
func (c *Command) applyOptions(scripts Scripts) *phrase.Phrase {
	var expand func(Scripts) *phrase.Phrase
	for len(c.Args) > 0 && strings.HasPrefix(c.Args[0], "-") {
		option := c.Args[0]
		c.Args = c.Args[1:]
		switch option {
		case "--raw", "--no-raw", "-c", "-2", "--tls", "--no-auth-warning":
		case "-h", "-p", "-s", "-u", "-a", "--user", "--pass":
			c.Args = c.Args[min(1, len(c.Args)):] // There is one server, and it is connected.
		case "-x":
			expand = c.passScript
		case "--eval":
			if len(c.Args) == 0 {
				return phrase.New("--eval needs the name of a script, as in: --eval limit.lua key , argument")
			}
			c.Script, c.Args, expand = c.Args[0], c.Args[1:], c.evalScript
		default:
			return phrase.New("redis-cli's option {0} is not supported here; --eval and -x are", excerpt(option))
		}
	}
	if expand == nil {
		return nil
	}
	return expand(scripts)
}

func (c *Command) evalScript(scripts Scripts) *phrase.Phrase {
	source, err := c.source(scripts)
	keys, args := c.Args, []string(nil)
	if comma := slices.Index(c.Args, ","); comma >= 0 {
		keys, args = c.Args[:comma], c.Args[comma+1:]
	} else if c.Hint == nil && strings.Contains(c.Text, ",") {
		c.Hint = phrase.New("the comma between keys and arguments needs a space on each side")
	}
	c.Args = slices.Concat([]string{"EVAL", source, strconv.Itoa(len(keys))}, keys, args)
	return err
}

func (c *Command) passScript(scripts Scripts) *phrase.Phrase {
	switch last := len(c.Args) - 1; {
	case last >= 2 && c.Args[last-1] == "<":
		c.Script, c.Args = c.Args[last], c.Args[:last-1]
	case last >= 1 && strings.HasPrefix(c.Args[last], "<") && c.Args[last] != "<":
		c.Script, c.Args = c.Args[last][1:], c.Args[:last]
	default:
		return phrase.New("-x needs a command and the name of a script, as in: -x SCRIPT LOAD < limit.lua")
	}
	source, err := c.source(scripts)
	c.Args = append(c.Args, source)
	return err
}

func (c *Command) source(scripts Scripts) (string, *phrase.Phrase) {
	if scripts != nil {
		if source, ok := scripts(c.Script); ok {
			return source, nil
		}
	}
	return "", phrase.New("there is no script named {0}; --eval and -x take the name of a script, never a path", excerpt(c.Script))
}
