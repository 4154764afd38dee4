package conformance

import (
	"strings"
	"testing"

	"redlane/engine/redis"
	"redlane/engine/resp"
)

// Arity, flags, key positions and ACL categories are facts about Redis, so the table must have Redis's.
func TestCommandTable(t *testing.T) {
	level(t)
	p := newPair(t, startRedis(t), nil, false)
	defer p.close()
	ours := p.connect("a")
	facts := func(info resp.Value) string {
		row := info.Items[0]
		row.Items = row.Items[:min(7, len(row.Items))]
		return resp.Print(row)
	}
	for _, name := range p.ask(ours, "COMMAND", "LIST").Items {
		want, got := facts(p.control.call("COMMAND", "INFO", name.Text)), facts(p.ask(ours, "COMMAND", "INFO", name.Text))
		if want != got {
			t.Errorf("%s:\n  Redis:   %q\n  redlane: %q", name.Text, want, got)
		}
	}
}

func TestNoCommandOfRedisIsUnknown(t *testing.T) {
	level(t)
	p := newPair(t, startRedis(t), nil, false)
	defer p.close()
	known := map[string]bool{}
	for _, command := range redis.Commands() {
		known[command.Name] = true
	}
	ours := p.connect("a")
	for _, name := range p.control.call("COMMAND", "LIST").Items {
		args := strings.Split(strings.ToUpper(name.Text), "|")
		if !known[strings.Join(args, " ")] && !strings.Contains(p.ask(ours, args...).Text, "redlane leaves out") {
			t.Errorf("%s is neither there nor said to be left out", name.Text)
		}
	}
}
