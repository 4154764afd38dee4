package lua

// gopher-lua asks its Context for Done before every instruction. That is where
// steps are counted, and where the instructions that link took from it are
// carried out: it then finds a NOP in their place.

import (
	"math"

	gopher "github.com/yuin/gopher-lua"

	"redlane/engine/portable"
)

// Done never reports that the Context is done: a run ends by a panic.
func (t *thread) Done() <-chan struct{} {
	s, f := t.state, t.currentFrame
	if s.fuel--; s.fuel < 0 {
		s.poll()
	}
	code := f.code()
	switch op := &code.ops[f.Pc-1]; op.role {
	case taken:
		s.carryOut(f, code, op)
	case metered:
		s.meter(f, op)
	case left:
	}
	return nil
}

// meter charges for an instruction whose cost is not constant.
func (s *State) meter(f *frame, op *instruction) {
	if op.code == gopher.OP_CLOSURE {
		s.Allocate(closureBytes + upvalueBytes*int(op.c))
		return
	}
	s.Charge(f.NArgs / 2)
	s.checkRegisters()
}

// operand reads a register or a constant.
func (code *function) operand(registers []Value, n int32) Value {
	if n >= firstConstant {
		return code.Constants[n-firstConstant]
	}
	return registers[n]
}

// carryOut runs op, and any taken instructions that come straight after it.
// The common cases are written out, because a call is dear in wasm.
func (s *State) carryOut(f *frame, code *function, op *instruction) {
	reg := s.reg
	for {
		// A metamethod may move the registers, so this is good only until one is called.
		registers := reg.array[f.LocalBase:]
		var result Value
		switch op.code {
		case gopher.OP_ADD, gopher.OP_SUB, gopher.OP_MUL, gopher.OP_DIV, gopher.OP_MOD, gopher.OP_POW, gopher.OP_UNM:
			b, c := code.operand(registers, op.b), code.operand(registers, op.c)
			x, isNumber := b.(Number)
			y, alsoNumber := c.(Number)
			switch {
			case !isNumber || !alsoNumber:
				result = s.coercedArithmetic(op.code, b, c)
			case op.code == gopher.OP_ADD:
				result = s.numbers.box(float64(x + y))
			case op.code == gopher.OP_SUB:
				result = s.numbers.box(float64(x - y))
			default:
				s.fuel -= int(op.extraSteps)
				result = s.numbers.box(arithmetic(op.code, float64(x), float64(y)))
			}
		case gopher.OP_EQ, gopher.OP_LT, gopher.OP_LE:
			b, c := code.operand(registers, op.b), code.operand(registers, op.c)
			x, isNumber := b.(Number)
			y, alsoNumber := c.(Number)
			var holds bool
			switch {
			case isNumber && alsoNumber:
				holds = x < y && op.code != gopher.OP_EQ || x == y && op.code != gopher.OP_LT
			case op.code == gopher.OP_EQ:
				holds = s.equal(b, c)
			default:
				holds = s.less(b, c, op.code == gopher.OP_LE)
			}
			if f.Pc++; holds == (op.a != 0) {
				f.Pc += int(op.jump)
			}
		case gopher.OP_GETTABLE:
			object, key := registers[op.b], code.operand(registers, op.c)
			if t := AsTable(object); t != nil {
				if i := t.arrayIndex(key); uint(i) < uint(len(t.array)) && !isNil(t.array[i]) {
					result = t.array[i]
					break
				}
			}
			result = s.index(object, key)
		case gopher.OP_SETTABLE, gopher.OP_SETTABLEKS:
			s.assign(registers[op.a], code.operand(registers, op.b), code.operand(registers, op.c))
		case gopher.OP_SETGLOBAL:
			s.assign(s.globals.Value(), code.Constants[op.b], registers[op.a])
		case gopher.OP_LEN:
			result = s.integer(s.length(registers[op.b]))
		case gopher.OP_CONCAT:
			result = s.concat(f.LocalBase+int(op.b), f.LocalBase+int(op.c))
		case gopher.OP_NEWTABLE:
			t := s.NewTable(int(op.b))
			for range op.b {
				t.array = append(t.array, Nil)
			}
			result = t.Value()
		case gopher.OP_SETLIST:
			s.fillList(registers[op.a:max(reg.top-f.LocalBase, int(op.a)+1)], op)
		case gopher.OP_FORPREP:
			s.prepareLoop(registers[op.a:])
			f.Pc += int(op.jump)
		case gopher.OP_TFORLOOP:
			more := s.iterate(f.LocalBase+int(op.a), int(op.c))
			if f.Pc++; more {
				f.Pc += int(op.jump)
			}
		}
		if result != nil {
			target := f.LocalBase + int(op.a)
			reg.array[target] = result
			reg.top = max(reg.top, target+1)
		}
		if op = &code.ops[f.Pc]; op.role != taken || s.fuel <= 0 {
			return
		}
		f.Pc++
		s.fuel--
	}
}

// arithmetic converts each product explicitly, which forbids a fused multiply-add.
func arithmetic(op int, x, y float64) float64 {
	switch op {
	case gopher.OP_ADD:
		return x + y
	case gopher.OP_SUB:
		return x - y
	case gopher.OP_MUL:
		return float64(x * y)
	case gopher.OP_DIV:
		return x / y
	case gopher.OP_MOD:
		return x - float64(math.Floor(x/y)*y)
	case gopher.OP_POW:
		return portable.Pow(x, y)
	}
	return -x
}

// fillList stores a batch of a constructor's items; registers starts at its table.
func (s *State) fillList(registers []Value, op *instruction) {
	t, items := AsTable(registers[0]), registers[1:]
	if op.b > 0 {
		items = items[:op.b]
	}
	for i, item := range items {
		if place := int(op.c) + i; place < len(t.array) {
			t.array[place] = item
		} else {
			t.array = append(t.array, item)
		}
	}
	t.adoptSuccessors()
	s.Allocate(len(items) * (slotBytes + numberBytes))
}

// prepareLoop converts the start, limit and step of a numeric for.
func (s *State) prepareLoop(control []Value) {
	for i, part := range [...]string{"initial value", "limit", "step"} {
		if _, ok := control[i].(Number); ok {
			continue
		}
		n, ok := s.toNumber(control[i])
		if !ok {
			s.fail("'for' " + part + " must be a number")
		}
		control[i] = s.numbers.box(n)
	}
	control[0] = s.numbers.box(float64(control[0].(Number) - control[2].(Number)))
}

// iterate takes one turn of a generic for, whose function, state and control
// value are in the registers from base, followed by its variables.
func (s *State) iterate(base, variables int) bool {
	reg := s.reg
	reg.top = base + 3
	fn, object, control := reg.array[base], reg.array[base+1], reg.array[base+2]
	key, v := s.iterateDirectly(fn, AsTable(object), control)
	if key == nil {
		s.Return(fn, object, control)
		s.call(2, variables)
	} else {
		s.push(key)
		s.push(v)
		for range variables - 2 {
			s.push(Nil)
		}
	}
	reg.array[base+2] = reg.array[base+3]
	return !isNil(reg.array[base+3])
}

// iterateDirectly spares pairs and ipairs their call. It returns nil if it cannot.
func (s *State) iterateDirectly(fn Value, t *Table, control Value) (key, v Value) {
	iterator, _ := fn.(*gopher.LFunction)
	switch {
	case t == nil:
	case iterator == s.library.pairsStep:
		return t.Next(control)
	case iterator == s.library.ipairsStep:
		if i, ok := control.(Number); ok && i >= 0 && i < Number(len(t.array)) && !isNil(t.array[int(i)]) {
			return s.integer(int(i) + 1), t.array[int(i)]
		}
	}
	return nil, nil
}
