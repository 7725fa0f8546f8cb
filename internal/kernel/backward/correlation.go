package backward

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

var (
	patchesName   = kernel.Declare(kernel.Generic, "backward/patches")
	depthwiseName = kernel.Declare(kernel.Generic, "backward/depthwise")
)

const (
	// patchElements stay in the second-level cache.
	patchElements = 128 << 10
	// A batch of so many patches repays adding its product to the others', and a larger one gains nothing.
	fullBatch = 256
	// summedChannels are those of a depthwise task.
	summedChannels = 32
)

// correlating is the gradient of a convolution's kernel, for images with their channels last.
type correlating struct {
	windows
	flip bool
}

// correlation returns, as [filters, taps, depth],
//
//	∂w[f,t,c] = Σ upstream[n,f,o]·x[n,c,position(o,t)]     over n and o
func (c *chain) correlation(w windows, flip bool, x, upstream value) value {
	batch, channels, pixels := w.order()
	channelsLast := slices.Concat([]int{batch}, pixels, []int{channels})
	x = c.permuted(x, channelsLast...)
	p, taps := correlating{w, flip}, w.Taps().Len()
	if w.Groups == w.Channels && w.Groups == w.Filters {
		sums := c.looped(depthwiseName, ops.Shape{taps, w.Filters, 1},
			with(p, depthwiseWork[float32]), with(p, depthwiseWork[float64]), x, c.permuted(upstream, channelsLast...))
		return c.permuted(sums, 1, 0, 2)
	}
	prepare := func(config kernel.Config) kernel.Program {
		if c.dtype == ops.Float64 {
			return newProducts[float64](p, c.dtype, config)
		}
		return newProducts[float32](p, c.dtype, config)
	}
	filtersFirst := c.permuted(upstream, slices.Concat([]int{channels, batch}, pixels)...)
	return c.add(ops.Shape{w.Filters, taps, w.Channels / w.Groups}, prepare, x, filtersFirst)
}

// patch sets the pixel that each weight meets at an output, counted through all images.
func (p *correlating) patch(v *volume, pixels []int, output int) (imageStart int) {
	v.sources(pixels, output%v.outputs)
	if p.flip {
		slices.Reverse(pixels)
	}
	return output / v.outputs * v.inputs * p.Channels
}

// depthwiseWork gives [taps, channels], since a matrix of one row would waste the product's kernels.
func depthwiseWork[T rows.Float](p correlating, l *loop) rows.Work {
	v, cut := p.volume(), rows.CutInto(p.Channels, summedChannels)
	do := func(w *rows.Worker, task int, dst, src []byte) {
		first, count := cut.Part(task)
		sums, x, pixels := rawmem.Cast[T](dst)[first:], rawmem.Cast[T](src)[first:], rawmem.Cast[int](w.Scratch)
		for t := range v.taps {
			clear(sums[t*p.Channels:][:count])
		}
		for o := range p.Batch * v.outputs {
			image, upstream := x[p.patch(v, pixels, o):], kernel.Data[T](l.inputs[1])[o*p.Channels+first:][:count]
			for t, pixel := range pixels {
				if pixel >= 0 {
					addProducts(sums[t*p.Channels:], upstream, image[pixel*p.Channels:])
				}
			}
		}
	}
	bytes := p.Batch * v.outputs * v.taps * p.Channels * rawmem.SizeOf[T]()
	return rows.Work{Tasks: cut.Parts, Bytes: bytes, Scratch: v.taps * rawmem.SizeOf[int](), Do: do}
}

func addProducts[T rows.Float](sums, a, b []T) {
	sums, b = sums[:len(a)], b[:len(a)]
	for i, v := range a {
		sums[i] += v * b[i]
	}
}

// products takes upstream as [filters, outputs], and a batch of outputs at a time. For each group it multiplies
//
//	[filters, batch] of upstream  ×  [batch, taps·depth] of patches
//
// and adds that to the earlier batches' product. The last batch is filled up with zeros.
type products[T rows.Float] struct {
	correlating
	rows.Program
	v              *volume
	outputs, batch int
	first          int // of the batch in hand

	left, right, product ops.Tensor[T]
	factors, addends     [2]ops.AnyTensor
	multiply, add        kernel.Program
}

func newProducts[T rows.Float](of correlating, dtype ops.DType, config kernel.Config) kernel.Program {
	p := &products[T]{correlating: of, Program: rows.Program{Config: config}, v: of.volume()}
	p.outputs = p.Batch * p.v.outputs
	patch := p.v.taps * p.Channels
	most := min(max(patchElements/patch, 2*p.Filters), fullBatch)
	p.batch = intmath.CeilDiv(p.outputs, intmath.CeilDiv(p.outputs, most))

	reserve := func(t *ops.Tensor[T], rows, columns int) ops.Spec {
		t.Shape = ops.Shape{p.Groups, rows, columns}
		kernel.Reserve(config.Scratch, &t.Data, t.Shape.Len())
		return ops.Spec{DType: dtype, Shape: t.Shape}
	}
	factors := []ops.Spec{reserve(&p.left, p.Filters/p.Groups, p.batch), reserve(&p.right, p.batch, patch/p.Groups)}
	product := ops.Spec{DType: dtype, Shape: ops.Shape{p.Groups, p.Filters / p.Groups, patch / p.Groups}}
	p.factors = [2]ops.AnyTensor{&p.left, &p.right}
	p.multiply = kernel.Prepare(&ops.MatMul{}, factors, product, config)
	if p.batch < p.outputs {
		reserve(&p.product, product.Shape[1], product.Shape[2])
		p.add = kernel.Prepare(&ops.Elemwise{Mode: ops.Add}, []ops.Spec{product, product}, product, config)
	}
	cut := rows.CutInto(p.batch, rows.TaskBytes/(patch*dtype.Size()))
	p.Pass = p.Named(patchesName, p.Spread(rows.Work{
		Tasks: cut.Parts, Bytes: p.batch * patch * dtype.Size(), Scratch: p.v.taps * rawmem.SizeOf[int](),
		Do: func(w *rows.Worker, task int, _, src []byte) {
			first, count := cut.Part(task)
			for row := first; row < first+count; row++ {
				p.gather(row, rawmem.Cast[T](src), rawmem.Cast[int](w.Scratch))
			}
		},
	}))
	return p
}

// gather fills one row of every group's patches.
func (p *products[T]) gather(row int, x []T, pixels []int) {
	depth, exists := p.Channels/p.Groups, p.first+row < p.outputs
	if exists {
		x = x[p.patch(p.v, pixels, p.first+row):]
	}
	for g := range p.Groups {
		patch := p.right.Data[(g*p.batch+row)*len(pixels)*depth:]
		for t := 0; t < len(pixels); {
			if !exists || pixels[t] < 0 {
				clear(patch[t*depth:][:depth])
				t++
				continue
			}
			run := 1 // of taps whose channels lie end to end
			for p.Groups == 1 && t+run < len(pixels) && pixels[t+run] == pixels[t]+run {
				run++
			}
			copy(patch[t*depth:][:run*depth], x[pixels[t]*p.Channels+g*depth:])
			t += run
		}
	}
}

// Run implements [kernel.Program].
func (p *products[T]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) (err error) {
	upstream := kernel.Data[T](inputs[1])
	p.addends = [2]ops.AnyTensor{output, &p.product}
	for p.first = 0; p.first < p.outputs && err == nil; p.first += p.batch {
		for f := range p.Filters {
			row := p.left.Data[f*p.batch:][:p.batch]
			clear(row[copy(row, upstream[f*p.outputs:][p.first:p.outputs]):])
		}
		p.Pass(nil, rawmem.Bytes(inputs[0]))
		if p.first == 0 {
			err = p.multiply.Run(output, p.factors[:])
		} else if err = p.multiply.Run(&p.product, p.factors[:]); err == nil {
			err = p.add.Run(output, p.addends[:])
		}
	}
	return err
}

// Info implements [kernel.Program].
func (p *products[T]) Info() (info kernel.Info) {
	info.Include(p.multiply.Info())
	info.Include(p.Program.Info())
	if p.add != nil {
		info.Include(p.add.Info())
	}
	return info
}
