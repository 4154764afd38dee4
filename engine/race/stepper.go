package race

import (
	"slices"
	"strings"

	"redlane/engine/journal"
	"redlane/engine/phrase"
	"redlane/engine/redis"
	"redlane/engine/resp"
	"redlane/engine/scenario"
)

// A Move is a client's next step, a fault that meets it, or with no client the passing of time.
type Move struct {
	Client string `json:"client"`
	// Fault is the Name of one of the race's faults.
	Fault string `json:"fault"`
}

// A Step is a command, a count, a receive or a fault, as it happened.
type Step struct {
	Client  string   `json:"client"`
	Command []string `json:"command,omitempty"`
	Count   *string  `json:"count,omitempty"`
	Delta   *float64 `json:"delta,omitempty"`
	Receive bool     `json:"receive,omitempty"`
	Fault   string   `json:"fault,omitempty"`
	// Reply is as redis-cli prints it. For a command that blocked it is "(waiting)", and Later is what came in the end.
	Reply string `json:"reply,omitempty"`
	Later string `json:"later,omitempty"`
	// Text is the step in a few words, and Line is where it stands in the file.
	Text string `json:"text"`
	Line int    `json:"line"`
	// Time is in milliseconds since the race began.
	Time int64 `json:"time"`
}

// A Stepper plays one ordering of a race, on an engine of its own. After an error from Play other
// than a refusal of the move, only Rewind and Close may be called.
type Stepper struct {
	race   *Race
	lab    *lab
	rules  rules
	server *liveServer
	world  world
	began  int64 // the engine's time after the set-up

	played    []move
	marks     []mark // one for the start, and one for each move
	steps     []Step
	violation *Violation
	// reads are the commands of the assertions that failed.
	reads [][]string
}

// A mark is how things stood at the start or after a move. Its world has only the clients that a View shows.
type mark struct {
	steps, entries int
	time           int64
	world          world
}

func (s *Stepper) mark() {
	w := s.world
	w.clients = slices.Clone(w.clients[:min(len(w.clients), maxShownClients)])
	s.marks = append(s.marks, mark{len(s.steps), len(s.Journal()), s.Time(), w})
}

// NewStepper plays the set-up, and runs each program up to its first step. Close it when done.
func NewStepper(r *Race) (*Stepper, error) {
	s := &Stepper{race: r, lab: newLab(r, keepLocals, searchRuns)}
	if err := s.Rewind(0); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the engine and the programs.
func (s *Stepper) Close() {
	s.lab.close()
	if s.server != nil {
		s.server.server.Close()
	}
}

// Rewind goes back to when that many moves had been played.
func (s *Stepper) Rewind(moves int) error {
	e, _, err := setUp(s.race, true)
	if err != nil {
		return err
	}
	if s.server != nil {
		s.server.server.Close()
	}
	again := s.played[:max(min(moves, len(s.played)), 0)]
	s.server = &liveServer{engine: e, seats: s.lab.seats, clientOf: map[journal.ConnID]int{}}
	s.rules = newRules(s.race, s.server.seats, s.server)
	s.world, s.began, s.played, s.marks, s.steps = world{}, e.now, nil, nil, []Step{}
	if err := s.rules.begin(&s.world); err != nil {
		return err
	}
	s.mark()
	if err := s.examine(s.rules.standing(&s.world)); err != nil {
		return err
	}
	return s.playAll(again)
}

// Journal returns the entries so far, the set-up's included.
func (s *Stepper) Journal() []journal.Entry { return s.server.journal }

// MovesBefore returns how many moves were begun before the journal's entry at index.
func (s *Stepper) MovesBefore(index int) int {
	moves, _ := slices.BinarySearchFunc(s.marks, index, func(m mark, index int) int { return m.entries - index })
	return min(moves, len(s.played))
}

// Steps returns the steps so far.
func (s *Stepper) Steps() []Step { return s.steps }

// Time returns how far the clock has moved, in milliseconds.
func (s *Stepper) Time() int64 { return s.server.now - s.began }

// Violation returns what has gone wrong, or nil. It knows of endless loops only after LookAhead.
func (s *Stepper) Violation() *Violation { return s.violation }

// Played returns the moves so far.
func (s *Stepper) Played() []Move { return s.named(s.played) }

// Moves returns the moves that can be played now. There are none once the ordering is over or has failed.
func (s *Stepper) Moves() []Move { return s.named(s.offered()) }

func (s *Stepper) offered() []move {
	if s.violation != nil && !s.loopsForEver() || s.rules.standing(&s.world) != underWay {
		return nil
	}
	return s.rules.moves(&s.world, nil)
}

func (s *Stepper) loopsForEver() bool { return s.violation != nil && s.violation.Kind == WaitsForEver }

func (s *Stepper) named(moves []move) []Move {
	named := make([]Move, len(moves))
	for i, m := range moves {
		if m.client != theClock {
			named[i].Client = s.rules.seats[m.client].name
		}
		if m.fault != noFault {
			named[i].Fault = s.race.Faults[m.fault].Name()
		}
	}
	return named
}

// Play makes a move. If it is not among Moves, nothing changes and the error is a *phrase.Phrase.
func (s *Stepper) Play(m Move) error {
	offered := s.offered()
	i := slices.Index(s.named(offered), m)
	if i < 0 {
		return phrase.New("{0} is not possible at this point", m)
	}
	return s.playAll(offered[i : i+1])
}

func (s *Stepper) playAll(moves []move) error {
	for _, m := range moves {
		if !slices.Contains(s.offered(), m) {
			return errUnconfirmed
		}
		s.server.arrived = s.server.arrived[:0]
		s.record(m)
		if err := s.rules.play(&s.world, m); err != nil {
			return err
		}
		s.recordReplies(m)
		s.played = append(s.played, m)
		s.mark()
		if err := s.examine(s.rules.standing(&s.world)); err != nil {
			return err
		}
	}
	return nil
}

// record adds the steps of a move that is about to be played, and tells the journal of those that are no command.
func (s *Stepper) record(m move) {
	if m.client == theClock {
		return
	}
	c := &s.world.clients[m.client]
	blank := Step{Client: s.rules.seats[m.client].name, Line: c.at.fileLine(), Time: s.Time()}
	remark := func(kind, text string) {
		s.server.note(s.server.link(&s.world, m.client), journal.NoteRemark, kind, text)
	}
	if m.fault == noFault || s.race.Faults[m.fault].Kind == LoseReply {
		step := blank
		switch step.Text = s.race.describe(c.at); c.at.kind {
		case counts:
			step.Count, step.Delta = &c.at.counter, &c.at.delta
			_, step.Reply = s.rules.tallies.add(s.world.counts, c.at)
			remark("count", c.at.counter+" = "+step.Reply)
		case receives:
			message, _ := cutReply(c.inbox)
			step.Receive, step.Reply = true, resp.Print(parseReply(message))
			remark("receive", "")
		default:
			step.Command, step.Reply = c.at.args, scenario.Waiting
		}
		s.steps = append(s.steps, step)
	}
	if m.fault != noFault {
		fault := s.race.Faults[m.fault]
		blank.Fault, blank.Text = string(fault.Kind), fault.Name()
		s.steps = append(s.steps, blank)
		remark(blank.Fault, strings.TrimSpace(fault.length()))
	}
}

// recordReplies writes what a move's replies were into the steps that sent their commands.
func (s *Stepper) recordReplies(m move) {
	for _, a := range s.server.arrived {
		i := len(s.steps) - 1
		for i >= 0 && (s.steps[i].Client != s.rules.seats[a.to].name || s.steps[i].Command == nil) {
			i--
		}
		if i < 0 || a.kind == redis.Push || s.steps[i].Reply != scenario.Waiting || s.steps[i].Later != "" {
			continue
		}
		step, reply := &s.steps[i], scenario.Closed
		if a.kind == redis.Reply {
			reply = resp.Print(parseReply(a.text))
		}
		if a.to == m.client {
			step.Reply = reply
		} else {
			step.Later = reply
		}
	}
}

func (s *Stepper) examine(standing standing) (err error) {
	s.violation, err = s.rules.violation(&s.world, standing, func(kind ViolationKind) (*Violation, error) {
		evidence := evidence{counters: s.world.counts.counters, results: resultsOf(&s.world), open: s.server.clone}
		violation, err := s.lab.assert(kind, &evidence)
		if s.reads = nil; violation != nil {
			s.reads = evidence.commands
		}
		return violation, err
	})
	return err
}

const (
	// lookAheadStates keeps LookAhead quick enough to follow every click.
	lookAheadStates = 3000
	// doubtStates lets it follow idle daemons about as far as a check does, once `finally` has failed.
	doubtStates = 3 * DefaultMaxDepth
)

// LookAhead searches a little way on for what no single state shows: that no ordering from here
// ends, or that the daemons have no more work and a finally assertion fails.
func (s *Stepper) LookAhead() error {
	atFirstRest := s.rules.atFirstRest(&s.world)
	if s.violation != nil || !atFirstRest && !slices.ContainsFunc(s.race.Programs, (*Program).mayLoop) {
		return nil
	}
	options := Options{NoReduction: true, MaxStates: lookAheadStates}
	if atFirstRest {
		if err := s.examine(over); err != nil {
			return err
		}
		if s.violation != nil {
			s.violation, s.reads, options.MaxStates = nil, nil, doubtStates
		}
	}
	search := NewSearch(s.race, options)
	defer search.Close()
	search.opening = &s.played
	for search.report == nil {
		if _, err := search.Advance(lookAheadStates); err != nil {
			return err
		}
	}
	f := search.violation
	if f == nil || !f.endless || f.state != 0 {
		return nil
	}
	if f.Kind != WaitsForEver {
		return s.examine(over)
	}
	s.violation = f.Violation
	return nil
}
