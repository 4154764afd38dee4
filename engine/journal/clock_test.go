package journal

import "testing"

func TestClock(t *testing.T) {
	var clock Clock
	expect := func(what string, wall, want int64) {
		t.Helper()
		if got := clock.Stamp(wall); got != want {
			t.Fatalf("%s: stamped %d, want %d", what, got, want)
		}
	}
	expect("following the wall", 1000, 1000)
	expect("with the wall set back", 900, 1000)
	clock.Pause(1100)
	expect("paused", 5000, 1100)
	if _, ok := clock.Until(5000, 1101); ok {
		t.Fatal("a paused clock claims that it will move")
	}
	clock.Jump(5000, 60)
	expect("jumped while paused", 6000, 1160)
	clock.Resume(6000)
	expect("resumed", 6010, 1170)
	if wait, ok := clock.Until(6010, 1200); wait != 30 || !ok {
		t.Fatalf("Until gave %d, %v", wait, ok)
	}
}
