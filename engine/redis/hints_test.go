package redis_test

import (
	"slices"
	"strings"
	"testing"

	"redlane/engine/redis"
)

func TestExpect(t *testing.T) {
	for typed, want := range map[string]string{
		"get":                     "key",
		"GET k":                   "",
		"GET k extra":             "",
		"nosuch":                  "",
		"MSET":                    "key value [key value ...]",
		"MSET a":                  "value [key value ...]",
		"BLPOP q":                 "[key ...] timeout",
		"CLIENT":                  "subcommand",
		"client reply":            "<ON | OFF | SKIP>",
		"LMOVE a b left":          "<LEFT | RIGHT>",
		"SET k v GET NX ex":       "seconds",
		"SET k v EX 5 NX":         "[GET]",
		"ZADD k CH INCR NX GT 1":  "member [score member ...]",
		"ZADD k 1 a":              "[score member ...]",
		"SET EX v GET NX KEEPTTL": "",
	} {
		if got := redis.Expect(strings.Fields(typed)).Syntax; got != want {
			t.Errorf("after %q: %q, want %q", typed, got, want)
		}
	}
	if e := redis.Expect([]string{"SET", "k", "v", "NX"}); e.Key || !slices.Contains(e.Keywords, "EX") || slices.Contains(e.Keywords, "XX") {
		t.Errorf("after SET k v NX: %+v", e)
	}
}
