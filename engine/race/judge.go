package race

import (
	"slices"
	"strings"

	"redlane/engine/phrase"
)

// ViolationKind says in which way a race went wrong.
type ViolationKind string

// The ways in which a race can go wrong.
const (
	AlwaysFailed  ViolationKind = "always"
	FinallyFailed ViolationKind = "finally"
	ProgramFailed ViolationKind = "error"
	WaitsForEver  ViolationKind = "stuck"
)

// A Violation is a failed assertion, an error that a program raised, or a wait that never ends.
type Violation struct {
	Kind    ViolationKind  `json:"kind"`
	Message *phrase.Phrase `json:"message"`
	// Client is whose program raised the error or waits.
	Client string `json:"client,omitempty"`
	// Line is in the file, and Code is what stands there.
	Line int    `json:"line"`
	Code string `json:"code"`
}

func violationAt(kind ViolationKind, message *phrase.Phrase, client string, at *point) *Violation {
	return &Violation{Kind: kind, Message: message, Client: client, Line: at.fileLine(), Code: at.code()}
}

func raisedBy(client string, at *point) *Violation {
	return violationAt(ProgramFailed, phrase.New("{0}", at.text), client, at)
}

func waitsAt(client string, at *point) *Violation {
	return violationAt(WaitsForEver, phrase.New("{0} waits for ever", client), client, at)
}

// An examiner runs the assertions of one kind on a world.
type examiner func(kind ViolationKind) (*Violation, error)

// violation returns what is wrong with a world, or nil.
func (r *rules) violation(w *world, standing standing, examine examiner) (*Violation, error) {
	for i := range w.clients {
		if at := w.clients[i].at; at != nil && at.kind == raises {
			return raisedBy(r.seats[i].name, at), nil
		}
	}
	if v, err := examine(AlwaysFailed); v != nil || err != nil {
		return v, err
	}
	switch standing {
	case over:
		return examine(FinallyFailed)
	case stuck:
		i := r.firstWaitedFor(w)
		return waitsAt(r.seats[i].name, w.clients[i].at), nil
	default:
		return nil, nil
	}
}

// neverEnds describes a world on a cycle with no way off. If the clock cannot move there, a client
// that is ready is holding it back, and so is to blame for those that sleep.
func (r *rules) neverEnds(w *world, timeless bool) *Violation {
	blamed := -1
	for i := range w.clients {
		if w.clients[i].ready() && (blamed < 0 || r.seats[blamed].tree.program.Daemon && !r.seats[i].tree.program.Daemon) {
			blamed = i
		}
	}
	if waiting := r.firstWaitedFor(w); !timeless && waiting >= 0 {
		blamed = waiting
	}
	name := r.seats[blamed].name
	message := phrase.New("{0} waits for ever: from here on, no ordering lets it finish", name)
	switch {
	case r.seats[blamed].tree.program.Daemon:
		message = phrase.New("{0} runs for ever: a daemon has to block or sleep when it has no work", name)
	case timeless && r.untilNextEvent(w) > 0:
		message = phrase.New("{0} waits for ever: it loops without a sleep, so the clock never moves", name)
	}
	return violationAt(WaitsForEver, message, name, w.clients[blamed].at)
}

// resultsOf returns what each client has returned, encoded, or "" if nothing.
func resultsOf(w *world) []string {
	results := make([]string, len(w.clients))
	for i, c := range w.clients {
		if c.at != nil && c.at.kind == returns {
			results[i] = c.at.text
		}
	}
	return results
}

// A judge runs assertions for the search, and remembers each outcome under just the inputs that the assertions read.
type judge struct {
	lab      *lab
	server   *memoServer
	outcomes map[question]judgement
	bytes    int
}

type question struct {
	kind    ViolationKind
	counts  *tally
	engine  int64  // -1 if it does not matter
	results string // of all clients; "" if they do not matter
}

type judgement struct {
	violation *Violation
	// failing is the way of handing out the results that failed, if it took them to fail.
	failing []string
	// needs, if not zero, says that the question leaves out an input that the assertions read.
	needs inputs
}

func newJudge(lab *lab, server *memoServer) *judge {
	return &judge{lab: lab, server: server, outcomes: map[question]judgement{}}
}

// verdict returns what is wrong with a world, or with one that differs only in which of a group of
// interchangeable clients is which. If that matters, it also returns the results that fail.
func (j *judge) verdict(r *rules, w *world, standing standing, groups []group) (v *Violation, failing []string, err error) {
	v, err = r.violation(w, standing, func(kind ViolationKind) (*Violation, error) {
		outcome, err := j.ask(kind, w, groups)
		failing = outcome.failing
		return outcome.violation, err
	})
	return v, failing, err
}

func (j *judge) ask(kind ViolationKind, w *world, groups []group) (judgement, error) {
	if len(j.lab.race.assertions(kind)) == 0 {
		return judgement{}, nil
	}
	q, given := question{kind: kind, counts: w.counts, engine: -1}, readsCounts
	for {
		outcome, known := j.outcomes[q]
		if !known {
			var err error
			if outcome, err = j.examine(kind, w, groups, given); err != nil {
				return outcome, err
			}
			j.outcomes[q] = outcome
			j.bytes += 2*mapEntryBytes + len(q.results)
		}
		if outcome.needs == 0 {
			return outcome, nil
		}
		if given |= outcome.needs; given&readsRedis != 0 {
			q.engine = int64(w.engine)
		}
		if given&readsResults != 0 {
			q.results = string(encodeTexts(firstArrangement(w, groups)))
		}
	}
}

const maxArrangements = 50_000

var errTooManyArrangements = phrase.New("an assertion reads results, which can be handed to the clients in more ways than the limit of 50000")

// examine runs assertions, for every arrangement of the results if they are among the given inputs.
func (j *judge) examine(kind ViolationKind, w *world, groups []group, given inputs) (judgement, error) {
	results := firstArrangement(w, groups)
	for range maxArrangements {
		violation, read, err := j.examineOnce(kind, w, results)
		switch {
		case err != nil:
			return judgement{}, err
		case read&^given != 0:
			return judgement{needs: read &^ given}, nil
		case violation != nil && read&readsResults != 0:
			return judgement{violation: violation, failing: results}, nil
		case read&readsResults == 0 || !nextArrangement(results, groups):
			return judgement{violation: violation}, nil
		}
	}
	return judgement{}, errTooManyArrangements
}

func (j *judge) examineOnce(kind ViolationKind, w *world, results []string) (*Violation, inputs, error) {
	evidence := evidence{counters: w.counts.counters, results: results, open: func() (*engine, error) { return j.server.open(w.engine) }}
	violation, err := j.lab.assert(kind, &evidence)
	j.server.drew = j.server.drew || evidence.drew
	if lost := j.server.checkBet(); lost != nil {
		err = lost
	}
	return violation, evidence.read, err
}

func firstArrangement(w *world, groups []group) []string {
	results := resultsOf(w)
	for _, g := range groups {
		slices.Sort(results[g.from:g.to])
	}
	return results
}

// nextArrangement steps through the different orders within each group, like an odometer.
func nextArrangement(results []string, groups []group) bool {
	return slices.ContainsFunc(groups, func(g group) bool { return nextPermutation(results[g.from:g.to]) })
}

// nextPermutation goes to the next order of items, or back to the sorted one and reports false.
func nextPermutation(items []string) bool {
	pivot := len(items) - 2
	for pivot >= 0 && items[pivot] >= items[pivot+1] {
		pivot--
	}
	slices.Reverse(items[pivot+1:])
	if pivot < 0 {
		return false
	}
	next := pivot + 1
	for items[next] <= items[pivot] {
		next++
	}
	items[pivot], items[next] = items[next], items[pivot]
	return true
}

func listed(items []string) string { return strings.Join(items, ", ") }
