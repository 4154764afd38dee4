package race

// An ordering as text: a `schedule` block, which replays it.

import (
	"errors"
	"strings"

	"redlane/engine/phrase"
	"redlane/engine/resp"
	"redlane/engine/scenario"
)

const (
	clockWord   = "@clock"
	variantWord = "@variant"
)

// String returns the move as a line of a schedule.
func (m Move) String() string {
	if m.Client == "" {
		return clockWord
	}
	return strings.TrimSpace(m.Client + " " + m.Fault)
}

// ScheduledVariant returns the variant that the file's schedule is for, or "".
func (r *Race) ScheduledVariant() string {
	if r.schedule != nil {
		for _, words := range wordsByLine(r.schedule) {
			if strings.EqualFold(words[0], variantWord) {
				return strings.Join(words[1:], " ")
			}
		}
	}
	return ""
}

// Replay returns a stepper that has played a scenario's schedule, and looked ahead. Close it when done.
func Replay(source string) (*Stepper, error) {
	r, err := Parse(source)
	if err == nil {
		r, err = r.Narrow("")
	}
	if err != nil {
		return nil, err
	}
	s, err := NewStepper(r)
	if err != nil {
		return nil, err
	}
	if err = s.PlaySchedule(); err == nil {
		err = s.LookAhead()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// PlaySchedule plays the file's schedule, if it has one, as far as it can be played.
func (s *Stepper) PlaySchedule() error {
	if s.race.schedule == nil {
		return nil
	}
	for line, words := range wordsByLine(s.race.schedule) {
		m := Move{Client: words[0], Fault: strings.ToLower(strings.Join(words[1:], " "))}
		switch strings.ToLower(m.Client) {
		case variantWord:
			continue
		case clockWord:
			m.Client = ""
		}
		if len(s.played) == MaxMoves {
			return errorAt(line, phrase.New("a schedule can have at most {0} lines", MaxMoves))
		}
		if err := s.Play(m); err != nil {
			if _, placed := errors.AsType[*scenario.Error](err); !placed {
				err = errorAt(line, phrase.New("the schedule does not fit the programs: {0} is not possible at this point", m))
			}
			return err
		}
	}
	return nil
}

// MaxMoves is the length of the longest schedule.
const MaxMoves = 50_000

// Replay returns the scenario with the moves so far as its schedule.
func (s *Stepper) Replay() string {
	var body strings.Builder
	if s.race.Variant != "" {
		body.WriteString(variantWord + " " + s.race.Variant + "\n")
	}
	lines, width := make([]string, len(s.played)), 0
	for i, m := range s.Played() {
		lines[i] = m.String()
		width = max(width, len(lines[i]))
	}
	for i, line := range lines {
		if m := s.played[i]; m.client != theClock && m.fault == noFault {
			line += strings.Repeat(" ", width-len(line)) + "  # " + s.steps[s.marks[i+1].steps-1].Text
		}
		body.WriteString(line + "\n")
	}
	if s.race.schedule != nil {
		return s.race.File.WithBody(s.race.schedule, body.String())
	}
	return strings.TrimRight(s.race.Source, "\r\n") + "\n\n```schedule\n" + body.String() + "```\n"
}

// describe returns a step in a few words, on one line.
func (r *Race) describe(step *point) string {
	const longest = 40
	switch step.kind {
	case counts:
		return "count(" + resp.Quote(step.counter) + ", " + formatNumber(step.delta) + ")"
	case receives:
		return "receive()"
	case sleeps:
		return "sleep(" + formatNumber(float64(step.milliseconds)) + ")"
	default:
		words := make([]string, len(step.args))
		for i, arg := range step.args {
			words[i] = resp.QuoteArg(shortened(arg, longest))
			if name := r.scriptNamed(arg); name != "" {
				words[i] = "<" + name + ">"
			}
		}
		return strings.Join(words, " ")
	}
}

// scriptNamed returns the name of the first script with that source, or "".
func (r *Race) scriptNamed(source string) string {
	for _, b := range r.File.Blocks {
		if b.Kind == scenario.Script && source != "" && r.File.Scripts[b.Words[2]] == source {
			return b.Words[2]
		}
	}
	return ""
}
