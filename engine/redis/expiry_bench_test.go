package redis_test

import (
	"strconv"
	"testing"

	"redlane/engine/journal"
	"redlane/engine/redis"
)

// BenchmarkTick times a tick among keys that all have a time to live.
func BenchmarkTick(b *testing.B) {
	for _, size := range []int{10_000, 1_000_000} {
		for _, load := range []struct {
			name string
			ttl  int
		}{{"none due", 1e9}, {"all due", 1}} {
			b.Run(load.name+"/"+strconv.Itoa(size), func(b *testing.B) {
				c, now := newSoloClient(b, redis.Options{}), int64(soloTime)
				c.do("CONFIG SET save", "")
				for b.Loop() {
					if c.server.Keyspace(0).Len() == 0 {
						b.StopTimer()
						for i := range size {
							c.do("SET", strconv.Itoa(i), "v", "PX", strconv.Itoa(load.ttl))
						}
						b.StartTimer()
					}
					now++
					c.server.Apply(journal.Entry{Kind: journal.Tick, Time: now})
				}
			})
		}
	}
}
