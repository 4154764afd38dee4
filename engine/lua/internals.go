package lua

// gopher-lua keeps its frames, registers and table parts private, and the
// mends need them. This file declares the same layouts, so that a pointer to
// one of its objects can be read as ours. It holds all of the package's unsafe
// code, and TestLayoutsMatch fails if another gopher-lua moves a field.

import (
	"context"
	"unsafe"

	gopher "github.com/yuin/gopher-lua"
)

// machine is gopher.LState.
type machine struct {
	_            *gopher.Global
	_            *gopher.LState
	_            *gopher.LTable
	_            func(*gopher.LState)
	_            bool
	_            gopher.Options
	_            int32
	reg          *registers
	stack        interface{ Sp() int }
	_            unsafe.Pointer
	currentFrame *frame
	wrapped      bool // a coroutine passes its resumer bare values
	uvcache      *upvalue
	hasErrorFunc bool // an error leaves upvalues open
	mainLoop     func(*gopher.LState, *frame)
	_            context.Context
	_            context.CancelFunc
}

// frameStack is the part of a machine's stack that unwinding needs.
type frameStack interface {
	Sp() int
	SetSp(int)
}

type registers struct {
	array  []Value
	top    int
	growBy int
}

type frame struct {
	Idx        int
	Fn         *gopher.LFunction
	Parent     *frame
	Pc         int // of the next instruction
	Base       int
	LocalBase  int
	ReturnBase int
	NArgs      int
	NRet       int
	TailCall   int
}

type upvalue struct {
	next  *upvalue
	_     *registers
	index int
}

// tableParts is gopher.LTable.
type tableParts struct {
	metatable Value
	array     []Value
	dict      map[Value]Value
	strdict   map[string]Value
	keys      []Value
	k2i       map[Value]int
}

// newBareState is gopher.NewState without its reference to gopher-lua's own libraries, which would
// bring a parser, os/exec and time formatting into the wasm.
//
//go:linkname newBareState github.com/yuin/gopher-lua.newLState
func newBareState(gopher.Options) *gopher.LState

func machineOf(l *gopher.LState) *machine { return (*machine)(unsafe.Pointer(l)) }

// frames converts by way of any, which looks the methods up afresh.
func (m *machine) frames() frameStack { return any(m.stack).(frameStack) }

// closeUpvalues detaches closures from the registers at and above base.
func (m *machine) closeUpvalues(base int) {
	link := &m.uvcache
	for *link != nil && (*link).index < base {
		link = &(*link).next
	}
	for open := *link; open != nil; open = open.next {
		open.public().Close()
	}
	*link = nil
}

func (u *upvalue) public() *gopher.Upvalue { return (*gopher.Upvalue)(unsafe.Pointer(u)) }

// code returns the Lua function that f runs. Every prototype that reaches a
// machine is the first field of a function.
func (f *frame) code() *function { return functionOf(f.Fn.Proto) }

func functionOf(p *gopher.FunctionProto) *function { return (*function)(unsafe.Pointer(p)) }

// AsTable returns the table that v holds, or nil.
func AsTable(v Value) *Table {
	t, _ := v.(*gopher.LTable)
	return (*Table)(unsafe.Pointer(t))
}

// Value returns t as a Lua value.
func (t *Table) Value() Value { return (*gopher.LTable)(unsafe.Pointer(t)) }

// numberSlab boxes numbers a block at a time, where Go would allocate for each.
type numberSlab struct {
	block *[32]float64
	free  int
}

func (b *numberSlab) box(n float64) Value {
	if b.free == 0 {
		b.block, b.free = new([32]float64), 32
	}
	b.free--
	cell := &b.block[b.free&31]
	*cell = n
	v := Value(Number(0))
	(*[2]unsafe.Pointer)(unsafe.Pointer(&v))[1] = unsafe.Pointer(cell)
	return v
}

// stringIdentity tells copies of a string from references to one.
func stringIdentity(s string) *byte { return unsafe.StringData(s) }
