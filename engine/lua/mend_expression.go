package lua

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	gopher "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"redlane/engine/lua/syntax"
)

func (m *mender) expressions(list []ast.Expr) {
	for i, e := range list {
		list[i] = m.expression(e)
	}
}

func (m *mender) expression(e ast.Expr) ast.Expr {
	line := e.Line()
	return m.constant(m.operand(e), line)
}

// operand mends e, but leaves a constant as it is, to be folded.
func (m *mender) operand(e ast.Expr) ast.Expr {
	at := site{line: e.Line()}
	m.descend(at.line)
	defer func() { m.depth-- }()
	switch e := e.(type) {
	case *ast.NumberExpr, *ast.StringExpr:
		return e
	case *ast.Comma3Expr:
		m.usesDots = true
	case *ast.IdentExpr:
		m.resolve(e)
	case *ast.AttrGetExpr:
		at.operands = m.describe(e.Object)
		e.Object, e.Key = m.expression(e.Object), m.expression(e.Key)
	case *ast.ArithmeticOpExpr:
		at.operands = m.describe(e.Lhs, e.Rhs)
		if folded, ok := m.fold(gopher.OP_ADD+strings.Index("+-*/%^", e.Operator), at.line, &e.Lhs, &e.Rhs); ok {
			return folded
		}
	case *ast.UnaryMinusOpExpr:
		at.operands = m.describe(e.Expr)
		if folded, ok := m.fold(gopher.OP_UNM, at.line, &e.Expr); ok {
			return folded
		}
	case *ast.UnaryLenOpExpr:
		at.operands = m.describe(e.Expr)
		e.Expr = m.expression(e.Expr)
	case *ast.UnaryNotOpExpr:
		e.Expr = m.condition(e.Expr)
	case *ast.LogicalOpExpr:
		e.Lhs, e.Rhs = m.condition(e.Lhs), m.condition(e.Rhs)
	case *ast.RelationalOpExpr:
		e.Lhs, e.Rhs = m.expression(e.Lhs), m.expression(e.Rhs)
	case *ast.StringConcatOpExpr:
		at.operands = m.chain(e)
	case *ast.FuncCallExpr:
		m.call(e, &at)
	case *ast.FunctionExpr:
		m.function(e)
	case *ast.TableExpr:
		return m.constructor(e, at)
	}
	m.place(e, at)
	return e
}

// condition hides constants from the compiler, which would make a bare jump of
// one. It misdirects a loop that starts with a jump.
func (m *mender) condition(e ast.Expr) ast.Expr {
	line := e.Line()
	if e = m.expression(e); literal(e) != nil {
		return m.standIn(literal(e), line)
	}
	return e
}

// literal returns the value of a constant, or nil.
func literal(e ast.Expr) Value {
	switch e := e.(type) {
	case *ast.NumberExpr:
		n, _ := syntax.ParseNumber(e.Value)
		return Number(n)
	case *ast.StringExpr:
		return String(e.Value)
	case *ast.TrueExpr:
		return Bool(true)
	case *ast.FalseExpr:
		return Bool(false)
	case *ast.NilExpr:
		return Nil
	}
	return nil
}

// constant enters e among the function's constants, if it is a number or a string.
func (m *mender) constant(e ast.Expr, line int) ast.Expr {
	v := literal(e)
	if !isText(v) {
		return e
	}
	if v == Number(0) {
		// Lua 5.1 keeps one constant for 0 and -0: whichever a function needs first.
		v = cmp.Or(m.zero, v)
		m.zero = v
	}
	if len(m.constants) >= fewConstants && !m.constants[v] {
		return m.standIn(v, line)
	}
	m.constants[v] = true
	m.search(line, len(m.constants)/2)
	if n, ok := v.(Number); ok {
		return numeral(float64(n))
	}
	e.SetLine(0) // it needs no site
	return e
}

// numeral spells n so that gopher-lua reads it rightly: 010 is not 8, nor is -0 0.
func numeral(n float64) ast.Expr {
	if math.Signbit(n) {
		return &ast.NumberExpr{Value: strconv.FormatFloat(n, 'e', -1, 64)}
	}
	return &ast.NumberExpr{Value: strconv.FormatFloat(n, 'g', -1, 64)}
}

func (m *mender) standIn(v Value, line int) ast.Expr {
	m.search(line, max(len(m.constants)-fewConstants, 0))
	e := &ast.IdentExpr{Value: constantMarker}
	m.place(e, site{line: line, constant: v})
	return e
}

// fold mends an operator's operands, and does arithmetic on constants before
// gopher-lua can do it by its own rules.
func (m *mender) fold(op, line int, operands ...*ast.Expr) (ast.Expr, bool) {
	numbers := make([]float64, 0, 2)
	m.operators++
	for _, operand := range operands {
		*operand = m.operand(*operand)
		if n, ok := literal(*operand).(Number); ok {
			numbers = append(numbers, float64(n))
		} else if m.operators%16 == 0 && literal(*operand) == nil {
			// At each operator, gopher-lua tries to fold all those beneath it. "true and" stops it.
			*operand = &ast.LogicalOpExpr{Operator: "and", Lhs: m.standIn(Bool(true), line), Rhs: *operand}
		}
	}
	m.operators--
	if len(numbers) == len(operands) {
		return numeral(arithmetic(op, numbers[0], numbers[len(numbers)-1])), true
	}
	for _, operand := range slices.Backward(operands) { // in Lua's order
		*operand = m.constant(*operand, line)
	}
	return nil, false
}

// chain mends a..b..c, which is one instruction, and names its operands.
func (m *mender) chain(e *ast.StringConcatOpExpr) (operands []variable) {
	for {
		operands = append(operands, m.variable(e.Lhs))
		e.Lhs = m.expression(e.Lhs)
		rest, ok := e.Rhs.(*ast.StringConcatOpExpr)
		if !ok {
			operands = append(operands, m.variable(e.Rhs))
			e.Rhs = m.expression(e.Rhs)
			return operands
		}
		e = rest
	}
}

func (m *mender) call(e *ast.FuncCallExpr, at *site) {
	at.isCall = true
	if e.Func != nil {
		at.operands = []variable{m.variable(e.Func)}
		e.Func = m.expression(e.Func)
	} else {
		at.operands, at.lookup = []variable{{"method", e.Method}}, len(m.sites)
		m.place(e, site{line: e.LastLine(), operands: m.describe(e.Receiver)})
		m.countName(e.Method, at.line)
		e.Receiver = m.expression(e.Receiver)
	}
	m.expressions(e.Args)
}

func (m *mender) constructor(e *ast.TableExpr, at site) ast.Expr {
	for i, field := range e.Fields {
		if field.Key != nil {
			field.Key = m.expression(field.Key)
		}
		if field.Key != nil || i < len(e.Fields)-1 {
			syntax.OneValue(field.Value)
		}
		if field.Value = m.expression(field.Value); field.Key == nil && !isMultiple(field.Value) {
			at.items++
		}
	}
	m.place(e, at)
	if at.items > 500*gopher.FieldsPerFlush {
		// It ends in a word of data, which the compiler must not take for a move.
		return &ast.LogicalOpExpr{Operator: "or", Lhs: e, Rhs: m.standIn(Nil, at.line)}
	}
	return e
}

func isMultiple(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

func (m *mender) function(e *ast.FunctionExpr) {
	line := e.Line()
	if m.functions++; m.functions > maxFunctions {
		reject(line, "script has more than "+strconv.Itoa(maxFunctions)+" functions")
	}
	m.scope = &scope{outer: m.scope, line: line, constants: map[Value]bool{}}
	m.declare(line, e.ParList.Names...)
	if e.ParList.HasVargs {
		m.declare(line, "arg")
	}
	e.Stmts = m.statements(e.Stmts)
	if e.ParList.HasVargs && m.usesArg && !m.usesDots {
		// gopher-lua would make the table itself, and all tables must be ours.
		pack := &ast.FuncCallExpr{Func: m.standIn(Func(packArg).Value(), line), Args: []ast.Expr{&ast.Comma3Expr{}}}
		fill := &ast.AssignStmt{Lhs: []ast.Expr{&ast.IdentExpr{Value: "arg"}}, Rhs: []ast.Expr{pack}}
		e.Stmts = slices.Insert(e.Stmts, 0, ast.Stmt(fill))
	}
	m.scope = m.outer
}

// packArg makes the table arg, in which a function that never says ... finds its arguments.
func packArg(s *State) int {
	t := s.NewTable(s.ArgCount())
	t.array = append(t.array, s.args()...)
	t.SetField("n", s.integer(s.ArgCount()))
	return s.Return(t.Value())
}
