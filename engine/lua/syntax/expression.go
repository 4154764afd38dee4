package syntax

import "github.com/yuin/gopher-lua/ast"

const unaryPriority = 8

// priority returns how tightly a binary operator binds on each side, or zeros.
func priority(operator string) (left, right int) {
	switch operator {
	case "or":
		return 1, 1
	case "and":
		return 2, 2
	case "<", "<=", ">", ">=", "==", "~=":
		return 3, 3
	case "..":
		return 5, 4
	case "+", "-":
		return 6, 6
	case "*", "/", "%":
		return 7, 7
	case "^":
		return 10, 9
	}
	return 0, 0
}

// ended gives e the line of its last token.
func (p *parser) ended(e ast.Expr) ast.Expr {
	e.SetLine(p.lastLine)
	return e
}

// variable is ended for a name or an index. Lua reads one only when it has seen
// what the value is for, and an error in the read carries that later line.
func (p *parser) variable(e ast.Expr) ast.Expr {
	p.unread = p.ended(e)
	return e
}

func (p *parser) read(e ast.Expr) {
	if e == p.unread {
		p.ended(e)
		p.unread = nil
	}
}

func (p *parser) expressions() []ast.Expr {
	list := []ast.Expr{p.expression()}
	for p.accept(",") {
		p.read(list[len(list)-1])
		list = append(list, p.expression())
	}
	return list
}

func (p *parser) expression() ast.Expr { return p.operation(0) }

// operation parses the operators that bind more tightly than limit.
func (p *parser) operation(limit int) ast.Expr {
	p.descend()
	var e ast.Expr
	switch {
	case p.accept("not"):
		e = p.ended(&ast.UnaryNotOpExpr{Expr: p.operation(unaryPriority)})
	case p.accept("-"):
		e = p.ended(&ast.UnaryMinusOpExpr{Expr: p.operation(unaryPriority)})
	case p.accept("#"):
		e = p.ended(&ast.UnaryLenOpExpr{Expr: p.operation(unaryPriority)})
	default:
		e = p.operand()
	}
	for {
		operator := p.token.kind
		left, right := priority(operator)
		if left <= limit {
			p.nesting--
			return e
		}
		p.advance()
		p.read(e)
		e = p.ended(binary(operator, e, p.operation(right)))
	}
}

func binary(operator string, left, right ast.Expr) ast.Expr {
	switch operator {
	case "and", "or":
		return &ast.LogicalOpExpr{Operator: operator, Lhs: left, Rhs: right}
	case "..":
		return &ast.StringConcatOpExpr{Lhs: left, Rhs: right}
	case "+", "-", "*", "/", "%", "^":
		return &ast.ArithmeticOpExpr{Operator: operator, Lhs: left, Rhs: right}
	}
	return &ast.RelationalOpExpr{Operator: operator, Lhs: left, Rhs: right}
}

func (p *parser) operand() ast.Expr {
	var e ast.Expr
	switch p.token.kind {
	case numberToken:
		e = &ast.NumberExpr{Value: p.token.text}
	case stringToken:
		e = &ast.StringExpr{Value: p.token.value()}
	case "nil":
		e = &ast.NilExpr{}
	case "true":
		e = &ast.TrueExpr{}
	case "false":
		e = &ast.FalseExpr{}
	case "...":
		if !p.isVararg {
			p.fail("cannot use '...' outside a vararg function")
		}
		e = &ast.Comma3Expr{}
	case "{":
		return p.constructor()
	case "function":
		p.advance()
		return p.function(p.line, nil)
	default:
		return p.suffixed()
	}
	p.advance()
	return p.ended(e)
}

func (p *parser) primary() ast.Expr {
	if p.token.kind == nameToken {
		return p.variable(&ast.IdentExpr{Value: p.name()})
	}
	line := p.line
	if !p.accept("(") {
		p.fail("unexpected symbol")
	}
	e := p.expression()
	p.expectClosing(")", "(", line)
	p.read(e)
	OneValue(e)
	return e
}

// OneValue cuts a call or ... to its first value, as parentheses do.
func OneValue(e ast.Expr) {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
}

// suffixed parses a primary expression with its fields, indexes and calls.
func (p *parser) suffixed() ast.Expr {
	e := p.primary()
	for {
		switch p.token.kind {
		case ".":
			p.advance()
			e = p.field(e)
		case "[":
			e = p.variable(&ast.AttrGetExpr{Object: e, Key: p.bracketed()})
		case ":":
			p.advance()
			method := p.name()
			p.read(e)
			e = p.call(&ast.FuncCallExpr{Receiver: e, Method: method})
		case "(", "{", stringToken:
			e = p.call(&ast.FuncCallExpr{Func: e})
		default:
			return e
		}
	}
}

func (p *parser) field(object ast.Expr) ast.Expr {
	return p.variable(&ast.AttrGetExpr{Object: object, Key: p.nameAsKey()})
}

func (p *parser) nameAsKey() ast.Expr { return p.ended(&ast.StringExpr{Value: p.name()}) }

func (p *parser) bracketed() ast.Expr {
	p.advance()
	key := p.expression()
	p.expect("]")
	return key
}

// call parses the arguments. A method is looked up on the call's LastLine.
func (p *parser) call(call *ast.FuncCallExpr) ast.Expr {
	line := p.line
	call.SetLine(line)
	call.SetLastLine(p.lastLine)
	switch p.token.kind {
	case "{", stringToken:
		call.Args = []ast.Expr{p.operand()}
	case "(":
		if line != p.lastLine {
			p.fail("ambiguous syntax (function call x new statement)")
		}
		p.advance()
		if !p.accept(")") {
			call.Args = p.expressions()
			p.expectClosing(")", "(", line)
			p.read(call.Args[len(call.Args)-1])
		}
	default:
		p.fail("function arguments expected")
	}
	return call
}

func (p *parser) constructor() ast.Expr {
	table, line := &ast.TableExpr{}, p.line
	p.advance()
	var item ast.Expr = table // the latest one without a key
	for more := true; more && p.token.kind != "}"; more = p.accept(",") || p.accept(";") {
		p.read(item)
		field := &ast.Field{}
		if p.token.kind == "[" {
			field.Key = p.bracketed()
		} else if ahead := p.scanner; p.token.kind == nameToken && ahead.scan().kind == "=" {
			field.Key = p.nameAsKey()
		}
		if field.Key != nil {
			p.expect("=")
		}
		if field.Value = p.expression(); field.Key == nil {
			item = field.Value
		}
		table.Fields = append(table.Fields, field)
	}
	p.expectClosing("}", "{", line)
	p.read(item)
	return p.ended(table)
}
