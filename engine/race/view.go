package race

import (
	"slices"
	"strconv"
)

// Shown is a variable or a counter, with its value as Lua would write it.
type Shown struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A View is a Stepper's state, for showing.
type View struct {
	// Clients are the first of ClientCount.
	Clients     []ClientView `json:"clients,omitempty"`
	ClientCount int          `json:"clientCount"`
	// Steps are the last of StepCount.
	Steps     []Step  `json:"steps,omitempty"`
	StepCount int     `json:"stepCount"`
	Counters  []Shown `json:"counters,omitempty"`
	// Faults says how many more of each may happen.
	Faults []Shown `json:"faults,omitempty"`
	// Time is in milliseconds, and NextEvent is how far the clock can move now, if it can.
	Time      int64 `json:"time"`
	NextEvent int64 `json:"nextEvent"`
	// Over says that no client has anything left to do.
	Over      bool       `json:"over"`
	Violation *Violation `json:"violation,omitempty"`
}

// A ClientView is one client's state.
type ClientView struct {
	Name    string `json:"name"`
	Program string `json:"program"`
	// State is ready, blocked, listening, sleeping, paused, returned, raised or crashed.
	State string `json:"state"`
	// Line is in the program. Text is what the client does there, or else its result or its error.
	Line int    `json:"line"`
	Text string `json:"text"`
	// Asleep is the milliseconds left of a sleep or a pause.
	Asleep int64   `json:"asleep"`
	Locals []Shown `json:"locals,omitempty"`
	// Moves are those that it can make or meet now.
	Moves []Move `json:"moves,omitempty"`
}

const (
	maxShownClients = 24
	maxShownSteps   = 200
)

// View returns the state of the race after that many moves. Only the present one offers any.
func (s *Stepper) View(moves int) View {
	at := &s.marks[min(moves, len(s.played))]
	v := View{
		ClientCount: len(s.world.clients), Steps: s.steps[max(at.steps-maxShownSteps, 0):at.steps], StepCount: at.steps,
		Counters: showCounters(at.world.counts.counters), Time: at.time,
	}
	var offered []Move
	if moves >= len(s.played) {
		offered, v.Over, v.Violation = s.Moves(), s.rules.standing(&s.world) == over, s.violation
	}
	for i := range at.world.clients {
		view := s.clientView(&at.world.clients[i], s.rules.seats[i])
		view.Moves = slices.DeleteFunc(slices.Clone(offered), func(m Move) bool { return m.Client != view.Name })
		v.Clients = append(v.Clients, view)
	}
	for i, f := range s.race.Faults {
		v.Faults = append(v.Faults, Shown{f.Name(), strconv.Itoa(f.Times - int(at.world.faults[i]))})
	}
	if slices.Contains(offered, Move{}) {
		v.NextEvent = s.rules.untilNextEvent(&s.world)
	}
	return v
}

func (s *Stepper) clientView(c *client, seat seat) ClientView {
	view := ClientView{Name: seat.name, Program: seat.tree.program.Name, State: "crashed", Asleep: c.asleep}
	if c.at == nil {
		return view
	}
	view.Line, view.Text, view.Locals = c.at.line, s.race.describe(c.at), c.at.locals
	switch {
	case c.at.kind == returns:
		view.State, view.Line, view.Text = "returned", 0, c.at.shown
	case c.at.kind == raises:
		view.State, view.Text = "raised", c.at.text
	case c.blocked:
		view.State = "blocked"
	case c.at.kind == sleeps:
		view.State = "sleeping"
	case c.asleep > 0:
		view.State = "paused"
	case c.ready():
		view.State = "ready"
	default:
		view.State = "listening"
	}
	return view
}

func showCounters(counters []Counter) []Shown {
	shown := make([]Shown, min(len(counters), maxListed))
	for i := range shown {
		shown[i] = Shown{counters[i].Name, formatNumber(counters[i].Value)}
	}
	return shown
}
