package session

// The methods that belong to no one feature: connections, faults, the clock and rewind.

import (
	"strconv"

	"redlane/engine/journal"
	"redlane/engine/phrase"
)

// maxJump keeps the engine's time far from where milliseconds overflow, or JavaScript rounds them.
const maxJump = 100 * 365 * 24 * 60 * 60 * 1000

func coreMethods() methods {
	return methods{
		"session.status":     handle((*Session).status),
		"session.digest":     handle((*Session).digest),
		"session.connect":    handle((*Session).connect),
		"session.disconnect": handle((*Session).disconnect),
		"session.dropAll":    submits(journal.DropAll),
		"session.restart":    submits(journal.Restart),
		"session.powerCut":   submits(journal.PowerCut),
		"session.rewind":     handle((*Session).rewind),
		"clock.pause":        handle((*Session).pauseClock),
		"clock.jump":         handle((*Session).jumpClock),
	}
}

// A ClockOrderer is an Orderer that lets this session move the clock.
type ClockOrderer interface {
	Paused() bool
	Pause(paused bool) error
	Jump(milliseconds int64) error
}

// Status is where a session stands.
type Status struct {
	Now    int64 `json:"now"` // the engine's time, in Unix milliseconds
	Paused bool  `json:"paused"`
	Alone  bool  `json:"alone"`
	First  int   `json:"first"` // the history holds the entries from First up to Next
	Next   int   `json:"next"`
}

func (s *Session) status(None) (Status, error) {
	paused := s.orderer == nil && s.clock.Paused
	if clock, ok := s.orderer.(ClockOrderer); ok {
		paused = clock.Paused()
	}
	return Status{Now: s.Now(), Paused: paused, Alone: s.orderer == nil, First: s.replica.First(), Next: s.replica.Next()}, nil
}

// digest returns the digest of the engine's whole state, in hexadecimal.
func (s *Session) digest(None) (string, error) {
	digest, err := s.replica.Server().Digest()
	return strconv.FormatUint(digest, 16), err
}

// ConnectRequest names the client of a new connection.
type ConnectRequest struct {
	Name string `json:"name"`
}

func (s *Session) connect(request ConnectRequest) (journal.ConnID, error) {
	return s.Connect(request.Name)
}

// DisconnectRequest names a connection to close.
type DisconnectRequest struct {
	Conn journal.ConnID `json:"conn"`
}

func (s *Session) disconnect(request DisconnectRequest) (None, error) {
	return None{}, s.Submit(journal.Entry{Kind: journal.Disconnect, Conn: request.Conn})
}

func submits(kind journal.Kind) Method {
	return handle(func(s *Session, _ None) (None, error) { return None{}, s.Submit(journal.Entry{Kind: kind}) })
}

// RewindRequest gives the index of the first entry to discard.
type RewindRequest struct {
	Index int `json:"index"`
}

// rewind continues from an earlier step. The clock goes back with it, so that a key has the time left
// that it had then.
func (s *Session) rewind(request RewindRequest) (None, error) {
	if s.orderer != nil {
		return None{}, phrase.New("a room's history is everyone's, so it cannot be rewound")
	}
	then := s.Now()
	for _, e := range s.replica.Entries(request.Index-1, request.Index+1) {
		then = e.Time
		break
	}
	if err := s.replica.Truncate(request.Index); err != nil {
		return None{}, err
	}
	s.clock.Last, s.clock.Offset = then, then-s.wall
	return None{}, nil
}

// PauseRequest stops the clock or lets it run.
type PauseRequest struct {
	Paused bool `json:"paused"`
}

func (s *Session) pauseClock(request PauseRequest) (None, error) {
	switch clock, ok := s.orderer.(ClockOrderer); {
	case ok:
		return None{}, clock.Pause(request.Paused)
	case s.orderer != nil:
		return None{}, fixedClock()
	case request.Paused:
		s.clock.Pause(s.wall)
	default:
		s.clock.Resume(s.wall)
	}
	s.Changed()
	return None{}, nil
}

// JumpRequest moves the clock ahead.
type JumpRequest struct {
	Milliseconds int64 `json:"milliseconds"`
}

func (s *Session) jumpClock(request JumpRequest) (None, error) {
	by := request.Milliseconds
	switch clock, ok := s.orderer.(ClockOrderer); {
	case by < 0 || by > maxJump:
		return None{}, phrase.New("the clock jumps only ahead, by at most 100 years")
	case ok:
		return None{}, clock.Jump(by)
	case s.orderer != nil:
		return None{}, fixedClock()
	}
	s.clock.Jump(s.wall, by)
	s.apply(journal.Entry{Kind: journal.Note, Data: journal.NoteText(journal.NoteAdvance, strconv.FormatInt(by, 10), "")})
	s.apply(journal.Entry{Kind: journal.Tick})
	return None{}, nil
}

func fixedClock() error { return phrase.New("this tab cannot move the clock") }
