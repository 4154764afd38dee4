package race

import (
	"slices"
	"strconv"
	"strings"

	"redlane/engine/phrase"
	"redlane/engine/scenario"
)

// FaultKind is a way in which a client can be let down.
type FaultKind string

// The faults that a `faults` block can allow.
const (
	Crash     FaultKind = "crash"
	Pause     FaultKind = "pause"
	LoseReply FaultKind = "lose-reply"
)

const (
	maxFaultLines = 8
	maxFaultTimes = 100
)

// A Fault is a line of a `faults` block.
type Fault struct {
	Kind FaultKind
	// Times is how often it may happen in one ordering.
	Times int
	// Milliseconds is how long a pause lasts.
	Milliseconds int64
}

// Name is how a Move refers to the fault: "crash", "pause 15s".
func (f Fault) Name() string { return string(f.Kind) + f.length() }

// String returns the fault as its line.
func (f Fault) String() string { return string(f.Kind) + " " + strconv.Itoa(f.Times) + f.length() }

func (f Fault) length() string {
	if f.Kind != Pause {
		return ""
	}
	return " " + scenario.FormatDuration(f.Milliseconds)
}

func (r *Race) readFaults(b *scenario.Block) error {
	for line, words := range wordsByLine(b) {
		fault, ok := readFault(words)
		switch {
		case !ok:
			return errorAt(line, phrase.New("a fault is written as crash 1, pause 1 15s or lose-reply 1, with a number up to {0}", maxFaultTimes))
		case r.faultNamed(fault.Name()) >= 0:
			return errorAt(line, phrase.New("{0} is already on an earlier line", fault.Name()))
		case len(r.Faults) == maxFaultLines:
			return errorAt(line, phrase.New("a race can allow at most {0} kinds of fault", maxFaultLines))
		}
		r.Faults = append(r.Faults, fault)
	}
	return nil
}

func readFault(words []string) (fault Fault, ok bool) {
	if len(words) < 2 {
		return fault, false
	}
	times, err := strconv.Atoi(words[1])
	fault = Fault{Kind: FaultKind(strings.ToLower(words[0])), Times: times}
	switch fault.Kind {
	case Crash, LoseReply:
		ok = len(words) == 2
	case Pause:
		fault.Milliseconds, ok = scenario.ParseDuration(strings.Join(words[2:], ""))
		ok = ok && fault.Milliseconds > 0
	}
	return fault, ok && err == nil && times >= 0 && times <= maxFaultTimes
}

func (r *Race) faultNamed(name string) int {
	return slices.IndexFunc(r.Faults, func(f Fault) bool { return f.Name() == name })
}
