package race

// What a client program can call. Each function that takes a step suspends the
// run, and keeps nothing in Go while it waits, so that a fingerprint misses nothing.

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strconv"

	"redlane/engine/lua"
	"redlane/engine/phrase"
	"redlane/engine/redis"
	"redlane/engine/resp"
	"redlane/engine/scenario"
)

const (
	// unseeded is no state of the generator, which has 48 bits.
	unseeded = lua.Rand48(1 << 63)
	maxSleep = 100 * 365 * 24 * 3600e3
)

// defineGlobals makes the metatables of programs' and assertions' globals.
func (l *lab) defineGlobals() {
	var scripts []lua.Field
	for _, b := range l.race.File.Blocks {
		if b.Kind == scenario.Script {
			scripts = append(scripts, lua.Field{Name: b.Words[2], Value: lua.String(l.race.File.Scripts[b.Words[2]])})
		}
	}
	scriptTable := lua.ReadOnly(scripts...)
	scriptTable.SetMetatable(lua.ReadOnly(lua.Function("__index", func(s *lua.State) int {
		source, ok := l.race.File.Script(s.CheckString(2))
		if !ok {
			s.RaiseMessage("there is no block named lua script " + s.CheckString(2))
		}
		return s.Return(lua.String(source))
	})))

	standard := lua.Globals()
	mathTable := lua.AsTable(standard.Field("math"))
	common := standard.With(
		lua.Field{Name: "scripts", Value: scriptTable.Value()},
		lua.Field{Name: "math", Value: mathTable.With(lua.Function("random", l.seeding(mathTable.Field("random")))).Value()},
		// A fingerprint could not hold what these keep or tell.
		lua.Field{Name: "cjson", Value: lua.AsTable(standard.Field("cjson")).With(lua.Field{Name: "new", Value: lua.Nil}).Value()},
		lua.Field{Name: "os", Value: lua.Nil}, lua.Field{Name: "gcinfo", Value: lua.Nil}, lua.Field{Name: "collectgarbage", Value: lua.Nil},
	)
	helpers := lua.ReadOnly(redis.LuaHelpers()...)
	l.globals.program = globalsBehind(l.programVariable, common.With(
		lua.Function("count", l.count), lua.Function("sleep", l.sleep),
		lua.Field{Name: "redis", Value: helpers.With(
			lua.Function("call", raising(l.call)), lua.Function("pcall", returning(l.call)),
			lua.Function("pipeline", l.pipeline), lua.Function("receive", raising(l.receive)),
		).Value()},
	))
	l.globals.assertion = globalsBehind(l.assertionVariable, common.With(
		lua.Field{Name: "redis", Value: helpers.With(lua.Function("call", raising(l.read)), lua.Function("pcall", returning(l.read))).Value()},
	))
}

// globalsBehind returns a metatable that looks for a global among the fixed ones, and then asks variable.
func globalsBehind(variable func(s *lua.State, name string) lua.Value, fixed *lua.Table) *lua.Table {
	fixed.SetMetatable(lua.ReadOnly(lua.Function("__index", func(s *lua.State) int {
		v := variable(s, s.CheckString(2))
		if v == nil {
			s.RaiseMessage("there is no variable named " + s.CheckString(2))
		}
		return s.Return(v)
	})))
	return lua.ReadOnly(lua.Field{Name: "__index", Value: fixed.Value()}, lua.Field{Name: "__metatable", Value: lua.Bool(false)})
}

// await suspends the current run until its action has a reply.
func (l *lab) await(wanted action) string {
	r := l.current
	r.wants = wanted
	r.Suspend()
	return r.reply
}

func (l *lab) askID() int {
	id, _ := strconv.Atoi(l.await(action{kind: asksID}))
	return id
}

func (l *lab) programVariable(s *lua.State, name string) lua.Value {
	switch name {
	case "id":
		return lua.Number(l.askID())
	case "me":
		return s.NewString(l.current.program.clientName(l.askID()))
	case "counts", "results":
		l.refuse(errorAt(l.current.program.Line+s.Line(),
			phrase.New("only assertions have {0}; a program reads a counter with count(name, 0), and gives its result with return", name)))
	}
	return nil
}

// seeding returns a math.random that, unless the program has called randomseed, first seeds itself for the client.
func (l *lab) seeding(random lua.Value) lua.Func {
	return func(s *lua.State) int {
		if l.drew = true; s.Random == unseeded {
			hash := fnv.New64a()
			if p := l.current.program; p != nil {
				hash.Write([]byte(p.clientName(l.askID())))
				l.current.forgets = l.current.forgets || l.mode == forgetRandom
			}
			s.Random = lua.Rand48(rand.NewPCG(uint64(l.seed), hash.Sum64()).Uint64() >> 16)
		}
		return s.Return(s.Call(random, arguments(s)...))
	}
}

func arguments(s *lua.State) []lua.Value {
	args := make([]lua.Value, s.ArgCount())
	for i := range args {
		args[i] = s.Arg(i + 1)
	}
	return args
}

// A request is a function that gets a reply from Redis.
type request func(s *lua.State) resp.Value

// returning makes a request a Lua function that returns an error reply, as redis.pcall does.
func returning(get request) lua.Func {
	return func(s *lua.State) int { return s.Return(redis.LuaReply(s, get(s), false)) }
}

// raising makes a request a Lua function that raises an error reply, as redis.call does.
func raising(get request) lua.Func {
	return func(s *lua.State) int {
		reply := get(s)
		if reply.Kind == resp.KindError {
			s.Raise(redis.LuaReply(s, reply, false))
		}
		return s.Return(redis.LuaReply(s, reply, false))
	}
}

func refused(err error) resp.Value { return resp.Value{Kind: resp.KindError, Text: err.Error()} }

func (l *lab) call(s *lua.State) resp.Value {
	args, err := redis.LuaArgs(s, nil)
	if err != nil {
		return refused(err)
	}
	return parseReply(l.await(action{kind: sends, args: args}))
}

// listedCommand reads one command of a pipeline.
func listedCommand(s *lua.State, command *lua.Table) []string {
	if command == nil || command.Len() == 0 {
		s.ArgError(1, `a list of commands expected, such as {{"SET", "a", 1}, {"GET", "a"}}`)
	}
	s.Allocate(16 * command.Len())
	args := make([]string, command.Len())
	for i := range args {
		var err error
		if args[i], err = redis.LuaArg(command.At(i + 1)); err != nil {
			s.RaiseMessage(err.Error())
		}
	}
	return args
}

func (l *lab) receive(*lua.State) resp.Value { return parseReply(l.await(action{kind: receives})) }

func (l *lab) pipeline(s *lua.State) int {
	list := s.CheckTable(1)
	if s.ArgCount() > 1 {
		s.ArgError(2, `all the commands go in one list, such as {{"SET", "a", 1}, {"GET", "a"}}`)
	}
	commands := make([][]string, list.Len())
	for i := range commands {
		commands[i] = listedCommand(s, lua.AsTable(list.At(i+1)))
	}
	replies := s.NewTable(len(commands))
	results := s.Return(replies.Value()) // now, so that a fingerprint holds the replies so far
	for i, args := range commands {
		reply := l.await(action{kind: sends, args: args, pipelined: true, opensPipeline: i == 0, moreToSend: i < len(commands)-1})
		value := redis.LuaReply(s, parseReply(reply), false)
		if reply == lostReply {
			s.Raise(value)
		}
		replies.Append(value)
	}
	return results
}

func (l *lab) count(s *lua.State) int {
	name, delta := s.CheckString(1), 1.0
	if s.ArgCount() > 1 {
		delta = s.CheckNumber(2)
	}
	if !(math.Abs(delta) <= 1<<53) {
		s.ArgError(2, "number out of range")
	}
	total, _ := strconv.ParseFloat(l.await(action{kind: counts, counter: name, delta: delta}), 64)
	return s.Return(lua.Number(total))
}

func (l *lab) sleep(s *lua.State) int {
	milliseconds := math.Ceil(s.CheckNumber(1))
	if !(milliseconds >= 0 && milliseconds <= maxSleep) {
		s.ArgError(1, "milliseconds from 0 up to 100 years expected")
	}
	if milliseconds > 0 {
		l.await(action{kind: sleeps, milliseconds: int64(milliseconds)})
	}
	return 0
}
