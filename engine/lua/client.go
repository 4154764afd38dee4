package lua

// What a host needs for programs that run outside a server, as a race's clients do.

import "slices"

// Globals returns the standard globals as a read-only table, for OwnGlobals.
func Globals() *Table { return ReadOnly(standard().globals...) }

// With returns a read-only copy of a table of named fields, with others added, replaced or, by Nil, removed.
func (t *Table) With(changes ...Field) *Table {
	var fields []Field
	for key, v := range t.All() {
		name, _ := ToString(key)
		if !slices.ContainsFunc(changes, func(f Field) bool { return f.Name == name }) {
			fields = append(fields, Field{name, v})
		}
	}
	return ReadOnly(append(fields, changes...)...)
}

// OwnGlobals gives the functions that are loaded from now on an empty table of globals that they
// can assign to, with that metatable. It returns the table. No run may be under way.
func (s *State) OwnGlobals(meta *Table) *Table {
	s.globals = s.NewTable(0)
	s.globals.SetField("_G", s.globals.Value())
	s.globals.SetMetatable(meta)
	return s.globals
}

// Fatal reports whether the run passed a limit or was killed, rather than raising an error.
func (e *Error) Fatal() bool { return e.fatal }

// Bytes returns at least the memory that the run can still reach, as Limits count it.
func (s *State) Bytes() int { return s.bytes }
