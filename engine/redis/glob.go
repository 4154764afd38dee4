package redis

// maxBacktracking bounds the steps that one command may spend on matches that
// come to nothing. Only a pattern built to be slow gets near it.
const maxBacktracking = 50_000_000

// matches reports whether text fits the pattern of KEYS or SCAN.
func (c *call) matches(pattern, text string) bool {
	return pattern == "*" || c.server.globber.Match(pattern, text)
}

// A Globber matches patterns, and gives up on them once it has backtracked too much.
type Globber struct{ backtracked int }

// Match matches as Redis does: * ? [a-z] [^a] and \ to escape. An empty text
// fits only an empty pattern. Only the latest star is ever returned to, so the
// work is at most the product of the lengths.
func (g *Globber) Match(pattern, text string) bool {
	if text == "" {
		return pattern == ""
	}
	p, t := 0, 0
	afterStar, starEnd := -1, 0
	for t < len(text) {
		size, fits := 0, false
		if p < len(pattern) {
			if pattern[p] == '*' {
				p++
				if afterStar, starEnd = p, t; p == len(pattern) {
					return true
				}
				continue
			}
			size, fits = globToken(pattern[p:], text[t])
		}
		if fits {
			p, t = p+size, t+1
			continue
		}
		if afterStar < 0 || g.backtracked > maxBacktracking {
			return false
		}
		g.backtracked += max(p+size-afterStar-globAllowance, 0)
		starEnd++
		p, t = afterStar, starEnd
	}
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p == len(pattern)
}

// globAllowance is how far an attempt may get for free, so that ordinary patterns never count.
const globAllowance = 16

// globToken returns the size of the token that pattern starts with, and whether b fits it.
func globToken(pattern string, b byte) (size int, fits bool) {
	switch {
	case pattern[0] == '?':
		return 1, true
	case pattern[0] == '[':
		return globClass(pattern, b)
	case pattern[0] == '\\' && len(pattern) > 1:
		return 2, pattern[1] == b
	}
	return 1, pattern[0] == b
}

func globClass(pattern string, b byte) (size int, fits bool) {
	negated := len(pattern) > 1 && pattern[1] == '^'
	i := 1
	if negated {
		i++
	}
	for ; i < len(pattern) && pattern[i] != ']'; i++ {
		switch rest := pattern[i:]; {
		case rest[0] == '\\' && len(rest) > 1:
			fits = fits || rest[1] == b
			i++
		case len(rest) > 2 && rest[1] == '-':
			from, to := int8(rest[0]), int8(rest[2]) // Redis compares signed chars
			fits = fits || min(from, to) <= int8(b) && int8(b) <= max(from, to)
			i += 2
		default:
			fits = fits || rest[0] == b
		}
	}
	return min(i+1, len(pattern)), fits != negated
}
