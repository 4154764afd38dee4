package race

// The rules of a race: which moves a world allows, and what each does to it.
// A world is small and holds no Lua and no keys, only handles to them, so the
// search can copy and compare it cheaply. Its times are all relative.

import "redlane/engine/redis"

// A world is the state of a race between two moves.
type world struct {
	clients []client
	engine  uint32 // the server's handle for its own state
	counts  *tally
	faults  [maxFaultLines]uint8 // how often each has happened
	idling  bool                 // the daemons have been at rest, and nothing has changed since
}

func (w *world) copyFrom(other *world) {
	clients := append(w.clients[:0], other.clients...)
	*w = *other
	w.clients = clients
}

// A client is one running copy of a program. The zero value has crashed.
type client struct {
	at      *point
	link    uint32 // the server's handle for its connection; 0 if it has none
	asleep  int64  // milliseconds left of a sleep or a pause
	inbox   string // the messages not yet received, in RESP
	started bool   // it has taken a step, and so holds the clock back
	blocked bool   // it has sent a command and has no reply yet
	losing  bool   // that reply will be lost
}

func (c *client) alive() bool { return c.at != nil && c.at.kind != returns && c.at.kind != raises }

// beforeStep is ready, or else waiting for a message.
func (c *client) beforeStep() bool { return c.alive() && !c.blocked && c.asleep == 0 }

func (c *client) ready() bool { return c.beforeStep() && (c.at.kind != receives || c.inbox != "") }

// A move is a client's step, a fault, or the passing of time.
type move struct {
	client int // or theClock
	fault  int // an index of Race.Faults, or noFault
}

const (
	theClock = -1
	noFault  = -1
)

// A server is Redis as the rules see it. It keeps w.engine and each client's link up to date,
// and what it returns is valid until its next call.
type server interface {
	// connect gives a client that has no connection one.
	connect(w *world, client int) error
	// send sends the command that a client is about to send.
	send(w *world, client int) ([]arrival, error)
	hangUp(w *world, client int) ([]arrival, error)
	advance(w *world, milliseconds int64) ([]arrival, error)
	timers(w *world) timers
	// writes returns a count that grows whenever a command changes a key.
	writes() int64
}

// An arrival is a reply, a message, or the end of a connection.
type arrival struct {
	to   int
	kind redis.SpanKind
	text string
}

// timers say what a server will do unasked.
type timers struct {
	next    int64 // milliseconds until its next expiry or time-out; 0 if it has none
	mayWake bool  // one of them might send a client something
}

// A seat is what never changes about a client.
type seat struct {
	name string
	id   int
	tree *tree
}

type rules struct {
	race    *Race
	seats   []seat
	server  server
	tallies tallies
	// watchesRests is set if there are daemons, and a `finally` to run when they rest.
	watchesRests bool
}

func newRules(r *Race, seats []seat, server server) rules {
	return rules{race: r, seats: seats, server: server, watchesRests: len(r.finally) > 0 && r.hasDaemons()}
}

// begin runs each program up to its first step.
func (r *rules) begin(w *world) error {
	w.clients, w.counts = make([]client, len(r.seats)), r.tallies.none()
	for i, seat := range r.seats {
		w.clients[i].at = seat.tree.root
		if err := r.resume(w, i, ""); err != nil {
			return err
		}
	}
	return nil
}

// A standing says whether an ordering can go on.
type standing uint8

const (
	underWay standing = iota
	over              // every client has finished or crashed, or is a daemon left waiting
	stuck             // a client that is no daemon waits for what cannot come
)

func (r *rules) standing(w *world) standing {
	outcome, anyAlive := over, false
	for i := range w.clients {
		c := &w.clients[i]
		if !c.alive() {
			continue
		}
		if c.ready() || c.asleep > 0 {
			return underWay
		}
		if anyAlive = true; !r.seats[i].tree.program.Daemon {
			outcome = stuck
		}
	}
	if anyAlive && r.server.timers(w).mayWake {
		return underWay
	}
	return outcome
}

// firstWaitedFor returns the first client that is neither done nor a daemon, or -1.
func (r *rules) firstWaitedFor(w *world) int {
	for i := range w.clients {
		if w.clients[i].alive() && !r.seats[i].tree.program.Daemon {
			return i
		}
	}
	return -1
}

// moves appends the moves that a world under way allows: steps, then the clock, then faults.
func (r *rules) moves(w *world, moves []move) []move {
	clockHeld := false
	for i := range w.clients {
		if c := &w.clients[i]; c.ready() {
			moves, clockHeld = append(moves, move{i, noFault}), clockHeld || c.started
		}
	}
	if !clockHeld && r.untilNextEvent(w) > 0 {
		moves = append(moves, move{theClock, noFault})
	}
	for f, fault := range r.race.Faults {
		if int(w.faults[f]) == fault.Times {
			continue
		}
		for i := range w.clients {
			if w.clients[i].mayMeet(fault.Kind) {
				moves = append(moves, move{i, f})
			}
		}
	}
	return moves
}

func (c *client) mayMeet(fault FaultKind) bool {
	switch fault {
	case Crash:
		return c.beforeStep()
	case LoseReply:
		return c.ready() && c.at.kind == sends
	default:
		return c.ready()
	}
}

// length is how many steps a move counts as.
func (r *rules) length(m move) int {
	switch {
	case m.client == theClock:
		return 0
	case m.fault != noFault && r.race.Faults[m.fault].Kind == LoseReply:
		return 2 // the command, and the loss of its reply
	}
	return 1
}

// untilNextEvent returns how far the clock would move, or 0 if nothing lies ahead.
func (r *rules) untilNextEvent(w *world) int64 {
	next := r.server.timers(w).next
	for i := range w.clients {
		if left := w.clients[i].asleep; left > 0 && (next == 0 || left < next) {
			next = left
		}
	}
	return next
}

// play makes a move that moves has offered.
func (r *rules) play(w *world, m move) error {
	_, err := r.playWatched(w, m)
	return err
}

// playWatched also reports, if rests are watched, whether the move has changed something.
func (r *rules) playWatched(w *world, m move) (changed bool, err error) {
	if !r.watchesRests {
		return false, r.apply(w, m)
	}
	rested, before := r.atRest(w), r.progress(w)
	err = r.apply(w, m)
	changed = r.progress(w) != before
	w.idling = (w.idling || rested) && !changed
	return changed, err
}

func (r *rules) apply(w *world, m move) error {
	if m.client == theClock {
		return r.passTime(w)
	}
	c := &w.clients[m.client]
	if c.link == 0 { // whatever the move, since a journal knows a client only by its connection
		if err := r.server.connect(w, m.client); err != nil {
			return err
		}
	}
	if m.fault == noFault {
		return r.step(w, m.client)
	}
	w.faults[m.fault]++
	switch fault := r.race.Faults[m.fault]; fault.Kind {
	case Crash:
		return r.end(w, m.client, nil)
	case Pause:
		c.asleep = fault.Milliseconds
		return nil
	default:
		c.losing = true
		return r.step(w, m.client)
	}
}

func (r *rules) step(w *world, i int) error {
	c := &w.clients[i]
	c.started = true
	switch c.at.kind {
	case counts:
		var total string
		w.counts, total = r.tallies.add(w.counts, c.at)
		return r.resume(w, i, total)
	case receives:
		var message string
		message, c.inbox = cutReply(c.inbox)
		return r.resume(w, i, message)
	default:
		c.blocked = true
		arrivals, err := r.server.send(w, i)
		if err != nil {
			return err
		}
		return r.deliver(w, arrivals)
	}
}

func (r *rules) passTime(w *world) error {
	elapsed := r.untilNextEvent(w)
	arrivals, err := r.server.advance(w, elapsed)
	if err != nil {
		return err
	}
	// Sleeps that a time-out's reply begins must not be shortened by the time that has just passed.
	for i := range w.clients {
		w.clients[i].asleep = max(w.clients[i].asleep-elapsed, 0)
	}
	if err := r.deliver(w, arrivals); err != nil {
		return err
	}
	for i := range w.clients {
		if c := &w.clients[i]; c.beforeStep() && c.at.kind == sleeps {
			if err := r.resume(w, i, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// deliver hands out what the server sent. Replies come last, as acting on one may call the server again.
func (r *rules) deliver(w *world, arrivals []arrival) error {
	var few [4]arrival
	replies := few[:0]
	for _, a := range arrivals {
		c := &w.clients[a.to]
		switch {
		case !c.alive():
		case a.kind == redis.Push:
			c.inbox += a.text
		case c.blocked:
			c.blocked = false
			replies = append(replies, a)
		case a.kind == redis.Closed && c.at.kind == receives:
			c.inbox += lostReply
		}
	}
	for _, a := range replies {
		if c := &w.clients[a.to]; c.losing || a.kind == redis.Closed {
			c.losing, c.inbox, a.text = false, "", lostReply
			if err := r.hangUp(w, a.to); err != nil {
				return err
			}
		}
		if err := r.resume(w, a.to, a.text); err != nil {
			return err
		}
	}
	return nil
}

// resume runs a client's program on to what it does next.
func (r *rules) resume(w *world, i int, reply string) error {
	c, seat := &w.clients[i], &r.seats[i]
	next, err := seat.tree.after(c.at, reply, seat.id)
	if err != nil {
		return err
	}
	if c.at = next; !c.alive() {
		return r.end(w, i, next)
	}
	c.asleep = next.milliseconds
	return nil
}

// end closes a client's connection and forgets all about it but how it ended, which is nil for a crash.
func (r *rules) end(w *world, i int, how *point) error {
	w.clients[i] = client{at: how, link: w.clients[i].link}
	return r.hangUp(w, i)
}

func (r *rules) hangUp(w *world, i int) error {
	if w.clients[i].link == 0 {
		return nil
	}
	arrivals, err := r.server.hangUp(w, i)
	if err != nil {
		return err
	}
	return r.deliver(w, arrivals)
}
