package lua

// Linking goes through what gopher-lua compiled. It replaces the mender's
// markers, and takes from the VM each instruction that it would get wrong or
// that could use unbounded time or memory, leaving a NOP. Calls, returns,
// closures, moves, jumps, numeric loops and reads of named fields stay its own.

import (
	"slices"

	gopher "github.com/yuin/gopher-lua"
)

// function is a compiled function with what the hook needs to know about it.
type function struct {
	gopher.FunctionProto
	ops     []instruction // parallel to Code
	program *Program
}

type role uint8

const (
	left    role = iota // to gopher-lua
	metered             // left to gopher-lua, once paid for
	taken               // carried out by the hook
)

const (
	firstConstant    = 256 // operands from here on are constants
	instructionBytes = 32
	functionBytes    = 512
	nop              = uint32(gopher.OP_NOP) << 26
)

type instruction struct {
	role       role
	extraSteps uint8
	a          uint8
	code       int
	b, c       int32
	jump       int32
}

func decode(word uint32) instruction {
	return instruction{code: int(word >> 26), a: uint8(word >> 18), b: int32(word & 0x1ff), c: int32(word >> 9 & 0x1ff)}
}

func encode(code int, a uint8, operand int) uint32 {
	return uint32(code)<<26 | uint32(a)<<18 | uint32(operand)
}

func wideOperand(word uint32) int { return int(word & (1<<18 - 1)) }

func jumpDistance(word uint32) int32 {
	if word>>26 == nop>>26 {
		return 0
	}
	return int32(wideOperand(word) - (1<<17 - 1))
}

func (p *Program) link(proto *gopher.FunctionProto) *function {
	f := &function{FunctionProto: *proto, program: p, ops: make([]instruction, len(proto.Code))}
	// The compiler's slices have room for a thousand instructions.
	f.Code, f.DbgSourcePositions = slices.Clone(f.Code), slices.Clone(f.DbgSourcePositions)
	f.DbgLocals, f.DbgCalls = nil, nil
	f.IsVarArg &^= gopher.VarArgNeedsArg
	f.NumUsedRegisters++ // a tail call drops the last one
	p.bytes += functionBytes + instructionBytes*len(f.Code)

	for i, inner := range f.FunctionPrototypes {
		f.FunctionPrototypes[i] = &p.link(inner).FunctionProto
	}
	f.inheritSites()
	constructors := map[uint8]int32{} // how many items the one in each register has stored
	for pc := range f.Code {
		f.linkInstruction(pc, constructors)
	}
	return f
}

// inheritSites gives an instruction that has no site the one before it.
func (f *function) inheritSites() {
	sites := f.DbgSourcePositions
	sites[len(sites)-1] = 0 // the closing return
	latest := 0
	if first := slices.IndexFunc(sites, func(site int) bool { return site != 0 }); first >= 0 {
		latest = sites[first]
	}
	for pc, site := range sites {
		if site != 0 {
			latest = site
		}
		sites[pc] = latest
	}
}

func (f *function) linkInstruction(pc int, constructors map[uint8]int32) {
	word := f.Code[pc]
	op, at := decode(word), &f.program.sites[f.DbgSourcePositions[pc]]
	op.role = taken
	switch op.code {
	case gopher.OP_ADD, gopher.OP_SUB, gopher.OP_MUL, gopher.OP_DIV, gopher.OP_MOD, gopher.OP_LEN, gopher.OP_CONCAT,
		gopher.OP_GETTABLE, gopher.OP_SETTABLE, gopher.OP_SETTABLEKS:
	case gopher.OP_SETGLOBAL:
		op.b = int32(wideOperand(word))
	case gopher.OP_POW:
		op.extraSteps = mathSteps
	case gopher.OP_UNM:
		op.c = op.b
	case gopher.OP_EQ, gopher.OP_LT, gopher.OP_LE, gopher.OP_TFORLOOP:
		op.jump = jumpDistance(f.Code[pc+1])
	case gopher.OP_FORPREP:
		op.jump = jumpDistance(word)
	case gopher.OP_NEWTABLE:
		op.b, constructors[op.a] = int32(at.items), 0
	case gopher.OP_SETLIST:
		// c becomes the count of earlier items. The compiler gets it wrong for a
		// call after a full batch, and repeats a full batch after each keyed field.
		isRepeat := op.b > 0 && f.followsKeyedField(pc) && op.b == int32(gopher.FieldsPerFlush)
		if op.c = constructors[op.a]; isRepeat {
			f.Code[pc] = nop
			return
		}
		constructors[op.a] += op.b
	case gopher.OP_CLOSURE:
		op.role, op.c = metered, int32(f.FunctionPrototypes[wideOperand(word)].NumUpvalues)
	case gopher.OP_VARARG:
		op.role = metered
	case gopher.OP_SELF:
		f.DbgSourcePositions[pc] = at.lookup
		return
	case gopher.OP_GETGLOBAL:
		f.replaceMarker(pc, op.a, at)
		return
	default:
		return
	}
	if f.ops[pc] = op; op.role == taken {
		f.Code[pc] = nop
	}
}

// followsKeyedField reports whether the batch at pc comes straight after a
// store into its own table.
func (f *function) followsKeyedField(pc int) bool {
	before := f.ops[pc-1]
	return (before.code == gopher.OP_SETTABLE || before.code == gopher.OP_SETTABLEKS) && before.a == decode(f.Code[pc]).a
}

func (f *function) replaceMarker(pc int, register uint8, at *site) {
	switch f.Constants[wideOperand(f.Code[pc])] {
	case String(closeMarker):
		f.Code[pc] = encode(gopher.OP_CLOSE, register, 0)
	case String(constantMarker):
		f.Code[pc] = encode(gopher.OP_LOADK, register, len(f.Constants))
		f.Constants = append(f.Constants, at.constant)
	}
}
