package session

// A lesson's parts are played as scenarios and races. These methods only read it and judge answers, and keep nothing.

import (
	"errors"
	"strings"

	"redlane/engine/lesson"
	"redlane/engine/phrase"
	"redlane/engine/scenario"
)

func lessonMethods() methods {
	return methods{
		"lesson.read":     handle((*Session).readLesson),
		"lesson.attempt":  handle((*Session).attemptLesson),
		"lesson.schedule": handle((*Session).lessonSchedule),
	}
}

// A LessonOutline is a lesson's parts, unless it has a Problem.
type LessonOutline struct {
	Title   string           `json:"title"`
	Parts   []LessonPart     `json:"parts,omitempty"`
	Problem *ScenarioProblem `json:"problem,omitempty"`
}

// A LessonPart is a lesson.Part. Its Source holds no replies.
type LessonPart struct {
	ID        string            `json:"id"`
	Source    string            `json:"source"`
	Outline   ScenarioOutline   `json:"outline"`
	Challenge *lesson.Challenge `json:"challenge,omitempty"`
}

func (*Session) readLesson(request ScenarioText) (LessonOutline, error) {
	l, err := lesson.Parse(request.Source)
	if fault, ok := errors.AsType[*scenario.Error](err); ok {
		return LessonOutline{Problem: &ScenarioProblem{fault.Line, fault.Cause}}, nil
	}
	outline := LessonOutline{Title: l.Title}
	for _, p := range l.Parts {
		source := p.Unanswered()
		file, err := scenario.Parse(source)
		if err != nil {
			return LessonOutline{}, err
		}
		part := LessonPart{p.ID, source, outlineOf(file), p.Challenge}
		part.Outline.Clients = p.Transcript().Clients(maxShownClients)
		outline.Parts = append(outline.Parts, part)
	}
	return outline, nil
}

// A LessonAttempt is an answer to the challenge of one of a lesson's parts.
type LessonAttempt struct {
	Source string   `json:"source"`
	Part   string   `json:"part"`
	Answer []string `json:"answer"`
	// Judge asks for a verdict. The page gets that of a Fix from race.check instead, which searches a batch at a time.
	Judge bool `json:"judge"`
}

// A LessonResult is the scenario that shows an answer, and the verdict if one was asked for.
type LessonResult struct {
	Stage   string          `json:"stage"`
	Verdict *lesson.Verdict `json:"verdict,omitempty"`
}

func (*Session) attemptLesson(request LessonAttempt) (result LessonResult, _ error) {
	l, err := lesson.Parse(request.Source)
	if err != nil {
		return result, err
	}
	part := l.Part(request.Part)
	if part == nil || part.Challenge == nil {
		return result, phrase.New("this answer does not fit the challenge, which may have changed since")
	}
	if result.Stage, err = part.Stage(request.Answer); err != nil || !request.Judge {
		return result, err
	}
	verdict, err := part.Judge(request.Answer)
	result.Verdict = &verdict
	return result, err
}

// lessonSchedule returns the ordering that is being stepped, as the answer to a challenge.
func (s *Session) lessonSchedule(None) (string, error) {
	stepper, err := s.openStepper()
	if err != nil {
		return "", err
	}
	var schedule strings.Builder
	for _, move := range stepper.Played() {
		schedule.WriteString(move.String() + "\n")
	}
	return schedule.String(), nil
}
