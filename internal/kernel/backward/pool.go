package backward

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

var routeName = kernel.Declare(kernel.Generic, "backward/max-pool")

// routedChannels fill a cache line of float32, and share the work of placing a window.
const routedChannels = 16

// averagePool divides each upstream by its window's divisor, and adds it into the window's cells.
func (c *chain) averagePool(w windows, includePad bool, upstream value) value {
	out := w.Out()
	divisors := c.constant(spatial.Join(w.layout, 1, 1, out...), func(offset int) float64 {
		divisor := 1.0
		for i, o := range out.Index(offset) {
			if a := w.Axes[i]; includePad {
				divisor *= float64(a.TapsBelow(o, a.In+a.After))
			} else {
				divisor *= float64(a.TapsBelow(o, a.In) - a.TapsBelow(o, 0))
			}
		}
		return divisor
	})
	_, _, pixels := w.order()
	var folds []fold
	for i, a := range w.Axes {
		f := fold{axis: pixels[i], length: a.In}
		for o := range a.Out {
			for t := a.TapsBelow(o, 0); t < a.TapsBelow(o, a.In); t++ {
				f.terms = append(f.terms, term{a.Position(o, t), o, 1})
			}
		}
		folds = append(folds, f)
	}
	return c.folded(c.mode(ops.Div, upstream, divisors), folds...)
}

// maxPool adds each upstream into the first of its window's largest cells, or into its last NaN.
func (c *chain) maxPool(w windows, x, upstream value) value {
	return c.looped(routeName, x.Shape, with(w, routeWork[float32]), with(w, routeWork[float64]), x, upstream)
}

// routeWork has a task for some channels of one image, so that no two add into the same cell.
func routeWork[T rows.Float](w windows, l *loop) rows.Work {
	v, cut := w.volume(), rows.CutInto(w.Channels, routedChannels)
	in := kernel.ViewOf(w.layout, ops.HW{1, v.inputs}, w.Channels)
	out := kernel.ViewOf(w.layout, ops.HW{1, v.outputs}, w.Channels)
	do := func(worker *rows.Worker, task int, dst, src []byte) {
		n, sources := task/cut.Parts, rawmem.Cast[int](worker.Scratch)
		first, channels := cut.Part(task % cut.Parts)
		start := n*in.Image + first*in.Channel
		result, x := rawmem.Cast[T](dst)[start:], rawmem.Cast[T](src)[start:]
		upstream := kernel.Data[T](l.inputs[1])[n*out.Image+first*out.Channel:]
		if in.Pixel == 1 {
			clear(result[:channels*v.inputs])
		} else {
			for pixel := range v.inputs {
				clear(result[pixel*in.Pixel:][:channels])
			}
		}
		for o := range v.outputs {
			v.sources(sources, o)
			inside := sources[:0]
			for _, pixel := range sources {
				if pixel >= 0 {
					inside = append(inside, pixel*in.Pixel)
				}
			}
			for c := range channels {
				result[c*in.Channel+winner(x[c*in.Channel:], inside)] += upstream[o*out.Pixel+c*out.Channel]
			}
		}
	}
	bytes := w.Batch * out.Image * v.taps * rawmem.SizeOf[T]()
	return rows.Work{Tasks: w.Batch * cut.Parts, Bytes: bytes, Scratch: v.taps * rawmem.SizeOf[int](), Do: do}
}

func winner[T rows.Float](x []T, offsets []int) int {
	best, largest := offsets[0], x[offsets[0]]
	for _, offset := range offsets[1:] {
		if v := x[offset]; v > largest || v != v {
			best, largest = offset, v
		}
	}
	return best
}
