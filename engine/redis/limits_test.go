package redis_test

// Whatever a client sends ends in a reply or a disconnection, with the data intact.

import (
	"bytes"
	"strings"
	"testing"

	"redlane/engine/journal"
	"redlane/engine/redis"
	"redlane/engine/resp"
)

// A bench drives a server entry by entry, and keeps what each connection has received.
type bench struct {
	*testing.T
	server  *redis.Server
	now     int64
	replies map[journal.ConnID][]string
}

func newBench(t *testing.T, options redis.Options) *bench {
	b := &bench{t, redis.New(options), soloTime, map[journal.ConnID][]string{}}
	t.Cleanup(b.server.Close)
	return b
}

func (b *bench) apply(e journal.Entry) {
	e.Time = b.now
	b.server.Apply(e)
	out := b.server.Output()
	for _, span := range out.Spans {
		switch reply, _, _ := resp.Parse(out.Bytes[span.Start:span.End]); span.Kind {
		case redis.Reply:
			b.replies[span.Conn] = append(b.replies[span.Conn], resp.Print(reply))
		case redis.Closed:
			b.replies[span.Conn] = append(b.replies[span.Conn], "(closed)")
		}
	}
	out.Reset()
}

// send connects if need be, and returns what the command has brought so far.
func (b *bench) send(conn journal.ConnID, args ...string) string {
	b.apply(journal.Entry{Kind: journal.Connect, Conn: conn})
	b.apply(journal.Entry{Kind: journal.Send, Conn: conn, Data: resp.Command(args...)})
	return b.take(conn)
}

func (b *bench) take(conn journal.ConnID) string {
	defer delete(b.replies, conn)
	return strings.Join(b.replies[conn], "\n")
}

func (b *bench) tickWhile(condition func() bool) {
	for condition() {
		b.now, _ = b.server.NextTick()
		b.apply(journal.Entry{Kind: journal.Tick})
	}
}

func (b *bench) tickUntilBusyOrDone() {
	b.tickWhile(func() bool { return b.server.Script().Running && !b.server.Script().Busy })
}

func (b *bench) expect(got, part string) {
	b.Helper()
	if !strings.Contains(got, part) || part == "" && got != "" {
		b.Fatalf("got %.300q, want %q", got, part)
	}
}

func TestRunawayScriptsEndOrCanBeKilled(t *testing.T) {
	const killed = "Script killed by user"
	for script, outcome := range map[string]string{
		"local s = 'x' for i = 1, 40 do s = s .. s end":                           "not enough memory",
		"return string.rep('x', 2^30)":                                            "not enough memory",
		"return " + strings.Repeat("{", 20000):                                    "too many syntax levels",
		"local t = {} while true do t[#t + 1] = {} end":                           "not enough memory",
		"local seen = {} seen[10000000] = true return 1":                          "(integer) 1",
		"local function f() return 1 + f() end return f()":                        "stack overflow",
		"local t = {} t[1] = t return t":                                          "reached lua stack limit",
		"local t = {} for i = 1, 40 do t = {t, t} end return t":                   "the reply is larger",
		"local t = {} t[1] = t return cjson.encode(t)":                            "excessive nesting",
		"while true do pcall(function() while true do end end) end":               killed,
		"coroutine.wrap(function() while true do end end)()":                      killed,
		"return string.rep('a', 60):find(string.rep('a*', 30) .. 'b')":            killed,
		"while true do redis.call('PUBLISH', 'news', string.rep('x', 10000)) end": killed,
	} {
		t.Run(script[:min(len(script), 40)], func(t *testing.T) {
			b := newBench(t, redis.Options{})
			b.send(1, "CONFIG", "SET", "busy-reply-threshold", "2000")
			b.send(1, "SET", "kept", "yes")
			b.send(3, "SUBSCRIBE", "news")
			reply := b.send(1, "EVAL", script, "0")
			if b.tickUntilBusyOrDone(); b.server.Script().Running {
				b.expect(b.send(2, "GET", "kept"), "BUSY")
				b.expect(b.send(2, "SCRIPT", "KILL"), "OK")
			}
			b.expect(reply+b.take(1), outcome)
			b.expect(b.send(2, "GET", "kept"), `"yes"`)
		})
	}
}

func TestFloodOfWritesStopsAtTheCeiling(t *testing.T) {
	b := newBench(t, redis.Options{MaxMemory: 1 << 20})
	b.expect(b.send(1, "EVAL", "for i = 1, 1e9 do redis.call('SET', i, string.rep('x', 1000)) end", "0"), "OOM")
	b.expect(b.send(1, "FLUSHALL"), "OK")
	b.expect(b.send(1, "SET", "k", "v"), "OK")
}

func TestScriptThatWroteNeedsShutdownAndLeavesNoHalf(t *testing.T) {
	for _, end := range []string{"shutdown", "restart", "power cut"} {
		b := newBench(t, redis.Options{})
		b.send(1, "CONFIG", "SET", "appendonly", "yes", "appendfsync", "always", "busy-reply-threshold", "20")
		b.send(1, "SET", "before", "1")
		b.expect(b.send(1, "EVAL", "redis.call('SET', 'half', 1) while true do end", "0"), "")
		b.expect(b.send(2, "SCRIPT", "KILL"), "") // held back until the script is busy
		b.tickUntilBusyOrDone()
		b.expect(b.take(2), "UNKILLABLE")
		switch end {
		case "shutdown":
			b.expect(b.send(2, "SHUTDOWN"), "BUSY")
			b.expect(b.send(2, "SHUTDOWN", "NOSAVE"), "(closed)")
		case "restart":
			b.apply(journal.Entry{Kind: journal.Restart})
		default:
			b.apply(journal.Entry{Kind: journal.PowerCut})
		}
		b.expect(b.take(1), "(closed)")
		b.expect(b.send(3, "MGET", "before", "half"), "1) \"1\"\n2) (nil)")
	}
}

func TestLongScriptInsideTransaction(t *testing.T) {
	const long = "for i = 1, 6e6 do end return redis.call('INCR', 'n')"
	b := newBench(t, redis.Options{})
	for _, command := range [][]string{{"MULTI"}, {"INCR", "n"}, {"EVAL", long, "0"}, {"EVAL", long, "0"}, {"INCR", "n"}} {
		b.send(1, command...)
	}
	b.expect(b.send(1, "EXEC"), "")
	b.expect(b.send(2, "INCR", "n"), "")
	if _, err := b.server.Checkpoint(); err != redis.ErrScriptRunning {
		t.Fatalf("a checkpoint in mid-script gave %v", err)
	}
	b.tickUntilBusyOrDone()
	b.expect(b.take(1), "1) (integer) 1\n2) (integer) 2\n3) (integer) 3\n4) (integer) 4")
	b.expect(b.take(2), "(integer) 5")
}

func TestEndlessQueueIsRefused(t *testing.T) {
	b := newBench(t, redis.Options{MaxMemory: 1 << 20})
	b.send(1, "MULTI")
	for range 5000 {
		b.send(1, "PING")
	}
	b.expect(b.send(1, "PING"), "OOM the transaction's queue")
	b.expect(b.send(1, "EXEC"), "EXECABORT")
}

func TestInputBehindABlockedCommandIsBounded(t *testing.T) {
	b := newBench(t, redis.Options{MaxMemory: 1 << 20})
	b.send(1, "BLPOP", "never", "0")
	b.expect(b.send(1, "ECHO", strings.Repeat("x", 2<<20)), "query buffer limit\n(closed)")
}

func TestCostlyPatternIsRefused(t *testing.T) {
	b := newBench(t, redis.Options{})
	b.send(1, "SET", strings.Repeat("a", 200_000), "v")
	b.expect(b.send(1, "KEYS", strings.Repeat("a*", 50)+"b"), "(empty array)")
	b.expect(b.send(1, "KEYS", "*"+strings.Repeat("a", 100_000)+"b"), "backtracking")
}

func TestGuestsCannotAdminister(t *testing.T) {
	b := newBench(t, redis.Options{})
	b.apply(journal.Entry{Kind: journal.Connect, Conn: 1, Role: journal.Guest})
	for _, line := range []string{"SHUTDOWN NOSAVE", "CONFIG SET maxmemory 1", "CLIENT KILL TYPE normal", "CLIENT PAUSE 1000", "CLIENT UNBLOCK 2", "SAVE"} {
		b.expect(b.send(1, strings.Fields(line)...), "NOPERM")
	}
	b.expect(b.send(1, "CONFIG", "GET", "appendonly"), `"no"`)
}

func TestKeysThatShareADeadlineExpireInBatches(t *testing.T) {
	b := newBench(t, redis.Options{})
	b.send(1, "EVAL", "for i = 1, 5000 do redis.call('SET', i, 'v', 'PX', 10) end", "0")
	b.now += 10
	b.apply(journal.Entry{Kind: journal.Tick})
	if left := b.server.Keyspace(0).Len(); left != 3000 {
		t.Fatalf("%d keys are left after one tick", left)
	}
	b.expect(b.send(1, "GET", "5000"), "(nil)")
	b.tickWhile(func() bool { _, due := b.server.NextTick(); return due })
	b.expect(b.send(1, "DBSIZE"), "(integer) 0")
}

func TestFunctionsSurviveRestartsAndDumps(t *testing.T) {
	c := newSoloClient(t, redis.Options{})
	c.do("FUNCTION LOAD", "#!lua name=lib\nlocal calls = 0 redis.register_function('f', function() calls = calls + 1 return calls end)")
	dump := c.do("FUNCTION DUMP").Text
	c.do("FUNCTION FLUSH")
	c.do("FUNCTION RESTORE", dump)
	c.server.Apply(journal.Entry{Kind: journal.Restart})
	c.server.Apply(journal.Entry{Kind: journal.Connect, Conn: 1})
	c.server.Output().Reset()
	for range 2 { // upvalues are fresh at each call
		if reply := c.do("FCALL f 0"); reply.Int != 1 {
			t.Fatal(resp.Print(reply))
		}
	}
}

func FuzzRestoreNeverPanics(f *testing.F) {
	c := newSoloClient(f, redis.Options{})
	for _, line := range []string{"CONFIG SET appendonly yes", "SET k v EX 9", "ZADD z 1 a", "EVAL return 0", "WATCH k", "MULTI", "GET k"} {
		c.do(line)
		checkpoint, _ := c.server.Checkpoint()
		f.Add(checkpoint)
	}
	f.Fuzz(func(t *testing.T, checkpoint []byte) {
		server, err := redis.Restore(checkpoint)
		if err != nil {
			return
		}
		defer server.Close()
		server.Apply(requestOf("EXEC"))
		server.Apply(journal.Entry{Kind: journal.PowerCut, Time: soloTime + 10_000})
		if _, err := server.Clone(); err != nil && err != redis.ErrScriptRunning {
			t.Fatal(err)
		}
	})
}

func TestGuestWhoKeepsARoomBusyIsRefusedAlone(t *testing.T) {
	const refused = "share of the room's time"
	for _, costly := range [][]string{
		{"SORT", "numbers", "LIMIT", "0", "1"},
		{"EVAL", "for i = 1, 1e6 do end", "0"},
		{"GET", "large"},
		{"ZSCAN", "board", "0", "MATCH", "x", "COUNT", "20000"},
		{"ZRANGEBYLEX", "board", "-", "+", "LIMIT", "19000", "1"},
		{"XTRIM", "events", "MAXLEN", "0", "ACKED"},
		{"XAUTOCLAIM", "events", "group", "other", "999999", "0", "COUNT", "20000"},
		{"SET", "large", "v", "IFDEQ", "0000000000000000"},
		{"DELEX", "large", "IFDEQ", "0000000000000000"},
		{"FUNCTION", "LOAD", "#!lua name=endless\nwhile true do end"},
	} {
		b := newBench(t, redis.Options{MaxMemory: 16 << 20})
		flooder, again, other := journal.MemberID(2).Conn(1), journal.MemberID(2).Conn(2), journal.MemberID(3).Conn(1)
		for _, conn := range []journal.ConnID{flooder, again, other} {
			b.apply(journal.Entry{Kind: journal.Connect, Conn: conn, Role: journal.Guest})
		}
		b.send(1, "EVAL", "for i = 1, 20000 do redis.call('SADD', 'numbers', i) redis.call('ZADD', 'board', i, i) end", "0")
		b.send(1, "EVAL", "for i = 1, 20000 do redis.call('XADD', 'events', '*', 'n', i) end", "0")
		b.send(1, "XGROUP", "CREATE", "events", "group", "0")
		b.send(1, "XREADGROUP", "GROUP", "group", "first", "STREAMS", "events", ">")
		b.send(1, "SETRANGE", "large", "4000000", "x")
		for range 1000 {
			b.expect(b.send(other, "ZREVRANGE", "board", "0", "9"), "20000")
		}
		for range 2000 {
			b.server.Apply(journal.Entry{Kind: journal.Send, Conn: flooder, Data: resp.Command(costly...)})
			if bytes.Contains(b.server.Output().Bytes, []byte(refused)) {
				break
			}
			b.server.Output().Reset()
		}

		b.reload()
		b.expect(b.send(again, "PING"), refused)
		b.expect(b.send(other, "PING"), "PONG")
		b.now += 5000
		b.expect(b.send(flooder, "PING"), "PONG")
	}
}
