// Package lua is the Lua 5.1 that Redis runs, built on an unforked gopher-lua.
//
// Compile parses a script into gopher-lua's syntax tree (package syntax),
// rewrites what its compiler gets wrong (mend.go), compiles the tree, and marks
// the instructions that its VM gets wrong (link.go). At run time the VM's one
// hook counts steps and carries out the marked instructions (hook.go). The
// libraries are our own.
//
// A State runs one call at a time, in slices of steps. Nothing that a call
// does outlives it, except the draws it makes from State.Random.
package lua

import (
	"iter"

	gopher "github.com/yuin/gopher-lua"
)

// Limits bound one run. A run that passes one fails, and pcall cannot catch that.
type Limits struct {
	Steps int64 // instructions, and library work counted in their units; 0 means DefaultSteps
	Bytes int   // memory that the script can still reach; 0 means DefaultBytes
}

// The limits of a State that is given none.
const (
	DefaultSteps = 2_000_000_000
	DefaultBytes = 64 << 20
)

// Status says why Start or Resume returned.
type Status uint8

// The statuses of a run.
const (
	Finished  Status = iota // see Result
	Paused                  // the slice is used up
	Suspended               // a Func called Suspend
)

// State is a Lua interpreter. It is not safe for concurrent use.
type State struct {
	// Random is the generator behind math.random, which the host may save and set.
	Random Rand48
	// OnListUse must be set if a table is declared to be no list. Like a Func, it may raise or suspend.
	OnListUse func(*Table)

	limits   Limits
	library  *library
	globals  *Table
	hidden   tableParts // the real globals, while OnlyGlobals is in force
	main     *thread
	*thread  // the one that is running
	numbers  numberSlab
	scratch  []byte
	censuses uint32

	// The runner is a Go coroutine, which lets a run stop anywhere. It is reused.
	proceed func() (Status, bool)
	stop    func()
	yield   func(Status) bool

	run
}

// run is what a State forgets between calls.
type run struct {
	budget
	running bool
	depth   int // Go calls into the VM, which nest on the JS stack
	killed  Value
	result  Value
	second  Value
	failure *Error
	ids     map[Value]uint32
	lastID  uint32
	json    jsonConfig
}

// NewState returns a State with the standard globals. Close it when done.
func NewState(limits Limits) *State {
	if limits.Steps == 0 {
		limits.Steps = DefaultSteps
	}
	if limits.Bytes == 0 {
		limits.Bytes = DefaultBytes
	}
	s := &State{Random: InitialRand48, limits: limits, library: standard()}
	s.globals = s.library.newGlobals()
	s.main = s.newMainThread()
	s.thread = s.main
	return s
}

// SetGlobal defines a global for the runs to come. Scripts cannot assign to it.
func (s *State) SetGlobal(name string, v Value) { s.globals.SetField(name, v) }

// OnlyGlobals hides every global behind those of the read-only table t, until
// it is called with nil. It affects functions that already exist too.
func (s *State) OnlyGlobals(t *Table) {
	if s.hidden.metatable != nil {
		s.globals.tableParts, s.hidden = s.hidden, tableParts{}
	}
	if t != nil {
		s.hidden, s.globals.tableParts = s.globals.tableParts, t.tableParts
		s.globals.metatable = s.hidden.metatable
	}
}

// Load returns the function that runs p in s. It may be kept for later runs.
func (s *State) Load(p *Program) Value {
	return &gopher.LFunction{Env: s.globals.Value().(*gopher.LTable), Proto: &p.main.FunctionProto}
}

// Start calls fn and runs it for a slice of steps; a slice of 0 has no end.
// An earlier run that has not finished is killed first.
func (s *State) Start(slice int64, fn Value, args ...Value) Status {
	s.Kill(Nil)
	s.run = run{running: true, result: Nil, second: Nil, json: defaultJSONConfig()}
	s.nextCensus = s.limits.Bytes
	s.push(fn)
	for _, arg := range args {
		s.push(arg)
	}
	if s.proceed == nil {
		s.proceed, s.stop = iter.Pull(s.serve)
	}
	return s.Resume(slice)
}

// Resume gives a run that is Paused or Suspended another slice.
func (s *State) Resume(slice int64) Status {
	if !s.running {
		return Finished
	}
	s.beginSlice(slice)
	status, _ := s.proceed()
	return status
}

// Kill makes a run that is Paused or Suspended fail with the given error value,
// whatever pcalls and coroutines it is in.
func (s *State) Kill(reason Value) {
	if s.running {
		s.killed = reason
		s.proceed()
	}
}

// Result returns the first value that the latest run returned, or its error.
func (s *State) Result() (Value, *Error) { return s.result, s.failure }

// SecondResult returns the value that the latest run returned after its first.
func (s *State) SecondResult() Value { return s.second }

// Close ends any run and releases the State's goroutine.
func (s *State) Close() {
	s.Kill(Nil)
	if s.stop != nil {
		s.stop()
		s.proceed, s.stop = nil, nil
	}
}

// Suspend makes Start or Resume return Suspended. Only a Func may call it, and
// it returns to that Func at the next Resume. After Kill it does not return.
func (s *State) Suspend() { s.leave(Suspended) }

func (s *State) leave(status Status) {
	s.yield(status)
	if s.killed != nil {
		s.Abort(s.killed)
	}
}

// serve is the body of the runner.
func (s *State) serve(yield func(Status) bool) {
	s.yield = yield
	for more := true; more; more = yield(Finished) {
		s.runCall()
	}
}

func (s *State) runCall() {
	// Deferred, so that a State whose host panicked can still be closed.
	defer func() { s.running = false }()
	if s.failure = s.try(0, func() { s.call(s.reg.top-1, 2) }); s.failure == nil {
		s.second = s.pop()
		s.result = s.pop()
	}
	s.thread = s.main
	if len(s.reg.array) > mainRegisters {
		s.reg.array, s.reg.growBy = make([]Value, mainRegisters), mainRegisters
	}
	// A value left in a dead register would count in the next run's census.
	clear(s.reg.array)
}
