package lua

import (
	"sync"

	gopher "github.com/yuin/gopher-lua"
)

// library is the standard library. Nothing in it can change, so all states share one.
type library struct {
	globals     []Field
	globalsMeta *Table
	stringMeta  *Table
	arrayMeta   *Table
	null        Value // cjson.null
	pairsStep   *gopher.LFunction
	ipairsStep  *gopher.LFunction
}

var standard = sync.OnceValue(func() *library {
	text, null := stringLibrary(), &gopher.LUserData{Metatable: Nil}
	return &library{
		globals: append(baseLibrary(),
			Field{"string", text.Value()},
			Field{"table", tableLibrary().Value()},
			Field{"math", mathLibrary().Value()},
			Field{"coroutine", coroutineLibrary().Value()},
			Field{"os", ReadOnly(Function("clock", osClock)).Value()},
			Field{"bit", bitLibrary().Value()},
			Field{"struct", structLibrary().Value()},
			Field{"cjson", ReadOnly(jsonModule{}.fields(null)...).Value()},
			Field{"cmsgpack", msgpackLibrary().Value()},
		),
		globalsMeta: ReadOnly(Function("__index", missingGlobal)),
		stringMeta:  ReadOnly(Field{"__index", text.Value()}),
		arrayMeta:   ReadOnly(Field{arrayMark, Bool(true)}),
		null:        null,
		pairsStep:   Func(baseNext).Value().(*gopher.LFunction),
		ipairsStep:  Func(ipairsStep).Value().(*gopher.LFunction),
	}
})

// Function returns the field of a read-only table that holds f.
func Function(name string, f Func) Field { return Field{name, f.Value()} }

func (l *library) newGlobals() *Table {
	globals := ReadOnly(l.globals...)
	globals.SetField("_G", globals.Value())
	globals.SetMetatable(l.globalsMeta)
	return globals
}

func missingGlobal(s *State) int {
	name, ok := ToString(s.Arg(2))
	if !ok {
		s.RaiseMessage("Second argument to luaProtectedTableError must be a string or number")
	}
	s.RaiseMessage("Script attempted to access nonexistent global variable '" + cString(name) + "'")
	return 0
}

// osClock tells the time that the run has taken, by its steps.
func osClock(s *State) int {
	const stepsPerSecond = 20e6
	return s.returnNumber(float64(s.Steps()) / stepsPerSecond)
}

// closure returns f as a function that keeps some values alive, so that the census finds them.
func (s *State) closure(f Func, kept ...Value) Value {
	s.Allocate(closureBytes + upvalueBytes*len(kept))
	return s.lua.NewClosure(func(*gopher.LState) int { return f(s) }, kept...)
}
