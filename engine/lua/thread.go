package lua

import (
	"context"
	"runtime"
	"time"

	gopher "github.com/yuin/gopher-lua"
)

const (
	maxFrames          = 20000
	maxCoroutineFrames = 4096
	maxRegisters       = 1 << 20
	maxResults         = 8000 // that a Func may return
	maxDepth           = 200  // of calls through Go: pcall, metamethods, sort, coroutines
	mainRegisters      = 256
)

// thread is one of gopher-lua's machines: the main one or a coroutine. It is
// the machine's Context, which is how it comes to be called before every
// instruction (see Done).
type thread struct {
	*machine
	lua   *gopher.LState
	state *State
	stack frameStack
	coroutine
}

func (*thread) Deadline() (time.Time, bool) { return time.Time{}, false }
func (*thread) Err() error                  { return nil }
func (*thread) Value(any) any               { return nil }

var _ context.Context = (*thread)(nil)

func threadOf(l *gopher.LState) *thread { return l.Context().(*thread) }

func (s *State) newMainThread() *thread {
	t := s.newThread(maxFrames, mainRegisters)
	t.lua.G.MainThread = t.lua
	t.lua.SetMetatable(String(""), s.library.stringMeta.Value())
	return t
}

func (s *State) newThread(frames, registers int) *thread {
	l := newBareState(gopher.Options{
		CallStackSize:       frames,
		MinimizeStackMemory: true,
		RegistrySize:        registers,
		RegistryGrowStep:    registers,
		RegistryMaxSize:     1 << 30, // checkRegisters comes first
	})
	t := &thread{machine: machineOf(l), lua: l, state: s}
	t.stack = t.frames()
	l.SetContext(t)
	l.Panic = func(*gopher.LState) { s.explainFailedInstruction() }
	t.hasErrorFunc = true // gopher-lua would close the upvalues of frames that survive

	loop := t.mainLoop
	t.mainLoop = func(l *gopher.LState, base *frame) {
		if s.depth++; s.depth >= maxDepth {
			t.currentFrame = t.currentFrame.Parent
			s.fail("C stack overflow")
		}
		relieveStack(8 * s.depth)
		loop(l, base)
		s.depth--
	}
	return t
}

// relieveStack is called at each level of a recursion. In wasm, Go's calls nest
// on the JS stack, of which a worker has 500 KB; a goroutine that yields comes
// back with its frames in Go's own memory, and the JS stack empty.
func relieveStack(depth int) {
	if depth%128 == 0 && depth > 0 {
		runtime.Gosched()
	}
}

// checkRegisters bounds the running thread's registers, and has them grow by doubling.
func (s *State) checkRegisters() {
	if s.reg.top > maxRegisters {
		s.fail("stack overflow")
	}
	s.reg.growBy = len(s.reg.array)
}

func (t *thread) push(v Value) {
	if reg := t.reg; reg.top < len(reg.array) {
		reg.array[reg.top] = v
		reg.top++
		return
	}
	t.reg.growBy = len(t.reg.array)
	t.lua.Push(v)
}

func (t *thread) pop() Value {
	t.reg.top--
	return t.reg.array[t.reg.top]
}

// call calls the value that lies under the top args values, and leaves its
// results in their place.
func (s *State) call(args, results int) {
	fn := s.reg.array[s.reg.top-args-1]
	if !IsFunction(fn) && !IsFunction(s.metamethod(fn, "__call")) {
		s.failOn("call", fn, variable{})
	}
	s.lua.Call(args, results)
}

// Call calls fn from inside a Func and returns its first result.
func (s *State) Call(fn Value, args ...Value) Value {
	s.push(fn)
	for _, arg := range args {
		s.push(arg)
	}
	s.call(len(args), 1)
	return s.pop()
}

// try runs body. If that raises an error, it unwinds the running thread to
// where it was, keeps the registers below base, and returns the error.
func (s *State) try(base int, body func()) (failure *Error) {
	t, caller, frames, depth := s.thread, s.currentFrame, s.stack.Sp(), s.depth
	defer func() {
		switch cause := recover().(type) {
		case nil:
			return
		case *Error:
			failure = cause
		default:
			if cause != "lua callstack overflow" {
				panic(cause)
			}
			failure = s.newError(String(s.where(0) + "stack overflow"))
		}
		t.closeUpvalues(base)
		if frames < t.stack.Sp() { // otherwise SetSp can lose a segment
			t.stack.SetSp(frames)
		}
		s.thread, s.depth, t.currentFrame, t.reg.top = t, depth, caller, base
	}()
	body()
	return nil
}

// protect is try for a script, which may not catch the end of its run.
func (s *State) protect(base int, body func()) *Error {
	failure := s.try(base, body)
	if failure != nil {
		if failure.fatal {
			panic(failure)
		}
		s.Charge(errorSteps)
	}
	return failure
}
