// Package resize runs the resizings. Each axis has a table of the input cells
// that its outputs read, and of their weights.
package resize

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

type planner struct {
	*rows.Program
	dtype   ops.DType
	in, out ops.Shape
	axes    []axis // those that are resized, outermost first
}

// New prepares a checked resizing.
func New(op *ops.Resize, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	copies := op.Interpolation == ops.InterpolationNearest && op.OutputScale == inputs[0].Quantization.ScaleOf(0) &&
		op.OutputZeroPoint == inputs[0].Quantization.ZeroPointOf(0)
	if op.OutputScale != 0 && op.Rounding == ops.RoundFloat && !copies {
		plain := *op
		plain.Requantization = ops.Requantization{}
		return convert.ThroughFloats(inputs, output, config, func(floats []ops.Spec, result ops.Spec) kernel.Program {
			return New(&plain, floats, result, config)
		})
	}
	p := &planner{Program: &rows.Program{Config: config}, dtype: output.DType, in: inputs[0].Shape, out: output.Shape}
	p.axes = axesOf(op, p.in, p.out)
	if op.Interpolation != ops.InterpolationNearest && !p.dtype.IsFloat() {
		p.Pass = p.bilinear()
		return p.Program
	}
	// Models list every axis, and give most the scale 1.
	if changed := slices.DeleteFunc(slices.Clone(p.axes), axis.isIdentity); len(changed) > 0 {
		p.axes = changed
	}
	switch {
	case op.Interpolation == ops.InterpolationNearest:
		p.Pass = p.nearest()
	case p.dtype == ops.Float32:
		p.Pass = blend[float32](p)
	default:
		p.Pass = blend[float64](p)
	}
	return p.Program
}

// axesOf returns those that are resized, outermost first.
func axesOf(op *ops.Resize, in, out ops.Shape) (axes []axis) {
	for i, index := range dims.OrLast(op.Axes, max(len(op.Size), len(op.Scale)), len(in)) {
		a := axis{op: op, index: index, in: in[index], out: out[index]}
		a.scale = float64(a.out) / float64(a.in)
		if len(op.Scale) > 0 {
			a.scale = float64(op.Scale[i])
		}
		axes = append(axes, a)
	}
	slices.SortFunc(axes, func(a, b axis) int { return a.index - b.index })
	return axes
}

// Weights visits, axis by axis, the cells that each output reads with a weight other than 0.
func Weights(op *ops.Resize, in, out ops.Shape, visit func(axis, output, cell int, weight float64)) {
	for _, a := range axesOf(op, in, out) {
		cells, weights := make([]int, a.taps()), make([]float64, a.taps())
		for o := range a.out {
			if op.Interpolation == ops.InterpolationNearest {
				visit(a.index, o, a.nearest(o), 1)
				continue
			}
			a.weigh(o, cells, weights)
			for tap, weight := range weights {
				if weight != 0 {
					visit(a.index, o, cells[tap], weight)
				}
			}
		}
	}
}

// bytes returns those of the output, and as many again, since writing is slow.
func (p *planner) bytes() int { return 2 * p.out.Len() * p.dtype.Size() }

// pitch returns the bytes of one step along an axis of a shape.
func (p *planner) pitch(shape ops.Shape, a axis) int { return shape[a.index+1:].Len() * p.dtype.Size() }

// bands cuts the outermost axis into parts of about some outputs, or smaller if the threads need more.
func (p *planner) bands(outputs int) rows.Cut {
	a := p.axes[0]
	if p.Threads > 1 {
		outputs = min(outputs, p.out[:a.index+1].Len()/(2*p.Threads))
	}
	return rows.CutInto(a.out, outputs)
}
