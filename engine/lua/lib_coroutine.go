package lua

// A coroutine is a machine of its own. To yield, it leaves gopher-lua's loop
// with its frames in place, which is possible only if no Go call lies between
// the loop and the yield: the same rule as Lua's.

import gopher "github.com/yuin/gopher-lua"

type coroutineStatus uint8

const (
	fresh coroutineStatus = iota
	yielded
	active // running, or waiting for one that it resumed
	dead
)

type coroutine struct {
	status    coroutineStatus
	loopDepth int // State.depth inside its outermost loop
	wanted    int // how many values the yield must return
	peak      int // the most registers that it has had
}

func coroutineLibrary() *Table {
	return ReadOnly(
		Function("create", func(s *State) int { return s.Return(s.newCoroutine().lua) }),
		Function("resume", coroutineResume),
		Function("running", coroutineRunning),
		Function("status", func(s *State) int { return s.Return(String(s.statusOf(s.checkCoroutine()))) }),
		Function("wrap", coroutineWrap),
		Function("yield", coroutineYield),
	)
}

func (s *State) newCoroutine() *thread {
	const smallestRegistry = 128
	if body, ok := s.Arg(1).(*gopher.LFunction); !ok || body.IsG {
		s.ArgError(1, "Lua function expected")
	}
	s.Allocate(coroutineBytes)
	t := s.newThread(maxCoroutineFrames, smallestRegistry)
	t.lua.G, t.lua.Env, t.wrapped = s.lua.G, s.lua.Env, true
	t.push(s.Arg(1))
	return t
}

func (s *State) checkCoroutine() *thread {
	l, ok := s.Arg(1).(*gopher.LState)
	if !ok {
		s.ArgError(1, "coroutine expected")
	}
	return threadOf(l)
}

func (s *State) statusOf(t *thread) string {
	if t == s.thread {
		return "running"
	}
	return [...]string{fresh: "suspended", yielded: "suspended", active: "normal", dead: "dead"}[t.status]
}

func coroutineRunning(s *State) int {
	if s.thread == s.main {
		return s.Return(Nil)
	}
	return s.Return(s.lua)
}

func coroutineResume(s *State) int {
	base := s.reg.top
	if failure := s.resume(s.checkCoroutine(), s.args()[1:]); failure != nil {
		return s.Return(Bool(false), failure)
	}
	return s.returnSuccess(base)
}

func coroutineWrap(s *State) int {
	t := s.newCoroutine()
	return s.Return(s.closure(func(s *State) int {
		base := s.reg.top
		if failure := s.resume(t, s.args()); failure != nil {
			if text, ok := ToString(failure); ok {
				s.RaiseMessage(text)
			}
			s.Raise(failure)
		}
		return s.reg.top - base
	}, t.lua))
}

// resume runs t until it yields or ends, and pushes the values that it passes.
// If it fails, resume returns the error value instead.
func (s *State) resume(t *thread, args []Value) Value {
	if t.status != fresh && t.status != yielded {
		return String("cannot resume " + s.statusOf(t) + " coroutine")
	}
	if s.depth+1 >= maxDepth {
		return String("C stack overflow")
	}
	s.Charge(len(args))
	isFresh := t.status == fresh
	if !isFresh && t.currentFrame == nil { // it ended in "return coroutine.yield()"
		t.status = dead
		s.Return(args...)
		return nil
	}
	t.receive(args, isFresh)
	resumer := s.thread
	s.thread, t.lua.Parent, t.status, t.loopDepth = t, resumer.lua, active, s.depth+1
	failure := s.protect(0, func() {
		if isFresh {
			s.call(len(args), gopher.MultRet)
		} else {
			t.mainLoop(t.lua, nil)
		}
	})
	s.thread, t.lua.Parent = resumer, nil
	if t.status == active {
		t.status = dead
	}
	if grown := len(t.reg.array) - t.peak; grown > 0 {
		t.peak += grown
		s.Allocate(slotBytes * grown)
	}
	if failure != nil {
		return failure.Value
	}
	return nil
}

// receive pushes the arguments of the body, or the results of the yield.
func (t *thread) receive(values []Value, isFresh bool) {
	count := len(values)
	if !isFresh && t.wanted != gopher.MultRet {
		count = t.wanted
	}
	for i := range count {
		if i < len(values) {
			t.push(values[i])
		} else {
			t.push(Nil)
		}
	}
}

func coroutineYield(s *State) int {
	if s.thread == s.main || s.depth != s.loopDepth {
		s.fail("attempt to yield across metamethod/C-call boundary")
	}
	s.status, s.wanted = yielded, s.currentFrame.NRet
	return -1
}
