package session

// A loaded scenario is played into the session's own history, on a stopped clock, so that shells, keys
// and the timeline show it like anything typed. Its position is not kept apart from that history:
// each played step remembers the entry that it ended with, and counts as played while that entry is
// still there. So the timeline's rewind takes steps back without knowing of scenarios.

import (
	"sort"

	"redlane/engine/journal"
	"redlane/engine/phrase"
	"redlane/engine/redis"
	"redlane/engine/resp"
	"redlane/engine/scenario"
)

// maxStepsAtOnce keeps one call short, so that a long scenario can be watched and stopped.
const maxStepsAtOnce = 5000

type scenarioState struct {
	file   *scenario.File
	player scenario.Player
	played []playedStep
	last   journal.Entry // the latest entry of a step, or of the named scripts before them
}

// A playedStep is where the history stood after a step, and what came of it.
type playedStep struct {
	next        int
	last        journal.Entry
	now         int64
	manualTicks bool
	differences int              // up to and including this step
	result      *scenario.Result // unless it is just what the file says
}

func scenarioMethods() methods {
	return methods{
		"scenario.load":     handle((*Session).loadScenario),
		"scenario.seek":     handle((*Session).seekScenario),
		"scenario.move":     handle((*Session).moveScenario),
		"scenario.progress": handle((*Session).scenarioProgress),
		"scenario.steps":    handle((*Session).scenarioSteps),
		"scenario.commands": handle((*Session).scenarioCommands),
		"scenario.withBody": handle((*Session).scenarioWithBody),
		"scenario.check":    handle((*Session).checkScenario),
		"scenario.update":   handle((*Session).updateScenario),
		"scenario.readFile": handle((*Session).readScenarioFile),
		"scenario.openLink": handle((*Session).openScenarioLink),
		"scenario.link":     handle((*Session).linkScenario),
		"scenario.share":    handle((*Session).shareHistory),
	}
}

// loadScenario makes a file the session's scenario. Alone, that empties the engine, so the page
// calls it only on one that is not saved. In a room it changes nothing.
func (s *Session) loadScenario(request ScenarioText) (ScenarioOutline, error) {
	file, err := scenario.Parse(request.Source)
	if err != nil {
		return ScenarioOutline{}, err
	}
	s.scenario = scenarioState{file: file}
	if s.orderer == nil {
		err = s.restartScenario()
	}
	return outlineOf(file), err
}

func (s *Session) restartScenario() error {
	if err := s.replica.Reset(redis.New(redis.Options{}), 0); err != nil {
		return err
	}
	file := s.scenario.file
	s.scenario = scenarioState{file: file}
	s.clock = journal.Clock{Last: scenario.Start, Paused: true}
	if len(file.Steps) > 0 && file.Steps[0].Kind == scenario.Clock {
		s.clock.Last = file.Steps[0].Amount
	}
	for _, b := range file.Blocks {
		if b.Kind == scenario.Script {
			name := b.Words[2]
			s.apply(journal.Entry{Kind: journal.Note, Data: journal.NoteText(journal.NoteScript, name, file.Scripts[name])})
		}
	}
	return nil
}

// ScenarioProgress says how far a scenario has been played.
type ScenarioProgress struct {
	Position    int `json:"position"`
	Differences int `json:"differences"`
}

// scenarioProgress forgets the steps that a rewind has taken back.
func (s *Session) scenarioProgress(None) (ScenarioProgress, error) {
	played := s.scenario.played
	if n := len(played); n > 0 && !s.stillPlayed(&played[n-1]) {
		played = played[:sort.Search(n, func(i int) bool { return !s.stillPlayed(&played[i]) })]
		s.scenario.played = played
	}
	if len(played) == 0 {
		return ScenarioProgress{}, nil
	}
	return ScenarioProgress{len(played), played[len(played)-1].differences}, nil
}

// scenarioHoldsClock reports whether the last thing to happen was a scenario's step. Then the engine
// gets no ticks, even for a long script, or replies would depend on how fast the user steps.
func (s *Session) scenarioHoldsClock() bool {
	played := s.scenario.played
	return s.clock.Paused && len(played) > 0 && played[len(played)-1].next == s.replica.Next()
}

func (s *Session) stillPlayed(p *playedStep) bool {
	if p.next > s.replica.Next() || p.now > s.clock.Last {
		return false
	}
	for _, e := range s.replica.Entries(p.next-1, p.next) {
		return e == p.last
	}
	return true // older than the history
}

// ScenarioSeek asks for a position, in steps played.
type ScenarioSeek struct {
	To int `json:"to"`
}

// seekScenario goes back by rewinding, and ahead by playing. It may stop short of a position far ahead.
func (s *Session) seekScenario(request ScenarioSeek) (ScenarioProgress, error) {
	file, err := s.loadedScenario()
	if err != nil {
		return ScenarioProgress{}, err
	}
	if s.orderer != nil {
		return ScenarioProgress{}, phrase.New("a room's history is everyone's, so a scenario cannot be played or rewound there")
	}
	progress, _ := s.scenarioProgress(None{})
	to := min(max(request.To, 0), len(file.Steps))
	if to < progress.Position || to == 0 {
		err = s.rewindScenario(to)
	}
	if from := len(s.scenario.played); err == nil && from < to {
		err = s.playScenario(file.Steps[from:min(to, from+maxStepsAtOnce)])
	}
	s.Changed()
	progress, _ = s.scenarioProgress(None{})
	return progress, err
}

// ScenarioMove asks for so many commands or faults to be played, or if negative taken back.
type ScenarioMove struct {
	By int `json:"by"`
	// Until is the end of a block. The move stops there, and goes there if no command is left before it.
	Until int `json:"until,omitempty"`
}

func (s *Session) moveScenario(request ScenarioMove) (ScenarioProgress, error) {
	file, err := s.loadedScenario()
	if err != nil {
		return ScenarioProgress{}, err
	}
	progress, _ := s.scenarioProgress(None{})
	steps := file.Steps
	if request.Until > progress.Position && request.Until < len(steps) {
		steps = steps[:request.Until]
	}
	return s.seekScenario(ScenarioSeek{scenario.Move(steps, progress.Position, request.By)})
}

func (s *Session) loadedScenario() (*scenario.File, error) {
	if s.scenario.file == nil {
		return nil, phrase.New("no scenario is open")
	}
	return s.scenario.file, nil
}

// rewindScenario goes back to a position, or to the start if the history no longer reaches there.
func (s *Session) rewindScenario(to int) error {
	state := &s.scenario
	if to == 0 || state.played[to-1].next <= s.replica.First() {
		return s.restartScenario()
	}
	state.played = state.played[:to]
	s.clock = journal.Clock{Last: state.played[to-1].now, Paused: true}
	return s.replica.Truncate(state.played[to-1].next)
}

func (s *Session) playScenario(steps []scenario.Step) error {
	state := &s.scenario
	s.clock.Pause(s.wall)
	engine := scenario.NewEngineOn(scenarioHost{s}, s.clock.Last, s.clientConns())
	state.player.Target = engine
	var p playedStep
	if n := len(state.played); n > 0 {
		p = state.played[n-1]
	}
	engine.ManualTicks = p.manualTicks
	for _, e := range s.replica.Entries(s.replica.Next()-1, s.replica.Next()) {
		state.last = e
	}
	for i := range steps {
		result, err := state.player.Step(&steps[i])
		if err != nil {
			s.Skipped(err)
			return err
		}
		s.clock.Last = engine.Now
		p = playedStep{s.replica.Next(), state.last, engine.Now, engine.ManualTicks, p.differences, nil}
		if result.Differs {
			p.differences++
		}
		if result.Differs || result.Hint != nil || !result.Checked && len(result.Actual.Lines()) > 0 {
			p.result = new(result)
		}
		state.played = append(state.played, p)
	}
	return nil
}

// clientConns finds the open connection of each client.
func (s *Session) clientConns() map[string]journal.ConnID {
	conns := map[string]journal.ConnID{}
	for _, lane := range s.Timeline().Lanes() {
		if _, open := s.replica.Server().Conn(lane.Conn); open {
			conns[lane.Name] = lane.Conn
		}
	}
	return conns
}

// scenarioHost lets a scenario write the session's journal, with its own stamps.
type scenarioHost struct{ *Session }

func (h scenarioHost) Server() *redis.Server { return h.replica.Server() }

func (h scenarioHost) Apply(e journal.Entry) ([]byte, []redis.Span, error) {
	earlier := len(h.Server().Output().Spans)
	err := h.replica.Apply(e)
	h.scenario.last, h.clock.Last = e, e.Time
	output := h.Server().Output()
	return output.Bytes, output.Spans[earlier:], err
}

// A ScenarioCommand is a line for a shell.
type ScenarioCommand struct {
	Client string `json:"client"`
	Text   string `json:"text"`
}

// scenarioCommands returns the commands among some steps. In a room, the page types them into its shells.
func (s *Session) scenarioCommands(request ScenarioRange) ([]ScenarioCommand, error) {
	file, err := s.loadedScenario()
	if err != nil {
		return nil, err
	}
	var commands []ScenarioCommand
	from, to := request.within(file)
	for _, step := range file.Steps[from:to] {
		if step.Kind == scenario.Send {
			commands = append(commands, ScenarioCommand{step.Client, resp.QuoteArgs(step.Args)})
		}
	}
	return commands, nil
}
