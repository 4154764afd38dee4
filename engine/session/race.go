package session

// A race that is stepped by hand runs on an engine of its own, and the session's history is made
// a copy of that engine's journal, so that keys and timeline show it like anything typed. Checks
// and load runs are in race_jobs.go, and programs as real clients in race_live.go.

import (
	"errors"
	"slices"

	"redlane/engine/journal"
	"redlane/engine/phrase"
	"redlane/engine/race"
	"redlane/engine/redis"
	"redlane/engine/scenario"
)

type raceState struct {
	stepper *race.Stepper
	// plan is the moves played, and then those that were taken back or have yet to be stepped through.
	plan []race.Move
	// copied is how many of the history's entries are known to be the stepper's.
	copied int

	search     *race.Search
	simulation *race.Simulation
	live       liveRuns
}

func raceMethods() methods {
	return methods{
		"race.read":      handle((*Session).readRace),
		"race.open":      handle((*Session).openRace),
		"race.view":      handle((*Session).viewRace),
		"race.play":      handle((*Session).playRace),
		"race.seek":      handle((*Session).seekRace),
		"race.export":    handle((*Session).exportRace),
		"race.check":     handle((*Session).checkRace),
		"race.checkMore": handle((*Session).checkMore),
		"race.load":      handle((*Session).loadRace),
		"race.loadMore":  handle((*Session).loadMore),
		"race.startLive": handle((*Session).startLive),
		"race.stepLive":  handle((*Session).stepLive),
		"race.stopLive":  handle((*Session).stopLive),
	}
}

// RaceText is a scenario that holds a race. With no Variant, the schedule's is meant, or else the first.
type RaceText struct {
	Source  string `json:"source"`
	Variant string `json:"variant,omitempty"`
}

func (t RaceText) parse() (whole, variant *race.Race, err error) {
	if whole, err = race.Parse(t.Source); err == nil {
		variant, err = whole.Narrow(t.Variant)
	}
	return whole, variant, err
}

// A RaceProblem is a fault in a race's text. Line is 0 if it has no one place.
type RaceProblem struct {
	Line    int            `json:"line"`
	Message *phrase.Phrase `json:"message,omitempty"`
}

// raceProblem returns nil for no error.
func raceProblem(err error) *RaceProblem {
	if err == nil {
		return nil
	}
	problem := &RaceProblem{Message: AsPhrase(err)}
	if placed, ok := errors.AsType[*scenario.Error](err); ok {
		problem.Line = placed.Line
	}
	return problem
}

// A RaceOutline is what a race's text holds, unless it has a Problem.
type RaceOutline struct {
	Problem  *RaceProblem    `json:"problem,omitempty"`
	Scenario ScenarioOutline `json:"scenario"`
	// Programs are those of all variants.
	Programs []*race.Program `json:"programs,omitempty"`
	Variant  string          `json:"variant"`
	Variants []string        `json:"variants,omitempty"`
	// Settings are those of a load run, as a `load` block would give them.
	Settings map[string]string `json:"settings,omitempty"`
}

func (*Session) readRace(request RaceText) (RaceOutline, error) {
	whole, r, err := request.parse()
	if err != nil {
		return RaceOutline{Problem: raceProblem(err)}, nil
	}
	outline := RaceOutline{Scenario: outlineOf(r.File), Programs: whole.Programs, Variant: r.Variant, Settings: r.Load.Texts()}
	for _, v := range whole.Load.Variants {
		outline.Variants = append(outline.Variants, v.Name)
	}
	return outline, nil
}

// A RaceStage is the race that is being stepped. It has made Position of the Planned moves.
type RaceStage struct {
	race.View
	Position int          `json:"position"`
	Planned  int          `json:"planned"`
	Problem  *RaceProblem `json:"problem,omitempty"`
}

// openRace plays a race's set-up and schedule. That empties the engine, so the page calls it only on one that is not saved.
func (s *Session) openRace(request RaceText) (RaceStage, error) {
	if s.orderer != nil {
		return RaceStage{}, phrase.New("a room's history is everyone's, so a race cannot be stepped there")
	}
	_, r, err := request.parse()
	if err != nil {
		return RaceStage{Problem: raceProblem(err)}, nil
	}
	stepper, err := race.NewStepper(r)
	if err != nil {
		return RaceStage{Problem: raceProblem(err)}, nil
	}
	if s.race.stepper != nil {
		s.race.stepper.Close()
	}
	s.race.stepper, s.race.plan, s.race.copied = stepper, nil, 0
	if scheduled := r.ScheduledVariant(); scheduled == "" || scheduled == r.Variant {
		err = stepper.PlaySchedule()
	}
	return s.stage(err)
}

func (s *Session) openStepper() (*race.Stepper, error) {
	if s.race.stepper == nil {
		return nil, phrase.New("no race is open")
	}
	return s.race.stepper, nil
}

// RaceViewRequest asks for the race as it stood before the entry At, or with 0 for the present.
type RaceViewRequest struct {
	At int `json:"at"`
}

// viewRace follows a rewind of the history.
func (s *Session) viewRace(request RaceViewRequest) (RaceStage, error) {
	stepper, err := s.openStepper()
	if err != nil {
		return RaceStage{}, err
	}
	if next := s.replica.Next(); next < s.race.copied {
		return s.seekRace(RaceSeek{To: stepper.MovesBefore(next)})
	}
	position := len(stepper.Played())
	if request.At > 0 {
		position = stepper.MovesBefore(request.At)
	}
	return RaceStage{View: stepper.View(position), Position: position, Planned: len(s.race.plan)}, nil
}

func (s *Session) playRace(m race.Move) (RaceStage, error) {
	stepper, err := s.openStepper()
	if err != nil {
		return RaceStage{}, err
	}
	if !slices.Contains(stepper.Moves(), m) { // a second click, which crossed with the answer to the first
		return s.viewRace(RaceViewRequest{})
	}
	return s.stage(stepper.Play(m))
}

// RaceSeek asks for a position among the planned moves: To, plus the present one if Relative.
type RaceSeek struct {
	To       int  `json:"to"`
	Relative bool `json:"relative,omitempty"`
}

func (s *Session) seekRace(request RaceSeek) (RaceStage, error) {
	stepper, err := s.openStepper()
	if err != nil {
		return RaceStage{}, err
	}
	at := len(stepper.Played())
	if request.Relative {
		request.To += at
	}
	to := min(max(request.To, 0), len(s.race.plan))
	if to < at {
		err = stepper.Rewind(to)
		s.race.copied = min(s.race.copied, len(stepper.Journal()))
	}
	for ; at < to && err == nil; at++ {
		err = stepper.Play(s.race.plan[at])
	}
	return s.stage(err)
}

// stage brings the plan and the history up to date with the stepper, which has just moved or failed to.
func (s *Session) stage(failure error) (RaceStage, error) {
	state := &s.race
	played := state.stepper.Played()
	if failure == nil {
		_ = state.stepper.LookAhead() // a fault that it meets shows when the user gets there
	} else if err := state.stepper.Rewind(len(played)); err != nil {
		return RaceStage{}, err
	}
	if len(played) > len(state.plan) || !slices.Equal(played, state.plan[:len(played)]) {
		state.plan = played
	}
	if err := s.copyJournal(state.stepper.Journal()); err != nil {
		return RaceStage{}, err
	}
	stage, err := s.viewRace(RaceViewRequest{})
	stage.Problem = raceProblem(failure)
	return stage, err
}

func (s *Session) copyJournal(entries []journal.Entry) (err error) {
	from := min(s.race.copied, s.replica.Next())
	if from <= s.replica.First() {
		from, err = 0, s.replica.Reset(redis.New(redis.Options{}), 0)
	} else if from < s.replica.Next() {
		err = s.replica.Truncate(from)
	}
	for _, e := range entries[from:] {
		err = errors.Join(err, s.replica.Apply(e))
		s.lastConn = max(s.lastConn, e.Conn)
	}
	s.race.copied, s.clock = len(entries), journal.Clock{Last: entries[len(entries)-1].Time, Paused: true}
	s.Changed()
	return err
}

// RaceExport is the ordering so far, as the scenario with a schedule and as a transcript.
type RaceExport struct {
	Replay     string `json:"replay"`
	Transcript string `json:"transcript"`
}

func (s *Session) exportRace(None) (RaceExport, error) {
	stepper, err := s.openStepper()
	if err != nil {
		return RaceExport{}, err
	}
	transcript, err := stepper.Transcript()
	return RaceExport{stepper.Replay(), transcript}, err
}
