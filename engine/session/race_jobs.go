package session

// Checks and load runs go a batch at a time, so that the page can show their progress. It runs
// them in a session of their own, which it closes to cancel.

import (
	"maps"
	"slices"

	"redlane/engine/phrase"
	"redlane/engine/race"
)

const (
	statesAtOnce = 2000
	eventsAtOnce = 30_000
)

// RaceCheckRequest is a race to check.
type RaceCheckRequest struct {
	RaceText
	NoReduction bool `json:"noReduction,omitempty"`
}

// RaceChecking is how far a check has come. It is over once it has a Report or a Problem.
type RaceChecking struct {
	Progress race.Progress `json:"progress"`
	Report   *race.Report  `json:"report,omitempty"`
	Problem  *RaceProblem  `json:"problem,omitempty"`
}

func (s *Session) checkRace(request RaceCheckRequest) (RaceChecking, error) {
	s.endRaceJobs()
	_, r, err := request.parse()
	if err != nil {
		return RaceChecking{Problem: raceProblem(err)}, nil
	}
	s.race.search = race.NewSearch(r, race.Options{NoReduction: request.NoReduction})
	return s.checkMore(None{})
}

func (s *Session) checkMore(None) (RaceChecking, error) {
	search := s.race.search
	if search == nil {
		return RaceChecking{}, phrase.New("no race is open")
	}
	report, err := search.Advance(statesAtOnce)
	if report != nil || err != nil {
		s.endRaceJobs()
	}
	return RaceChecking{search.Progress(), report, raceProblem(err)}, nil
}

// RaceLoadRequest is a variant to run under load, with settings that replace those of its `load` block.
type RaceLoadRequest struct {
	RaceText
	Settings map[string]string `json:"settings,omitempty"`
}

// RaceLoading is how far a load run has come. It is over once it has a Report or a Problem.
type RaceLoading struct {
	Progress race.LoadProgress `json:"progress"`
	Report   *race.LoadReport  `json:"report,omitempty"`
	Problem  *RaceProblem      `json:"problem,omitempty"`
}

func (s *Session) loadRace(request RaceLoadRequest) (RaceLoading, error) {
	s.endRaceJobs()
	var err error
	if s.race.simulation, err = request.simulation(); err != nil {
		return RaceLoading{Problem: raceProblem(err)}, nil
	}
	return s.loadMore(None{})
}

func (request RaceLoadRequest) simulation() (*race.Simulation, error) {
	_, r, err := request.parse()
	if err != nil {
		return nil, err
	}
	settings := r.Load.Settings
	for _, name := range slices.Sorted(maps.Keys(request.Settings)) {
		if err := settings.Set(name, request.Settings[name]); err != nil {
			return nil, err
		}
	}
	return race.NewSimulation(r, settings)
}

func (s *Session) loadMore(None) (RaceLoading, error) {
	simulation := s.race.simulation
	if simulation == nil {
		return RaceLoading{}, phrase.New("no race is open")
	}
	report, err := simulation.Advance(eventsAtOnce)
	if report != nil || err != nil {
		s.endRaceJobs()
	}
	return RaceLoading{simulation.Progress(), report, raceProblem(err)}, nil
}

func (s *Session) endRaceJobs() {
	if s.race.search != nil {
		s.race.search.Close()
	}
	if s.race.simulation != nil {
		s.race.simulation.Close()
	}
	s.race.search, s.race.simulation = nil, nil
}
