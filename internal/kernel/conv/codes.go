package conv

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// scaleLanes is how many filters a scaler takes at once.
	scaleLanes = 8
	// widenLeast is the fewest codes that a coder widens.
	widenLeast = 16
)

// coder is the vector routines for 8-bit codes. All but the transposer are optional.
type coder struct {
	widenName kernel.Name
	// widen sets dst[i] = (src[i] ^ flip) − zero for i below n.
	widen        func(dst *int16, src *byte, n, flip, zero int)
	fixed, float scaler
	transposer   transposer[byte]
}

// scaler sets dst[i·pitch+f] to the code of sums[i·maxWidth+f], for i below
// pixels and f below scaleLanes. It reads a pixel's sums before it writes its codes.
type scaler struct {
	name kernel.Name
	run  func(dst *byte, pitch int, sums *int32, pixels int, table *uint32)
}

var coders = everywhere(coder{transposer: transposer[byte]{run: transposeGo[byte]}})

// scaleTable is the constants of scaleLanes filters. With p = (sum << left) · factor,
// the three fixed-point rules are one formula:
//
//	t = (p >> 31) + (p >> 30 & nudge)
//	y = (((t − [t < 0] · away) >> right) + halve) >> halve
//
// For the float rule, factor holds the multiplier's bits. The code is y,
// clamped to lo and hi, plus the zero point.
type scaleTable struct {
	factor, left, nudge, away, right, halve, lo, hi, zeroPoint [scaleLanes]uint32
}

// set fills a lane, and reports whether the formula holds for its multiplier.
func (t *scaleTable) set(lane int, params *requant.Params, m requant.Multiplier) bool {
	t.lo[lane], t.hi[lane] = uint32(params.Lo-params.ZeroPoint), uint32(params.Hi-params.ZeroPoint)
	t.zeroPoint[lane] = uint32(params.ZeroPoint)
	if params.Rounding == ops.RoundFloat {
		t.factor[lane] = math.Float32bits(m.Float)
		return m.Float <= math.MaxFloat32
	}
	t.factor[lane] = uint32(m.Fraction)
	if m.Exponent >= 0 {
		t.left[lane], t.nudge[lane] = uint32(m.Exponent), 1
		// Only the double rules promise that the shifted sum fits.
		return m.Exponent == 0 || params.Rounding != ops.RoundSingle
	}
	t.right[lane], t.halve[lane] = uint32(-m.Exponent-1), 1
	if params.Rounding != ops.RoundSingle {
		t.nudge[lane] = 1
	}
	if params.Rounding == ops.RoundDouble {
		t.away[lane] = 1
	}
	return true
}

// scaleTables returns the tables of each panel, by its first filter, or nil if
// some filter has none.
func scaleTables[S sum](panels []panel[int16, S], params *requant.Params) [][]scaleTable {
	byFilter := make([][]scaleTable, len(params.Multipliers))
	for _, p := range panels {
		tables := make([]scaleTable, intmath.CeilDiv(p.filters, scaleLanes))
		for f, m := range params.Multipliers[p.first:][:p.filters] {
			if !tables[f/scaleLanes].set(f%scaleLanes, params, m) {
				return nil
			}
		}
		byFilter[p.first] = tables
	}
	return byFilter
}

// vectorize takes up those of a coder's routines that suit the convolution.
func (q *quantized[S]) vectorize(c coder) {
	q.transposer = c.transposer
	q.transposer.log = q.log
	if c.widen != nil && q.channels*q.cols.in >= widenLeast {
		q.widen, q.widenName = c.widen, c.widenName
		q.kernels = append(q.kernels, c.widenName)
	}
	if side := c.transposer.side; q.widen != nil && q.in.channel != 1 && min(q.channels, q.cols.in) >= side {
		q.kernels = append(q.kernels, c.transposer.name)
		for range q.threads {
			q.pixels = append(q.pixels, rawmem.Aligned[byte](min(q.cols.cells(q.extent.cols), q.cols.in)*q.channels))
		}
	}
	s := c.fixed
	if q.params.Rounding == ops.RoundFloat {
		s = c.float
	}
	if s.run == nil || q.params.Multipliers == nil || sizeOf[S]() != sizeOf[int32]() {
		return
	}
	if q.tables = scaleTables(q.panels, q.params); q.tables != nil {
		q.scaler, q.kernels = s, append(q.kernels, s.name)
	}
}

// writeCodes is write for a convolution with a scaler. Codes that it cannot
// put straight into the output replace their sums first.
func (q *quantized[S]) writeCodes(output []byte, sums []int32, pixels, first, filters int) {
	pixel, channel, pitch := q.out.pixel, q.out.channel, maxWidth*sizeOf[int32]()
	q.log.Note(q.scaler.name)
	for i := range q.tables[first] {
		f, table := i*scaleLanes, &q.tables[first][i].factor[0]
		from, to := sums[f:][:(pixels-1)*maxWidth+scaleLanes], output[(first+f)*channel:]
		if channel == 1 && filters-f >= scaleLanes {
			_ = to[(pixels-1)*pixel+scaleLanes-1]
			q.scaler.run(&to[0], pixel, &from[0], pixels, table)
			continue
		}
		codes := rawmem.Cast[byte](from)
		q.scaler.run(&codes[0], pitch, &from[0], pixels, table)
		n := min(filters-f, scaleLanes)
		if channel != 1 {
			q.transposer.transpose(to, channel, codes, pitch, pixels, n)
		} else {
			for j := range pixels {
				copy(to[j*pixel:][:n], codes[j*pitch:])
			}
		}
	}
}
