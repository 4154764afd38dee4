package lua

// How the mender resolves names, and finds what an error message calls a value.

import (
	"slices"
	"strings"

	"github.com/yuin/gopher-lua/ast"
)

// declarer returns the function that has a local of that name, or nil.
func (m *mender) declarer(name string) *scope {
	s := m.scope
	for s != nil && s.locals.find(name) == nil {
		s = s.outer
	}
	return s
}

func (m *mender) isLocal(e ast.Expr) bool {
	name, ok := e.(*ast.IdentExpr)
	return ok && m.locals.find(name.Value) != nil
}

// resolve notes the use of a name.
func (m *mender) resolve(e *ast.IdentExpr) {
	declarer := m.declarer(e.Value)
	for s := m.scope; s != nil; s = s.outer {
		if m.search(e.Line(), s.locals.count()); s == declarer {
			break
		}
	}
	if declarer == nil {
		m.countName(e.Value, e.Line())
		return
	}
	declarer.usesArg = declarer.usesArg || e.Value == "arg"
	for s := m.scope; s != declarer && !slices.Contains(s.upvalues, e.Value); s = s.outer {
		s.upvalues = append(s.upvalues, e.Value)
		s.checkLimit(e.Line(), len(s.upvalues), maxUpvalues, "upvalues")
	}
}

func (m *mender) countName(name string, line int) {
	m.constants[String(name)] = true
	m.search(line, len(m.constants))
}

// describe names operands that have not been mended yet, or returns nil if none has a name.
func (m *mender) describe(operands ...ast.Expr) []variable {
	var names []variable
	for i, operand := range operands {
		if name := m.variable(operand); name.kind != "" {
			names = append(append(names, make([]variable, i-len(names))...), name)
		}
	}
	return names
}

func (m *mender) variable(e ast.Expr) variable {
	switch e := e.(type) {
	case *ast.IdentExpr:
		switch m.declarer(e.Value) {
		case nil:
			return variable{"global", e.Value}
		case m.scope:
			return variable{"local", e.Value}
		}
		return variable{"upvalue", e.Value}
	case *ast.AttrGetExpr:
		if key, ok := e.Key.(*ast.StringExpr); ok {
			name, _, _ := strings.Cut(key.Value, "\x00")
			return variable{"field", name}
		}
		return variable{"field", "?"}
	case *ast.LogicalOpExpr:
		if decisive := e.Operator == "or"; m.jumpingOutcome(e.Lhs, decisive) != decisive {
			return m.variable(e.Rhs)
		}
	}
	return variable{}
}

// jumpingOutcome is whether e is true if every test in it jumps, given the outcome
// on which its last test does. Lua looks for a value's name along that path, so
// it calls "a and b or c" c, whatever really happened.
func (m *mender) jumpingOutcome(e ast.Expr, jumpsOn bool) bool {
	m.descend(e.Line())
	defer func() { m.depth-- }()
	switch e := e.(type) {
	case *ast.UnaryNotOpExpr:
		return !m.jumpingOutcome(e.Expr, !jumpsOn)
	case *ast.LogicalOpExpr:
		if decisive := e.Operator == "or"; m.jumpingOutcome(e.Lhs, decisive) == decisive {
			return decisive
		}
		return m.jumpingOutcome(e.Rhs, jumpsOn)
	}
	if v := literal(e); v != nil {
		return Truthy(v)
	}
	return jumpsOn || m.isNumeral(e)
}

// isNumeral reports whether e is arithmetic on constants.
func (m *mender) isNumeral(e ast.Expr) bool {
	m.descend(e.Line())
	defer func() { m.depth-- }()
	switch e := e.(type) {
	case *ast.UnaryMinusOpExpr:
		return m.isNumeral(e.Expr)
	case *ast.ArithmeticOpExpr:
		return m.isNumeral(e.Rhs) && m.isNumeral(e.Lhs)
	}
	_, ok := e.(*ast.NumberExpr)
	return ok
}
