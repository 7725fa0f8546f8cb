package backward

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

var (
	gateName  = kernel.Declare(kernel.Generic, "backward/gate")
	slopeName = kernel.Declare(kernel.Generic, "backward/slope")
)

// elemwise multiplies upstream by the slope along operand i, and sums the axes along which that repeats.
func (c *chain) elemwise(op *ops.Elemwise, x []value, i int, upstream value) value {
	return c.summedTo(c.sloped(op, x, i, upstream), x[i].Shape)
}

// sloped uses the forward kernels where a few of them give the slope, and otherwise a loop in float64.
func (c *chain) sloped(op *ops.Elemwise, x []value, i int, upstream value) value {
	times := func(slope value) value { return c.mode(ops.Mul, upstream, slope) }
	mode := op.Mode
	minuend := i == 0 && (mode == ops.Sub || mode == ops.Mod || mode == ops.Rem)
	switch {
	case mode == ops.Add || mode == ops.FMA3 && i == 2 || minuend:
		return upstream
	case mode == ops.Sub || mode == ops.Neg:
		return c.mode(ops.Neg, upstream)
	case mode == ops.Mul || mode == ops.FMA3 || mode == ops.FMA4:
		return times(x[i^1]) // a with b, and c with d
	case mode == ops.Div && i == 0:
		return c.mode(ops.Div, upstream, x[1])
	case mode == ops.Mean:
		return c.mode(ops.Div, upstream, c.scalar(float64(len(x))))
	case mode == ops.Where && i == 1:
		return c.mode(ops.Where, x[0], upstream, c.scalar(0))
	case mode == ops.Where:
		return c.mode(ops.Where, x[0], c.scalar(0), upstream)
	case mode == ops.ReLU:
		return c.gated(upstream, x[0], ops.ActivationReLU)
	case mode == ops.ReLU6:
		return c.gated(upstream, x[0], ops.ActivationReLU6)
	case mode == ops.Abs:
		return times(c.mode(ops.Sign, x[0]))
	case mode == ops.Exp:
		return times(c.mode(ops.Exp, x[0]))
	case mode == ops.Softplus:
		return times(c.mode(ops.Sigmoid, x[0]))
	case mode == ops.Sigmoid: // y − y²
		y := c.mode(ops.Sigmoid, x[0])
		return times(c.mode(ops.FMA3, y, c.mode(ops.Neg, y), y))
	case mode == ops.Tanh: // 1 − y²
		y := c.mode(ops.Tanh, x[0])
		return times(c.mode(ops.FMA3, y, c.mode(ops.Neg, y), c.scalar(1)))
	}
	p := sloping{slope: slopeOf(op, i)}
	for _, operand := range x {
		p.layouts = append(p.layouts, broadcast.Stretch(operand.Shape, upstream.Shape))
	}
	p.layouts = broadcast.CollapseTogether(p.layouts...)
	return c.looped(slopeName, upstream.Shape, with(p, slopeWork[float32]), with(p, slopeWork[float64]),
		append([]value{upstream}, x...)...)
}

// gating is an activation over so many cells.
type gating struct {
	activation ops.Activation
	cells      int
}

// gated is upstream, but 0 where y is on or beyond a limit of the activation.
func (c *chain) gated(upstream, y value, activation ops.Activation) value {
	p := gating{activation, upstream.Shape.Len()}
	return c.looped(gateName, upstream.Shape, with(p, gateWork[float32, uint32]), with(p, gateWork[float64, uint64]),
		upstream, y)
}

// gateWork moves upstream as Bits, which Go selects without a branch.
func gateWork[T rows.Float, Bits uint32 | uint64](p gating, l *loop) rows.Work {
	least, most := kernel.Limits(p.activation)
	if math.IsInf(float64(most), 1) {
		most = float32(math.NaN()) // Not even infinity reaches it.
	}
	cut := rows.CutInto(p.cells, rows.TaskBytes/rawmem.SizeOf[T]())
	do := func(_ *rows.Worker, task int, dst, src []byte) {
		first, count := cut.Part(task)
		result, upstream := rawmem.Cast[Bits](dst)[first:][:count], rawmem.Cast[Bits](src)[first:][:count]
		lo, hi := T(least), T(most)
		for i, y := range kernel.Data[T](l.inputs[1])[first:][:count] {
			bits := upstream[i]
			if y <= lo {
				bits = 0
			}
			if y >= hi {
				bits = 0
			}
			result[i] = bits
		}
	}
	return rows.Work{Tasks: cut.Parts, Bytes: 3 * p.cells * rawmem.SizeOf[T](), Do: do}
}

// sloping is a slope, with the places of its operands.
type sloping struct {
	slope   slope
	layouts []broadcast.Layout
}

// slopeWork takes upstream and then the operands. It goes along the last axis of their layouts.
func slopeWork[T rows.Float](p sloping, l *loop) rows.Work {
	lengths := p.layouts[0].Lengths
	last, cells := len(lengths)-1, ops.Shape(lengths).Len()
	cut := rows.CutInto(cells, rows.TaskBytes/rawmem.SizeOf[T]())
	do := func(w *rows.Worker, task int, dst, src []byte) {
		result, upstream, x := rawmem.Cast[T](dst), rawmem.Cast[T](src), rawmem.Cast[float64](w.Scratch)
		var lines [mostOperands][]T
		first, count := cut.Part(task)
		for end := first + count; first < end; first += count {
			count = min(end-first, lengths[last]-first%lengths[last])
			for j, layout := range p.layouts {
				lines[j] = kernel.Data[T](l.inputs[1+j])[offsetIn(layout, first):]
			}
			for k := range count {
				for j := range x {
					x[j] = float64(lines[j][k*p.layouts[j].Strides[last]])
				}
				result[first+k] = T(float64(upstream[first+k]) * p.slope(x))
			}
		}
	}
	const bytesPerCell = 64 // A slope takes as long as moving them.
	return rows.Work{Tasks: cut.Parts, Bytes: cells * bytesPerCell, Scratch: 8 * len(p.layouts), Do: do}
}

// offsetIn returns where an operand keeps the element for an offset of the output.
func offsetIn(layout broadcast.Layout, output int) (offset int) {
	for axis := len(layout.Lengths) - 1; axis >= 0; axis-- {
		offset += output % layout.Lengths[axis] * layout.Strides[axis]
		output /= layout.Lengths[axis]
	}
	return offset
}
