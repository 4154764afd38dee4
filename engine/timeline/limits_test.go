package timeline_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"redlane/engine/timeline"
)

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestWhatStepsHoldIsBounded(t *testing.T) {
	for name, script := range map[string]string{
		"replies":              "a> SETRANGE k 8000 x" + strings.Repeat("; a> GET k", 25_000),
		"a script's arguments": "a> PING" + strings.Repeat(`; a> EVAL "redis.call('set','k',('x'):rep(1e6))" 0`, 200),
		"a script's keys":      "a> PING" + strings.Repeat(`; a> EVAL "for i=1,2000 do redis.call('get',('x'):rep(1e3)..i) end" 0`, 100),
	} {
		before := heapInUse()
		line := record(t, script)
		if held := heapInUse() - before; held > 110<<20 {
			t.Errorf("%s: the timeline holds %d MiB", name, held>>20)
		}
		if _, kept := line.Whole(line.Last() - 1000); !kept && line.Last() > 1000 {
			t.Errorf("%s: recent steps were forgotten", name)
		}
	}
}

func TestAHundredThousandOrdinaryStepsAreKept(t *testing.T) {
	line := record(t, "a> PING"+strings.Repeat("; a> SET some:key some-value", 250_000))
	if _, kept := line.Whole(line.Last() - 100_000); !kept {
		t.Error("they were forgotten")
	}
}

func TestNamedScriptsOutlastTheirEntriesUnlessTheyAreHuge(t *testing.T) {
	for size, want := range map[int]int{100: 10, 1 << 20: 1} {
		script := "@advance 1"
		for i := range 10 {
			script += fmt.Sprintf("; @script s%d %s", i, strings.Repeat("x", size))
		}
		line := record(t, script)
		if line.Forget(10); len(line.Scripts()) != want {
			t.Errorf("of scripts of %d bytes, %d are left", size, len(line.Scripts()))
		}
	}
}

func TestACostlyPatternOfOneWhoLeftIsNotMatched(t *testing.T) {
	long := strings.Repeat("a", 5000)
	line := record(t, "a> PSUBSCRIBE *"+long+"b; b> PSUBSCRIBE a*; @drop a; @drop b; c> PUBLISH "+long+long+"b hi")
	var missed []string
	for _, step := range allSteps(line, timeline.Filter{}) {
		if step.Kind == timeline.Missed {
			missed = append(missed, step.Client)
		}
	}
	if fmt.Sprint(missed) != "[b]" {
		t.Errorf("missed by %v", missed)
	}
}

func TestSubscribingKeepsNoCopyOfEarlierSubscriptions(t *testing.T) {
	var script strings.Builder
	script.WriteString("a> SUBSCRIBE")
	for i := range 20_000 {
		fmt.Fprint(&script, " ", i)
	}
	before := heapInUse()
	line := record(t, script.String()+strings.Repeat("; a> SUBSCRIBE x", 200)+"; @drop a")
	if held := heapInUse() - before; held > 30<<20 {
		t.Errorf("the timeline and its server hold %d MiB", held>>20)
	}
	if lane, _ := line.Lane("a"); len(lane.Channels) != 20_001 {
		t.Errorf("it left with %d channels", len(lane.Channels))
	}
}
