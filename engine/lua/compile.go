package lua

import (
	"errors"
	"strings"

	gopher "github.com/yuin/gopher-lua"

	"redlane/engine/lua/syntax"
)

// MaxSource is the length of the longest script that Compile accepts.
const MaxSource = 256 << 10

// Program is a compiled script. It never changes, so states may share it.
type Program struct {
	name      string
	shortName string // as messages give it
	main      *function
	sites     []site
	bytes     int
}

// Bytes returns about how much memory p takes, the same on every platform.
func (p *Program) Bytes() int { return p.bytes }

// SyntaxError is why a script does not compile.
type SyntaxError struct {
	Chunk   string
	Line    int
	Message string
}

func (e *SyntaxError) Error() string {
	return e.Chunk + ":" + FormatNumber(float64(e.Line)) + ": " + e.Message
}

// Compile compiles a script, or returns a *SyntaxError. As in Lua, messages
// call a chunk named "@user_script" user_script.
func Compile(source, name string) (*Program, error) {
	p := &Program{name: name, shortName: shorten(name, 60)}
	err := p.compile(source)
	if err == nil {
		return p, nil
	}
	// What gopher-lua's compiler refuses has run out of registers or jump distance.
	fault := &syntax.Error{Line: 1, Message: tooComplex}
	errors.As(err, &fault)
	return nil, &SyntaxError{Chunk: shorten(name, 80), Line: fault.Line, Message: fault.Message}
}

func (p *Program) compile(source string) error {
	if len(source) > MaxSource {
		return &syntax.Error{Line: 1, Message: "script is longer than the limit of 256 KiB"}
	}
	tree, err := syntax.Parse(source)
	if err != nil {
		return err
	}
	if p.sites, err = mend(tree); err != nil {
		return err
	}
	proto, err := gopher.Compile(tree.Stmts, p.shortName)
	if err != nil {
		return err
	}
	p.bytes = len(source) + siteBytes*len(p.sites)
	p.main = p.link(proto)
	return nil
}

// shorten fits a chunk name into a buffer of the size that Lua has for it.
func shorten(name string, size int) string {
	name, _, _ = strings.Cut(name, "\x00")
	if literal, ok := strings.CutPrefix(name, "="); ok {
		return literal[:min(len(literal), size-1)]
	}
	if file, ok := strings.CutPrefix(name, "@"); ok {
		if room := size - 8; len(file) > room {
			return "..." + file[len(file)-room:]
		}
		return file
	}
	end := min(strings.IndexAny(name+"\n", "\r\n"), size-17)
	if end < len(name) {
		name = name[:end] + "..."
	}
	return `[string "` + name + `"]`
}
