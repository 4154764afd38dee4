package redis_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"redlane/engine/redis"
)

// BenchmarkOrderedTypes is BenchmarkDataTypes for the types that are read by range.
func BenchmarkOrderedTypes(b *testing.B) {
	for _, kind := range []struct {
		name       string
		add        func(i int) string
		then       []string
		operations []string
	}{
		{"zset", func(i int) string { return fmt.Sprintf("ZADD k %d m%d", i*7919%1_000_003, i) }, nil, []string{
			"ZADD k 5000 new; ZREM k new", "ZINCRBY k 1 m7", "ZSCORE k m7", "ZRANK k m7", "ZRANGE k 5000 5009", "ZCOUNT k 10 900000",
			"ZRANGE k 0 +inf BYSCORE LIMIT 5000 10", "ZADD k -1 new; ZPOPMIN k", "ZRANDMEMBER k 10", "ZADD few 1 m1; ZINTER 2 k few", "ZUNIONSTORE copy 1 k",
		}},
		{"names", func(i int) string { return fmt.Sprintf("ZADD k 0 m%d", i) }, nil, []string{"ZLEXCOUNT k [m1 [m8", "ZRANGE k [m5 + BYLEX LIMIT 0 10"}},
		{"geo", func(i int) string {
			return fmt.Sprintf("GEOADD k %.2f %.2f m%d", float64(i%100)/100, float64(i/100)/200, i)
		}, nil, []string{
			"GEODIST k m7 m5000", "GEOSEARCH k FROMMEMBER m5050 BYRADIUS 2 km ASC",
		}},
		{
			"stream", func(i int) string { return fmt.Sprintf("XADD k %d f v", i+1) },
			[]string{"XGROUP CREATE k g 0", "XREADGROUP GROUP g ann STREAMS k >"},
			[]string{
				"XRANGE k 5000 + COUNT 10", "XCLAIM k g bob 0 5000", "XACK k g 5000; XCLAIM k g bob 0 5000 FORCE", "XPENDING k g 5000 + 10",
				"XAUTOCLAIM k g bob 0 5000 COUNT 10", "XREADGROUP GROUP g bob COUNT 10 CLAIM 0 STREAMS k >", "XINFO GROUPS k", "XINFO STREAM k",
				"XADD k MAXLEN SIZE * f v",
			},
		},
	} {
		for _, size := range []int{10_000, 1_000_000} {
			b.Run(kind.name+"/"+strconv.Itoa(size), func(b *testing.B) {
				c := newSoloClient(b, redis.Options{MaxMemory: 1 << 30})
				for i := range size {
					c.do(kind.add(i))
				}
				for _, line := range kind.then {
					c.do(line)
				}
				for _, operation := range kind.operations {
					b.Run(operation, func(b *testing.B) {
						repeatOperation(b, c.server, strings.ReplaceAll(operation, "SIZE", strconv.Itoa(size)))
					})
				}
			})
		}
	}
}
