package race

import (
	"redlane/engine/phrase"
	"redlane/engine/redis"
)

// A Runner is one program as a real client. It knows no server and no clock: its caller sends
// what it asks for, waits when it says so, and hands it whatever arrives on its connection.
type Runner struct {
	lab      *lab
	tree     *tree
	id       int
	counters *[]Counter
	counted  []Counter // its own part of them

	at    *point
	reply *string // to what it last asked for, once that has come
	asked bool    // it is waiting for that
	inbox []string
}

// A Wish is what a Runner wants next. If it is empty, it waits for something to arrive.
type Wish struct {
	// Send is a command in RESP.
	Send string
	// Sleep is how many milliseconds to wait before calling Next again.
	Sleep int64
	// Outcome says how the program ended.
	Outcome *Outcome
}

// Identity is who a Runner is: its `me`, its `id` and the seed of its math.random.
type Identity struct {
	Name     string
	ID, Seed int
}

// NewRunner readies a program, or with no name the first. count() changes counters. Close it when done.
func NewRunner(r *Race, program string, who Identity, counters *[]Counter) (*Runner, error) {
	p := r.Programs[0]
	if program != "" {
		if p = r.program(program); p == nil {
			return nil, phrase.New("there is no client named {0}", program)
		}
	}
	alone, renamed := *r, *p
	renamed.Name, renamed.numbered = who.Name, false
	alone.Programs = []*Program{&renamed}
	lab := newLab(&alone, forgetPoints, 1)
	lab.seed = who.Seed
	return &Runner{lab: lab, tree: lab.trees[0], id: who.ID, counters: counters, at: lab.trees[0].root, reply: new("")}, nil
}

// Close releases the program.
func (r *Runner) Close() { r.lab.close() }

// Deliver takes a span of the runner's connection.
func (r *Runner) Deliver(kind redis.SpanKind, text string) {
	if kind == redis.Closed {
		text = lostReply
	}
	switch {
	case kind != redis.Push && r.asked:
		r.reply, r.asked = &text, false
	case kind == redis.Push || kind == redis.Closed && r.at.kind == receives:
		r.inbox = append(r.inbox, text)
	}
}

// Next runs the program as far as it can go unaided.
func (r *Runner) Next() (wish Wish, err error) {
	const unaidedSteps = 1000 // then it lets others have a turn
	for range unaidedSteps {
		if r.at.kind == receives && r.reply == nil && len(r.inbox) > 0 {
			r.reply, r.inbox = &r.inbox[0], r.inbox[1:]
		}
		if r.reply == nil {
			return Wish{}, nil
		}
		if r.at, err = r.tree.after(r.at, *r.reply, r.id); err != nil {
			return Wish{}, err
		}
		switch r.reply = nil; r.at.kind {
		case sends:
			r.asked = true
			return Wish{Send: r.at.request}, nil
		case sleeps:
			r.reply = new("")
			return Wish{Sleep: r.at.milliseconds}, nil
		case counts:
			r.reply = new("")
			*r.counters, *r.reply = addTo(*r.counters, r.at.counter, r.at.delta)
			r.counted, _ = addTo(r.counted, r.at.counter, r.at.delta)
		case returns, raises:
			outcome := outcomeAt(r.at)
			outcome.Counted = showChanges(r.counted)
			return Wish{Outcome: &outcome}, nil
		default:
		}
	}
	return Wish{Sleep: 1}, nil
}
