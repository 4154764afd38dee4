package store

import (
	"iter"
	"math"

	"redlane/engine/portable"
)

// A place is kept as a sorted-set score: its longitude and latitude, 26 bits each,
// interleaved. Places in one cell of the grid then share a prefix, so a search reads nine
// ranges of scores, the centre's cell and its neighbours, and measures what it finds.
// Products are wrapped in float64() so that no machine fuses them with a sum.

// The limits of what can be indexed: those of the Web Mercator projection.
const (
	MaxLongitude = 180.0
	MaxLatitude  = 85.05112878
)

const (
	geoBits          = 26
	earthRadius      = 6372797.560856 // metres
	halfEquator      = 20037726.37
	radiansPerDegree = float64(math.Pi) / 180
)

// A Point is a place on Earth, in degrees.
type Point struct{ Longitude, Latitude float64 }

// Valid reports whether p can be indexed.
func (p Point) Valid() bool {
	return math.Abs(p.Longitude) <= MaxLongitude && math.Abs(p.Latitude) <= MaxLatitude
}

// Score is the sorted-set score that stands for p.
func (p Point) Score() float64 { return float64(p.cell(geoBits, MaxLatitude).hash()) }

// PointAt is the centre of the cell that a score stands for.
func PointAt(score float64) Point {
	hash := scoreHash(score)
	low, high := cell{column: evenBits(hash >> 1), row: evenBits(hash), bits: geoBits}.corners()
	return Point{
		Longitude: min((low.Longitude+high.Longitude)/2, MaxLongitude),
		Latitude:  min((low.Latitude+high.Latitude)/2, MaxLatitude),
	}
}

// scoreHash is a score as an integer. ZADD can put any number there, and what is out of
// range converts as it does in Redis on x86-64.
func scoreHash(score float64) uint64 {
	switch {
	case score >= 1<<64:
		return 0
	case score >= 0:
		return uint64(score)
	default:
		return uint64(int64(max(score, math.MinInt64)))
	}
}

// Geohash is p in the standard base 32 form. The eleventh digit is always 0: there are only 52 bits.
func (p Point) Geohash() string {
	const digits = "0123456789bcdefghjkmnpqrstuvwxyz"
	hash := p.cell(geoBits, 90).hash()
	text := []byte("00000000000")
	for i := range 10 {
		text[i] = digits[hash>>(2*geoBits-5*(i+1))&31]
	}
	return string(text)
}

// Distance is the great-circle distance to q in metres, by the haversine formula.
func (p Point) Distance(q Point) float64 {
	across := portable.Sin((radians(q.Longitude) - radians(p.Longitude)) / 2)
	if across == 0 {
		return p.latitudeDistance(q)
	}
	from, to := radians(p.Latitude), radians(q.Latitude)
	up := portable.Sin((to - from) / 2)
	haversine := float64(up*up) + float64(portable.Cos(from)*portable.Cos(to)*across*across)
	return 2 * earthRadius * portable.Asin(min(math.Sqrt(haversine), 1))
}

func (p Point) latitudeDistance(q Point) float64 {
	return earthRadius * math.Abs(radians(q.Latitude)-radians(p.Latitude))
}

func radians(degrees float64) float64 { return float64(degrees * radiansPerDegree) }

// A cell is one square of a grid that has 2^bits columns and rows.
type cell struct {
	column, row uint32
	bits        int
}

func (p Point) cell(bits int, maxLatitude float64) cell {
	index := func(degrees, limit float64) uint32 {
		return uint32((degrees + limit) / (2 * limit) * float64(int(1)<<bits))
	}
	return cell{index(p.Longitude, MaxLongitude), index(p.Latitude, maxLatitude), bits}
}

func (c cell) hash() uint64 { return spreadBits(c.column)<<1 | spreadBits(c.row) }

func (c cell) corners() (southWest, northEast Point) {
	edge := func(index uint32, limit float64) float64 {
		return float64(float64(index)/float64(int(1)<<c.bits)*(2*limit)) - limit
	}
	return Point{edge(c.column, MaxLongitude), edge(c.row, MaxLatitude)},
		Point{edge(c.column+1, MaxLongitude), edge(c.row+1, MaxLatitude)}
}

// moved wraps round the edges of the grid.
func (c cell) moved(east, north int) cell {
	mask := uint32(1)<<c.bits - 1
	if east != 0 {
		c.column = (c.column + uint32(east)) & mask
	}
	if north != 0 {
		c.row = (c.row + uint32(north)) & mask
	}
	return c
}

func (c cell) scores() ScoreRange {
	shift := 2 * (geoBits - c.bits)
	return ScoreRange{Min: float64(c.hash() << shift), Max: float64((c.hash() + 1) << shift), MaxExcluded: true}
}

// spreadMask has runs of so many ones and zeros in turn, ones first.
func spreadMask(run int) uint64 { return math.MaxUint64 / (1<<run + 1) }

// spreadBits moves bit i to bit 2i.
func spreadBits(n uint32) uint64 {
	spread := uint64(n)
	for run := 16; run > 0; run /= 2 {
		spread = (spread | spread<<run) & spreadMask(run)
	}
	return spread
}

func evenBits(spread uint64) uint32 {
	for run := 1; run <= 16; run *= 2 {
		spread &= spreadMask(run)
		spread |= spread >> run
	}
	return uint32(spread)
}

// An Area is a circle or a box round a centre. Its lengths are in units of Unit metres.
type Area struct {
	Centre        Point
	Box           bool
	Radius        float64
	Width, Height float64
	Unit          float64
}

// Within yields the members that lie in the area, each with its distance from the centre in
// metres, in the order in which Redis comes upon them.
func (z *SortedSet) Within(area Area) iter.Seq2[ScoredMember, float64] {
	return func(yield func(ScoredMember, float64) bool) {
		for _, c := range area.cells() {
			from, to := z.ScoreSpan(c.scores())
			for m := range z.Range(from, to, false) {
				if distance, inside := area.measure(PointAt(m.Score)); inside && !yield(m, distance) {
					return
				}
			}
		}
	}
}

func (a Area) measure(p Point) (distance float64, inside bool) {
	if !a.Box {
		// A cheap test first, with a margin for rounding: no way is shorter than its part from south to north.
		if p.latitudeDistance(a.Centre) > a.Radius*a.Unit*1.001 {
			return 0, false
		}
		distance = a.Centre.Distance(p)
		return distance, distance <= a.Radius*a.Unit
	}
	if p.latitudeDistance(a.Centre) > a.Height*a.Unit/2 ||
		p.Distance(Point{a.Centre.Longitude, p.Latitude}) > a.Width*a.Unit/2 {
		return 0, false
	}
	return a.Centre.Distance(p), true
}

// cells lists the centre's cell and those of its neighbours that the area reaches into.
func (a Area) cells() []cell {
	low, high := a.bounds()
	centre := a.Centre.cell(a.gridBits(), MaxLatitude)
	southWest, _ := centre.moved(-1, -1).corners()
	_, northEast := centre.moved(1, 1).corners()
	if centre.bits > 1 && (northEast.Latitude < high.Latitude || southWest.Latitude > low.Latitude ||
		northEast.Longitude < high.Longitude || southWest.Longitude > low.Longitude) {
		centre = a.Centre.cell(centre.bits-1, MaxLatitude)
	}

	southWest, northEast = centre.corners()
	cells := []cell{centre}
	for _, step := range [...]struct{ east, north int }{{0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}} {
		beyondArea := step.north < 0 && southWest.Latitude < low.Latitude ||
			step.north > 0 && northEast.Latitude > high.Latitude ||
			step.east < 0 && southWest.Longitude < low.Longitude ||
			step.east > 0 && northEast.Longitude > high.Longitude
		if beyondArea && centre.bits > 1 {
			continue
		}
		// On the coarsest grid, opposite neighbours are the same cell.
		if next := centre.moved(step.east, step.north); len(cells) == 1 || next != cells[len(cells)-1] {
			cells = append(cells, next)
		}
	}
	return cells
}

// bounds is a box in degrees round the area, as wide as its edge nearer the pole.
func (a Area) bounds() (southWest, northEast Point) {
	halfWidth, halfHeight := a.Radius, a.Radius
	if a.Box {
		halfWidth, halfHeight = a.Width/2, a.Height/2
	}
	up := a.Unit * halfHeight / earthRadius / radiansPerDegree
	across := a.Unit * halfWidth / earthRadius / portable.Cos(radians(math.Abs(a.Centre.Latitude)+up)) / radiansPerDegree
	return Point{a.Centre.Longitude - across, a.Centre.Latitude - up}, Point{a.Centre.Longitude + across, a.Centre.Latitude + up}
}

// gridBits picks a grid whose cells are about as large as the area.
func (a Area) gridBits() int {
	reach := a.Radius
	if a.Box {
		reach = math.Sqrt(float64(a.Width/2*(a.Width/2)) + float64(a.Height/2*(a.Height/2)))
	}
	reach *= a.Unit
	if reach == 0 {
		return geoBits
	}
	bits := -1
	for ; reach < halfEquator; reach *= 2 {
		bits++
	}
	// Cells narrow towards the poles.
	for _, latitude := range [...]float64{66, 80} {
		if math.Abs(a.Centre.Latitude) > latitude {
			bits--
		}
	}
	return min(max(bits, 1), geoBits)
}
