package course

import (
	"errors"
	"fmt"

	"redlane/engine/lesson"
)

// Verify returns what is wrong with a part's challenge: it must take the solution, and neither the starting point nor doing nothing.
func Verify(part *lesson.Part) error {
	c := part.Challenge
	verdict, err := part.Judge(c.Solution)
	switch {
	case err != nil:
		return fmt.Errorf("the solution does not run: %w", err)
	case !verdict.Solved:
		return fmt.Errorf("the solution fails: %w", verdict.Reason)
	}
	if verdict, err = part.Judge(c.Start); err != nil {
		return fmt.Errorf("the starting point does not run: %w", err)
	} else if verdict.Solved {
		return errors.New("the starting point passes")
	}
	if verdict, _ = part.Judge(make(lesson.Answer, len(c.Start))); verdict.Solved {
		return errors.New("doing nothing passes; assert that the work gets done")
	}
	return nil
}
