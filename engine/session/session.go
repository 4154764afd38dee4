// Package session is what the page and the JS API talk to: one replica, and whatever orders its
// entries. Alone, the session stamps them itself; in a room an Orderer does.
//
// There are two ways in. Send is the hot path, for bytes of RESP. Ask is for everything else: a method
// name and JSON, from a table to which each feature adds a file. Every way in takes the wall time, as
// the engine reads no clock.
package session

import (
	"strconv"
	"strings"

	"redlane/engine/journal"
	"redlane/engine/phrase"
	"redlane/engine/redis"
	"redlane/engine/replica"
)

// A Session is one engine, as its page sees it.
type Session struct {
	replica  *replica.Replica
	orderer  Orderer // nil while alone
	clock    journal.Clock
	lastConn journal.ConnID
	wall     int64 // the wall time of the current call
	changes  int
	mail     Mail
	methods  methods
	stored   replica.Stored

	shell    shellState
	timeline timelineState
	scenario scenarioState
	race     raceState
	room     roomState
}

// An Orderer decides the order and the stamps of a session's entries, and applies them to its replica.
type Orderer interface {
	// Submit takes an entry that has no stamp yet.
	Submit(e journal.Entry) error
	// HangUp closes a connection whose input was refused, and tells its client why.
	HangUp(conn journal.ConnID, cause error)
	// NewConn returns an ID for a Connect entry.
	NewConn() journal.ConnID
	// Now returns the engine's time.
	Now(wall int64) int64
	// Wake returns the wall time at which it wants a Tick. It is asked after every call into the session.
	Wake(wall int64) (at int64, ok bool)
	Tick(wall int64)
	// Receive takes a message that the page delivered. Session.Post sends one back.
	Receive(message []byte) error
}

// Mail is what a session has to tell its page unasked.
type Mail struct {
	Posts   [][]byte
	Notices []*phrase.Phrase
}

// New returns a session with an empty engine.
func New(wall int64) *Session {
	s := &Session{replica: replica.New(redis.Options{}), wall: wall}
	s.apply(journal.Entry{Kind: journal.Seed, Data: strconv.FormatInt(wall, 10)})
	return s
}

// Replica returns the session's replica, which is the same for all its life.
func (s *Session) Replica() *replica.Replica { return s.replica }

// SetOrderer hands the ordering of entries to a room, or with nil takes it back.
func (s *Session) SetOrderer(o Orderer) {
	s.orderer = o
	s.Changed()
}

// Observe has o follow the history, from its start.
func (s *Session) Observe(o replica.Observer) {
	if err := s.replica.Observe(o); err != nil {
		s.Notify(phrase.New("The history could not be replayed: {0}.", err))
	}
}

// SetWall gives the wall time, in Unix milliseconds, to the calls that follow.
func (s *Session) SetWall(wall int64) { s.wall = wall }

// Now returns the engine's time.
func (s *Session) Now() int64 {
	if s.orderer != nil {
		return s.orderer.Now(s.wall)
	}
	return s.clock.Stamp(s.wall)
}

// Submit enters e in the journal: at once while alone, and later in a room.
func (s *Session) Submit(e journal.Entry) error {
	if s.orderer != nil {
		return s.orderer.Submit(e)
	}
	if e.Kind == journal.Connect {
		s.lastConn = max(s.lastConn, e.Conn)
	}
	s.apply(e)
	return nil
}

// Send submits bytes from a connection. It keeps no reference to them. If a room refuses them, the
// connection is closed, so that its client does not wait for ever.
func (s *Session) Send(conn journal.ConnID, data string) {
	if s.orderer == nil {
		// The page replaces a wasm that dies, and guarding against it here would take a twentieth of a GET.
		s.replica.ApplyOrDie(&journal.Entry{Kind: journal.Send, Conn: conn, Time: s.clock.Stamp(s.wall), Data: data})
		return
	}
	if err := s.orderer.Submit(journal.Entry{Kind: journal.Send, Conn: conn, Data: strings.Clone(data)}); err != nil {
		s.orderer.HangUp(conn, err)
	}
}

func (s *Session) apply(e journal.Entry) {
	e.Time = s.clock.Stamp(s.wall)
	if err := s.replica.Apply(e); err != nil {
		s.Skipped(err)
	}
}

// Skipped goes on after the engine failed at an entry and was put back without it.
func (s *Session) Skipped(cause error) {
	s.Notify(phrase.New("The last command was undone: {0}. The data is kept, and every connection was closed.", cause))
	_ = s.replica.Apply(journal.Entry{Kind: journal.DropAll, Time: s.Now()}) // undone in its turn, if it fails
}

// NewConn returns an ID for a Connect entry.
func (s *Session) NewConn() journal.ConnID {
	if s.orderer != nil {
		return s.orderer.NewConn()
	}
	s.lastConn++
	return s.lastConn
}

// Connect opens a connection for a client of that name.
func (s *Session) Connect(name string) (journal.ConnID, error) {
	conn := s.NewConn()
	return conn, s.Submit(journal.Entry{Kind: journal.Connect, Conn: conn, Data: name})
}

// Wake returns the wall time at which Tick has something to do.
func (s *Session) Wake() (at int64, ok bool) {
	if s.orderer != nil {
		return s.orderer.Wake(s.wall)
	}
	if at, ok = s.replica.Server().NextTick(); !ok || s.scenarioHoldsClock() {
		return 0, false
	}
	if s.scriptOutrunsPause() {
		return s.wall, true
	}
	wait, ok := s.clock.Until(s.wall, at)
	return s.wall + wait, ok
}

// Tick lets the engine do what has fallen due.
func (s *Session) Tick() {
	if s.orderer != nil {
		s.orderer.Tick(s.wall)
	} else if at, ok := s.Wake(); ok && at <= s.wall {
		if s.scriptOutrunsPause() {
			due, _ := s.replica.Server().NextTick()
			s.clock.Jump(s.wall, due-s.clock.Last)
		}
		s.apply(journal.Entry{Kind: journal.Tick})
	}
}

// scriptOutrunsPause reports whether a long script is running on a paused clock. It uses up time even
// so, or it could neither end nor be killed.
func (s *Session) scriptOutrunsPause() bool {
	return s.clock.Paused && s.replica.Server().Script().Running
}

// Receive passes a message from the page to the Orderer.
func (s *Session) Receive(message []byte) {
	if s.orderer == nil {
		return // it crossed with leaving the room
	}
	if err := s.orderer.Receive(message); err != nil {
		s.Notify(AsPhrase(err))
	}
}

// Post sends a message of the Orderer's to the page.
func (s *Session) Post(message []byte) { s.mail.Posts = append(s.mail.Posts, message) }

// Notify has the page tell its user something.
func (s *Session) Notify(notice *phrase.Phrase) { s.mail.Notices = append(s.mail.Notices, notice) }

// HasMail reports whether TakeMail would return anything.
func (s *Session) HasMail() bool { return s.mail.Posts != nil || s.mail.Notices != nil }

// TakeMail returns what was posted and notified since it was last called.
func (s *Session) TakeMail() Mail {
	mail := s.mail
	s.mail = Mail{}
	return mail
}

// Changed tells the page of a change that is not in the journal.
func (s *Session) Changed() { s.changes++ }

// Revision grows whenever the page should look again.
func (s *Session) Revision() int { return s.changes + s.replica.Revision() }
