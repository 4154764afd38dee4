package session

import (
	"redlane/engine/journal"
	"redlane/engine/phrase"
	"redlane/engine/replica"
	"redlane/engine/wire"
)

// Open returns the session that wrote these records. With inStore, they are also what its store holds.
func Open(records []string, inStore bool, wall int64) (*Session, error) {
	loaded, err := replica.Load(records)
	if err != nil {
		return nil, err
	}
	s := &Session{replica: loaded.Replica, wall: wall}
	state := wire.NewReader(loaded.State)
	s.clock = journal.Clock{Last: state.Int(), Offset: state.Int(), Paused: state.Bool()}
	s.lastConn = journal.ConnID(state.Uint())
	if err := state.Err(); err != nil {
		return nil, err
	}
	switch {
	case loaded.Unconfirmed > 0:
		s.Notify(phrase.New("redlane was updated. Your data is kept, but the last {0} commands were run again and their result could not be confirmed. The history starts afresh.", loaded.Unconfirmed))
	case loaded.Upgraded:
		s.Notify(phrase.New("redlane was updated. Your data is kept, and the history starts afresh."))
	case inStore:
		s.stored.Assume(records)
	}
	return s, nil
}

// Head returns the record that Open needs beside those of the replica's History.
func (s *Session) Head() string {
	var w wire.Writer
	w.Int(s.clock.Last)
	w.Int(s.clock.Offset)
	w.Bool(s.clock.Paused)
	w.Uint(uint64(s.lastConn))
	return replica.Head(w.Bytes)
}

// Save returns what has changed since the last call. A room's data is never saved over the user's own.
func (s *Session) Save(idle bool) replica.Changes {
	if s.orderer != nil {
		return replica.Changes{}
	}
	if idle {
		s.replica.Idle()
	}
	return s.stored.Update(s.Head(), s.replica.History())
}
