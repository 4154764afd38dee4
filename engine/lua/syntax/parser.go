// Package syntax parses Lua 5.1 into gopher-lua's syntax tree.
//
// gopher-lua's own parser accepts another language (it has goto, and other
// escapes), words its errors differently and nests without limit. This one also
// gives each node the line that Lua 5.1 reports for it, and spells out the
// sugar: a function statement is an assignment, and self a parameter.
package syntax

import (
	"strconv"

	"github.com/yuin/gopher-lua/ast"
)

// maxNesting is Lua's limit on blocks and expressions inside one another.
const maxNesting = 198

// TooDeep is the message for source that nests too deeply.
const TooDeep = "chunk has too many syntax levels"

// Error is a fault in the source.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return strconv.Itoa(e.Line) + ": " + e.Message }

// LocalFunction is "local function name", whose body can see the name.
type LocalFunction struct {
	ast.StmtBase
	Name string
	Func *ast.FunctionExpr
}

type parser struct {
	scanner
	token    token
	lastLine int // of the token before
	nesting  int
	inLoop   bool
	isVararg bool
	unread   ast.Expr // a variable that Lua would not have read yet
}

// Parse returns the main function of a chunk, or an *Error.
func Parse(source string) (main *ast.FunctionExpr, err error) {
	defer Catch(&err)
	p := &parser{scanner: scanner{source: source, line: 1}, isVararg: true}
	p.advance()
	main = &ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: p.block()}
	p.expect(endOfSource)
	return main, nil
}

// Catch, when deferred, turns a panic with an *Error into that error.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		panic(cause)
	}
}

func (p *parser) advance() {
	p.lastLine = p.line
	p.token = p.scan()
}

func (p *parser) fail(message string) { p.reject(message, p.token.text) }

func (p *parser) accept(kind string) bool {
	if p.token.kind != kind {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		p.fail("'" + kind + "' expected")
	}
}

// expectClosing expects the token that closes what opener began on a line.
func (p *parser) expectClosing(kind, opener string, line int) {
	if p.token.kind != kind && line != p.line {
		p.fail("'" + kind + "' expected (to close '" + opener + "' at line " + strconv.Itoa(line) + ")")
	}
	p.expect(kind)
}

func (p *parser) name() string {
	name := p.token.text
	p.expect(nameToken)
	return name
}

func (p *parser) names(first string) []string {
	names := []string{first}
	for p.accept(",") {
		names = append(names, p.name())
	}
	return names
}

func (p *parser) descend() {
	if p.nesting++; p.nesting > maxNesting {
		p.reject(TooDeep, "")
	}
}

func (p *parser) atBlockEnd() bool {
	switch p.token.kind {
	case "else", "elseif", "end", "until", endOfSource:
		return true
	}
	return false
}

func (p *parser) block() []ast.Stmt {
	p.descend()
	var block []ast.Stmt
	for isLast := false; !isLast && !p.atBlockEnd(); p.accept(";") {
		isLast = p.token.kind == "return" || p.token.kind == "break"
		statement := p.statement()
		if statement.Line() == 0 {
			statement.SetLine(p.lastLine)
		}
		block = append(block, statement)
	}
	p.nesting--
	return block
}

func (p *parser) loopBody() []ast.Stmt {
	outer := p.inLoop
	p.inLoop = true
	body := p.block()
	p.inLoop = outer
	return body
}

func (p *parser) statement() ast.Stmt {
	line := p.line
	switch {
	case p.accept("if"):
		return p.ifStatement(line)
	case p.accept("while"):
		loop := &ast.WhileStmt{Condition: p.expression()}
		loop.Stmts = p.doBody(loop, "while", line)
		return loop
	case p.accept("do"):
		block := &ast.DoBlockStmt{Stmts: p.block()}
		p.expectClosing("end", "do", line)
		return block
	case p.accept("for"):
		return p.forStatement(line)
	case p.accept("repeat"):
		loop := &ast.RepeatStmt{Stmts: p.loopBody()}
		p.expectClosing("until", "repeat", line)
		loop.Condition = p.expression()
		return loop
	case p.accept("function"):
		return p.functionStatement(line)
	case p.accept("local"):
		return p.localStatement()
	case p.accept("return"):
		if p.atBlockEnd() || p.token.kind == ";" {
			return &ast.ReturnStmt{}
		}
		return &ast.ReturnStmt{Exprs: p.expressions()}
	case p.accept("break"):
		if !p.inLoop {
			p.fail("no loop to break")
		}
		return &ast.BreakStmt{}
	}
	return p.callOrAssignment()
}

func (p *parser) doBody(loop ast.Stmt, keyword string, line int) []ast.Stmt {
	p.expect("do")
	loop.SetLine(p.lastLine)
	body := p.loopBody()
	p.expectClosing("end", keyword, line)
	return body
}

func (p *parser) ifStatement(line int) ast.Stmt {
	branch := func() *ast.IfStmt {
		b := &ast.IfStmt{Condition: p.expression()}
		p.expect("then")
		b.SetLine(p.lastLine)
		b.Then = p.block()
		return b
	}
	first := branch()
	last := first
	for p.accept("elseif") {
		next := branch()
		last.Else, last = []ast.Stmt{next}, next
	}
	if p.accept("else") {
		last.Else = p.block()
	}
	p.expectClosing("end", "if", line)
	return first
}

func (p *parser) forStatement(line int) ast.Stmt {
	name := p.name()
	if p.accept("=") {
		loop := &ast.NumberForStmt{Name: name, Init: p.expression()}
		p.expect(",")
		loop.Limit = p.expression()
		if p.accept(",") {
			loop.Step = p.expression()
		}
		loop.Stmts = p.doBody(loop, "for", line)
		return loop
	}
	if p.token.kind != "," && p.token.kind != "in" {
		p.fail("'=' or 'in' expected")
	}
	loop := &ast.GenericForStmt{Names: p.names(name)}
	p.expect("in")
	iteratorLine := p.line
	loop.Exprs = p.expressions()
	loop.Stmts = p.doBody(loop, "for", line)
	loop.SetLine(iteratorLine)
	return loop
}

func (p *parser) functionStatement(line int) ast.Stmt {
	target := p.variable(&ast.IdentExpr{Value: p.name()})
	for p.accept(".") {
		target = p.field(target)
	}
	var parameters []string
	if p.accept(":") {
		target, parameters = p.field(target), []string{"self"}
	}
	statement := &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{p.function(line, parameters)}}
	statement.SetLine(line)
	return statement
}

func (p *parser) localStatement() ast.Stmt {
	if p.accept("function") {
		name := p.name()
		return &LocalFunction{Name: name, Func: p.function(p.line, nil)}
	}
	statement := &ast.LocalAssignStmt{Names: p.names(p.name())}
	if p.accept("=") {
		statement.Exprs = p.expressions()
	}
	return statement
}

func (p *parser) callOrAssignment() ast.Stmt {
	target := p.suffixed()
	if call, ok := target.(*ast.FuncCallExpr); ok && !call.AdjustRet {
		return &ast.FuncCallStmt{Expr: call}
	}
	statement := &ast.AssignStmt{}
	for {
		if target != p.unread {
			p.fail("syntax error")
		}
		statement.Lhs = append(statement.Lhs, target)
		if !p.accept(",") {
			break
		}
		target = p.suffixed()
	}
	p.expect("=")
	statement.Rhs = p.expressions()
	return statement
}

func (p *parser) function(line int, parameters []string) *ast.FunctionExpr {
	list := &ast.ParList{Names: parameters}
	p.expect("(")
	for more := p.token.kind != ")"; more; more = !list.HasVargs && p.accept(",") {
		switch {
		case p.token.kind == nameToken:
			list.Names = append(list.Names, p.name())
		case p.accept("..."):
			list.HasVargs = true
		default:
			p.fail("<name> or '...' expected")
		}
	}
	p.expect(")")
	inLoop, isVararg := p.inLoop, p.isVararg
	p.inLoop, p.isVararg = false, list.HasVargs
	function := &ast.FunctionExpr{ParList: list, Stmts: p.block()}
	p.inLoop, p.isVararg = inLoop, isVararg
	p.expectClosing("end", "function", line)
	function.SetLine(line)
	return function
}
