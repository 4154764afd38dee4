package lua

// The mender rewrites a syntax tree into the part of Lua that gopher-lua
// compiles correctly, and gives every node a site. This file has the
// statements, and mend_expression.go the expressions. Where the tree cannot say
// what is wanted, it reads a global that no script can name, and link replaces
// that instruction.

import (
	"slices"
	"strconv"

	"github.com/yuin/gopher-lua/ast"

	"redlane/engine/lua/syntax"
)

const (
	constantMarker = "(constant)" // loads the constant of its site
	closeMarker    = "(close)"    // closes the upvalues from its register up

	tooComplex = "function or expression too complex"

	maxLocals   = 200
	maxUpvalues = 60

	// gopher-lua's compiler recurses along chains of operators and of elseif,
	// takes 16 KB for each function, and finds names and constants by linear search.
	maxTreeDepth = 500
	maxFunctions = 4096
	maxSearching = 30_000_000 // comparisons
	fewConstants = 200        // in a function; any more are loaded through constantMarker
)

type mender struct {
	*scope
	sites     []site
	depth     int
	functions int
	searching int
	operators int // arithmetic ones around the current node
}

// scope is the function being mended.
type scope struct {
	outer     *scope
	line      int
	locals    *local
	upvalues  []string
	constants map[Value]bool
	zero      Value // nil until it is among them
	usesDots  bool
	usesArg   bool
	breaks    bool // the innermost loop has a break
}

func mend(main *ast.FunctionExpr) (sites []site, err error) {
	defer syntax.Catch(&err)
	m := &mender{scope: &scope{constants: map[Value]bool{}}, sites: []site{{line: 1}}}
	main.Stmts = m.statements(main.Stmts)
	return m.sites, nil
}

func reject(line int, message string) { panic(&syntax.Error{Line: line, Message: message}) }

func (s *scope) checkLimit(line, count, limit int, what string) {
	if count <= limit {
		return
	}
	function := "main function"
	if s.outer != nil {
		function = "function at line " + strconv.Itoa(s.line)
	}
	reject(line, function+" has more than "+strconv.Itoa(limit)+" "+what)
}

func (m *mender) descend(line int) {
	if m.depth++; m.depth > maxTreeDepth {
		reject(line, syntax.TooDeep)
	}
}

// search counts what a look-up will cost the compiler.
func (m *mender) search(line, comparisons int) {
	if m.searching += comparisons; m.searching > maxSearching {
		reject(line, tooComplex)
	}
}

// place gives a node a new site.
func (m *mender) place(node ast.PositionHolder, at site) {
	at.locals = m.locals
	node.SetLine(len(m.sites))
	node.SetLastLine(0)
	m.sites = append(m.sites, at)
}

func (m *mender) declare(line int, names ...string) {
	for _, name := range names {
		m.locals = &local{name: name, register: m.locals.count(), previous: m.locals}
		m.checkLimit(line, m.locals.count(), maxLocals, "local variables")
	}
}

// statements leaves their locals in scope; block does not.
func (m *mender) statements(list []ast.Stmt) []ast.Stmt {
	mended := make([]ast.Stmt, 0, len(list))
	for _, statement := range list {
		m.descend(statement.Line())
		mended = append(mended, m.statement(statement))
		m.depth--
	}
	return mended
}

func (m *mender) block(list []ast.Stmt, line int, variables ...string) []ast.Stmt {
	outer := m.locals
	m.declare(line, variables...)
	list = m.statements(list)
	m.locals = outer
	return list
}

func do(list ...ast.Stmt) ast.Stmt { return &ast.DoBlockStmt{Stmts: list} }

func (m *mender) statement(statement ast.Stmt) ast.Stmt {
	line := statement.Line()
	m.place(statement, site{line: line})
	switch s := statement.(type) {
	case *ast.AssignStmt:
		return m.assignment(s, line)
	case *ast.LocalAssignStmt:
		m.expressions(s.Exprs)
		if len(s.Names) == 1 && len(s.Exprs) == 1 {
			if _, ok := s.Exprs[0].(*ast.FunctionExpr); ok {
				// Alone, it would be compiled as "local function".
				s.Exprs = append(s.Exprs, &ast.NilExpr{})
			}
		}
		m.declare(line, s.Names...)
	case *syntax.LocalFunction:
		m.declare(line, s.Name)
		return &ast.LocalAssignStmt{Names: []string{s.Name}, Exprs: []ast.Expr{m.expression(s.Func)}}
	case *ast.FuncCallStmt:
		s.Expr = m.expression(s.Expr)
	case *ast.ReturnStmt:
		m.expressions(s.Exprs)
	case *ast.DoBlockStmt:
		s.Stmts = m.block(s.Stmts, line)
	case *ast.IfStmt:
		s.Condition = m.condition(s.Condition)
		s.Then, s.Else = m.block(s.Then, line), m.block(s.Else, line)
	case *ast.BreakStmt:
		m.breaks = true
		return do(closeUpvalues(), s) // so that no loop starts with a jump: see condition
	default:
		return m.loop(statement, line)
	}
	return statement
}

func closeUpvalues() ast.Stmt {
	return do(&ast.LocalAssignStmt{Names: []string{closeMarker}, Exprs: []ast.Expr{&ast.IdentExpr{Value: closeMarker}}})
}

// loop closes upvalues after a loop, because a break from an inner block does not.
func (m *mender) loop(loop ast.Stmt, line int) ast.Stmt {
	locals, breaks := m.locals, m.breaks
	m.breaks = false
	switch s := loop.(type) {
	case *ast.WhileStmt:
		if _, endless := s.Condition.(*ast.TrueExpr); !endless || !startsWithWork(s.Stmts) {
			s.Condition = m.condition(s.Condition)
		}
		s.Stmts = m.statements(s.Stmts)
	case *ast.RepeatStmt:
		s.Stmts = m.statements(s.Stmts)
		s.Condition = m.condition(s.Condition)
	case *ast.NumberForStmt:
		s.Init, s.Limit = m.expression(s.Init), m.expression(s.Limit)
		if s.Step != nil {
			s.Step = m.expression(s.Step)
		}
		s.Stmts = m.block(s.Stmts, line, "(index)", "(limit)", "(step)", s.Name)
	case *ast.GenericForStmt:
		// gopher-lua miscounts the three values unless they are plain locals.
		m.expressions(s.Exprs)
		values, names := m.hold(line, 3, s.Exprs...)
		m.place(s, site{line: line, isCall: true, operands: []variable{{"local", "(for generator)"}}})
		m.declare(line, "(generator)", "(state)", "(control)")
		s.Exprs, s.Stmts = names, m.block(s.Stmts, line, s.Names...)
		loop = do(values, s)
	}
	if m.breaks {
		loop = do(loop, closeUpvalues())
	}
	m.locals, m.breaks = locals, breaks
	return loop
}

func startsWithWork(body []ast.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	switch body[0].(type) {
	case *ast.LocalAssignStmt, *ast.AssignStmt, *ast.FuncCallStmt, *ast.IfStmt:
		return true
	}
	return false
}

// hold declares hidden locals for mended values, and returns their names.
func (m *mender) hold(line, count int, values ...ast.Expr) (ast.Stmt, []ast.Expr) {
	declaration := &ast.LocalAssignStmt{Exprs: values}
	names := make([]ast.Expr, count)
	for i := range names {
		name := "(" + strconv.Itoa(m.locals.count()) + ")"
		m.declare(line, name)
		declaration.Names = append(declaration.Names, name)
		names[i] = &ast.IdentExpr{Value: name}
	}
	return declaration, names
}

// assignment evaluates the targets' tables and keys, then the values, and only
// then stores, from right to left. gopher-lua stores into a local as soon as
// it has a value, or a part of one.
func (m *mender) assignment(s *ast.AssignStmt, line int) ast.Stmt {
	m.checkLimit(line, len(s.Lhs), maxLocals, "variables in assignment")
	locals := m.locals
	var steps []ast.Stmt
	fix := func(part ast.Expr, isKey bool) ast.Expr {
		// Lua reads a local only at the store, unless this statement changes it.
		isFixed := m.isLocal(part) && !assigns(s, part) || isKey && literal(part) != nil
		isSafe := len(s.Lhs) == 1 && len(s.Rhs) == 1 && isPlain(s.Rhs[0])
		if part = m.expression(part); isFixed || isSafe && (isKey || literal(part) == nil) {
			return part
		}
		step, names := m.hold(line, 1, part)
		steps = append(steps, step)
		return names[0]
	}
	for _, target := range s.Lhs {
		at := site{line: line}
		if index, ok := target.(*ast.AttrGetExpr); ok {
			at.operands = m.describe(index.Object)
			index.Object = fix(index.Object, false)
			index.Key = fix(index.Key, true)
		} else {
			m.resolve(target.(*ast.IdentExpr))
		}
		m.place(target, at)
	}
	isDirect := len(s.Lhs) == 1 && len(s.Rhs) == 1 && m.storesCorrectly(s.Lhs[0], s.Rhs[0])
	if m.expressions(s.Rhs); isDirect {
		steps = append(steps, s)
	} else {
		step, values := m.hold(line, len(s.Lhs), s.Rhs...)
		steps = append(steps, step)
		for i, target := range slices.Backward(s.Lhs) {
			steps = append(steps, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: values[i : i+1]})
		}
	}
	m.locals = locals
	if len(steps) == 1 {
		return steps[0]
	}
	return do(steps...)
}

func (m *mender) storesCorrectly(target, value ast.Expr) bool {
	if _, ok := target.(*ast.AttrGetExpr); ok {
		return isPlain(value)
	}
	switch value := value.(type) {
	case *ast.LogicalOpExpr, *ast.Comma3Expr:
		return false
	case *ast.FuncCallExpr:
		return !value.AdjustRet
	}
	return true
}

// isPlain reports whether evaluating e surely runs no other code.
func isPlain(e ast.Expr) bool {
	_, isName := e.(*ast.IdentExpr)
	return isName || literal(e) != nil
}

func assigns(s *ast.AssignStmt, local ast.Expr) bool {
	for _, target := range s.Lhs {
		if name, ok := target.(*ast.IdentExpr); ok && name.Value == local.(*ast.IdentExpr).Value {
			return true
		}
	}
	return false
}
