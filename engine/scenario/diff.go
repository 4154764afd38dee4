package scenario

import (
	"strconv"
	"strings"
)

// diffContext is how many equal lines are shown on each side of a difference.
const diffContext = 3

// Heading returns the step as it stands in a transcript.
func (s *Step) Heading() string {
	if s.Kind == Send {
		return s.Client + "> " + s.Text
	}
	return s.Text
}

// Diff returns the lines below the step, marked "- " where only expected and "+ " where only actual.
func (r *Result) Diff() []string {
	expected, actual := r.Step.Expected.sorted().Lines(), r.Actual.Lines()
	shorter := min(len(expected), len(actual))
	head, tail := 0, 0
	for head < shorter && expected[head] == actual[head] {
		head++
	}
	for head+tail < shorter && expected[len(expected)-1-tail] == actual[len(actual)-1-tail] {
		tail++
	}
	var lines []string
	mark := func(sign string, marked []string) {
		for _, line := range marked {
			lines = append(lines, sign+line)
		}
	}
	mark("  ", actual[max(0, head-diffContext):head])
	mark("- ", expected[head:len(expected)-tail])
	mark("+ ", actual[head:len(actual)-tail])
	mark("  ", actual[len(actual)-tail:][:min(tail, diffContext)])
	return lines
}

// Report describes the result for a terminal, starting with the file's name and the step's line.
func (r *Result) Report(name string) string {
	lines := r.Actual.Lines()
	if r.Differs {
		lines = r.Diff()
	}
	if r.Hint != nil {
		lines = append(lines, "hint: "+r.Hint.Error())
	}
	heading := name + ":" + strconv.Itoa(r.Step.Line) + ": " + r.Step.Heading()
	return strings.Join(append([]string{heading}, lines...), "\n    ")
}
