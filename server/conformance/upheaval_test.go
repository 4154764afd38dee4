package conformance

// What a real Redis cannot tell us: the generator's commands, mixed with long scripts, pauses, kills,
// jumps of the clock and restarts, must keep the engine's own promises. No other server is needed.
// REDLANE_EPISODES=5000 runs more episodes, and REDLANE_SEED picks the first.

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"redlane/engine/journal"
	"redlane/engine/redis"
	"redlane/engine/resp"
	"redlane/engine/store"
	"redlane/engine/wire"
)

// longScript passes its first slice at once, since copying a string costs steps but little time.
const longScript = `"redis.pcall(unpack(ARGV)) local s = ('x'):rep(1e5) while os.clock() < 0.27 do s:find('y', 1, true) end return redis.pcall(unpack(ARGV))"`

func upheavals() []string {
	return []string{
		`@wait`, `@wait`, `@wait`, `@jump`, `@jump`, `@cut`, `@restart`, `@drop`,
		`EVAL ` + longScript + ` 0 $inner`, `MULTI ; (BGREWRITEAOF|CLIENT PAUSE 5|CLIENT UNBLOCK @id:b|DEL $anykey) ; EVAL ` + longScript + ` 0 $inner ; EXEC`,
		`INFO memory`, `INFO memory`, `SCRIPT KILL`, `SHUTDOWN NOSAVE`, `BGREWRITEAOF`, `MONITOR`, `RESET`, `HELLO 3`, `SUBSCRIBE news`,
		`CLIENT PAUSE <1..20> (WRITE|ALL)`, `CLIENT UNBLOCK (@id:a|@id:b|@id:c) [ERROR]`, `CLIENT REPLY (SKIP|OFF|ON)`,
		`MULTI ; PUBLISH news last ; CLIENT KILL ID (@id:a|@id:b|@id:c) SKIPME no ; EXEC`,
		`PEXPIRE $anykey <1..20>`, `HPEXPIRE $anykey <1..20> FIELDS 1 $value`, `BLMOVE $anykey $anykey LEFT LEFT 0.01`,
		`CONFIG SET (set-max-intset-entries|set-max-listpack-entries|stream-node-max-entries|hll-sparse-max-bytes) (1|2|128)`,
		`CONFIG SET maxmemory (1000|1mb|1mb)`, `CONFIG SET maxmemory 1mb ; SETRANGE $anykey 2000000 x`, `@reload ; "" $anykey`,
	}
}

// An upheaval runs one journal on two servers. The twin is replaced by its own checkpoint now and then.
type upheaval struct {
	*testing.T
	server, twin *redis.Server
	now          int64
	lastConn     journal.ConnID
	conns        map[string]journal.ConnID
	unanswered   map[journal.ConnID]int // of the open connections
	log          []string
}

func TestUpheavals(t *testing.T) {
	g := newGenerator(nil)
	var templates []template
	for _, source := range upheavals() {
		templates = append(templates, mustParse(source))
	}
	first := numberFromEnv(t, "REDLANE_SEED", 1)
	for seed := first; seed < first+numberFromEnv(t, "REDLANE_EPISODES", 60); seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			u := &upheaval{
				T: t, server: redis.New(redis.Options{}), twin: redis.New(redis.Options{}), now: 1_800_000_000_000,
				conns: map[string]journal.ConnID{}, unanswered: map[journal.ConnID]int{},
			}
			defer u.close()
			u.act(action{"a", strings.Fields("CONFIG SET appendonly yes appendfsync always busy-reply-threshold 40")})
			for _, a := range slices.Concat(g.begin(uint64(seed))...) {
				u.act(a)
			}
			for range episodeCommands {
				s := g.next(u.state)
				if g.chance(15) {
					s = g.command(pick(&g.draw, actors()), pick(&g.draw, templates))
				}
				for _, a := range s {
					u.act(a)
				}
				if g.chance(20) {
					u.reload()
				}
			}
			u.act(action{args: []string{"@cut"}})
		})
	}
}

func (u *upheaval) close() {
	if u.Failed() {
		u.Log("\n" + strings.Join(u.log[max(len(u.log)-numberFromEnv(u.T, "REDLANE_COMMANDS", 20), 0):], "\n"))
	}
	u.server.Close()
	u.twin.Close()
}

func (u *upheaval) state(client string) clientState { return stateOf(u.server, u.conns[client]) }

func stateOf(server *redis.Server, conn journal.ConnID) clientState {
	c, _ := server.Conn(conn)
	return clientState{waiting: c.Waiting, queueing: c.InMulti, subscribed: c.Monitoring || c.Protocol == 2 && c.Channels != nil}
}

func (u *upheaval) act(a action) {
	u.log = append(u.log, fmt.Sprintf("%s> %.200s", a.client, resp.QuoteArgs(a.args)))
	switch a.args[0] {
	case "@reload":
		u.reload()
	case "@wait":
		u.now += 7
		u.apply(journal.Entry{Kind: journal.Tick})
	case "@jump":
		u.now += 2_500_000
		u.apply(journal.Entry{Kind: journal.Tick})
	case "@drop":
		u.apply(journal.Entry{Kind: journal.Disconnect, Conn: u.conns[a.client]})
		delete(u.conns, a.client)
	case "@cut":
		u.restart(journal.PowerCut)
	case "@restart":
		u.restart(journal.Restart)
	default:
		u.send(a)
	}
	if u.server.Script().Running && len(u.log)%2 == 0 {
		u.apply(journal.Entry{Kind: journal.Tick})
	}
}

func (u *upheaval) conn(client string) redis.ConnView {
	if _, open := u.server.Conn(u.conns[client]); !open {
		u.lastConn++
		u.conns[client], u.unanswered[u.lastConn] = u.lastConn, 0
		u.apply(journal.Entry{Kind: journal.Connect, Conn: u.lastConn})
	}
	view, _ := u.server.Conn(u.conns[client])
	return view
}

func (u *upheaval) send(a action) {
	args := slices.Clone(a.args)
	for i, arg := range args {
		if client, ok := strings.CutPrefix(arg, "@id:"); ok {
			args[i] = strconv.FormatInt(u.conn(client).Number, 10)
		}
	}
	conn := u.conn(a.client).ID
	u.unanswered[conn]++
	u.apply(journal.Entry{Kind: journal.Send, Conn: conn, Data: resp.Command(args...)})
}

func (u *upheaval) apply(e journal.Entry) {
	e.Time = u.now
	u.server.Apply(e)
	u.twin.Apply(e)
	out, twin := u.server.Output(), u.twin.Output()
	if !bytes.Equal(out.Bytes, twin.Bytes) || !slices.Equal(out.Spans, twin.Spans) {
		u.Fatalf("the straight run sent %.300q, but the restored one %.300q", out.Bytes, twin.Bytes)
	}
	for _, span := range out.Spans {
		u.account(span, out.Bytes[span.Start:span.End])
	}
	for conn, count := range u.unanswered {
		if view, _ := u.server.Conn(conn); count < 0 || view.Waiting != (count > 0) {
			u.Fatalf("%d replies are owed to %+v", count, view)
		}
	}
	out.Reset()
	twin.Reset()
}

func (u *upheaval) account(span redis.Span, data []byte) {
	if _, open := u.unanswered[span.Conn]; !open {
		u.Fatalf("a closed connection was sent %q", data)
	}
	switch span.Kind {
	case redis.Reply:
		u.unanswered[span.Conn]--
	case redis.Closed:
		delete(u.unanswered, span.Conn)
	case redis.Push:
	}
	for len(data) > 0 {
		_, size, err := resp.Parse(data)
		if err != nil {
			u.Fatalf("%v in %.300q", err, data)
		}
		data = data[size:]
	}
}

func (u *upheaval) reload() {
	if u.server.Script().Running {
		return
	}
	restored, err := u.twin.Clone()
	if err != nil {
		u.Fatal(err)
	}
	u.twin.Close()
	u.twin = restored
	straight, _ := u.server.Checkpoint()
	if again, _ := u.twin.Checkpoint(); !bytes.Equal(straight, again) {
		u.Fatal("the restored run has another state than the straight one")
	}
}

// restart requires that under appendfsync always, the data is the same afterwards.
func (u *upheaval) restart(kind journal.Kind) {
	durable := !u.server.Script().Running && u.server.Config("appendfsync") == "always"
	before := dataOf(u.server)
	u.apply(journal.Entry{Kind: kind})
	if after := dataOf(u.server); durable && !maps.Equal(before, after) {
		for key := range after {
			before[key] += "" // so that a key which is only there afterwards is listed too
		}
		for key := range before {
			if before[key] != after[key] {
				u.Errorf("%q was\n%.300q, and came back as\n%.300q", key, before[key], after[key])
			}
		}
		u.FailNow()
	}
}

func dataOf(server *redis.Server) map[string]string {
	data := map[string]string{}
	for db := range redis.Databases {
		keys := server.Keyspace(db)
		for i := range keys.Len() {
			key := keys.At(i)
			var w wire.Writer
			w.Int(key.ExpireAt)
			store.Encode(&w, key.Value)
			data[strconv.Itoa(db)+" "+key.Name] = string(w.Bytes)
		}
	}
	return data
}
