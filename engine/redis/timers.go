package redis

import "container/heap"

// maxFiredAtOnce keeps an entry quick when a million keys share a deadline. The
// rest wait for the next entries, and a key that is looked up meanwhile expires then.
const maxFiredAtOnce = 2000

// An expirer is something with a deadline: a key, a blocked client or a pause.
type expirer interface {
	// expire must move or cancel the timer.
	expire()
}

type timer struct {
	due      int64
	sequence int64 // orders equal deadlines, whatever the heap's layout
	at       int
	owner    expirer
}

// timers holds every deadline, earliest first.
type timers struct {
	queue    timerHeap
	sequence int64
}

// set creates, moves or (with due 0) cancels a timer, and returns what its owner should keep.
func (ts *timers) set(t *timer, due int64, owner expirer) *timer {
	switch {
	case t != nil && t.due == due:
		return t
	case t != nil:
		heap.Remove(&ts.queue, t.at)
	}
	if due == 0 {
		return nil
	}
	ts.sequence++
	return ts.add(due, ts.sequence, owner)
}

func (ts *timers) add(due, sequence int64, owner expirer) *timer {
	t := &timer{due: due, sequence: sequence, owner: owner}
	heap.Push(&ts.queue, t)
	return t
}

func (ts *timers) next() (due int64, ok bool) {
	if len(ts.queue) == 0 {
		return 0, false
	}
	return ts.queue[0].due, true
}

func (ts *timers) anyDue(now int64) bool { return len(ts.queue) > 0 && ts.queue[0].due <= now }

func (ts *timers) fire(now int64) {
	for fired := 0; fired < maxFiredAtOnce && ts.anyDue(now); fired++ {
		ts.queue[0].owner.expire()
	}
}

func (ts *timers) fireAll(now int64) {
	for ts.anyDue(now) {
		ts.fire(now)
	}
}

type timerHeap []*timer

func (h timerHeap) Len() int { return len(h) }

func (h timerHeap) Less(i, j int) bool {
	return h[i].due < h[j].due || h[i].due == h[j].due && h[i].sequence < h[j].sequence
}

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].at, h[j].at = i, j
}

func (h *timerHeap) Push(item any) {
	t := item.(*timer)
	t.at = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return t
}
