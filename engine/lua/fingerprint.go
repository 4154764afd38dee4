package lua

// A fingerprint writes down all that decides how a suspended run goes on: its
// frames, its registers, and whatever can be reached from them or its globals.
// Objects are numbered in the order in which they are met, so two runs of one
// program have the same fingerprint only if they would behave alike. That is
// what lets the race checker see that a retry loop has come full circle.
//
// State that lives in Go cannot be written down, so a run with a coroutine, a
// gmatch iterator, or a library call other than pcall under way has none. The
// counts of steps and bytes are left out too: the host must keep os.clock,
// gcinfo and collectgarbage from the program, and also cjson.new, whose Funcs have state.

import (
	gopher "github.com/yuin/gopher-lua"

	"redlane/engine/wire"
)

const (
	maxFingerprintBytes = 64 << 10
	maxFingerprintDepth = 100
	// Tail calls are counted only so that error can tell what its level names.
	tailCallsToldApart = 2
)

// A Fingerprinter makes fingerprints that can be compared with one another. The zero value is ready.
type Fingerprinter struct {
	shared map[any]int // numbers what runs share and cannot change: code, Funcs and read-only tables
	own    map[any]int
	w      wire.Writer
	failed bool
}

// Fingerprint returns the state of a Suspended run, until the next call, or false if it has none.
// The Func that called Suspend must keep all that it needs afterwards in its arguments and results.
func (p *Fingerprinter) Fingerprint(s *State) ([]byte, bool) {
	if s.thread != s.main || len(s.ids) > 0 {
		return nil, false
	}
	if p.shared == nil {
		p.shared, p.own = map[any]int{}, map[any]int{}
	}
	defer clear(p.own)
	p.w.Bytes, p.failed = p.w.Bytes[:0], false
	p.w.Uint(uint64(s.Random))
	p.w.Uint(uint64(s.lastID))
	for _, setting := range s.json {
		p.w.Int(int64(setting))
	}
	for f := s.currentFrame; f != nil && !p.failed; f = f.Parent {
		p.failed = f != s.currentFrame && !s.isPlainCaller(f)
		p.value(f.Fn, 0)
		for _, n := range [...]int{f.Pc, f.Base, f.LocalBase, f.ReturnBase, f.NArgs, f.NRet, min(f.TailCall, tailCallsToldApart)} {
			p.w.Int(int64(n))
		}
		p.w.Bool(f.Parent != nil)
	}
	p.values(s.reg.array[:s.reg.top], 0)
	p.value(s.globals.Value(), 0)
	for open := s.uvcache; open != nil; open = open.next {
		p.w.Len(open.index)
		p.w.Len(p.own[open.public()])
	}
	return p.w.Bytes, !p.failed
}

// isPlainCaller reports whether a frame keeps nothing in Go while the one above it runs.
func (s *State) isPlainCaller(f *frame) bool {
	if f.Fn.IsG {
		for _, global := range s.library.globals {
			if global.Name == "pcall" {
				return global.Value == Value(f.Fn)
			}
		}
		return false
	}
	op := decode(f.code().Code[f.Pc-1])
	return op.code == gopher.OP_CALL || op.code == gopher.OP_TAILCALL
}

func (p *Fingerprinter) values(list []Value, depth int) {
	p.w.Len(len(list))
	for i := 0; i < len(list) && !p.failed; i++ {
		p.value(list[i], depth)
	}
}

func (p *Fingerprinter) value(v Value, depth int) {
	if p.failed = p.failed || depth > maxFingerprintDepth || len(p.w.Bytes) > maxFingerprintBytes; p.failed {
		return
	}
	v = orNil(v)
	p.w.Byte(byte(v.Type()))
	switch object := v.(type) {
	case *gopher.LNilType:
	case Bool:
		p.w.Bool(bool(object))
	case Number:
		p.w.Float(float64(object))
	case String:
		if p.failed = len(object) > maxFingerprintBytes; !p.failed {
			p.w.Text(string(object))
		}
	case *gopher.LTable:
		p.table(AsTable(v), depth+1)
	case *gopher.LFunction:
		p.function(object, depth+1)
	case *gopher.LUserData: // cjson.null is the only one
	default:
		p.failed = true
	}
}

func (p *Fingerprinter) table(t *Table, depth int) {
	if p.w.Bool(t.owner == nil); t.owner == nil {
		p.number(p.shared, t)
		return
	}
	if !p.number(p.own, t) {
		return
	}
	p.w.Uint(uint64(t.id))
	p.value(t.metatable, depth)
	p.values(t.array, depth)
	// Removed keys, and the room that is left for them, decide where a key goes when it comes back.
	p.w.Len(cap(t.keys))
	p.values(t.keys, depth)
	for _, key := range t.keys {
		if name, ok := key.(String); ok {
			p.value(t.strdict[string(name)], depth)
		} else {
			p.value(t.dict[key], depth)
		}
	}
}

func (p *Fingerprinter) function(f *gopher.LFunction, depth int) {
	if p.w.Bool(f.IsG); f.IsG {
		if p.failed = f.Env != nil; !p.failed { // only State.closure gives a Func an environment
			p.number(p.shared, f)
		}
		return
	}
	if !p.number(p.own, f) {
		return
	}
	p.number(p.shared, f.Proto)
	for _, captured := range f.Upvalues {
		if p.number(p.own, captured) {
			p.value(captured.Value(), depth)
		}
	}
}

// number writes an object's number, from 1, and reports whether it had none before.
func (p *Fingerprinter) number(numbers map[any]int, object any) (isNew bool) {
	if isNew = numbers[object] == 0; isNew {
		numbers[object] = len(numbers) + 1
	}
	p.w.Len(numbers[object])
	return isNew
}
