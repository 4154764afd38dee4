package portable

import (
	"hash/fnv"
	"math"
	"strconv"
	"testing"
)

// The expected values are the GNU C library's.
func TestAgreesWithC(t *testing.T) {
	for _, c := range []struct {
		name    string
		f       func(float64) float64
		x, want float64
	}{
		{"Exp", Exp, 1, 2.718281828459045},
		{"Exp", Exp, -0.5, 0.6065306597126334},
		{"Exp", Exp, 709.7, 1.6549840276802644e+308},
		{"Exp", Exp, -700, 9.85967654375977e-305},
		{"Exp", Exp, 1e-10, 1.0000000001},
		{"Log", Log, 2, 0.6931471805599453},
		{"Log", Log, 0.999, -0.0010005003335835344},
		{"Log", Log, 1e+300, 690.7755278982137},
		{"Log", Log, 5e-324, -744.4400719213812},
		{"Log", Log, 10, 2.302585092994046},
		{"Log10", Log10, 1000, 3.0},
		{"Log10", Log10, 2, 0.3010299956639812},
		{"Log10", Log10, 1e-05, -5.0},
		{"Sin", Sin, 1, 0.8414709848078965},
		{"Sin", Sin, 3.141592653589793, 1.2246467991473532e-16},
		{"Sin", Sin, 1000000000000000.0, 0.8582727931702359},
		{"Sin", Sin, -0.001, -0.0009999998333333417},
		{"Sin", Sin, 1125899906842624.0, 0.49639651520894085},
		{"Sin", Sin, 1e+22, -0.8522008497671888},
		{"Sin", Sin, -1e+100, 0.3806377310050287},
		{"Sin", Sin, 1.7e+308, -0.5952560848632077},
		{"Cos", Cos, 1, 0.5403023058681398},
		{"Cos", Cos, 1.5707963267948966, 6.123233995736766e-17},
		{"Cos", Cos, 100, 0.8623188722876839},
		{"Tan", Tan, 1, 1.5574077246549023},
		{"Tan", Tan, 1.5707963267948966, 1.633123935319537e+16},
		{"Tan", Tan, -7, -0.8714479827243188},
		{"Asin", Asin, 0.5, 0.5235987755982989},
		{"Asin", Asin, 1, 1.5707963267948966},
		{"Asin", Asin, -0.999, -1.526071239626163},
		{"Acos", Acos, 0.5, 1.0471975511965979},
		{"Acos", Acos, -1, 3.141592653589793},
		{"Acos", Acos, 1, 0.0},
		{"Acos", Acos, 0.999, 0.044725087168733454},
		{"Atan", Atan, 1, 0.7853981633974483},
		{"Atan", Atan, -1000000000.0, -1.5707963257948967},
		{"Atan", Atan, 0.01, 0.009999666686665238},
		{"Sinh", Sinh, 1, 1.1752011936438014},
		{"Sinh", Sinh, 1e-09, 1e-09},
		{"Sinh", Sinh, -50, -2.592352764293536e+21},
		{"Cosh", Cosh, 1, 1.5430806348152437},
		{"Tanh", Tanh, 0.5, 0.46211715726000974},
		{"Tanh", Tanh, -30, -1.0},
	} {
		if got := c.f(c.x); got != c.want {
			t.Errorf("%s(%v) = %v, want %v", c.name, c.x, got, c.want)
		}
	}
	for _, c := range [][3]float64{
		{10, 15, 1000000000000000.0},
		{10, -5, 1e-05},
		{2, 0.5, 1.4142135623730951},
		{1.01, 365, 37.78343433288728},
		{-2, 63, -9.223372036854776e+18},
		{-1.5, -3, -0.2962962962962963},
		{7, 0.3, 1.792789962520997},
		{10, 308, 1e+308},
		{0.999999, 10000000.0, 4.5399702750197204e-05},
		{3, 40, 1.2157665459056929e+19},
	} {
		if got := Pow(c[0], c[1]); got != c[2] {
			t.Errorf("Pow(%v, %v) = %v, want %v", c[0], c[1], got, c[2])
		}
	}
}

// Run natively and in wasm, this shows that the two give the same bits.
func TestSameBitsEverywhere(t *testing.T) {
	digest := fnv.New64a()
	for i := 1; i <= 2000; i++ {
		x := float64(i) / 77
		for _, y := range []float64{
			Exp(x), Log(x), Log10(x), Pow(x, 1.37), Pow(x, 7), Sin(x), Cos(x), Tan(x),
			Asin(x / 26), Acos(x / 26), Atan2(x, -3), Sinh(x), Cosh(x), Tanh(x),
		} {
			digest.Write(strconv.AppendUint(nil, math.Float64bits(y), 16))
		}
	}
	if got := digest.Sum64(); got != 0xd18b9cd184ca166d {
		t.Errorf("digest is %#x", got)
	}
}
