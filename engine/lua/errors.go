package lua

import gopher "github.com/yuin/gopher-lua"

// Error is how a run failed.
type Error struct {
	// Value is what was raised. A string that Lua made starts with its position.
	Value Value
	// Source and Line place the error as Redis does: in the function that
	// raised it or, if that is a Func, in its caller. Source is a chunk name
	// as given to Compile, or "=[C]" with Line -1 if the caller is a Func too.
	Source string
	Line   int

	fatal bool // no pcall catches it
}

func (e *Error) Error() string {
	if t := AsTable(e.Value); t != nil {
		if text, ok := ToString(t.Field("err")); ok {
			return text
		}
	}
	if text, ok := ToString(e.Value); ok {
		return text
	}
	return "error object is a " + TypeName(e.Value) + " value"
}

// Raise raises v as an error, from inside a Func.
func (s *State) Raise(v Value) { panic(s.newError(v)) }

// RaiseMessage raises a message, prefixed with the position of the Func's caller.
func (s *State) RaiseMessage(message string) { s.Raise(s.NewString(s.where(1) + message)) }

// fail raises an error of the running instruction.
func (s *State) fail(message string) { s.Raise(s.NewString(s.where(0) + message)) }

// Abort fails the run from inside a Func, with an error that no pcall catches.
func (s *State) Abort(reason Value) {
	failure := &Error{Value: reason, fatal: true}
	if f := s.innermostScript(); f != nil {
		failure.Source, failure.Line = f.code().program.name, f.site().line
	}
	panic(failure)
}

func (s *State) newError(v Value) *Error {
	f := s.currentFrame
	if f != nil && f.Fn.IsG {
		f = f.Parent
	}
	if f == nil || f.Fn.IsG {
		return &Error{Value: v, Source: "=[C]", Line: -1}
	}
	return &Error{Value: v, Source: f.code().program.name, Line: f.site().line}
}

// site describes the instruction that a frame of Lua code is at.
func (f *frame) site() *site {
	code := f.code()
	return &code.program.sites[code.DbgSourcePositions[max(f.Pc-1, 0)]]
}

func (f *frame) position() string {
	if f == nil || f.Fn.IsG {
		return ""
	}
	return f.code().program.shortName + ":" + FormatNumber(float64(f.site().line)) + ": "
}

// where returns "chunk:line: " for the function that many calls up, or nothing
// if that is a Func or was replaced by a tail call.
func (s *State) where(level int) string {
	f := s.currentFrame
	for ; level > 0 && f != nil; f = f.Parent {
		level -= 1 + f.TailCall
	}
	if level < 0 {
		return ""
	}
	return f.position()
}

func (s *State) innermostScript() *frame {
	f := s.currentFrame
	for f != nil && f.Fn.IsG {
		f = f.Parent
	}
	return f
}

func (s *State) nearestPosition() string { return s.innermostScript().position() }

// operand names the nth operand of the running instruction, if it has a name.
func (s *State) operand(n int) variable {
	if f := s.currentFrame; !f.Fn.IsG {
		return f.site().operand(n)
	}
	return variable{}
}

// failOn reports a value of the wrong type.
func (s *State) failOn(action string, v Value, name variable) {
	what := "a " + TypeName(v) + " value"
	if name.kind != "" {
		what = name.kind + " '" + name.name + "' (" + what + ")"
	}
	s.fail("attempt to " + action + " " + what)
}

// explainFailedInstruction replaces the errors that gopher-lua raises itself.
// Of the instructions left to it, only a call or the read of a field can fail.
func (s *State) explainFailedInstruction() {
	f := s.currentFrame
	op := decode(f.code().Code[f.Pc-1])
	registers := s.reg.array[f.LocalBase:]
	if op.code == gopher.OP_CALL || op.code == gopher.OP_TAILCALL {
		s.failOn("call", registers[op.a], s.operand(0))
	}
	s.index(registers[op.b], f.code().operand(registers, op.c))
	panic("lua: gopher-lua failed where Lua would not: " + s.pop().String())
}

// Local is a variable of a script that is Paused or Suspended.
type Local struct {
	Name  string
	Value Value
}

// Line returns the line that the innermost Lua function of a run is at, or 0.
func (s *State) Line() int {
	if f := s.innermostScript(); f != nil {
		return f.site().line
	}
	return 0
}

// Locals returns the variables that can be named at Line, in the order of their
// declarations: first those of outer functions that this one uses.
func (s *State) Locals() []Local {
	f := s.innermostScript()
	if f == nil {
		return nil
	}
	var locals []Local
	named := map[string]bool{}
	add := func(name string, v Value) {
		if name[0] != '(' && !named[name] && (name != "arg" || !isNil(orNil(v))) {
			locals = append([]Local{{name, orNil(v)}}, locals...)
		}
		named[name] = true
	}
	for l := f.site().locals; l != nil; l = l.previous {
		add(l.name, s.reg.array[f.LocalBase+l.register])
	}
	for i := len(f.Fn.Upvalues) - 1; i >= 0; i-- {
		add(f.Fn.Proto.DbgUpvalues[i], f.Fn.Upvalues[i].Value())
	}
	return locals
}
