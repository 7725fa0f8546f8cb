package conv

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm8"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// newQuantized prepares an 8-bit convolution.
func newQuantized(v *kernel.Conv, config kernel.Config) kernel.Program {
	params := requant.New(v)
	entry := gemm8.Families.For(config.ISA)
	bytes, words := entry.Bytes, entry.Words
	switch {
	case params.CanOverflow:
		return newPortable(v, config, gemm.Int16Wide, &params)
	case bytes != nil && bytes.Flipping() != nil && flipsOnce(v, bytes.Width()):
		return newVectorized(v, config, bytes.Flipping(), &params)
	case bytes != nil:
		return newVectorized(v, config, bytes, &params)
	case words != nil && v.Groups == 1:
		return newVectorized(v, config, words.Paired(v.Filters, v.Channels), &params)
	case words != nil:
		return newVectorized(v, config, words, &params)
	}
	return newPortable(v, config, gemm.Int16, &params)
}

// flipsOnce reports whether an input would be staged only to make it unsigned, and then
// be loaded only once. A kernel that flips it where it lies saves that pass over memory.
func flipsOnce(v *kernel.Conv, panelWidth int) bool {
	pointwise := v.Op.Layout == ops.NHWC && v.Window == ops.HW{1, 1} && !padded(v)
	onePanel := v.Groups == 1 && v.Filters <= panelWidth
	return v.Input.DType == ops.Int8 && pointwise && onePanel && excessOf(v) == nil
}

// excessOf returns what each filter's weights, less their zero point, exceed an int8 by.
// It returns nil if that is 0 for all.
func excessOf(v *kernel.Conv) []int32 {
	spec, excess := v.Op.Kernel.Spec(), make([]int32, v.Filters)
	for f := range excess {
		excess[f] = middle(spec.DType) - spec.Quantization.ZeroPointOf(f)
	}
	if !slices.ContainsFunc(excess, func(e int32) bool { return e != 0 }) {
		return nil
	}
	return excess
}

// newPortable multiplies codes less their zero points, and requantizes the sums one by one.
func newPortable[S int32 | int64](
	v *kernel.Conv, config kernel.Config, kernels kernel.Table[[]gemm.Kernel[int16, S]], params *requant.Params,
) kernel.Program {
	p := newProgram(v, config, kernels.For(config.ISA), native{})
	packCodes(v, p.panels, len(p.threads[0].Runs), nil)
	return newScalar(v, p, newCodeReader(v, config, p, recodingOf[int16](v, false)), params)
}

func newVectorized[X gemm8.Operand](
	v *kernel.Conv, config kernel.Config, family *gemm8.Family[X], params *requant.Params,
) kernel.Program {
	family.Prefer(params)
	switch params.Form {
	case requant.Wide:
		p, reader := newProduct[int32](v, config, family, params)
		return newScalar(v, p, reader, params)
	case requant.Sums:
		p, reader := newProduct[int32](v, config, family, params)
		p.format = &sumFormat[X]{reader, newPlaneWriter(p, transposers.For(config.ISA))}
		return p
	}
	p, reader := newProduct[uint8](v, config, family, params)
	p.format = &codeFormat[X]{reader, newPlaneWriter(p, coders.For(config.ISA).transposer)}
	return p
}

// newProduct plans a convolution on the kernels of package gemm8, all but its format.
//
// Words hold codes less their zero points. Bytes cannot, so with x for the input as it is staged,
// and w for a weight moved into the range of an int8,
//
//	Σ (x − zero)·(w + excess) = Σ x·w + excess·Σ x − zero·Σ (w + excess)
//
// The last term joins the bias.
func newProduct[S gemm8.Output, X gemm8.Operand](
	v *kernel.Conv, config kernel.Config, family *gemm8.Family[X], params *requant.Params,
) (*program[X, S], *codeReader[X]) {
	kernels, r := gemm8.Kernels[S](family), recodingOf[X](v, family.Signed)
	if family.Flips() {
		r.flip = 0
	}
	// A kernel reads whole steps, which in place could end past the input.
	readable := r.keepsBytes() && v.Channels/v.Groups%kernels[0].Step == 0
	p := newProgram(v, config, kernels, native{input: readable, output: params.Form != requant.Wide})

	var excess []int32
	if rawmem.SizeOf[X]() == 1 {
		excess = excessOf(v)
	}
	bias := packCodes(v, p.panels, len(p.threads[0].Runs), excess)
	for f, sum := range bias {
		bias[f] = int32(v.Bias(f)) - r.zero*sum
	}
	for i := range p.panels {
		panel := &p.panels[i]
		c := gemm8.Columns[X]{
			First: panel.first, Weights: panel.weights, Bias: bias[panel.first:][:panel.filters],
			Grouped: v.Groups > 1, Last: i == len(p.panels)-1,
		}
		if excess != nil {
			c.Excess = excess[panel.first:][:panel.filters]
		}
		panel.Kernel = gemm8.Bind(family, *panel.Kernel, params, c)
	}
	if excess != nil || family.Pairs() {
		for i := range p.threads {
			kernel.Reserve(config.Scratch, &p.threads[i].Totals, p.extent.positions()+p.tileRows)
		}
	}
	return p, newCodeReader(v, config, p, r)
}

// packCodes is packPanels for codes. It packs them less their zero points, and less any excess of
// their filter. It returns the sum of each filter's codes less their zero points.
func packCodes[X gemm8.Operand, S gemm.Sum](v *kernel.Conv, panels []panel[X, S], runs int, excess []int32) []int32 {
	levels, sums := make([]int16, v.Channels/v.Groups*v.Window[0]*v.Window[1]), make([]int32, v.Filters)
	depth := len(levels) / runs
	allotPanels(panels, runs, depth)
	for i := range panels {
		p := &panels[i]
		for lane := range p.filters {
			f, less := p.first+lane, int16(0)
			if excess != nil {
				less = int16(excess[f])
			}
			p.bias[lane] = S(v.Bias(f))
			v.Levels(levels, f)
			for r := range runs {
				column := p.weights[r*p.RunSize(depth)+lane*p.Step:]
				sums[f] += packColumn(column, levels[r*depth:][:depth], less, p.Step, p.Width)
			}
		}
	}
	return sums
}

// packColumn fills a column of a run, as [gemm.Tile] lays it out, and returns the sum of the levels.
func packColumn[X gemm8.Operand](column []X, levels []int16, less int16, step, width int) (sum int32) {
	for k, level := range levels {
		within := k & (step - 1)
		column[(k-within)*width+within] = X(level - less)
		sum += int32(level)
	}
	return sum
}

// middle returns the code of an 8-bit type that has as many below it as from it on.
func middle(dtype ops.DType) int32 {
	lo, _ := dtype.Range()
	return int32(lo) + 128
}

// codeFormat and sumFormat serve kernels that finish their outputs, which only planes have yet to get.
type (
	codeFormat[X gemm8.Operand] struct {
		*codeReader[X]
		planeWriter[byte, byte]
	}
	sumFormat[X gemm8.Operand] struct {
		*codeReader[X]
		planeWriter[int32, float32]
	}
)

// planeWriter transposes outputs into planes, as elements T of the same size.
type planeWriter[S gemm8.Output, T byte | float32] struct {
	transposer[T]
	area, sumsPitch int
}

func newPlaneWriter[X gemm8.Operand, S gemm8.Output, T byte | float32](
	p *program[X, S], t transposer[T],
) planeWriter[S, T] {
	t.log = p.log
	if !p.direct && t.side > 0 && min(p.panels[0].filters, p.extent.cols) >= t.side {
		p.info.Add(t.name)
	}
	return planeWriter[S, T]{t, p.out.Channel, p.sumsPitch}
}

func (w *planeWriter[S, T]) Deliver(_ int, output []byte, at int, sums []S, pixels, first, filters int) {
	w.toPlanes(rawmem.Cast[T](output)[at+first*w.area:], w.area, rawmem.Cast[T](sums), w.sumsPitch, filters, pixels)
}
