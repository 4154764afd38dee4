// Package replica applies a journal to an engine and keeps its recent history: a log of entries, and
// checkpoints among them. Any state in that history is a checkpoint plus a replay, which gives rewind,
// reload, and recovery from an entry that makes the engine panic.
package replica

import (
	"redlane/engine/journal"
	"redlane/engine/phrase"
	"redlane/engine/redis"
	"redlane/engine/store"
)

// A Replica is an engine with its history. Entries are numbered by an index that counts up from 0.
type Replica struct {
	server    *redis.Server
	history   History
	tail      []byte // the log's last record, while it is being written
	next      int    // the index of the next entry
	settled   int    // the last index before which no script was running
	revision  int
	observers []Observer
	budget    budget
}

// History holds a replica's records, each list oldest first. It lacks the entries since the start of
// a script that is still running, so whoever loads it never inherits a runaway script.
type History struct {
	Checkpoints []string
	Log         []string
}

// An Observer follows a replica's history: as it is written, and as it is replayed after a reload or
// a rewind. It must not change the replica.
type Observer interface {
	// Begin says that there is a new engine, which stands before the entry at index. Whatever the
	// observer holds from that entry on is void. The entries from index follow. A replay may leave
	// out some of those across which a slow script ran, and then begins again after them.
	Begin(server *redis.Server, index int)
	// Before announces an entry. Its Data stays valid.
	Before(index int, e journal.Entry)
	// After gives the spans that the entry produced. Both slices are valid only during the call.
	After(bytes []byte, spans []redis.Span)
	// Forget says that the entries before index have left the history.
	Forget(index int)
}

// New returns a replica of an empty engine.
func New(options redis.Options) *Replica {
	r := &Replica{}
	_ = r.Reset(redis.New(options), 0) // fails only while a script runs
	return r
}

// Reset discards the history, and begins another at index from server, which the replica takes over.
// It fails if a script is running there.
func (r *Replica) Reset(server *redis.Server, index int) error {
	state, err := server.Checkpoint()
	if err != nil {
		return err
	}
	r.history = History{Checkpoints: []string{checkpointRecord(state, index, index)}}
	r.tail = nil
	r.next, r.settled = index, index
	r.resetBudget()
	r.forget(index)
	r.replace(server)
	for _, o := range r.observers {
		o.Begin(server, index)
	}
	r.revision++
	return nil
}

// Server returns the engine, for reading its Output and its views. Any change to the replica may replace it.
func (r *Replica) Server() *redis.Server { return r.server }

// History returns the replica's own records, which change as it does.
func (r *Replica) History() *History { return &r.history }

// First returns the index of the oldest entry in the history.
func (r *Replica) First() int { return indexOf(r.history.Checkpoints[0]) }

// Next returns the index that the next entry will have.
func (r *Replica) Next() int { return r.next }

// Revision grows with every change.
func (r *Replica) Revision() int { return r.revision }

// Close releases the engine.
func (r *Replica) Close() { r.server.Close() }

// Apply logs a copy of the entry and applies it. If the engine panics, the replica goes back to the
// state before the entry, or before the script that was running, and Apply returns the error. Some
// replies will then never come, so the caller should go on with a DropAll.
func (r *Replica) Apply(e journal.Entry) (err error) {
	output := r.server.Output()
	bytes, spans := len(output.Bytes), len(output.Spans)
	defer func() {
		if cause := recover(); cause != nil {
			output.Bytes, output.Spans = output.Bytes[:bytes], output.Spans[:spans]
			err = r.undo(cause)
		}
	}()
	r.ApplyOrDie(&e)
	return nil
}

// ApplyOrDie is Apply for a caller that can start again from the History, and lets a panic through. It
// points the entry's Data at the log's copy.
func (r *Replica) ApplyOrDie(e *journal.Entry) {
	r.revision++
	r.write(e)
	if r.observers == nil {
		r.server.Apply(*e)
	} else {
		applyObserved(r.server, r.observers, r.next, *e)
	}
	r.next++
	r.budget.charge(e)
	if r.server.Script().Running {
		return
	}
	r.history.Log[len(r.history.Log)-1] = store.View(r.tail)
	began := r.settled
	r.settled = r.next
	if r.budget.work <= 0 || r.next-began > slowScriptEntries {
		r.maintain(began)
	}
}

func applyObserved(server *redis.Server, observers []Observer, index int, e journal.Entry) {
	for _, o := range observers {
		o.Before(index, e)
	}
	output := server.Output()
	earlier := len(output.Spans)
	server.Apply(e)
	for _, o := range observers {
		o.After(output.Bytes, output.Spans[earlier:])
	}
}

func (r *Replica) undo(cause any) error {
	if err := r.Truncate(r.settled); err != nil {
		panic(err) // the history itself is bad, and there is no state to go on from
	}
	return phrase.New("the engine failed ({0})", cause)
}

// replace puts server in the engine's place, with any output that is still unread.
func (r *Replica) replace(server *redis.Server) {
	if r.server != nil {
		unread, output := r.server.Output(), server.Output()
		output.Bytes, output.Spans = unread.Bytes, unread.Spans
		r.server.Close()
	}
	r.server = server
}

func (r *Replica) forget(index int) {
	for _, o := range r.observers {
		o.Forget(index)
	}
}
