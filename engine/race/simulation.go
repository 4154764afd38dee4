package race

// A load run is one ordering, picked by a simulated network. Every client is a
// program and a connection; a command travels to Redis, waits its turn at the one
// thread there, runs, and its reply travels back. All of that is events in a
// queue, in microseconds, so the same settings always give the same figures.

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"redlane/engine/journal"
	"redlane/engine/phrase"
	"redlane/engine/redis"
	"redlane/engine/resp"
)

const (
	// maxLoadSteps ends a run in which clients retry for ever.
	maxLoadSteps = 10_000_000
	// quietTime is how long daemons may go on after the last change, once all other clients are done.
	quietTime = 10_000_000
)

// A Simulation is a load run of one variant, made a batch of events at a time.
type Simulation struct {
	race     *Race
	settings Settings
	lab      *lab
	engine   *engine
	random   *rand.PCG
	epoch    int64 // the engine's time at the start, in milliseconds

	clients   []simClient
	clientOf  map[journal.ConnID]*simClient
	events    eventQueue
	now       int64
	busyUntil int64 // when Redis will have run all that it has been sent
	working   int   // the clients that are neither done nor daemons

	counters []Counter
	results  []string
	changed  inputs // since `always` last ran
	watched  inputs // what it read then
	quiet    struct {
		since    int64
		commands int
		// judged says that `finally` has run since, and failure is what came of it.
		judged  bool
		failure *Failure
	}
	steps  int
	report LoadReport
}

type simClient struct {
	seat
	index        int
	at           *point
	conn         journal.ConnID
	began, ended int64
	inbox        []string
	lastArrival  int64 // what Redis sends arrives in order
	listening    bool  // it is in receive(), and the inbox was empty
	blocked      bool
	tried        []*point // its commands since its last retry
	event        event    // a client waits for one thing at a time, messages apart
}

// NewSimulation plays the set-up. Close the simulation when done.
func NewSimulation(r *Race, settings Settings) (*Simulation, error) {
	r, err := r.scaled(settings.Clients)
	if err != nil {
		return nil, err
	}
	e, _, err := setUp(r, false)
	if err != nil {
		return nil, err
	}
	s := &Simulation{
		race: r, settings: settings, lab: newLab(r, forgetRandom, loadRuns), engine: e, epoch: e.now,
		random: rand.NewPCG(uint64(settings.Seed), 0), clientOf: map[journal.ConnID]*simClient{},
		changed: readsAnything, watched: readsAnything,
	}
	s.lab.seed = settings.Seed
	makeRoomForAll(e)
	seats := s.lab.seats
	s.clients, s.results = make([]simClient, len(seats)), make([]string, len(seats))
	for i, seat := range seats {
		c := &s.clients[i]
		*c = simClient{seat: seat, index: i, at: seat.tree.root}
		if !seat.tree.program.Daemon {
			c.began = s.upTo(settings.Spread)
			s.working++
		}
		s.events.push(&c.event, event{kind: resumes, client: c, at: c.began})
	}
	return s, nil
}

// makeRoomForAll raises Redis's usual maxclients, which leaves no room for the set-up and the assertions beside the largest run.
func makeRoomForAll(e *engine) {
	if e.server.Config("maxclients") == strconv.Itoa(MaxClients) {
		conn := e.connect("")
		e.write(journal.Send, conn, resp.Command("CONFIG", "SET", "maxclients", strconv.Itoa(2*MaxClients)))
		e.write(journal.Disconnect, conn, "")
	}
}

// Simulate runs a simulation to its end.
func Simulate(r *Race, settings Settings) (*LoadReport, error) {
	s, err := NewSimulation(r, settings)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	for {
		if report, err := s.Advance(1 << 20); report != nil || err != nil {
			return report, err
		}
	}
}

// Close releases the engine and the programs.
func (s *Simulation) Close() {
	s.lab.close()
	s.engine.server.Close()
}

// LoadProgress says how far a load run has come.
type LoadProgress struct {
	Clients  int `json:"clients"`
	Working  int `json:"working"`
	Commands int `json:"commands"`
}

// Progress returns how far the run has come.
func (s *Simulation) Progress() LoadProgress {
	return LoadProgress{Clients: len(s.clients), Working: s.working, Commands: s.report.Commands}
}

// Advance handles up to that many events. It returns the report at the end, and nil before.
func (s *Simulation) Advance(events int) (*LoadReport, error) {
	for range events {
		if err := s.checkAlways(); err != nil {
			return nil, err
		}
		switch {
		case s.steps > maxLoadSteps:
			s.report.Stopped = phrase.New("the limit of {0} steps in one ordering came first", maxLoadSteps)
		case s.lab.bytes > DefaultMaxMemory:
			s.report.Stopped = phrase.New("the limit of {0} MB of memory came first", DefaultMaxMemory>>20)
		case s.lab.work > maxWork:
			s.report.Stopped = phrase.New("the limit of about {0} Lua instructions came first", maxWork*instructionsPerWork)
		}
		if s.report.Stopped != nil || s.isOver() {
			return s.conclude()
		}
		if err := s.handleNext(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (s *Simulation) isOver() bool {
	if s.events.empty() && !s.engine.timers().mayWake {
		return true
	}
	return s.working == 0 && s.now > s.quiet.since+quietTime
}

func (s *Simulation) handleNext() error {
	if at, ok := s.engine.server.NextTick(); ok && (s.events.empty() || (at-s.epoch)*1000 <= s.events.next()) {
		if err := s.checkFinally(); err != nil {
			return err
		}
		s.now = max(s.now, (at-s.epoch)*1000)
		s.engine.advance(max(at-s.engine.now, 0))
		s.changed |= readsRedis
		s.dispatchOutput()
		return nil
	}
	e := s.events.pop()
	c := e.client
	switch s.now = e.at; e.kind {
	case reachesRedis:
		s.queueAtRedis(c)
	case runs:
		return s.run(c)
	case bringsMessage:
		c.inbox = append(c.inbox, e.text)
		if c.listening {
			return s.act(c)
		}
	case resumes:
		if err := s.resume(c, e.text); err != nil {
			return err
		}
		return s.act(c)
	}
	return nil
}

func (s *Simulation) resume(c *simClient, reply string) (err error) {
	s.steps++
	c.at, err = c.tree.after(c.at, reply, c.id)
	return err
}

// act starts what a client's program does next.
func (s *Simulation) act(c *simClient) error {
	next := event{kind: resumes, client: c, at: s.now}
	switch c.at.kind {
	case sends:
		s.noteRetry(c)
		if c.at.pipelined && !c.at.opensPipeline { // it came with the command before it
			s.queueAtRedis(c)
			return nil
		}
		next.kind, next.at = reachesRedis, s.now+s.trip()
	case counts:
		s.counters, next.text = addTo(s.counters, c.at.counter, c.at.delta)
		s.change(readsCounts)
	case receives:
		if c.listening = len(c.inbox) == 0; c.listening {
			return nil
		}
		next.text, c.inbox = c.inbox[0], c.inbox[1:]
	case sleeps:
		next.at += c.at.milliseconds * 1000
	default:
		s.end(c)
		return nil
	}
	s.events.push(&c.event, next)
	return nil
}

func (s *Simulation) end(c *simClient) {
	if c.ended = s.now; c.at.kind == returns {
		s.results[c.index] = c.at.text
	}
	if !c.tree.program.Daemon {
		s.working--
	}
	s.change(readsResults)
	delete(s.clientOf, c.conn)
	s.engine.write(journal.Disconnect, c.conn, "")
	s.dispatchOutput()
}

// noteRetry counts a retry when a client sends a command again from the same line. The rest of the loop is the same retry.
func (s *Simulation) noteRetry(c *simClient) {
	const remembered = 32
	if c.tree.program.Daemon || c.at.pipelined && !c.at.opensPipeline {
		return
	}
	if slices.ContainsFunc(c.tried, func(p *point) bool { return p.line == c.at.line && p.requestID == c.at.requestID }) {
		s.report.Retries++
		c.tried = c.tried[:0]
	}
	if len(c.tried) < remembered {
		c.tried = append(c.tried, c.at)
	}
}

func (s *Simulation) queueAtRedis(c *simClient) {
	s.busyUntil = max(s.busyUntil, s.now) + s.settings.Service
	s.events.push(&c.event, event{kind: runs, client: c, at: s.busyUntil})
}

// run has Redis run a client's command.
func (s *Simulation) run(c *simClient) error {
	s.engine.now = s.epoch + s.now/1000
	if c.conn == 0 {
		c.conn = s.engine.connect(c.name)
		s.clientOf[c.conn] = c
	}
	s.report.Commands++
	c.blocked = true
	writes := s.engine.server.Writes()
	err := s.engine.send(c.conn, c.at)
	if s.engine.server.Writes() != writes {
		s.change(readsRedis)
	}
	s.dispatchOutput()
	return err
}

// dispatchOutput puts what Redis has sent on the network.
func (s *Simulation) dispatchOutput() {
	for _, a := range s.engine.output {
		c := s.clientOf[journal.ConnID(a.to)]
		if c == nil {
			continue
		}
		if a.kind == redis.Closed {
			delete(s.clientOf, c.conn)
			c.conn, a.text = 0, lostReply
		}
		isReply := a.kind != redis.Push && c.blocked
		if isReply && c.at.moreToSend && a.kind == redis.Reply {
			c.blocked = false
			s.events.push(&c.event, event{kind: resumes, client: c, at: s.now, text: a.text})
			continue
		}
		c.lastArrival = max(c.lastArrival, s.now+s.trip())
		if isReply {
			c.blocked = false
			s.events.push(&c.event, event{kind: resumes, client: c, at: c.lastArrival, text: a.text})
		} else if a.kind == redis.Push || c.listening {
			s.events.push(new(event), event{kind: bringsMessage, client: c, at: c.lastArrival, text: a.text})
		}
	}
	s.engine.output = s.engine.output[:0]
}

func (s *Simulation) change(what inputs) {
	s.changed |= what
	s.quiet.since, s.quiet.commands, s.quiet.judged = s.now, s.report.Commands, false
}

// checkAlways runs the `always` assertions if something that they read has changed, until one has failed.
func (s *Simulation) checkAlways() (err error) {
	if s.changed&s.watched != 0 && len(s.race.always) > 0 && len(s.report.Failures) == 0 {
		var failure *Failure
		if failure, s.watched, err = s.assert(AlwaysFailed); failure != nil {
			s.report.Failures = append(s.report.Failures, *failure)
		}
	}
	s.changed = 0
	return err
}

// checkFinally runs `finally` once after each change, before a key can expire, in case the daemons make no other.
func (s *Simulation) checkFinally() (err error) {
	if s.working == 0 && !s.quiet.judged {
		s.quiet.judged = true
		s.quiet.failure, _, err = s.assert(FinallyFailed)
	}
	return err
}

func (s *Simulation) assert(kind ViolationKind) (failure *Failure, read inputs, err error) {
	s.engine.now = max(s.engine.now, s.epoch+s.now/1000)
	evidence := evidence{counters: s.counters, results: s.results, shared: s.engine}
	violation, err := s.lab.assert(kind, &evidence)
	if violation != nil {
		failure = &Failure{Violation: *violation, Time: s.now}
	}
	s.dispatchOutput()
	return failure, evidence.read, err
}

func (s *Simulation) trip() int64 { return s.settings.Delay + s.upTo(s.settings.Jitter) }

func (s *Simulation) upTo(most int64) int64 { return int64(s.random.Uint64() % uint64(most+1)) }
