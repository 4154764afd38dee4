package redis_test

import (
	"strconv"
	"strings"
	"testing"

	"redlane/engine/journal"
	"redlane/engine/redis"
)

// BenchmarkDataTypes shows how costs grow with the size of a collection. An
// operation is the commands between semicolons, which leave the size as it was.
func BenchmarkDataTypes(b *testing.B) {
	for _, kind := range []struct {
		name, fill, element string
		operations          []string
	}{
		{"keys", "MSET", "k# #", []string{
			"SET k7 value", "GET k7", "INCR k8", "INCRBYFLOAT k9 0.1", "SET new v EX 100; DEL new",
			"RENAME k5 other; RENAME other k5", "SCAN 5000", "RANDOMKEY", "KEYS none*",
		}},
		{"list", "RPUSH k", "#", []string{
			"LPUSH k value; LPOP k", "LMOVE k k LEFT RIGHT", "LINDEX k 5000", "LRANGE k 5000 5009",
			"LPUSH k x; LREM k 1 x", "LPUSH k x; LTRIM k 1 -1", "LPOS k none", "SORT k LIMIT 0 1",
		}},
		{"hash", "HSET k", "f# v", []string{
			"HSET k f7 value", "HGET k f7", "HSET k new v; HDEL k new", "HINCRBY k n 1",
			"HEXPIRE k 100 FIELDS 1 f7; HPERSIST k FIELDS 1 f7", "HRANDFIELD k 10", "HSCAN k 5000", "HGETALL k",
		}},
		{"set", "SADD k", "m#", []string{
			"SADD k new; SREM k new", "SISMEMBER k m7", "SRANDMEMBER k 10", "SADD few m1; SINTER k few",
			"SADD few m1; SDIFF few k", "SUNIONSTORE copy k",
		}},
		{"bitmap", "APPEND k", "", []string{"SETBIT k 5000 1; SETBIT k 5000 0", "BITFIELD k INCRBY u8 64 1", "BITCOUNT k", "BITOP XOR r k k"}},
		{"hyperloglog", "PFADD k", "e#", []string{"PFADD k e7", "PFCOUNT k", "PFCOUNT k k"}},
	} {
		for _, size := range []int{10_000, 1_000_000} {
			b.Run(kind.name+"/"+strconv.Itoa(size), func(b *testing.B) {
				c := newSoloClient(b, redis.Options{MaxMemory: 1 << 30})
				for from := 0; from < size; from += 1000 {
					if kind.element == "" {
						c.do(kind.fill, strings.Repeat("x", 1000))
					} else {
						c.do(kind.fill, numberedArgs(kind.element, from, 1000)...)
					}
				}
				for _, operation := range kind.operations {
					b.Run(operation, func(b *testing.B) { repeatOperation(b, c.server, operation) })
				}
			})
		}
	}
}

func repeatOperation(b *testing.B, server *redis.Server, operation string) {
	var requests []journal.Entry
	for line := range strings.SplitSeq(operation, ";") {
		requests = append(requests, requestOf(strings.Fields(line)...))
	}
	b.ReportAllocs()
	for b.Loop() {
		for _, request := range requests {
			server.Apply(request)
			if reply := server.Output().Bytes; reply[0] == '-' {
				b.Fatalf("%s", reply)
			}
			server.Output().Reset()
		}
	}
}
