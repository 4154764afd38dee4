package lua

// Time is counted in steps: one for an instruction, and about as many for other
// work as it takes instructions' time. Memory is counted by a model, the same on
// every platform. Allocations add to a total; when that passes the limit, a
// census of what the script can still reach replaces it, so garbage is free.

import (
	"math"
	"strings"

	gopher "github.com/yuin/gopher-lua"
)

const (
	pollInterval = 1024 // steps
	bytesPerStep = 32   // allocated, copied, compared or hashed
	errorSteps   = 100

	slotBytes      = 16
	numberBytes    = 8
	stringBytes    = 16
	tableBytes     = 128
	closureBytes   = 64
	upvalueBytes   = 56
	coroutineBytes = 8192
	sharedString   = 128 // a string this long is counted once, however many refer to it
)

func hashBytes(keys int) int {
	if keys == 0 {
		return 0
	}
	return 256 + 112*keys
}

type budget struct {
	fuel     int   // steps until the next poll; negative when overdrawn
	nextPoll int64 // the count of steps at which fuel is 0
	sliceEnd int64

	bytes      int // live at the latest census, plus all allocated since
	nextCensus int
}

// Steps returns the number of steps that the latest run has taken.
func (s *State) Steps() int64 { return s.nextPoll - int64(s.fuel) }

// Charge counts work that a Func has done. It never pauses or fails the run:
// the next instruction does.
func (s *State) Charge(steps int) { s.fuel -= steps }

// work is Charge for a library function that may be paused where it stands.
func (s *State) work(steps int) {
	if s.fuel -= steps; s.fuel < 0 {
		s.poll()
	}
}

func (s *State) beginSlice(slice int64) {
	s.sliceEnd = math.MaxInt64
	if slice > 0 {
		s.sliceEnd = s.Steps() + slice
	}
	s.refuel()
}

func (s *State) refuel() {
	steps := s.Steps()
	s.nextPoll = min(steps+pollInterval, s.sliceEnd, s.limits.Steps)
	s.fuel = int(s.nextPoll - steps)
}

func (s *State) poll() {
	// gopher-lua walks its list of open upvalues at every return.
	count := 0
	for open := s.uvcache; open != nil; open = open.next {
		count++
	}
	s.Charge(count / 256 * pollInterval)
	if s.Steps() > s.limits.Steps {
		s.Abort(String(s.nearestPosition() + "script exceeded the limit of " + FormatNumber(float64(s.limits.Steps)) + " steps"))
	}
	s.checkRegisters()
	if s.Steps() > s.sliceEnd {
		s.leave(Paused)
	}
	s.refuel()
}

// Allocate counts memory that is about to be given to the script, and fails
// the run if there is no room for it.
func (s *State) Allocate(bytes int) {
	s.fuel -= bytes / bytesPerStep
	if s.bytes += bytes; s.bytes > s.nextCensus {
		s.makeRoom(bytes)
	}
}

func (s *State) makeRoom(wanted int) {
	if !s.running {
		return
	}
	s.bytes = s.liveBytes() + wanted
	s.checkSize(s.bytes)
	// Near the limit, a census for every allocation would take all the time.
	s.nextCensus = max(s.limits.Bytes, s.bytes+s.limits.Bytes/4)
}

// checkSize fails the run if a thing that is being built could never be kept.
func (s *State) checkSize(bytes int) {
	if bytes > s.limits.Bytes {
		s.Abort(String(s.nearestPosition() + "not enough memory"))
	}
}

// NewString returns text as a Lua value, and counts its memory.
func (s *State) NewString(text string) Value {
	s.Allocate(stringBytes + len(text))
	return String(text)
}

// substring copies a part of a string, so that it does not keep the whole alive.
func (s *State) substring(part string) Value {
	s.Allocate(stringBytes + len(part))
	return String(strings.Clone(part))
}

// bytesToString is NewString for a buffer.
func (s *State) bytesToString(buf []byte) Value {
	s.Allocate(stringBytes + len(buf))
	return String(buf)
}

// census adds up what a script can reach. It uses a list, not recursion, and
// its sum does not depend on the order of the visits.
type census struct {
	number  uint32
	bytes   int
	pending []Value
	seen    map[any]bool
}

func (s *State) liveBytes() int {
	s.censuses++
	c := census{number: s.censuses, seen: map[any]bool{}}
	c.add(s.main.lua)
	c.add(s.lua)
	c.add(s.globals.Value()) // which counts only if scripts may change it
	for _, v := range s.globals.strdict {
		c.add(v)
	}
	for v := range s.ids {
		c.add(v)
	}
	for len(c.pending) > 0 {
		v := c.pending[len(c.pending)-1]
		c.pending = c.pending[:len(c.pending)-1]
		c.open(v)
	}
	s.Charge(c.bytes / bytesPerStep)
	return c.bytes
}

func (c *census) isNew(object any) bool {
	seen := c.seen[object]
	c.seen[object] = true
	return !seen
}

func (c *census) add(v Value) {
	switch object := v.(type) {
	case Number:
		c.bytes += numberBytes
	case String:
		if len(object) < sharedString || c.isNew(stringIdentity(string(object))) {
			c.bytes += stringBytes + len(object)
		}
	case *gopher.LTable:
		if t := AsTable(v); t.owner != nil && t.census != c.number {
			t.census = c.number
			c.pending = append(c.pending, v)
		}
	case *gopher.LFunction, *gopher.LState:
		if c.isNew(v) {
			c.pending = append(c.pending, v)
		}
	}
}

func (c *census) addAll(values []Value) {
	c.bytes += slotBytes * len(values)
	for _, v := range values {
		c.add(v)
	}
}

func (c *census) open(v Value) {
	switch object := v.(type) {
	case *gopher.LTable:
		t := AsTable(v)
		c.bytes += tableBytes + hashBytes(len(t.keys))
		c.add(t.metatable)
		c.addAll(t.array)
		c.addAll(t.keys)
		for _, v := range t.strdict {
			c.add(v)
		}
		for _, v := range t.dict {
			c.add(v)
		}
	case *gopher.LFunction:
		c.bytes += closureBytes + upvalueBytes*len(object.Upvalues)
		for _, captured := range object.Upvalues {
			c.add(captured.Value())
		}
		if !object.IsG {
			if program := functionOf(object.Proto).program; c.isNew(program) {
				c.bytes += program.bytes
			}
		}
	case *gopher.LState:
		t := threadOf(object)
		c.bytes += coroutineBytes + slotBytes*t.peak
		c.addAll(t.reg.array[:t.reg.top])
		if object.Parent != nil {
			c.add(object.Parent)
		}
	}
}
