package scenario

import (
	"strings"

	"redlane/engine/phrase"
	"redlane/engine/resp"
)

// A Target carries out steps: our Engine, or a real server.
type Target interface {
	// Do carries out a step and returns what clients received, in order for each client.
	Do(step *Step) ([]Received, error)
}

// Received is one value that reached a client, or the server's closing of its connection.
type Received struct {
	Client string
	Value  resp.Value
	Closed bool
}

// A Result is what came of one step.
type Result struct {
	Step *Step
	// Actual is what happened. Where the file's own lines describe it, remarks and (any)
	// included, it keeps those, so it is what an update writes and all that differs is real.
	Actual Outcome
	// Checked says whether the file expects anything of the step.
	Checked bool
	// Differs says whether that was something else.
	Differs bool
	// Hint may explain an error reply.
	Hint *phrase.Phrase
}

// A Player sends steps to a target and compares what comes back with what they expect.
type Player struct {
	Target Target

	unchecked map[string]bool // the clients whose last command had no lines below it
}

// Play plays all of a file's steps. If the target fails, it returns the results so far.
func Play(f *File, target Target) ([]Result, error) {
	p := Player{Target: target}
	results := make([]Result, 0, len(f.Steps))
	for i := range f.Steps {
		result, err := p.Step(&f.Steps[i])
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}

// Step plays one step.
func (p *Player) Step(step *Step) (Result, error) {
	received, err := p.Target.Do(step)
	if err != nil {
		return Result{}, err
	}
	return p.Compare(step, received), nil
}

// Compare judges what clients received after a step.
func (p *Player) Compare(step *Step, received []Received) Result {
	r := Result{Step: step, Actual: outcomeOf(step, received), Checked: !step.Expected.isEmpty()}
	if step.Kind == Send {
		if r.Actual.Failed() {
			r.Hint = step.Hint
		}
		if p.unchecked == nil {
			p.unchecked = map[string]bool{}
		}
		p.unchecked[step.Client] = !r.Checked
	}
	switch {
	case r.Checked:
		r.compare()
	case step.Kind != Send:
		// A directive with nothing below it says that nothing arrives.
		for _, a := range r.Actual.Arrivals {
			r.Differs = r.Differs || !p.unchecked[a.Client]
		}
	}
	return r
}

// outcomeOf reads a step as redis-cli would: the reply is whatever first arrives on its connection.
func outcomeOf(step *Step, received []Received) Outcome {
	var o Outcome
	for _, r := range received {
		isReply := step.Kind == Send && r.Client == step.Client && o.Reply == nil
		switch {
		case isReply && r.Closed:
			o.Reply = []string{Closed}
		case isReply:
			o.Reply = replyLines(step.Args, r.Value)
		case !r.Closed:
			o.Arrivals = append(o.Arrivals, Arrival{r.Client, replyLines(nil, r.Value)})
		case !step.closes(r.Client) || step.expectsClosing(r.Client):
			o.Arrivals = append(o.Arrivals, Arrival{r.Client, []string{Closed}})
		}
	}
	if step.Kind == Send && o.Reply == nil {
		o.Reply = []string{Waiting}
	}
	return o.sorted()
}

// closes says whether closing that client's connection is the very point of the step, and so goes without saying.
func (s *Step) closes(client string) bool {
	return s.Kind == Restart || s.Kind == Crash || s.Kind == Drop && (s.Client == "" || s.Client == client)
}

func (s *Step) expectsClosing(client string) bool {
	for _, a := range s.Expected.Arrivals {
		if a.Client == client && isOnly(a.Lines, Closed) {
			return true
		}
	}
	return false
}

// Awaits returns how many values or closings the step expects each client to receive.
// A real server takes time, and this tells its target what is worth waiting for.
func (s *Step) Awaits() map[string]int {
	counts := map[string]int{}
	if reply := s.Expected.Reply; len(reply) > 0 && !isOnly(reply, Waiting) && !isOnly(reply, Any) {
		counts[s.Client]++
	}
	for _, a := range s.Expected.Arrivals {
		counts[a.Client]++
	}
	return counts
}

func (r *Result) compare() {
	r.adopt(r.Step.Expected.Reply, &r.Actual.Reply)
	expected, actual := r.Step.Expected.sorted().Arrivals, r.Actual.Arrivals
	for len(expected) > 0 && len(actual) > 0 {
		order := strings.Compare(expected[0].Client, actual[0].Client)
		if order == 0 {
			r.adopt(expected[0].Lines, &actual[0].Lines)
		} else {
			r.Differs = true
		}
		if order <= 0 {
			expected = expected[1:]
		}
		if order >= 0 {
			actual = actual[1:]
		}
	}
	r.Differs = r.Differs || len(expected) > 0 || len(actual) > 0
}

// adopt compares one reply, and keeps the file's own lines if they describe it.
func (r *Result) adopt(expected []string, actual *[]string) {
	switch {
	case len(expected) == 0:
	case matches(expected, *actual):
		*actual = expected
	default:
		r.Differs = true
	}
}
