package replica

import (
	"slices"

	"redlane/engine/journal"
	"redlane/engine/phrase"
	"redlane/engine/redis"
)

// At returns an engine of the caller's own, as it stood before the entry at index. The caller closes it.
func (r *Replica) At(index int) (*redis.Server, error) {
	checkpoint, err := r.checkpointBefore(index)
	if err != nil {
		return nil, err
	}
	server, _, err := r.replay(checkpoint, index, nil)
	return server, err
}

// Truncate discards the entries from index on, so that the history can continue another way.
func (r *Replica) Truncate(index int) error {
	checkpoint, err := r.checkpointBefore(index)
	if err != nil {
		return err
	}
	server, settled, err := r.replay(checkpoint, index, r.observers)
	if err != nil {
		return err
	}
	r.replace(server)
	h := &r.history
	h.Checkpoints = slices.Delete(h.Checkpoints, countUpTo(h.Checkpoints, index), len(h.Checkpoints))

	// If a script is now running again, its entries go back to being unsettled.
	unsettled := r.list(settled, index)
	r.cutLog(settled)
	for _, e := range unsettled {
		r.write(&e)
		r.next++
	}
	r.resetBudget()
	r.revision++
	return nil
}

// Observe adds an observer, and replays the history for all of them.
func (r *Replica) Observe(o Observer) error {
	r.observers = append(r.observers, o)
	from := r.history.Checkpoints[0]
	for _, checkpoint := range r.history.Checkpoints[1:] {
		if slowFrom := slowFromOf(checkpoint); slowFrom < indexOf(checkpoint) {
			server, _, err := r.replay(from, slowFrom, r.observers)
			if err != nil {
				return err
			}
			r.skim(server, slowFrom, indexOf(checkpoint))
			server.Close()
			from = checkpoint
		}
	}
	server, _, err := r.replay(from, r.next, r.observers)
	if err != nil {
		return err
	}
	r.replace(server)
	r.resetBudget()
	return nil
}

// skim shows the observers a slow script without running it all again. If a client ended it, as with
// SCRIPT KILL, its slices were beside the point, and the last of each run of ticks is enough to move the
// clock. If it ended by itself there is no short way to its result, and they see only its start.
func (r *Replica) skim(server *redis.Server, from, to int) {
	entries := r.list(from, to)
	if entries[len(entries)-1].Kind == journal.Tick {
		applyObserved(server, r.observers, from, entries[0])
		return
	}
	for i, e := range entries {
		if e.Kind != journal.Tick || entries[i+1].Kind != journal.Tick {
			applyObserved(server, r.observers, from+i, e)
			server.Output().Reset()
		}
	}
}

func (r *Replica) checkpointBefore(index int) (string, error) {
	if index < r.First() || index > r.next {
		return "", phrase.New("that step is not in the history")
	}
	return r.history.Checkpoints[countUpTo(r.history.Checkpoints, index)-1], nil
}

// replay builds the engine as it stood before the entry at index to. It also returns the last index up
// to that one before which no script was running.
func (r *Replica) replay(checkpoint string, to int, observers []Observer) (server *redis.Server, settled int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			server, err = nil, phrase.New("the engine failed ({0})", cause)
		}
	}()
	server, err = redis.Restore(stateOf(checkpoint))
	if err != nil {
		return nil, 0, err
	}
	settled = indexOf(checkpoint)
	for _, o := range observers {
		o.Begin(server, settled)
	}
	for index, e := range r.Entries(settled, to) {
		applyObserved(server, observers, index, e)
		server.Output().Reset()
		if !server.Script().Running {
			settled = index + 1
		}
	}
	return server, settled, nil
}
