package gemm8

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
)

// epilogue is what a routine needs of a panel besides its weights. It narrows y, the rounded product, to a code by
//
//	code = min(saturate8(saturate16(y) + raise), span) + least
//
// where saturate8 is unsigned, and the last addition wraps around. That serves int8 and uint8 alike.
type epilogue struct {
	bias, excess []int32
	scales       []byte    // a scale or a scale16 for each of their lanes' worth of columns
	reals        []float32 // of the form Real: the scale of each column, and then the bias of each
	form         requant.Form
	lo, hi       int32 // of the form Sums; of Real, the bits of a float32
	raise        [2]int16
	span, least  [4]uint8
	flip         uint32 // the bits to flip in each four inputs
}

// These show the assembly the fields of requant's types.
type (
	scale   requant.Scale
	scale16 requant.Scale16
)

// wideLanes is the lanes of a scale16.
const wideLanes = 16

func newEpilogue[X Operand](p *requant.Params, c Columns[X], width, lanes int) epilogue {
	e := epilogue{bias: rawmem.Aligned[int32](width), form: p.Form, lo: p.Lo, hi: p.Hi}
	for f, bias := range c.Bias {
		e.bias[f] = bias + int32(p.Offset(c.First+f))
	}
	if c.Excess != nil {
		e.excess = rawmem.Aligned[int32](width)
		copy(e.excess, c.Excess)
	}
	if r := c.Real; r != nil {
		e.form, e.lo, e.hi = requant.Real, int32(math.Float32bits(r.Lo)), int32(math.Float32bits(r.Hi))
		e.reals = rawmem.Aligned[float32](2 * width)
		copy(e.reals, r.Scale)
		copy(e.reals[width:], r.Bias)
		return e
	}
	if p.Form == requant.Wide {
		e.form, e.lo, e.hi = requant.Sums, math.MinInt32, math.MaxInt32
	}
	if e.form == requant.Sums {
		return e
	}
	for i := range e.span {
		e.raise[i/2], e.span[i], e.least[i] = int16(p.ZeroPoint-p.Lo), uint8(p.Hi-p.Lo), uint8(p.Lo)
	}
	// Unused columns repeat the last filter.
	from := func(column int) func(lane int) int {
		return func(lane int) int { return c.First + min(column+lane, len(c.Bias)-1) }
	}
	if lanes == wideLanes {
		e.scales = rawmem.LaidOut(width/lanes, func(i int) scale16 { return scale16(p.Scale16(from(i * lanes))) })
	} else {
		const narrow = requant.Lanes
		e.scales = rawmem.LaidOut(width/narrow, func(i int) scale { return scale(p.Scale(from(i * narrow))) })
	}
	return e
}
