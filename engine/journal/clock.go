package journal

// A Clock turns wall time into the stamps of a journal. It can be paused and
// moved ahead, and never goes backwards. The zero value follows the wall.
// All times are Unix milliseconds.
type Clock struct {
	Last   int64 // the latest stamp
	Offset int64 // engine time less wall time, while running
	Paused bool
}

// Stamp returns the engine's time at the given wall time.
func (c *Clock) Stamp(wall int64) int64 {
	if !c.Paused {
		c.Last = max(c.Last, wall+c.Offset)
	}
	return c.Last
}

// Pause stops the clock.
func (c *Clock) Pause(wall int64) {
	c.Stamp(wall)
	c.Paused = true
}

// Resume lets the clock run on from its latest stamp.
func (c *Clock) Resume(wall int64) {
	c.Offset = c.Stamp(wall) - wall
	c.Paused = false
}

// Jump moves the clock ahead.
func (c *Clock) Jump(wall, milliseconds int64) {
	c.Last = c.Stamp(wall) + max(milliseconds, 0)
	c.Offset = c.Last - wall
}

// Until returns how long to wait, in wall time, for the engine's time to reach
// at. It reports false if a paused clock never will.
func (c *Clock) Until(wall, at int64) (milliseconds int64, ok bool) {
	if at <= c.Stamp(wall) {
		return 0, true
	}
	return at - c.Offset - wall, !c.Paused
}
