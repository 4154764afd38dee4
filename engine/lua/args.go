package lua

// What a Func uses to read its arguments, counted from 1, and to return.

import "strconv"

// args is valid until something is pushed.
func (s *State) args() []Value { return s.reg.array[s.currentFrame.LocalBase:s.reg.top] }

// ArgCount returns the number of arguments.
func (s *State) ArgCount() int { return s.currentFrame.NArgs }

// Arg returns an argument, or Nil if there are fewer.
func (s *State) Arg(n int) Value {
	if f := s.currentFrame; n <= f.NArgs {
		return s.reg.array[f.LocalBase+n-1]
	}
	return Nil
}

// Return sets a Func's results and gives what the Func must return.
func (s *State) Return(results ...Value) int {
	for _, v := range results {
		s.push(v)
	}
	return len(results)
}

func (s *State) returnNumber(n float64) int {
	s.push(s.numbers.box(n))
	return 1
}

func (s *State) integer(n int) Value { return s.numbers.box(float64(n)) }

// hasRoomFor reports whether a Func may push that many more values.
func (s *State) hasRoomFor(results int) bool { return len(s.args())+results <= maxResults }

// ArgError raises "bad argument #n to 'name' (problem)".
func (s *State) ArgError(n int, problem string) {
	callee := variable{name: "?"}
	if caller := s.currentFrame.Parent; caller != nil && !caller.Fn.IsG {
		if name := caller.site().callee(); name.kind != "" {
			callee = name
		}
	}
	if callee.kind == "method" {
		if n--; n == 0 {
			s.RaiseMessage("calling '" + callee.name + "' on bad self (" + problem + ")")
		}
	}
	s.RaiseMessage("bad argument #" + strconv.Itoa(n) + " to '" + callee.name + "' (" + problem + ")")
}

func (s *State) argTypeError(n int, wanted string) {
	got := "no value"
	if n <= s.ArgCount() {
		got = TypeName(s.Arg(n))
	}
	s.ArgError(n, wanted+" expected, got "+got)
}

// CheckAny returns an argument that must be there, even if it is nil.
func (s *State) CheckAny(n int) Value {
	if n > s.ArgCount() {
		s.ArgError(n, "value expected")
	}
	return s.Arg(n)
}

// CheckString returns an argument that must be a string or a number.
func (s *State) CheckString(n int) string {
	text, ok := ToString(s.Arg(n))
	if !ok {
		s.argTypeError(n, "string")
	}
	return text
}

// CheckNumber returns an argument that must be a number or spell one.
func (s *State) CheckNumber(n int) float64 {
	number, ok := s.toNumber(s.Arg(n))
	if !ok {
		s.argTypeError(n, "number")
	}
	return number
}

// toNumber is ToNumber, paid for.
func (s *State) toNumber(v Value) (float64, bool) {
	if text, ok := v.(String); ok {
		s.Charge(len(text) / 4)
	}
	return ToNumber(v)
}

// CheckInteger is CheckNumber without the fraction.
func (s *State) CheckInteger(n int) int { return int(ToInteger(s.CheckNumber(n))) }

// checkInt32 is for the arguments that Lua reads into a C int.
func (s *State) checkInt32(n int) int { return int(int32(s.CheckInteger(n))) }

// CheckTable returns an argument that must be a table.
func (s *State) CheckTable(n int) *Table {
	t := AsTable(s.Arg(n))
	if t == nil {
		s.argTypeError(n, "table")
	}
	return t
}

func (s *State) checkFunction(n int) Value {
	if !IsFunction(s.Arg(n)) {
		s.argTypeError(n, "function")
	}
	return s.Arg(n)
}

func (s *State) optionalString(n int, otherwise string) string {
	if isNil(s.Arg(n)) {
		return otherwise
	}
	return s.CheckString(n)
}

func (s *State) optionalInteger(n, otherwise int) int {
	if isNil(s.Arg(n)) {
		return otherwise
	}
	return s.CheckInteger(n)
}

func (s *State) optionalInt32(n, otherwise int) int {
	return int(int32(s.optionalInteger(n, otherwise)))
}

// checkOption returns the place in options of an argument that must be one of them.
func (s *State) checkOption(n int, otherwise string, options ...string) int {
	choice := s.optionalString(n, otherwise)
	for i, option := range options {
		if option == choice {
			return i
		}
	}
	s.ArgError(n, "invalid option '"+choice+"'")
	return 0
}
