package lua

// gopher-lua's compiler copies each node's line number to the instructions that
// it makes. The mender numbers the nodes instead, so an instruction leads back
// to a site: all that an error message or a debugger needs, at no cost until then.

const siteBytes = 96

type site struct {
	line     int
	locals   *local     // those in scope
	operands []variable // in the order of the source
	isCall   bool       // the first operand is what is called
	lookup   int        // of a method call: the site of the method's lookup
	items    int        // of a constructor: how many have no key, not counting a last call
	constant Value      // of a stand-in for a constant
}

// variable is how a message names a value; the zero variable has no name.
type variable struct {
	kind string // local, upvalue, global, field or method
	name string
}

// local is a link in the list of the locals of a function, latest first.
type local struct {
	name     string // in parentheses if the script did not declare it
	register int
	previous *local
}

func (s *site) operand(n int) variable {
	if n < len(s.operands) {
		return s.operands[n]
	}
	return variable{}
}

func (s *site) callee() variable {
	if s.isCall {
		return s.operands[0]
	}
	return variable{}
}

func (l *local) find(name string) *local {
	for l != nil && l.name != name {
		l = l.previous
	}
	return l
}

func (l *local) count() int {
	if l == nil {
		return 0
	}
	return l.register + 1
}
