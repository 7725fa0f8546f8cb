package depthwise

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

// sweep computes one row of float32 NHWC outputs straight from the input, whose
// pixels are already made of cells. For block b and column x, the cell at
// output[x·pixel + targets[b]] is the block's bias plus, for each p < tapRows
// and q < run for which i = x·stride − left + q lies in [0, width),
//
//	weights[b·blockWeights + 1 + skipped + p·run + q] · input[p·inputRow + i·pixel + targets[b]]
//
// There is at least a strip of columns, and every window touches the input.
// A paired strip needs the targets to come in adjacent pairs.
type sweep struct {
	rectify bool // as in convolution
	ceiling float32

	fetchInput, fetchOutput bool // hints; see [program.prefetches]

	input, output         []byte
	weights               []cell
	targets               []int
	run, stride, strip    int
	columns, left, width  int
	tapRows               int
	skipped, blockWeights int // in cells
	inputRow, pixel       int // in bytes
}

func sweepGo(s *sweep) {
	input, output := rawmem.Cast[float32](s.input), rawmem.Cast[float32](s.output)
	weights := rawmem.Cast[[lanes]float32](s.weights)
	pixel, inputRow := s.pixel/4, s.inputRow/4
	for x := range s.columns {
		left := x*s.stride - s.left
		first, end := max(-left, 0), min(s.run, s.width-left)
		for b, target := range s.targets {
			sum := floatSumOf(&weights[b*s.blockWeights])
			for p := range s.tapRows {
				at := p*inputRow + (left+first)*pixel + target/4
				taps := weights[b*s.blockWeights+1+s.skipped+p*s.run:][first:end]
				for q := range taps {
					sum.low, sum.high = sum.low.plus(input[at:at+4], taps[q][:4]), sum.high.plus(input[at+4:at+8], taps[q][4:])
					at += pixel
				}
			}
			sum.store((*[lanes]float32)(output[x*pixel+target/4:]), s.rectify, s.ceiling)
		}
	}
}

// sweeps reports whether the convolution needs no ring.
func (p *program) sweeps() bool {
	for axis := range 2 {
		if p.Dilation[axis] > 1 || max(p.Before[axis], p.After[axis]) >= p.Window[axis] {
			return false
		}
	}
	_, ok := p.routines.sweepNames[slide{p.Window[1], p.Stride[1]}]
	return ok && !p.buffered && !p.paired && p.Filters == p.Channels && p.padMode == ops.PadConstant
}

// sweepStrip chooses the strip. The short ones take two blocks, and so use up
// a cache line at once. That pays where the lines under a long strip would
// evict each other before the second block's turn, and where the wait is for
// memory rather than for arithmetic.
func (p *program) sweepStrip() int {
	paired := p.routines.pairedStrip
	if paired == 0 || p.Filters%(2*lanes) != 0 {
		return p.strip
	}
	switch width := p.Out[1]; {
	case p.Window[1] == 3 && p.Stride[1] == 2:
		return paired - 1
	case p.in.pixel%aliasingStep != 0:
		return p.strip
	case intmath.CeilDiv(width, paired-1) == intmath.CeilDiv(width, paired):
		return paired - 1
	}
	return paired
}

// sweeper is a program whose tasks are bands of whole rows.
type sweeper struct {
	*program
	arguments []paddedSweep // one for each thread
}

type paddedSweep struct {
	sweep
	_ [64]byte // keeps the next thread off this cache line
}

// bandsPerThread lets a thread that is ahead help one that is behind.
const bandsPerThread = 4

func newSweeper(p *program, c *convolution) *sweeper {
	p.team = parallel.NewTeam(p.threads)
	p.bands = min(p.Out[0], intmath.CeilDiv(bandsPerThread*p.threads, p.Batch))
	p.convolveName = p.routines.sweepNames[slide{p.Window[1], c.stride}]
	p.info.Kernels = []kernel.Name{p.convolveName}
	fetchInput, fetchOutput := p.prefetches()
	return &sweeper{p, slices.Repeat([]paddedSweep{{sweep: sweep{
		rectify: c.rectify, ceiling: c.ceiling, weights: p.weights, targets: p.targets,
		run: p.Window[1], stride: c.stride, strip: p.sweepStrip(), columns: p.Out[1], left: p.Before[1], width: p.In[1],
		fetchInput: fetchInput, fetchOutput: fetchOutput,
		blockWeights: c.blockWeights(), inputRow: p.in.row, pixel: p.in.pixel,
	}}}, p.team.Threads())}
}

// Run implements [kernel.Program].
func (p *sweeper) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.run(p, p.Batch*p.bands, output, inputs[0])
	return nil
}

// Do implements [parallel.Job].
func (p *sweeper) Do(thread, task int) {
	s, image, rows := &p.arguments[thread].sweep, task/p.bands, part(task%p.bands, p.bands, p.Out[0], 1)
	for row := rows.start; row < rows.end; row++ {
		top := row*p.Stride[0] - p.Before[0]
		first, end := max(-top, 0), min(p.Window[0], p.In[0]-top)
		s.tapRows, s.skipped = end-first, first*s.run
		s.input = p.input[image*p.in.image+(top+first)*p.in.row:][:s.tapRows*p.in.row]
		s.output = p.output[image*p.out.image+row*p.out.row:][:p.out.row]
		p.log.Note(p.convolveName)
		p.routines.sweep(s)
	}
	s.input, s.output = nil, nil
}
