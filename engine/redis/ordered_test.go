package redis_test

import (
	"strings"
	"testing"

	"redlane/engine/redis"
	"redlane/engine/resp"
)

func TestHugeRangeRequestsAreRefused(t *testing.T) {
	c := newSoloClient(t, redis.Options{})
	c.do("ZADD z", numberedArgs("# m#", 0, 10_000)...)
	for line, want := range map[string]string{
		"ZUNION 1000" + strings.Repeat(" z", 1000):       "more work",
		"ZINTERCARD 1000" + strings.Repeat(" z", 1000):   "more work",
		"ZDIFFSTORE z 1000" + strings.Repeat(" z", 1000): "more work",
		"ZRANDMEMBER z -9999999999 WITHSCORES":           "1000000 picks",
	} {
		if reply := c.do(line); reply.Kind != resp.KindError || !strings.Contains(reply.Text, want) {
			t.Errorf("%.50s: got %.100s, want an error with %q", line, resp.Print(reply), want)
		}
	}
	if count := c.do("ZCARD z").Int; count != 10_000 {
		t.Errorf("%d members are left", count)
	}
}

func TestZScanReturnsWhatStaysThroughout(t *testing.T) {
	c := newSoloClient(t, redis.Options{})
	c.do("ZADD z", numberedArgs("# stays# # leaves#", 0, 1000)...)
	seen := map[string]bool{}
	for cursor, round := "0", 0; round == 0 || cursor != "0"; round++ {
		reply := c.do("ZSCAN z " + cursor + " MATCH stays*")
		cursor = reply.Items[0].Text
		for i, text := range textsOf(reply.Items[1]) {
			seen[text] = seen[text] || i%2 == 0
		}
		c.do("ZREM z", numberedArgs("leaves#", round*7, 7)...)
		c.do("ZADD z", numberedArgs("-# stays#", round, 3)...)
	}
	for _, member := range numberedArgs("stays#", 0, 1000) {
		if !seen[member] {
			t.Errorf("%s was missed", member)
		}
	}
}
