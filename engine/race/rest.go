package race

// When a daemon counts as left waiting. One that polls never stops, so no single
// world says that an ordering is over; and waiting until the worlds repeat would
// let every key expire before `finally` could see it.
//
// So `finally` runs at each first rest: the first world after a change in which
// only daemons are left and none is ready. A failure there is only a doubt, as a
// daemon may yet wake and finish the work. It stands if the graph shows a way on
// to an end in which they do no more. A change that daemons go on making for
// ever, such as a heartbeat, is routine and no work, or the work would never be done.
// But a turn of routine that itself mends the failure, as refreshing a cache does, lifts the doubt.

import "strings"

// atRest reports whether only daemons are left, and none of them is ready.
func (r *rules) atRest(w *world) bool {
	for i := range w.clients {
		if c := &w.clients[i]; c.ready() || c.alive() && !r.seats[i].tree.program.Daemon {
			return false
		}
	}
	return true
}

func (r *rules) atFirstRest(w *world) bool { return r.watchesRests && !w.idling && r.atRest(w) }

// progress differs after a move that has changed a key, a counter or a result, or was a fault.
type progress struct {
	writes  int64
	counts  *tally
	faults  [maxFaultLines]uint8
	results int
}

func (r *rules) progress(w *world) progress {
	p := progress{writes: r.server.writes(), counts: w.counts, faults: w.faults}
	for i := range w.clients {
		if at := w.clients[i].at; at != nil && at.kind == returns && at.text != "" {
			p.results++
		}
	}
	return p
}

// A chore names a move that changes something. It leaves out the arguments, which may differ from turn to turn.
type chore struct {
	line    int
	command string
}

func choreOf(w *world, m move) chore {
	if m.client == theClock {
		return chore{}
	}
	at := w.clients[m.client].at
	if at.kind != sends {
		return chore{line: at.fileLine()}
	}
	return chore{at.fileLine(), strings.ToLower(at.args[0])}
}

// rests is what a search knows of the states in which only daemons are left.
type rests struct {
	doubts  []*finding      // the shortest first
	chores  map[int32]chore // by the index of the edge
	routine map[chore]bool
	ends    map[int32]bool
}

// noteTrap takes in states that lead only to one another, and reports whether daemons are left waiting there.
func (s *Search) noteTrap(trap []int32) (isEnd bool) {
	for _, id := range trap {
		if s.load(id); s.rules.atRest(&s.here) {
			s.ends[id], isEnd = true, true
		}
	}
	for _, id := range trap {
		for e := s.states[id].first; isEnd && e < s.states[id].last; e++ {
			if chore, changes := s.chores[e]; changes {
				s.routine[chore] = true
			}
		}
	}
	return isEnd
}

// A lead is a state on the way on from a doubt.
type lead struct {
	state int32
	// mendable is false once time may have hidden the failure: a key has expired, or `finally` has passed with no change.
	mendable bool
}

// settleDoubts returns the first doubt that stands, and the first that a limit has left open.
func (s *Search) settleDoubts() (stands, open *finding) {
	met := map[lead]bool{} // an earlier doubt has found no end beyond these
	for _, doubt := range s.doubts {
		for queue := []lead{{doubt.state, len(s.routine) > 0}}; len(queue) > 0; queue = queue[1:] {
			here, state := queue[0], &s.states[queue[0].state]
			s.load(here.state)
			onlyTimePasses := s.rules.atRest(&s.here)
			staysMendable := here.mendable && (!onlyTimePasses || !s.memo.expiresAKey(&s.here, s.rules.untilNextEvent(&s.here)))
			if here.mendable && s.rules.atFirstRest(&s.here) && s.finallyGives(here.state, true) {
				continue
			}
			if s.ends[here.state] {
				return doubt, open
			}
			if !state.visited && open == nil {
				open = doubt
			}
			for e := state.first; e < state.last; e++ {
				edge := s.edges[e]
				if chore, changes := s.chores[e]; edge.isFault() || changes && !s.routine[chore] {
					continue
				}
				if next := (lead{edge.to(), staysMendable && (!onlyTimePasses || s.finallyGives(edge.to(), false))}); !met[next] {
					met[next], queue = true, append(queue, next)
				}
			}
		}
	}
	return nil, open
}

// finallyGives reports whether `finally` surely passes in a state, or surely fails. If it cannot be run, it does neither.
func (s *Search) finallyGives(id int32, pass bool) bool {
	if s.lab.work > maxWork {
		return false
	}
	s.load(id)
	outcome, err := s.judge.ask(FinallyFailed, &s.here, s.groups)
	return err == nil && (outcome.violation == nil) == pass
}
