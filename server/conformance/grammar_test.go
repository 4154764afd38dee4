package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Commands are drawn from templates, which read much like the syntax in Redis's manual:
//
//	ZADD $zset [NX|XX] [CH] ($score $member)...
//
//	word, "two words"   itself; the quoted form takes Go's escapes
//	$name               the template of that name, from any family's words
//	a|b  (a b|c)        one of them
//	[a b]               half of the time
//	x...                one to three times
//	#x...               the same, after the number of times: ZUNION #$zset...
//	x*200               200 times
//	<1..50>  m<1..50>   a word with a random number in it
//	a ; b               two commands, with no other client's between them

// A template appends random arguments.
type template func(d *draw)

type draw struct {
	*rand.Rand
	words map[string]template
	args  []string
}

func (d *draw) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d *draw, from []T) T { return from[d.IntN(len(from))] }

func (d *draw) expand(t template) []string {
	d.args = nil
	t(d)
	return d.args
}

// commandBreak stands among the drawn arguments where the template has a semicolon.
const commandBreak = "\x00;"

type templateParser struct{ source, rest string }

// mustParse panics on a faulty template, which is a mistake in a test's own source.
func mustParse(source string) template {
	p := templateParser{source, source}
	t := p.choice()
	p.expect(p.rest == "")
	return t
}

func (p *templateParser) expect(ok bool) {
	if !ok {
		panic(fmt.Sprintf("template %q is faulty before %q", p.source, p.rest))
	}
}

func (p *templateParser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *templateParser) choice() template {
	options := []template{p.sequence()}
	for p.take("|") {
		options = append(options, p.sequence())
	}
	return func(d *draw) { pick(d, options)(d) }
}

func (p *templateParser) sequence() template {
	var parts []template
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\n")
		if p.rest == "" || strings.ContainsAny(p.rest[:1], "|)]") {
			break
		}
		parts = append(parts, p.repetition())
	}
	return func(d *draw) {
		for _, part := range parts {
			part(d)
		}
	}
}

func (p *templateParser) repetition() template {
	counted := p.take("#")
	part := p.atom()
	least, most := 1, 1
	if p.take("...") {
		most = 3
	} else if p.take("*") {
		_, err := fmt.Sscan(p.word(), &least)
		p.expect(err == nil)
		most = least
	}
	return func(d *draw) {
		times := least + d.IntN(most-least+1)
		if counted {
			d.args = append(d.args, strconv.Itoa(times))
		}
		for range times {
			part(d)
		}
	}
}

func (p *templateParser) atom() template {
	switch {
	case p.take("("):
		inner := p.choice()
		p.expect(p.take(")"))
		return inner
	case p.take("["):
		inner := p.choice()
		p.expect(p.take("]"))
		return func(d *draw) {
			if d.chance(50) {
				inner(d)
			}
		}
	case p.take(";"):
		return literal(commandBreak)
	case strings.HasPrefix(p.rest, `"`):
		quoted, err := strconv.QuotedPrefix(p.rest)
		p.expect(err == nil && p.take(quoted))
		text, _ := strconv.Unquote(quoted)
		return literal(text)
	}
	word := p.word()
	if name, ok := strings.CutPrefix(word, "$"); ok && name != "" {
		return func(d *draw) {
			if d.words[name] == nil {
				panic("no family defines $" + name)
			}
			d.words[name](d)
		}
	}
	return numbered(word)
}

// word ends at a blank, a bracket, a bar, or a repetition mark after its first character.
func (p *templateParser) word() string {
	end := 0
	for end < len(p.rest) && !strings.ContainsAny(p.rest[end:end+1], " \t\n|()[];") {
		if rest := p.rest[end:]; end > 0 && (strings.HasPrefix(rest, "...") || isTimesMark(rest)) {
			break
		}
		end++
	}
	p.expect(end > 0)
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func isTimesMark(s string) bool { return len(s) > 1 && s[0] == '*' && '0' <= s[1] && s[1] <= '9' }

func literal(text string) template {
	return func(d *draw) { d.args = append(d.args, text) }
}

// numbered replaces each <low..high> in a word with a random number.
func numbered(word string) template {
	prefix, rest, _ := strings.Cut(word, "<")
	bounds, suffix, _ := strings.Cut(rest, ">")
	var low, high int64
	if _, err := fmt.Sscanf(bounds, "%d..%d", &low, &high); err != nil {
		return literal(word)
	}
	tail := numbered(suffix)
	return func(d *draw) {
		tail(d)
		last := &d.args[len(d.args)-1]
		*last = prefix + strconv.FormatInt(low+d.Int64N(high-low+1), 10) + *last
	}
}

// garble makes the kind of mistake that people make, anywhere but in the command's name.
// One is to mix in a few arguments of a related command.
func (d *draw) garble(args, related []string) []string {
	odd := d.expand(d.words["odd"])[0]
	if len(args) == 1 {
		return append(args, odd)
	}
	i, j := 1+d.IntN(len(args)-1), 1+d.IntN(len(args)-1)
	switch d.IntN(12) {
	case 0:
		return slices.Delete(args, i, i+1)
	case 1:
		return args[:i]
	case 2:
		return slices.Insert(args, i+1, odd)
	case 3:
		return append(args, args[min(i, j):max(i, j)+1]...)
	case 4:
		args[i], args[j] = args[j], args[i]
	case 5:
		args[i] = strings.ToLower(args[i])
	case 6, 7, 8:
		from := d.IntN(len(related) + 1)
		to := min(from+1+d.IntN(3), len(related))
		return slices.Insert(args, pick(d, []int{i + 1, len(args)}), related[from:to]...)
	default:
		args[i] = odd
	}
	return args
}
