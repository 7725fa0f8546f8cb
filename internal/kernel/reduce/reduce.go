// Package reduce runs the reductions. It sees its input as [outer, length, inner]
// and folds the middle axis. Axes that lie apart are first brought together.
package reduce

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

type planner struct {
	*rows.Program
	op                   ops.Reduce
	input                ops.Spec
	outer, length, inner int
}

// run is some neighbouring axes that are all reduced, or all kept.
type run struct {
	length, stride int
	reduced        bool
}

// New prepares a checked reduction.
func New(op *ops.Reduce, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	p := &planner{Program: &rows.Program{Config: config}, op: *op, input: inputs[0], outer: 1, length: 1, inner: 1}
	runs, reduced := runsOf(op.Axes, p.input.Shape), 0
	for _, r := range runs {
		if r.reduced {
			p.outer, p.length, p.inner = p.outer*p.inner, p.length*r.length, 1
			reduced++
		} else {
			p.inner *= r.length
		}
	}
	switch {
	case op.OutputScale != 0 && op.Mode <= ops.ReduceMean && p.length <= mostCodes:
		p.Pass = p.sumCodes()
	case op.OutputScale != 0 && op.Rounding == ops.RoundFloat:
		return convert.ThroughFloats(inputs, output, config, func(floats []ops.Spec, result ops.Spec) kernel.Program {
			return New(&ops.Reduce{Mode: op.Mode, Axes: op.Axes}, floats, result, config)
		})
	default:
		p.Pass = p.fold()
	}
	if reduced > 1 {
		p.Pass = p.gathered(runs, p.Pass)
	}
	return p.Program
}

// runsOf leaves out the axes of length 1.
func runsOf(axes []int, shape ops.Shape) (runs []run) {
	for axis, stride := range shape.Strides() {
		reduced := len(axes) == 0 || slices.Contains(axes, axis) || slices.Contains(axes, axis-len(shape))
		switch last := len(runs) - 1; {
		case shape[axis] == 1:
		case last >= 0 && runs[last].reduced == reduced:
			runs[last] = run{runs[last].length * shape[axis], stride, reduced}
		default:
			runs = append(runs, run{shape[axis], stride, reduced})
		}
	}
	return runs
}

func (p *planner) results() int { return p.outer * p.inner }

func (p *planner) foldOf(kind rows.Kind) rows.Fold {
	return rows.Fold{Kind: kind, DType: p.input.DType, Outer: p.outer, Length: p.length, Inner: p.inner, Divisor: 1}
}

// fold plans a reduction of plain numbers, by a routine of package rows if there is one.
func (p *planner) fold() rows.Pass {
	mode, dtype := p.op.Mode, p.input.DType
	extreme := mode == ops.ReduceMax || mode == ops.ReduceMin
	first := mode >= ops.ReduceArgMax && !p.op.Last && p.length <= math.MaxInt32
	f := p.foldOf(rows.SumAlong)
	switch {
	case (extreme || first) && dtype.Size() == 1:
		return p.extremeBytes()
	case !dtype.IsFloat():
		return p.lines()
	case mode == ops.ReduceMean:
		f.Divisor = float64(p.length)
	case extreme:
		f.Kind = rows.MaxAlong
	case first:
		f.Kind = rows.ArgMaxAlong
	case mode == ops.ReduceSumSquare || mode == ops.ReduceL2:
		return p.squares()
	case mode != ops.ReduceSum:
		return p.lines()
	}
	if mode == ops.ReduceMin || mode == ops.ReduceArgMin {
		f.Flip = 1 << 31
	}
	return p.Fold(f)
}

// squares sums them about a center of 0.
func (p *planner) squares() rows.Pass {
	f, zeros := p.foldOf(rows.SquaresAlong), make([]byte, p.results()*p.input.DType.Size())
	f.Center = &zeros
	fold, root := p.Fold(f), roots[float32]
	if p.op.Mode == ops.ReduceSumSquare {
		return fold
	}
	if f.DType == ops.Float64 {
		root = roots[float64]
	}
	return func(dst, src []byte) {
		fold(dst, src)
		root(dst)
	}
}

// gathered precedes a fold with a copy that moves every reduced run beside the last.
func (p *planner) gathered(runs []run, fold rows.Pass) rows.Pass {
	size, last := p.input.DType.Size(), len(runs)-1
	piece := runs[last].length * size // The last run stays in place.
	var order []run
	for _, reduced := range []bool{false, true} {
		for _, r := range runs[:last] {
			if r.reduced == reduced {
				order = append(order, r)
			}
		}
	}
	var together []byte
	kernel.Reserve(p.Scratch, &together, p.input.Shape.Len()*size)
	return func(dst, src []byte) {
		gather(together, src, order, size, piece)
		fold(dst, together)
	}
}

// gather copies pieces in the order of some runs, and returns what is left of dst.
func gather(dst, src []byte, order []run, size, piece int) []byte {
	if len(order) == 0 {
		return dst[copy(dst, src[:piece]):]
	}
	for i := range order[0].length {
		dst = gather(dst, src[i*order[0].stride*size:], order[1:], size, piece)
	}
	return dst
}
