// Package mask carries a mask through a convolution's window.
package mask

import (
	"encoding/binary"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

var propagateName = kernel.Declare(kernel.Generic, "mask/propagate")

type number interface {
	float32 | float64 | uint8 | int16 | int32 | int64
}

// propagation uses that "any tap is live" separates: it merges the rows under a
// window into one, and then that row's columns. A cell is a byte, live if nonzero.
type propagation[T number] struct {
	ops.Geometry
	cells  []byte // the mask; nil if its own elements are bytes
	merged []byte // the rows under one window
	result []byte // one output row
	log    *kernel.Log
}

// NewPropagation prepares a checked operator.
func NewPropagation(op *ops.MaskPropagate, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	g, _ := op.Geometry(inputs...)
	return [...]func(ops.Geometry, int, kernel.Config) kernel.Program{
		ops.Float32: prepare[float32], ops.Float64: prepare[float64],
		ops.Int8: prepare[uint8], ops.Uint8: prepare[uint8], ops.Bool: prepare[uint8],
		ops.Int16: prepare[int16], ops.Int32: prepare[int32], ops.Int64: prepare[int64],
	}[output.DType](g, output.DType.Size(), config)
}

func prepare[T number](g ops.Geometry, size int, config kernel.Config) kernel.Program {
	p := &propagation[T]{Geometry: g, log: config.Log}
	kernel.Reserve(config.Scratch, &p.merged, g.In[1])
	kernel.Reserve(config.Scratch, &p.result, g.Out[1])
	if size > 1 {
		kernel.Reserve(config.Scratch, &p.cells, g.In[0]*g.In[1])
	}
	return p
}

func (p *propagation[T]) Info() kernel.Info {
	return kernel.Info{Kernels: []kernel.Name{propagateName}}
}

func (p *propagation[T]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.log.Note(propagateName)
	cells, y := rawmem.Bytes(inputs[0]), rawmem.Cast[T](rawmem.Bytes(output))
	if p.cells != nil {
		markLive(p.cells, rawmem.Cast[T](cells))
		cells = p.cells
	}
	for row := range p.Out[0] {
		clear(p.merged)
		top := row*p.Stride[0] - p.Before[0]
		for tap, end := within(top, p.Dilation[0], p.Window[0], p.In[0]); tap < end; tap++ {
			merge(p.merged, cells[(top+tap*p.Dilation[0])*p.In[1]:], 1)
		}
		p.mergeColumns()
		markLive(y[row*p.Out[1]:], p.result)
	}
	return nil
}

// mergeColumns computes result from merged, one tap of the window at a time.
func (p *propagation[T]) mergeColumns() {
	clear(p.result)
	stride, travel := p.Stride[1], (p.Out[1]-1)*p.Stride[1]
	// The taps outside this range stay in the padding under every window.
	tap, taps := within(travel-p.Before[1], p.Dilation[1], p.Window[1], p.In[1]+travel)
	for ; tap < taps; tap++ {
		left := tap*p.Dilation[1] - p.Before[1]
		if first, end := within(left, stride, p.Out[1], p.In[1]); first < end {
			merge(p.result[first:end], p.merged[left+first*stride:], stride)
		}
	}
}

// within returns the range of i below count for which 0 ≤ start + i·step < n.
func within(start, step, count, n int) (first, end int) {
	return (max(-start, 0) + step - 1) / step, min((max(n-start, 0)+step-1)/step, count)
}

// merge sets dst[i] |= src[i·stride].
func merge(dst, src []byte, stride int) {
	const word = 8
	for ; stride == 1 && len(dst) >= word; dst, src = dst[word:], src[word:] {
		binary.NativeEndian.PutUint64(dst, binary.NativeEndian.Uint64(dst)|binary.NativeEndian.Uint64(src))
	}
	for i := range dst {
		dst[i] |= src[i*stride]
	}
}

// markLive writes 1 for each nonzero element, a NaN included, and otherwise 0.
func markLive[To, From number](dst []To, src []From) {
	dst = dst[:len(src)]
	values := [2]To{0, 1} // a table, since a branch on the mask is mispredicted
	for i, v := range src {
		live := 0
		if v != 0 {
			live = 1
		}
		dst[i] = values[live]
	}
}
