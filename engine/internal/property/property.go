// Package property runs property tests from a fixed seed, so that a failure always repeats.
// To try other cases, pass -rapid.seed or set RAPID_SEED.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check is rapid.Check, which by itself would draw a new seed for every run.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, holds)
}
