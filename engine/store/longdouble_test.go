package store

import (
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"redlane/engine/internal/property"
)

func printedBig(f *big.Float) string {
	text := strings.TrimSuffix(strings.TrimRight(f.Text('f', printedDecimals), "0"), ".")
	if text == "-0" {
		return "0"
	}
	return text
}

func TestLongDoubleAgreesWithBigFloat(t *testing.T) {
	number := rapid.StringMatching(`-?[0-9]{1,24}(\.[0-9]{0,24})?(e-?[0-9]{1,2})?|-?0x[0-9a-f]{1,18}p-?[0-9]{1,2}`)
	draw := func(t *rapid.T) (LongDouble, *big.Float) {
		text := number.Draw(t, "number")
		f, ok := ParseLongDouble(text)
		exact, _ := new(big.Rat).SetString(text)
		want := new(big.Float).SetPrec(64).SetRat(exact)
		got := new(big.Float).SetUint64(f.mantissa)
		if !ok || got.SetMantExp(got, f.exponent).Cmp(new(big.Float).Abs(want)) != 0 {
			t.Fatalf("%s was read as %v, %v", text, got, ok)
		}
		return f, want
	}
	property.Check(t, func(t *rapid.T) {
		for range 20 {
			f, bigF := draw(t)
			g, bigG := draw(t)
			if got, want := f.Add(g).String(), printedBig(new(big.Float).Add(bigF, bigG)); got != want {
				t.Fatalf("the sum is %s, want %s", got, want)
			}
			if f.Less(g) != (bigF.Cmp(bigG) < 0) {
				t.Fatalf("%s and %s compare wrongly", f, g)
			}
		}
	})
}

func FuzzParseLongDouble(f *testing.F) {
	for _, seed := range []string{"1.5", "-.5e+3", "0x1.8p-16445", "1e4932", "1e-99999999999", "INF"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		number, ok := ParseLongDouble(text)
		if !ok || number.IsInf() {
			return
		}
		if zero := number.Add(number.Neg()); zero != (LongDouble{}) {
			t.Fatalf("%q less itself is %v", text, zero)
		}
		if _, ok := ParseLongDouble(number.String()); !ok {
			t.Fatalf("%q prints as %q, which cannot be read", text, number)
		}
	})
}
