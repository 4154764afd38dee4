package session

import (
	"strings"
	"testing"

	"redlane/engine/resp"
)

func withScenario(t *testing.T, transcript string) *Session {
	t.Helper()
	s := New(1_800_000_000_000)
	s.Timeline()
	if _, err := s.loadScenario(ScenarioText{"```redis\n" + transcript + "\n```"}); err != nil {
		t.Fatal(err)
	}
	return s
}

func expectProgress(t *testing.T, s *Session, want ScenarioProgress) {
	t.Helper()
	if got, _ := s.scenarioProgress(None{}); got != want {
		t.Fatalf("progress is %+v, want %+v", got, want)
	}
}

func TestScenarioFollowsTheTimelinesRewind(t *testing.T) {
	s := withScenario(t, "a> INCR n\n(integer) 1\n@skip 1s\na> INCR n\n(integer) 2\na> TIME\n1) \"1767225601\"\n2) \"0\"")
	_, _ = s.moveScenario(ScenarioMove{By: 1})
	afterFirst := s.replica.Next()
	_, _ = s.seekScenario(ScenarioSeek{To: 99})
	expectProgress(t, s, ScenarioProgress{Position: 4})

	// The history grows as long as it was before the scenario is next asked.
	if _, err := s.rewind(RewindRequest{Index: afterFirst}); err != nil {
		t.Fatal(err)
	}
	for range 3 {
		s.Send(s.clientConns()["a"], resp.Command("INCR", "n"))
	}
	expectProgress(t, s, ScenarioProgress{Position: 1})

	_, _ = s.seekScenario(ScenarioSeek{To: 4})
	expectProgress(t, s, ScenarioProgress{Position: 4, Differences: 1})
	_, _ = s.moveScenario(ScenarioMove{By: -2})
	_, _ = s.seekScenario(ScenarioSeek{To: 4})
	expectProgress(t, s, ScenarioProgress{Position: 4})
}

func TestScriptStandsStillBetweenSteps(t *testing.T) {
	s := withScenario(t, "@ticks manual\na> EVAL 'while true do end' 0\n(waiting)")
	defer s.replica.Close()
	_, _ = s.moveScenario(ScenarioMove{By: 1})
	if _, wakes := s.Wake(); wakes || !s.replica.Server().Script().Running {
		t.Error("the script does not wait for the next step")
	}
	_, _ = s.Connect("visitor")
	if _, wakes := s.Wake(); !wakes {
		t.Error("the script does not go on once the user acts")
	}
}

func TestSharingAHistoryThatHasLostItsStart(t *testing.T) {
	s := New(1_800_000_000_000) // Unobserved, it keeps only a short history.
	conn, _ := s.Connect("a")
	for s.replica.First() == 0 {
		s.Send(conn, resp.Command("INCR", "n"))
		s.replica.Server().Output().Reset()
	}
	s.Send(conn, resp.Command("GET", "n"))
	shared, err := s.shareHistory(ShareRequest{RebuiltNote: "Rebuilt."})
	if err != nil || !shared.Exact || !strings.HasPrefix(shared.Source, "Rebuilt.") || !strings.Contains(shared.Source, "set-up> SET n ") {
		t.Error(shared, err)
	}
}
