package winograd

const (
	maxSide   = 4
	maxSpan   = maxSide + 2
	maxPoints = maxSpan * maxSpan
)

// line is a row or a column of a tile.
type line [maxSpan]float32

// scheme is F(side,3) in one dimension.
type scheme struct {
	side    int
	g       [][3]float64 // G
	spread  func(*line)  // multiplies by Bᵀ
	collect func(*line)  // multiplies by Aᵀ
}

func (s *scheme) span() int   { return s.side + 2 }
func (s *scheme) points() int { return s.span() * s.span() }

// f2 interpolates at 0, ±1 and ∞.
var f2 = &scheme{
	side: 2,
	g:    [][3]float64{powers(0, -1), powers(1, 2), powers(-1, 2), {0, 0, 1}},
	spread: func(d *line) {
		d[0], d[1], d[2], d[3] = d[2]-d[0], d[2]+d[1], d[2]-d[1], d[3]-d[1]
	},
	collect: func(m *line) { m[0], m[1] = m[1]+m[2]+m[0], m[1]-m[2]+m[3] },
}

// These points are nearly reciprocal, which keeps the transforms well
// conditioned, and every coefficient of A and B is exact in float32.
const a, b = 0.625, 1.5

// f4 interpolates at 0, ±a, ±b and ∞. The products at ±b are kept 4 times too
// large, so that every point counts about equally towards the outputs.
var f4 = &scheme{
	side: 4,
	g: [][3]float64{
		powers(0, a*a*b*b),
		powers(a, 2*a*a*(a*a-b*b)), powers(-a, 2*a*a*(a*a-b*b)),
		powers(b, 2*b*b*(b*b-a*a)/4), powers(-b, 2*b*b*(b*b-a*a)/4),
		{0, 0, 1},
	},
	spread: func(d *line) {
		evenA, oddA, evenB, oddB := d[4]-b*b*d[2], a*(d[3]-b*b*d[1]), d[4]-a*a*d[2], b*(d[3]-a*a*d[1])
		d[0], d[5] = d[4]-(a*a+b*b)*d[2]+a*a*b*b*d[0], d[5]-(a*a+b*b)*d[3]+a*a*b*b*d[1]
		d[1], d[2], d[3], d[4] = evenA+oddA, evenA-oddA, evenB+oddB, evenB-oddB
	},
	collect: func(m *line) {
		evenA, oddA, evenB, oddB := m[1]+m[2], m[1]-m[2], m[3]+m[4], m[3]-m[4]
		m[0], m[1] = m[0]+evenA+evenB/4, a*oddA+b/4*oddB
		m[2], m[3] = a*a*evenA+b*b/4*evenB, m[5]+a*a*a*oddA+b*b*b/4*oddB
	},
}

// powers returns the row of G for a point, given the product of its
// differences from the other finite points.
func powers(point, differences float64) [3]float64 {
	return [3]float64{1 / differences, point / differences, point * point / differences}
}
