package redis_test

// What the data types do that real Redis cannot vouch for: limits, DUMP's format and seeded picks.

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"redlane/engine/journal"
	"redlane/engine/redis"
	"redlane/engine/resp"
)

// A soloClient is the only client of a server of its own.
type soloClient struct {
	testing.TB
	server *redis.Server
}

const soloTime = 1_800_000_000_000

func newSoloClient(tb testing.TB, options redis.Options) soloClient {
	c := soloClient{tb, redis.New(options)}
	tb.Cleanup(c.server.Close)
	c.server.Apply(journal.Entry{Kind: journal.Connect, Role: journal.Admin, Conn: 1, Time: soloTime})
	return c
}

func requestOf(args ...string) journal.Entry {
	var w resp.Writer
	w.Bulks(args...)
	return journal.Entry{Kind: journal.Send, Conn: 1, Time: soloTime, Data: string(w.Bytes)}
}

// do sends the words of line, and then more.
func (c soloClient) do(line string, more ...string) resp.Value {
	c.Helper()
	c.server.Apply(requestOf(append(strings.Fields(line), more...)...))
	defer c.server.Output().Reset()
	reply, _, err := resp.Parse(c.server.Output().Bytes)
	if err != nil {
		c.Fatalf("%s: %v", line, err)
	}
	return reply
}

func textsOf(v resp.Value) (texts []string) {
	for _, item := range v.Items {
		texts = append(texts, item.Text)
	}
	return texts
}

// numberedArgs repeats the words of pattern count times, with the round's number for each "#".
func numberedArgs(pattern string, from, count int) (args []string) {
	for i := range count {
		args = append(args, strings.Fields(strings.ReplaceAll(pattern, "#", strconv.Itoa(from+i)))...)
	}
	return args
}

func TestHugeRequestsAreRefusedAndChangeNothing(t *testing.T) {
	c := newSoloClient(t, redis.Options{MaxMemory: 16 << 20})
	c.do("SETRANGE big 9000000 x")
	c.do("SADD set a")
	c.do("HSET hash a 1")
	c.do("RPUSH list", numberedArgs("big", 0, 1000)...)
	c.do("CONFIG SET hll-sparse-max-bytes 0")
	c.do("PFADD hll a")
	before := resp.Print(c.do("MEMORY STATS"))
	for line, want := range map[string]string{
		"SETRANGE k 500000000 x":                     "OOM",
		"SETBIT k 4294967295 1":                      "OOM",
		"BITFIELD k SET u8 4294967000 1":             "OOM",
		"COPY big k":                                 "OOM",
		"BITOP NOT k big":                            "OOM",
		"SORT list BY nosort GET * STORE k":          "OOM",
		"SRANDMEMBER set -9999999999":                "1000000 picks",
		"HRANDFIELD hash -9999999999 WITHVALUES":     "1000000 picks",
		"LCS big big":                                "Insufficient memory",
		"SORT list BY * ALPHA":                       "more work",
		"BITOP OR k" + strings.Repeat(" big", 100):   "more work",
		"PFMERGE k" + strings.Repeat(" hll", 10_000): "more work",
	} {
		if reply := c.do(line); reply.Kind != resp.KindError || !strings.Contains(reply.Text, want) {
			t.Errorf("%.50s: got %.100s, want an error with %q", line, resp.Print(reply), want)
		}
	}
	if after := resp.Print(c.do("MEMORY STATS")); after != before {
		t.Errorf("the data changed from\n%s\nto\n%s", before, after)
	}
}

// testdata/dump-v1.resp holds a payload of each of these, as release 1 wrote it. It must never change.
func TestRestoreReadsEveryRelease(t *testing.T) {
	values := []struct{ make, read string }{
		{"SETRANGE k 2 text", "GET k"},
		{"RPUSH k b 1 a", "LRANGE k 0 -1"},
		{"SADD k 3 1 2", "SMEMBERS k"},
		{"HSETEX k EXAT 4000000000 FIELDS 2 a 1 b 2", "HGETALL k"},
		{"HSETEX k EXAT 4000000000 FIELDS 1 a 1", "HEXPIRETIME k FIELDS 1 a"},
		{"ZADD k 2.5 a 1 b", "ZRANGE k 0 -1 WITHSCORES"},
		{"XADD k 1-1 f v", "XRANGE k - +"},
	}
	fixture, err := os.ReadFile("testdata/dump-v1.resp")
	if err != nil {
		t.Fatal(err)
	}
	released, _, err := resp.Parse(fixture)
	if err != nil {
		t.Fatal(err)
	}
	for i, value := range values {
		c := newSoloClient(t, redis.Options{})
		look := func() string { return resp.Print(c.do(value.read)) + resp.Print(c.do("OBJECT ENCODING k")) }
		c.do(value.make)
		want := look()
		for _, payload := range []string{c.do("DUMP k").Text, released.Items[i].Text} {
			c.do("SET k other")
			c.do("RESTORE k 5000", payload, "REPLACE", "IDLETIME", "70")
			if idle, ttl := c.do("OBJECT IDLETIME k").Int, c.do("PTTL k").Int; idle != 70 || ttl != 5000 {
				t.Errorf("%s: restored with idle time %d and TTL %d", value.make, idle, ttl)
			}
			if got := look(); got != want {
				t.Errorf("%s: restored as %s, want %s", value.make, got, want)
			}
			if reply := c.do("RESTORE damaged 0", payload[:1]+"\xff"+payload[2:]); reply.Kind != resp.KindError {
				t.Errorf("%s: a damaged payload was accepted", value.make)
			}
			c.do("RESTORE k 1", payload, "REPLACE", "ABSTTL")
			if c.do("EXISTS k").Int != 0 {
				t.Errorf("%s: a deadline in the past left the key", value.make)
			}
		}
	}
}

// A scenario's file records its random replies, so a seed must give these in every release.
func TestSeededPicksNeverChange(t *testing.T) {
	c := newSoloClient(t, redis.Options{})
	c.server.Apply(journal.Entry{Kind: journal.Seed, Time: soloTime, Data: "7"})
	c.do("SADD s", numberedArgs("#", 0, 10)...)
	var got []string
	for _, line := range []string{"SRANDMEMBER s 4", "SRANDMEMBER s -4", "SPOP s 4"} {
		got = append(got, strings.Join(textsOf(c.do(line)), ""))
	}
	if want := []string{"3197", "4243", "1409"}; !slices.Equal(got, want) {
		t.Errorf("picked %q, want %q", got, want)
	}
}

func TestPicksAreDistinctAndFair(t *testing.T) {
	c := newSoloClient(t, redis.Options{})
	c.do("SADD s", numberedArgs("m#", 0, 10)...)
	seen := map[string]int{}
	for range 2000 {
		picks := textsOf(c.do("SRANDMEMBER s 5"))
		if slices.Sort(picks); len(slices.Compact(picks)) != 5 {
			t.Fatalf("picked %q", picks)
		}
		for _, member := range picks {
			seen[member]++
		}
	}
	for _, member := range numberedArgs("m#", 0, 10) {
		if seen[member] < 900 || seen[member] > 1100 {
			t.Errorf("%s was picked %d times in 2,000, want about half", member, seen[member])
		}
	}
}

func TestScansReturnWhatStaysThroughout(t *testing.T) {
	for _, kind := range []struct{ add, element, remove, scan string }{
		{"MSET", "e# v", "DEL", "SCAN"},
		{"SADD k", "e#", "SREM k", "SSCAN k"},
		{"HSET k", "e# v", "HDEL k", "HSCAN k"},
	} {
		c := newSoloClient(t, redis.Options{})
		c.do(kind.add, numberedArgs(kind.element, 0, 1000)...)
		seen := map[string]bool{}
		for cursor, step := "0", 0; step == 0 || cursor != "0"; step++ {
			reply := c.do(kind.scan, cursor, "COUNT", "20")
			cursor = reply.Items[0].Text
			for _, name := range textsOf(reply.Items[1]) {
				seen[name] = true
			}
			c.do(kind.remove, numberedArgs("e#", min(15*step, 585), 15)...)
			c.do(kind.add, numberedArgs(kind.element, 1000+step, 1)...)
		}
		for _, name := range numberedArgs("e#", 600, 400) {
			if !seen[name] {
				t.Errorf("%s missed %s", kind.scan, name)
			}
		}
	}
}
