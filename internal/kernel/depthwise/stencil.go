package depthwise

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

// patternLen holds a vector of weights that starts at any of fewer than eight channels.
const patternLen = 2 * lanes

// stencil computes rows of float32 planes straight from the input, with
// neighbouring columns in the lanes. For plane f, row r and column x,
// output[f·outputPlane + r·outputRow + 4x] is weight 0 of the plane plus, for
// each q < taps and p < run for which i = r·stride + top + p lies in [0, height)
// and j = x·stride − left + q·tapStep in [0, width),
//
//	weight 1 + q·run + p of the plane · input[sources[f] + i·inputRow + 4j]
//
// An NHWC image of few channels is one plane whose weights repeat with a
// period: each weight is then patternLen values, of which x takes x mod period.
//
// There is at least a strip of rows and half a cell of columns, and every
// window has a row in the input.
type stencil struct {
	rectify bool // as in convolution
	ceiling float32

	fetchOutput bool // a hint; see [program.prefetches]

	input, output       []byte
	weights             []float32
	sources             []int
	run, stride, strip  int
	taps, tapStep       int
	period              int
	rows, columns       int
	top, left           int
	height, width       int
	planeWeights        int // in values
	inputRow, outputRow int // in bytes
	outputPlane         int
}

func stencilGo(s *stencil) {
	input, output := rawmem.Cast[float32](s.input), rawmem.Cast[float32](s.output)
	size := s.planeWeights / (1 + s.taps*s.run)
	for f, source := range s.sources {
		for r := range s.rows {
			sums, top := output[(f*s.outputPlane+r*s.outputRow)/4:][:s.columns], r*s.stride+s.top
			for phase := range s.period {
				weights := s.weights[f*s.planeWeights+phase:]
				for x := phase; x < len(sums); x += s.period {
					sums[x] = weights[0]
				}
				for q := range s.taps {
					for p := max(-top, 0); p < min(s.run, s.height-top); p++ {
						row := input[(source+(top+p)*s.inputRow)/4:][:s.width]
						s.addTap(sums, row, weights[(1+q*s.run+p)*size], phase, phase*s.stride-s.left+q*s.tapStep)
					}
				}
			}
			if s.rectify {
				for x, sum := range sums {
					sums[x] = min(max(sum, 0), s.ceiling)
				}
			}
		}
	}
}

// addTap adds weight·row[j] to sums[x], and so on for every period of columns.
func (s *stencil) addTap(sums, row []float32, weight float32, x, j int) {
	period, step := s.period, s.period*s.stride
	for j < 0 {
		x, j = x+period, j+step
	}
	for ; uint(x) < uint(len(sums)) && uint(j) < uint(len(row)); x, j = x+period, j+step {
		sums[x] += weight * row[j]
	}
}

// stencilKernel is a routine that does the work of a stencil.
type stencilKernel struct {
	run   func(*stencil)
	names map[slide]kernel.Name
}

func declareStencil(isa *kernel.ISA, run func(*stencil)) stencilKernel {
	return stencilKernel{run, declareSlides(isa, "depthwise/stencil-f32", slides)}
}

// stencilPeriod returns the period with which stencil computes v, or 0 if it does not.
func (r *routines) stencilPeriod(v *kernel.Conv) int {
	period := 1
	if v.Op.Layout == ops.NHWC && v.Filters > 1 {
		period = v.Filters
		if period >= lanes || period != v.Channels || v.Stride[1] > 1 {
			return 0
		}
	}
	// Vectors count columns in 32 bits.
	const maxColumns = 1 << 27
	if r.stencils == nil || v.Input.DType != ops.Float32 || v.Op.PadMode != ops.PadConstant ||
		!slices.Contains(slides, slide{v.Window[0], v.Stride[0]}) || v.Stride[1] != v.Stride[0] ||
		v.Dilation[0] > 1 || max(v.Before[0], v.After[0]) >= v.Window[0] ||
		v.Out[0] < r.shortStrip || v.Out[1]*period < lanes/2 || columnsUnder(&v.Geometry, v.Out[1]) > maxColumns {
		return 0
	}
	return period
}

// stenciler is a program whose tasks are bands of rows of some planes.
type stenciler struct {
	*program
	kernel    stencilKernel
	sources   []int
	weights   []float32
	arguments []paddedStencil // one for each thread
}

type paddedStencil struct {
	stencil
	_ [64]byte // keeps the next thread off this cache line
}

func newStenciler(p *program, v *kernel.Conv, period int) *stenciler {
	tallStrip, shortStrip := p.routines.tallStrip, p.routines.shortStrip
	s := stencil{
		run: v.Window[0], stride: v.Stride[0], taps: v.Window[1], tapStep: v.Dilation[1] * period, period: period,
		columns: v.Out[1] * period, left: v.Before[1] * period, height: v.In[0], width: v.In[1] * period,
		inputRow: p.in.row, outputRow: p.out.row, outputPlane: p.out.channel, strip: tallStrip,
	}
	s.rectify, _, s.ceiling = v.Limits()
	_, s.fetchOutput = p.prefetches() // Bands gain from fetching the input at any size.
	// A short strip is slower by the row, but repeats fewer rows and crowds the cache less.
	covered := func(strip int) int { return intmath.CeilDiv(v.Out[0], strip) * strip }
	wasteful := v.Out[0] < tallStrip || 5*covered(tallStrip) > 6*covered(shortStrip)
	// The longest slide leaves too few registers for a tall strip.
	if wasteful || p.in.row%aliasingStep == 0 || s.run == 7 && s.stride == 2 {
		s.strip = shortStrip
	}
	planes := v.Filters / period
	t := &stenciler{program: p, sources: make([]int, planes), weights: packStencil(v, period)}
	for f := range t.sources {
		t.sources[f] = f / (v.Filters / v.Channels) * p.in.channel
	}
	t.kernel = p.routines.stencils[0]
	if period > 1 || s.columns <= lanes {
		t.kernel = p.routines.stencils[len(p.routines.stencils)-1]
	}
	s.planeWeights = len(t.weights) / planes

	tasks := intmath.CeilDiv(bandsPerThread*p.threads, v.Batch)
	p.groups = min(planes, tasks)
	p.bands = min(v.Out[0]/s.strip, intmath.CeilDiv(tasks, p.groups))
	p.team = parallel.NewTeam(p.threads)
	p.convolveName = t.kernel.names[slide{s.run, s.stride}]
	p.info.Kernels = []kernel.Name{p.convolveName}
	t.arguments = slices.Repeat([]paddedStencil{{stencil: s}}, p.team.Threads())
	return t
}

func packStencil(v *kernel.Conv, period int) []float32 {
	size := 1
	if period > 1 {
		size = patternLen
	}
	count, weights := 1+v.Window[0]*v.Window[1], kernel.Data[float32](v.Op.Kernel)
	packed := rawmem.Aligned[float32](v.Filters / period * count * size)
	for i := range packed {
		f, tap := i/(count*size)+i%size%period, i/size%count-1
		if tap >= 0 {
			packed[i] = weights[v.WeightOffset(f, 0, tap%v.Window[0], tap/v.Window[0])]
		} else {
			packed[i] = float32(v.Bias(f))
		}
	}
	return packed
}

// Run implements [kernel.Program].
func (p *stenciler) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.run(p, p.Batch*p.groups*p.bands, output, inputs[0])
	return nil
}

// Do implements [parallel.Job].
func (p *stenciler) Do(thread, task int) {
	s, image := &p.arguments[thread].stencil, task/p.bands/p.groups
	planes := part(task/p.bands%p.groups, p.groups, len(p.sources), 1)
	rows := part(task%p.bands, p.bands, p.Out[0], s.strip)
	s.sources, s.weights = p.sources[planes.start:planes.end], p.weights[planes.start*s.planeWeights:]
	s.rows, s.top = rows.len(), rows.start*s.stride-p.Before[0]
	s.input = p.input[image*p.in.image:][:p.in.image]
	s.output = p.output[image*p.out.image:][:p.out.image][planes.start*s.outputPlane+rows.start*s.outputRow:]
	p.log.Note(p.convolveName)
	p.kernel.run(s)
	s.input, s.output = nil, nil
}
