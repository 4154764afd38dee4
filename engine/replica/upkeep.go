package replica

// Upkeep bounds what a history costs. A checkpoint falls due after work in proportion to the size of
// the last one, so its cost for each command is constant however much data there is. Only an observed
// replica has anyone to rewind it: it keeps a long history, with checkpoints close enough for a quick
// replay. Any other keeps just its last checkpoint and the entries since.

import (
	"slices"

	"redlane/engine/journal"
)

const (
	// HistorySteps is how many commands an observed replica keeps at least, within HistoryBytes.
	HistorySteps = 100_000
	// HistoryBytes bounds the records that an observed replica keeps before its last checkpoint.
	HistoryBytes = 128 << 20

	// A unit of work is an entry, or this much of its data: about one command of a pipeline.
	bytesPerWork = 32
	// The least work between checkpoints, and the bytes of a checkpoint that each unit pays for.
	observedWork, observedBytes     = 8 << 10, 64
	unobservedWork, unobservedBytes = 64 << 10, 4

	// slowScriptEntries is how many entries a script may run across and still be replayed in full for observers.
	slowScriptEntries = 128
)

type budget struct {
	work      int   // left until the next checkpoint
	sends     int   // Send entries since the last one
	stretches []int // sends between each pair of checkpoints, as far back as is known
	idle      bool  // the last checkpoint was not due, and the next replaces it
}

func (b *budget) charge(e *journal.Entry) {
	b.work -= 1 + len(e.Data)/bytesPerWork
	if e.Kind == journal.Send {
		b.sends++
	}
}

// resetBudget recounts the history after it was replaced or cut.
func (r *Replica) resetBudget() {
	r.budget = budget{work: r.allowance()}
	from := r.First()
	for _, checkpoint := range r.history.Checkpoints[1:] {
		r.budget.stretches = append(r.budget.stretches, r.countSends(from, indexOf(checkpoint)))
		from = indexOf(checkpoint)
	}
	for _, e := range r.Entries(from, r.next) {
		r.budget.charge(&e)
	}
	// A checkpoint soon after the one before it was made for being idle.
	if n := len(r.budget.stretches); n > 0 && slowFromOf(r.lastCheckpoint()) == from {
		r.budget.idle = from-indexOf(r.history.Checkpoints[n-1]) < r.allowance()
	}
}

func (r *Replica) countSends(from, to int) (sends int) {
	for _, e := range r.Entries(from, to) {
		if e.Kind == journal.Send {
			sends++
		}
	}
	return sends
}

func (r *Replica) lastCheckpoint() string {
	return r.history.Checkpoints[len(r.history.Checkpoints)-1]
}

func (r *Replica) allowance() int {
	size := len(r.lastCheckpoint())
	if r.observers != nil {
		return max(observedWork, size/observedBytes)
	}
	return max(unobservedWork, size/unobservedBytes)
}

// Idle brings the last checkpoint up to date, unless a script is running. Unlike the log, a checkpoint
// means the same to every later engine.
func (r *Replica) Idle() {
	if r.settled == r.next && indexOf(r.lastCheckpoint()) < r.next {
		r.checkpoint(r.next)
		r.budget.idle = true
	}
}

// maintain takes the checkpoint that is due. The last entry ended whatever started at index began.
func (r *Replica) maintain(began int) {
	slowFrom := r.next
	if r.next-began > slowScriptEntries {
		slowFrom = began
	}
	r.checkpoint(slowFrom)
	r.budget.work = r.allowance()
	r.trim()
}

func (r *Replica) checkpoint(slowFrom int) {
	state, _ := r.server.Checkpoint() // fails only while a script runs
	b, record := &r.budget, checkpointRecord(state, r.next, slowFrom)
	if b.idle {
		r.history.Checkpoints[len(r.history.Checkpoints)-1] = record
		b.stretches[len(b.stretches)-1] += b.sends
	} else {
		r.history.Checkpoints = append(r.history.Checkpoints, record)
		b.stretches = append(b.stretches, b.sends)
	}
	b.sends, b.idle = 0, false
}

// trim lets go of the oldest checkpoints that are not needed, and of the log before those that are.
func (r *Replica) trim() {
	h, b := &r.history, &r.budget
	oldest := len(h.Checkpoints) - 1
	for steps, size := 0, 0; r.observers != nil && oldest > 0 && steps < HistorySteps; oldest-- {
		from, to := h.Checkpoints[oldest-1], h.Checkpoints[oldest]
		size += len(from) + totalSize(h.Log[countUpTo(h.Log, indexOf(from)-1):countUpTo(h.Log, indexOf(to)-1)])
		if size > HistoryBytes {
			break
		}
		steps += b.stretches[oldest-1]
	}
	if oldest == 0 {
		return
	}
	h.Checkpoints = slices.Delete(h.Checkpoints, 0, oldest)
	b.stretches = b.stretches[oldest:]
	h.Log = slices.Delete(h.Log, 0, max(countUpTo(h.Log, r.First())-1, 0))
	r.forget(r.First())
}

func totalSize(records []string) (size int) {
	for _, record := range records {
		size += len(record)
	}
	return size
}
