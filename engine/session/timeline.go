package session

// The timeline, and the past states that its steps lead to. It is built when it is first asked
// for, so a session that only the JS API uses pays nothing for it.

import (
	"redlane/engine/phrase"
	"redlane/engine/redis"
	"redlane/engine/timeline"
)

const (
	// maxWindow is the most steps, keys or elements that one answer holds.
	maxWindow = 5000
	// A view that moves ahead by up to maxStride entries replays them, and needs no checkpoint.
	maxStride = 10_000
)

type timelineState struct {
	*timeline.Timeline
	session *Session

	// The engine before the entry at pastIndex, kept as every view asks for the same one.
	past      *redis.Server
	pastIndex int
}

func timelineMethods() methods {
	return methods{
		"timeline.window": handle((*Session).timelineWindow),
		"timeline.step":   handle((*Session).timelineStep),
	}
}

// Timeline returns the steps of the session's history.
func (s *Session) Timeline() *timeline.Timeline {
	if s.timeline.Timeline == nil {
		s.timeline = timelineState{Timeline: timeline.New(), session: s}
		s.Observe(&s.timeline)
	}
	return s.timeline.Timeline
}

func (t *timelineState) Begin(server *redis.Server, index int) {
	t.Timeline.Begin(server, index)
	t.dropPast()
	t.session.shell.links = nil
}

func (t *timelineState) After(bytes []byte, spans []redis.Span) {
	t.Timeline.After(bytes, spans)
	t.session.shell.countReplies(spans)
}

func (t *timelineState) dropPast() {
	if t.past != nil {
		t.past.Close()
	}
	t.past, t.pastIndex = nil, 0
}

// A Moment is the entry before which a view looks. 0 is the present, as is an entry that has left the history.
type Moment struct {
	At int `json:"at"`
}

func (s *Session) isPast(m Moment) bool {
	return m.At > 0 && m.At >= s.replica.First() && m.At < s.replica.Next()
}

func (s *Session) serverAt(m Moment) (*redis.Server, error) {
	s.Timeline()
	t := &s.timeline
	if !s.isPast(m) {
		t.dropPast()
		return s.replica.Server(), nil
	}
	if t.past != nil && t.pastIndex < m.At && m.At-t.pastIndex <= maxStride {
		for index, e := range s.replica.Entries(t.pastIndex, m.At) {
			t.past.Apply(e)
			t.past.Output().Reset()
			t.pastIndex = index + 1
		}
	}
	if m.At != t.pastIndex {
		t.dropPast()
		server, err := s.replica.At(m.At)
		if err != nil {
			return nil, err
		}
		t.past, t.pastIndex = server, m.At
	}
	return t.past, nil
}

// WindowRequest asks for Count of the steps that Filter picks: from the position From, or the
// last ones if that is negative, or those around the step whose ID is Around.
type WindowRequest struct {
	Filter timeline.Filter `json:"filter"`
	From   int             `json:"from"`
	Count  int             `json:"count"`
	Around int             `json:"around,omitempty"`
}

// TimelineWindow is a stretch of the timeline.
type TimelineWindow struct {
	timeline.Window
	Around int      `json:"around"` // as requested
	Epoch  int      `json:"epoch"`
	Lanes  []string `json:"lanes,omitempty"` // every client, in order of appearance
}

func (s *Session) timelineWindow(request WindowRequest) (TimelineWindow, error) {
	t, count := s.Timeline(), min(request.Count, maxWindow)
	if request.Around > 0 {
		request.From = max(t.Position(request.Filter, request.Around)-count/2, 0)
	}
	answer := TimelineWindow{Window: t.Window(request.Filter, request.From, count), Around: request.Around, Epoch: t.Epoch()}
	for _, lane := range t.Lanes() {
		answer.Lanes = append(answer.Lanes, lane.Name)
	}
	return answer, nil
}

// StepRequest names a step.
type StepRequest struct {
	ID int `json:"id"`
}

func (s *Session) timelineStep(request StepRequest) (timeline.Step, error) {
	step, ok := s.Timeline().Whole(request.ID)
	if !ok {
		return step, phrase.New("that step is not in the history")
	}
	return step, nil
}
