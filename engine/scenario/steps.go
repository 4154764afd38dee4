package scenario

import "slices"

// IsTiming says whether the step only keeps times, client IDs or random picks exact, and so tells a reader nothing.
func (s *Step) IsTiming() bool {
	return s.Expected.isEmpty() && slices.Contains([]StepKind{Clock, Seed, Skip, Tick, Ticks, Connect}, s.Kind)
}

// isBeat says whether someone who steps through the file would stop after this step.
func (s *Step) isBeat() bool { return !s.IsTiming() && s.Kind != Pipeline && s.Kind != End }

// Move returns the position, in steps played, that lies so many commands or faults after or before another.
func Move(steps []Step, position, beats int) int {
	for ; beats > 0 && position < len(steps); position++ {
		if steps[position].isBeat() {
			beats--
		}
	}
	for ; beats < 0 && position > 0; position-- {
		if steps[position-1].isBeat() {
			beats++
		}
	}
	// The steps that lead up to a beat belong to it, so that the clock shows the time of the last one.
	if !slices.ContainsFunc(steps[position:], func(s Step) bool { return s.isBeat() }) {
		return len(steps)
	}
	for position > 0 && !steps[position-1].isBeat() {
		position--
	}
	return position
}

// Clients returns the names of the clients that send something, in order of appearance, up to a limit.
func (f *File) Clients(limit int) (names []string) {
	for i := 0; i < len(f.Steps) && len(names) < limit; i++ {
		if step := &f.Steps[i]; step.Kind == Send && !slices.Contains(names, step.Client) {
			names = append(names, step.Client)
		}
	}
	return names
}
