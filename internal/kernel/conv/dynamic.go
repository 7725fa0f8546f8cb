package conv

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/dynamic"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm8"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// NewDynamic prepares a dynamic convolution on the kernels of package gemm8, or returns nil if they do not take
// it. They take one group, with channels last, of weights without a zero point whose sums cannot overflow.
func NewDynamic(v *kernel.Conv, config kernel.Config) kernel.Program {
	const mostProducts = math.MaxInt32 / (255 * 128)
	entry := gemm8.Families.For(config.ISA)
	switch {
	case v.Groups > 1 || v.Op.Layout != ops.NHWC || v.Spaced() || excessOf(v) != nil:
	case v.Channels*v.Window[0]*v.Window[1] > mostProducts:
	case entry.Bytes != nil:
		return newQuantizing(v, config, entry.Bytes)
	case entry.Words != nil:
		return newQuantizing(v, config, entry.Words.Paired(v.Filters, v.Channels))
	}
	return nil
}

// quantizing quantizes floats as it stages them, and its kernels turn their sums into floats again.
// Words hold levels. Bytes hold codes, so that a position's zero point takes the place of its total:
//
//	Σ (x − zero)·w = Σ x·w + zero·(−Σ w)
type quantizing[X gemm8.Operand] struct {
	*program[X, int32]
	gauge  *dynamic.Gauge
	offset int32 // from an int8 code to the byte that the kernels take
}

func newQuantizing[X gemm8.Operand](v *kernel.Conv, config kernel.Config, family *gemm8.Family[X]) kernel.Program {
	p := newProgram(v, config, gemm8.Kernels[int32](family), native{output: true})
	q := &quantizing[X]{program: p, gauge: dynamic.NewGauge(v.Dynamic, v.Input.Shape, config)}
	if !family.Signed {
		q.offset = 128
	}
	p.format, p.images = q, q
	p.info.Add(q.gauge.Kernel())

	sums := packCodes(v, p.panels, len(p.threads[0].Runs), nil)
	_, lo, hi := v.Limits()
	for i := range p.panels {
		panel := &p.panels[i]
		c := gemm8.Columns[X]{Weights: panel.weights, Last: i == len(p.panels)-1, Real: &gemm8.Real{Lo: lo, Hi: hi}}
		for f := panel.first; f < panel.first+panel.filters; f++ {
			c.Real.Scale = append(c.Real.Scale, v.Op.Kernel.Spec().Quantization.ScaleOf(f))
			c.Real.Bias = append(c.Real.Bias, float32(v.Bias(f)))
			if q.hasBytes() {
				c.Excess = append(c.Excess, -sums[f])
			}
		}
		panel.Kernel = gemm8.Bind(family, *panel.Kernel, &requant.Params{}, c)
	}
	for i := range p.threads {
		kernel.Reserve(config.Scratch, &p.threads[i].Totals, p.extent.positions()+p.tileRows)
		kernel.Reserve(config.Scratch, &p.threads[i].Scales, p.extent.positions()+p.tileRows)
	}
	return q
}

func (*quantizing[X]) hasBytes() bool { return rawmem.SizeOf[X]() == 1 }

// Run implements [kernel.Program].
func (q *quantizing[X]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	q.gauge.Measure(kernel.Data[float32](inputs[0]))
	return q.program.Run(output, inputs)
}

func (q *quantizing[X]) Begin(s *scratch[X, int32]) {
	area := s.block.rows * s.block.cols
	if q.hasBytes() {
		s.Totals = s.Totals[:s.live]
	}
	for n, steps := range q.gauge.Steps[s.block.image:][:s.block.images] {
		repeat(s.Scales[n*area:][:area], steps.Scale)
		if q.hasBytes() {
			repeat(s.Totals[n*area:][:area], steps.Zero+q.offset)
		}
	}
	gemm.Extend(s.Scales, s.live, q.tileRows)
}

func repeat[T any](list []T, value T) {
	for i := range list {
		list[i] = value
	}
}

func (q *quantizing[X]) Pad(part []X, image int) {
	if q.hasBytes() {
		repeat(part, X(q.gauge.Steps[image].Zero+q.offset))
	} else {
		clear(part)
	}
}

func (q *quantizing[X]) Stage(_ int, stage []X, pitch int, input []byte, at, pixels int) {
	floats, steps, n := rawmem.Cast[float32](input)[at:], &q.gauge.Steps[at/q.in.Image], q.channels
	if pitch == n {
		n, pixels = n*pixels, 1
	}
	for i := range pixels {
		if dst, src := stage[i*pitch:][:n], floats[i*n:][:n]; q.hasBytes() {
			q.gauge.Bytes(rawmem.Cast[uint8](dst), src, steps, steps.Zero+q.offset)
		} else {
			q.gauge.Words(rawmem.Cast[int16](dst), src, steps)
		}
	}
}

// Deliver is never called, since the kernels write the output themselves.
func (*quantizing[X]) Deliver(int, []byte, int, []int32, int, int, int) {}
