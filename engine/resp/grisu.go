package resp

import (
	"math"
	"math/bits"
)

// Redis finds a float's digits with Florian Loitsch's Grisu2. They always read back the same,
// but for about one float in a thousand they are not the shortest or nearest, which is what
// strconv gives. To print the same, this is the same algorithm.

const (
	firstPower = -348
	powerStep  = 8
)

// powersOfTen holds the leading 64 bits, rounded, of every eighth power of ten. It never changes.
var powersOfTen = [...]uint64{
	0xfa8fd5a0081c0288, 0xbaaee17fa23ebf76, 0x8b16fb203055ac76, 0xcf42894a5dce35ea, 0x9a6bb0aa55653b2d,
	0xe61acf033d1a45df, 0xab70fe17c79ac6ca, 0xff77b1fcbebcdc4f, 0xbe5691ef416bd60c, 0x8dd01fad907ffc3c,
	0xd3515c2831559a83, 0x9d71ac8fada6c9b5, 0xea9c227723ee8bcb, 0xaecc49914078536d, 0x823c12795db6ce57,
	0xc21094364dfb5637, 0x9096ea6f3848984f, 0xd77485cb25823ac7, 0xa086cfcd97bf97f4, 0xef340a98172aace5,
	0xb23867fb2a35b28e, 0x84c8d4dfd2c63f3b, 0xc5dd44271ad3cdba, 0x936b9fcebb25c996, 0xdbac6c247d62a584,
	0xa3ab66580d5fdaf6, 0xf3e2f893dec3f126, 0xb5b5ada8aaff80b8, 0x87625f056c7c4a8b, 0xc9bcff6034c13053,
	0x964e858c91ba2655, 0xdff9772470297ebd, 0xa6dfbd9fb8e5b88f, 0xf8a95fcf88747d94, 0xb94470938fa89bcf,
	0x8a08f0f8bf0f156b, 0xcdb02555653131b6, 0x993fe2c6d07b7fac, 0xe45c10c42a2b3b06, 0xaa242499697392d3,
	0xfd87b5f28300ca0e, 0xbce5086492111aeb, 0x8cbccc096f5088cc, 0xd1b71758e219652c, 0x9c40000000000000,
	0xe8d4a51000000000, 0xad78ebc5ac620000, 0x813f3978f8940984, 0xc097ce7bc90715b3, 0x8f7e32ce7bea5c70,
	0xd5d238a4abe98068, 0x9f4f2726179a2245, 0xed63a231d4c4fb27, 0xb0de65388cc8ada8, 0x83c7088e1aab65db,
	0xc45d1df942711d9a, 0x924d692ca61be758, 0xda01ee641a708dea, 0xa26da3999aef774a, 0xf209787bb47d6b85,
	0xb454e4a179dd1877, 0x865b86925b9bc5c2, 0xc83553c5c8965d3d, 0x952ab45cfa97a0b3, 0xde469fbd99a05fe3,
	0xa59bc234db398c25, 0xf6c69a72a3989f5c, 0xb7dcbf5354e9bece, 0x88fcf317f22241e2, 0xcc20ce9bd35c78a5,
	0x98165af37b2153df, 0xe2a0b5dc971f303a, 0xa8d9d1535ce3b396, 0xfb9b7cd9a4a7443c, 0xbb764c4ca7a44410,
	0x8bab8eefb6409c1a, 0xd01fef10a657842c, 0x9b10a4e5e9913129, 0xe7109bfba19c0c9d, 0xac2820d9623bf429,
	0x80444b5e7aa7cf85, 0xbf21e44003acdd2d, 0x8e679c2f5e44ff8f, 0xd433179d9c8cb841, 0x9e19db92b4e31ba9,
	0xeb96bf6ebadf77d9, 0xaf87023b9bf0ee6b,
}

// grisu returns digits and a power of ten whose product reads back as f, which is positive and finite.
func grisu(f float64) (digits uint64, power int) {
	const hiddenBit = 1 << 52
	mantissa, exponent := math.Float64bits(f)%hiddenBit, int(math.Float64bits(f)/hiddenBit)
	if exponent > 0 {
		mantissa += hiddenBit
	}
	exponent = max(exponent, 1) - 1075

	// Anything between low and high, the points halfway to f's neighbours, reads back as f.
	shift := bits.LeadingZeros64(mantissa)
	exact, halfGap := mantissa<<shift, uint64(1)<<(shift-1)
	low, high := exact-halfGap, exact+halfGap
	if mantissa == hiddenBit {
		low += halfGap / 2
	}

	scale, power, fractionBits := scaleFor(exponent - shift)
	low, exact, high = roundedProduct(low, scale)+1, roundedProduct(exact, scale), roundedProduct(high, scale)-1
	room, excess := high-low, high-exact

	// Keep as few of high's digits as stay above low; rest is what that cuts off.
	unit := uint64(1) << fractionBits
	digits, rest := high/unit, high%unit
	if rest <= room {
		for digits >= 10 && rest+digits%10*unit <= room {
			digits, rest, unit, power = digits/10, rest+digits%10*unit, unit*10, power+1
		}
	} else {
		for rest >= room {
			digits, rest, power = digits*10+rest*10/unit, rest*10%unit, power-1
			room, excess = room*10, excess*10
		}
	}
	// Step the last digit down while that comes nearer to f.
	for rest < excess && room-rest >= unit && (rest+unit < excess || excess-rest > rest+unit-excess) {
		digits, rest = digits-1, rest+unit
	}
	return digits, power
}

// scaleFor picks a power of ten that turns 64 bits times 2^exponent into a fixed-point
// number with 32 to 60 bits of fraction. Multiplying by 10^power undoes it.
func scaleFor(exponent int) (scale uint64, power, fractionBits int) {
	const log10Of2 = 0.30102999566398114
	for i := (int(float64(-exponent-len(powersOfTen))*log10Of2) - firstPower) / powerStep; ; {
		power = firstPower + i*powerStep
		fractionBits = -exponent - power*217706>>16 - 1 // 217706/2^16 is log2(10)
		switch {
		case fractionBits > 60:
			i++
		case fractionBits < 32:
			i--
		default:
			return powersOfTen[i], -power, fractionBits
		}
	}
}

func roundedProduct(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high + low>>63
}
