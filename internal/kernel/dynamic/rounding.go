package dynamic

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// rounding rounds its input to the values of its codes, and gives that to a program on floats.
type rounding struct {
	*Gauge
	floats    kernel.Program
	rounded   ops.Tensor[float32]
	arguments [1]ops.AnyTensor
	source    []float32 // during a Run
}

// NewRounding serves any dynamic product with the kernels for floats. It calls prepare
// for their program, which is to have the weights that [Dequantized] gives.
func NewRounding(
	rule ops.Dynamic, input ops.Shape, config kernel.Config, prepare func(kernel.Config) kernel.Program,
) kernel.Program {
	r := &rounding{Gauge: NewGauge(rule, input, config), rounded: ops.Tensor[float32]{Shape: input}}
	kernel.Reserve(config.Scratch, &r.rounded.Data, input.Len())
	config.Direct = true // Winograd's error is beyond the bound of a sum.
	r.floats, r.arguments[0] = prepare(config), &r.rounded
	return r
}

// Dequantized returns the values of an int8 kernel.
func Dequantized(codes ops.AnyTensor, filters int, layout ops.KernelLayout) ops.AnyTensor {
	run := codes.Spec().Shape.Len() / filters
	if layout == ops.HWIO || layout == ops.IHWO {
		run = 1
	}
	return dequantized(codes, run, func(i int) int { return i % filters })
}

// DequantizedStamps is Dequantized for a transposed convolution's kernel, [C, F/G, taps…].
func DequantizedStamps(codes ops.AnyTensor, groups int) ops.AnyTensor {
	shape := codes.Spec().Shape
	depth, width := shape[0]/groups, shape[1]
	return dequantized(codes, shape[2:].Len(), func(i int) int { return i/(depth*width)*width + i%width })
}

// dequantized takes the codes in runs of equal length, of which each belongs to one filter.
func dequantized(codes ops.AnyTensor, run int, filterOfRun func(int) int) ops.AnyTensor {
	spec, data := codes.Spec(), kernel.Data[int8](codes)
	values := make([]float32, len(data))
	for start := 0; start < len(data); start += run {
		f := filterOfRun(start / run)
		scale, zero := spec.Quantization.ScaleOf(f), spec.Quantization.ZeroPointOf(f)
		for i := start; i < start+run; i++ {
			values[i] = float32(int32(data[i])-zero) * scale
		}
	}
	return &ops.Tensor[float32]{Shape: spec.Shape, Data: values}
}

// Info implements [kernel.Program].
func (r *rounding) Info() kernel.Info {
	info := kernel.Info{Kernels: []kernel.Name{r.Kernel()}}
	info.Include(r.floats.Info())
	return info
}

// Run implements [kernel.Program].
func (r *rounding) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	r.source = kernel.Data[float32](inputs[0])
	r.Measure(r.source)
	r.team.Run(r, r.tasks())
	r.source = nil
	return r.floats.Run(output, r.arguments[:])
}

// Do implements [parallel.Job].
func (r *rounding) Do(_, task int) {
	for part, last := r.partsOf(task); part < last; part++ {
		start, end := r.span(part)
		r.Round(r.rounded.Data[start:end], r.source[start:end], &r.Steps[part/r.parts])
	}
}
