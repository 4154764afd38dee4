package race

import (
	"cmp"
	"slices"

	"redlane/engine/phrase"
)

// A LoadReport holds the figures of one variant's load run. Times are simulated microseconds.
type LoadReport struct {
	Variant string `json:"variant"`
	Clients int    `json:"clients"`
	// Outcomes says how the clients ended, the most frequent way first.
	Outcomes []Outcome `json:"outcomes,omitempty"`
	Counters []Shown   `json:"counters,omitempty"`
	Failures []Failure `json:"failures,omitempty"`
	// Commands is how many reached Redis. What a script runs there does not count.
	Commands int `json:"commands"`
	// Retries counts how often a client came back to a command that it had sent from the same line.
	Retries int `json:"retries"`
	// Latency holds percentiles 0 to 100 of the time from a client's start to its end, and
	// Finished those of the time of its end. Both leave out daemons, and are empty if nobody ended.
	Latency  []int64 `json:"latency,omitempty"`
	Finished []int64 `json:"finished,omitempty"`
	// Duration is the time until the last client ended or the last thing changed.
	Duration int64 `json:"duration"`
	// Throughput is how many clients ended in a second of that.
	Throughput float64 `json:"throughput"`
	// Stopped names the limit that cut the run short, if one did.
	Stopped *phrase.Phrase `json:"stopped,omitempty"`
}

// An Outcome is one way of ending, and how many clients met it.
type Outcome struct {
	// Kind is "returned", "raised" or "waiting", or "other" for all beyond the most frequent.
	Kind string `json:"kind"`
	// Text is the value that was returned, as Lua would write it, or the error.
	Text    string `json:"text"`
	Clients int    `json:"clients"`
	// Counted is what a live run added to counters, such as "sold +1".
	Counted string `json:"counted,omitempty"`
}

// A Failure is a violation in a load run, and when it was first seen.
type Failure struct {
	Violation Violation `json:"violation"`
	Time      int64     `json:"time"`
}

// maxListed is how many outcomes and counters a report lists.
const maxListed = 12

func (s *Simulation) conclude() (*LoadReport, error) {
	r := &s.report
	r.Variant, r.Clients, r.Duration = s.race.Variant, len(s.clients), s.now
	if s.working == 0 && r.Stopped == nil {
		r.Duration, r.Commands = s.quiet.since, s.quiet.commands
		s.now = s.quiet.since // so that a failure is not dated to the end of the daemons' idle time
	}
	s.reportClients()
	if s.working == 0 && r.Stopped == nil {
		if err := s.checkFinally(); err != nil {
			return nil, err
		}
		if s.quiet.failure != nil {
			r.Failures = append(r.Failures, Failure{s.quiet.failure.Violation, s.now})
		}
	}
	r.Counters = showCounters(s.counters)
	return r, nil
}

func (s *Simulation) reportClients() {
	r := &s.report
	var latencies, ends []int64
	clientsBy := map[Outcome]int{}
	failOnce := func(v *Violation, time int64) {
		if !slices.ContainsFunc(r.Failures, func(f Failure) bool { return f.Violation.Kind == v.Kind }) {
			r.Failures = append(r.Failures, Failure{*v, time})
		}
	}
	for i := range s.clients {
		c := &s.clients[i]
		outcome := outcomeAt(c.at)
		if c.at.kind == raises {
			failOnce(raisedBy(c.name, c.at), c.ended)
		} else if c.at.kind != returns && !c.tree.program.Daemon && r.Stopped == nil {
			failOnce(waitsAt(c.name, c.at), s.now)
		}
		if clientsBy[outcome]++; clientsBy[outcome] == 1 {
			r.Outcomes = append(r.Outcomes, outcome)
		}
		if outcome.Kind != "waiting" && !c.tree.program.Daemon {
			latencies, ends = append(latencies, c.ended-c.began), append(ends, c.ended)
		}
	}
	for i, outcome := range r.Outcomes {
		r.Outcomes[i].Clients = clientsBy[outcome]
	}
	r.Outcomes = mostFrequent(r.Outcomes)
	r.Latency, r.Finished = percentiles(latencies), percentiles(ends)
	if r.Duration > 0 {
		r.Throughput = float64(len(ends)) * 1e6 / float64(r.Duration)
	}
}

func outcomeAt(p *point) Outcome {
	switch p.kind {
	case returns:
		return Outcome{Kind: "returned", Text: p.shown}
	case raises:
		return Outcome{Kind: "raised", Text: p.text}
	default:
		return Outcome{Kind: "waiting"}
	}
}

func mostFrequent(outcomes []Outcome) []Outcome {
	slices.SortStableFunc(outcomes, func(a, b Outcome) int { return cmp.Compare(b.Clients, a.Clients) })
	if len(outcomes) <= maxListed {
		return outcomes
	}
	other := Outcome{Kind: "other"}
	for _, rare := range outcomes[maxListed-1:] {
		other.Clients += rare.Clients
	}
	return append(outcomes[:maxListed-1], other)
}

func percentiles(values []int64) []int64 {
	slices.Sort(values)
	var ranks []int64
	for percent := 0; percent <= 100 && len(values) > 0; percent++ {
		ranks = append(ranks, values[max((percent*len(values)+99)/100-1, 0)])
	}
	return ranks
}
