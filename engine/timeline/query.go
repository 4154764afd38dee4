package timeline

import (
	"math"
	"slices"
	"strings"

	"redlane/engine/journal"
	"redlane/engine/redis"
)

// A Filter picks steps. The zero value picks all.
type Filter struct {
	// Clients are the lanes to keep, beside the server's own.
	Clients []string `json:"clients,omitempty"`
	// Key is a key or channel, or a glob pattern of them.
	Key string `json:"key,omitempty"`
}

// A Window is a stretch of the steps that a filter picks.
type Window struct {
	Total int    `json:"total"` // how many it picks in all
	From  int    `json:"from"`  // the position among them of Steps[0]
	Steps []Step `json:"steps,omitempty"`
}

// selection caches the steps that the last filter picked, so that only new ones need testing.
type selection struct {
	filter Filter
	steps  []*step
	tested int
}

// Window returns count steps from a position on, or the last count if from is negative.
func (t *Timeline) Window(filter Filter, from, count int) Window {
	steps := t.pick(filter)
	if count = max(count, 0); from < 0 {
		from = max(len(steps)-count, 0)
	}
	from = min(from, len(steps))
	w := Window{Total: len(steps), From: from}
	for _, s := range steps[from:][:min(count, len(steps)-from)] {
		w.Steps = append(w.Steps, s.view(briefBytes))
	}
	return w
}

// Position returns where the step with an ID stands among those that filter picks, or would stand.
func (t *Timeline) Position(filter Filter, id int) int { return upTo(t.pick(filter), id-1) }

// Whole returns a step with as much of its text and reply as has been kept.
func (t *Timeline) Whole(id int) (Step, bool) {
	s := t.find(id)
	if s == nil {
		return Step{}, false
	}
	return s.view(math.MaxInt), true
}

func (t *Timeline) pick(filter Filter) []*step {
	if len(filter.Clients) == 0 && filter.Key == "" {
		return t.steps
	}
	cache := &t.selection
	if cache.filter.Key != filter.Key || !slices.Equal(cache.filter.Clients, filter.Clients) {
		*cache = selection{filter: filter}
	}
	for _, s := range t.steps[cache.tested:] {
		if !filter.picks(s) {
			continue
		}
		// A nested step brings the EXEC and the script that ran it.
		for _, id := range [...]int{s.transaction, s.script, s.id} {
			if found := t.find(id); found != nil && upTo(cache.steps, id-1) == len(cache.steps) {
				cache.steps = append(cache.steps, found)
			}
		}
	}
	cache.tested = len(t.steps)
	return cache.steps
}

func (f Filter) picks(s *step) bool {
	if len(f.Clients) > 0 && s.client != nil && !slices.Contains(f.Clients, s.client.name) {
		return false
	}
	names := s.keys
	if f.Key != "" && len(names) == 0 && len(s.args) > 0 { // it may name keys without touching them, as WATCH does
		_, names, _ = redis.Describe(s.args)
	}
	isPattern := strings.ContainsAny(f.Key, "*?[")
	return f.Key == "" || slices.ContainsFunc(names, func(name string) bool {
		return name == f.Key || isPattern && new(redis.Globber).Match(f.Key, name)
	})
}

// A Range bounds the steps of a shell.
type Range struct {
	After     int `json:"after"`     // only steps with a higher ID
	FromEntry int `json:"fromEntry"` // only steps of this entry and later ones
	ToEntry   int `json:"toEntry"`   // only steps of entries before this one
	Count     int `json:"count"`     // only the last so many
}

// Shell returns the steps that a client's shell shows, and whether Count left earlier ones out.
// The sentences of a transaction's or script's own steps come under its reply.
func (t *Timeline) Shell(name string, r Range) (steps []Step, more bool) {
	c := t.byName[name]
	if c == nil {
		return steps, false
	}
	end := upTo(c.steps, t.forgotten+t.stepsBefore(r.ToEntry))
	start := min(end, upTo(c.steps, max(r.After, t.forgotten+t.stepsBefore(r.FromEntry))))
	first := min(max(start, end-r.Count), end)
	for _, s := range c.steps[first:end] {
		view := s.view(briefBytes)
		if !s.waits { // a long script's come under its Answer
			view.Causes = appendWorded(view.Causes, s.inner)
		}
		steps = append(steps, view)
	}
	return steps, first > start
}

// ConnBefore returns the connection that a client had last used before an entry.
func (t *Timeline) ConnBefore(name string, entry int) (id journal.ConnID, ok bool) {
	c := t.byName[name]
	if c == nil {
		return 0, false
	}
	count := upTo(c.steps, t.forgotten+t.stepsBefore(entry))
	if count == 0 {
		return 0, false
	}
	return c.steps[count-1].conn, true
}

// A Lane is a client with its latest connection, which may have closed.
type Lane struct {
	Name string
	Conn journal.ConnID
	DB   int
	// What the connection was subscribed to, once it has closed.
	Channels, Patterns []string
}

// Lanes lists the clients in order of appearance.
func (t *Timeline) Lanes() []Lane {
	lanes := make([]Lane, 0, len(t.clients))
	for _, c := range t.clients {
		if t.byName[c.name] == c {
			lanes = append(lanes, c.conn.lane())
		}
	}
	return lanes
}

// Lane returns the client of a name.
func (t *Timeline) Lane(name string) (Lane, bool) {
	if c := t.byName[name]; c != nil {
		return c.conn.lane(), true
	}
	return Lane{}, false
}

// LaneOf returns the client that a connection belongs to, as if that were its latest.
func (t *Timeline) LaneOf(id journal.ConnID) Lane {
	if c := t.conns[id]; c != nil {
		return c.lane()
	}
	return Lane{}
}

func (c *conn) lane() Lane {
	return Lane{Name: c.client.name, Conn: c.id, DB: c.mode.db, Channels: c.channels, Patterns: c.patterns}
}
