package matmul

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/dynamic"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// The paths of the driver.
var (
	pathInPlace = kernel.Declare(kernel.Generic, "matmul/in-place")
	pathStaged  = kernel.Declare(kernel.Generic, "matmul/staged")
)

const (
	// threadWork is the multiply-adds that make another thread worth its start.
	threadWork = 100_000
	// tasksPerThread leaves work for a thread that finishes early to take over.
	tasksPerThread = 4
	// blockRows is enough rows to repay packing a panel again.
	blockRows = 384
	// exactDepth is how many products of two codes, each up to 255², a float32 adds exactly.
	exactDepth = 256
)

type float interface{ float32 | float64 }

// program is the driver for floats and for codes.
type program[T float] struct {
	product
	panels    []gemm.Panel[T, T]
	bias      []T             // with room for a panel past its end; zeros for codes
	params    *requant.Params // nil unless a is codes
	quantizer dynamic.Quantizer
	staged    bool // the kernels cannot read a where it lies

	rows, blocks int // of a block, and how many a matrix has
	slices       int // of the panels
	stretch      int // of the depth, which is packed and multiplied at once
	width        int // of the widest panel
	tileRows     int // of the tallest

	team    *parallel.Team
	threads []scratch[T]
	info    kernel.Info
	log     *kernel.Log

	left, right ops.AnyTensor // during a Run
	output      []byte
}

// scratch is a thread's memory.
type scratch[T float] struct {
	gemm.Product[T, T]
	block                  int // that is listed and staged, or −1
	stage, panel, sums     []T
	totals                 []int64 // of the stretches, for codes
	starts, outputs, slots []int
	overflow               requant.Overflow
	row                    dynamic.Row
	_                      [kernel.CacheLine]byte
}

func newProgram[T float](
	product product, config kernel.Config, table kernel.Table[[]gemm.Kernel[T, T]],
) kernel.Program {
	p := &program[T]{product: product, stretch: product.a.depth, log: config.Log}
	var plain []gemm.Kernel[T, T]
	for _, k := range table.For(config.ISA) {
		// A folded panel packs too slowly, unless it is all that there is.
		if !k.Folded || p.b.lines <= k.Width {
			plain = append(plain, k)
		}
	}
	matrix := ops.Spec{DType: p.b.DType, Shape: ops.Shape{p.b.depth, p.b.lines}, Quantization: p.b.Quantization}
	v := AsConv(p.MatMul, p.a.Spec, rawmem.Placeholder(matrix), p.b.lines)
	if !p.a.DType.IsFloat() {
		p.params, p.stretch = new(requant.ForAnyWeights(v)), min(p.stretch, exactDepth)
	}
	p.panels, _ = gemm.Cover(plain, gemm.Shape{Groups: 1, Columns: p.b.lines, Runs: 1, Depth: p.stretch})
	for _, panel := range p.panels {
		p.width, p.tileRows = max(p.width, panel.Width), max(p.tileRows, panel.Rows)
		p.info.Add(panel.Name)
	}
	p.bias = make([]T, p.b.lines+p.width)
	for j := range p.b.lines {
		if p.params == nil {
			p.bias[j] = T(v.Bias(j))
		}
	}
	p.staged = p.a.step != 1 || p.params != nil || p.Dynamic != ops.DynamicNone
	p.quantizer = dynamic.NewQuantizer(p.Dynamic, config)
	p.info.Add(p.path())
	p.cut(config.Threads)
	p.reserve(config.Scratch, v)
	return p
}

func (p *program[T]) path() kernel.Name {
	if p.staged {
		return pathStaged
	}
	return pathInPlace
}

// cut makes tasks of the panels where it can, since each block packs them all again.
func (p *program[T]) cut(threads int) {
	work := float64(p.matrices) * float64(p.a.lines) * float64(p.b.lines) * float64(p.a.depth)
	p.team = parallel.NewTeam(int(min(float64(threads), work/threadWork)))
	p.blocks, p.slices = intmath.CeilDiv(p.a.lines, blockRows), 1
	if threads := p.team.Threads(); threads > 1 {
		p.slices = min(len(p.panels), intmath.CeilDiv(threads*tasksPerThread, p.matrices*p.blocks))
		p.blocks = max(p.blocks, intmath.CeilDiv(threads, p.matrices*p.slices))
	}
	p.rows = min(intmath.RoundUp(intmath.CeilDiv(p.a.lines, p.blocks), p.tileRows), p.a.lines)
	p.blocks = intmath.CeilDiv(p.a.lines, p.rows)
}

func (p *program[T]) reserve(arena *kernel.Arena, v *kernel.Conv) {
	panelSize := 0
	for _, panel := range p.panels {
		panelSize = max(panelSize, panel.RunSize(p.stretch))
	}
	clamps, lo, hi := v.Limits()
	p.threads = make([]scratch[T], p.team.Threads())
	for i := range p.threads {
		s := &p.threads[i]
		s.Runs, s.Batch = []int{0}, 1
		s.Clamp, s.Limits = clamps && p.params == nil, [2]T{T(lo), T(hi)}
		for _, list := range []*[]int{&s.starts, &s.outputs, &s.slots} {
			kernel.Reserve(arena, list, p.rows+p.tileRows)
		}
		kernel.Reserve(arena, &s.panel, panelSize)
		kernel.Reserve(arena, &s.sums, p.rows*p.width)
		if p.staged {
			kernel.Reserve(arena, &s.stage, p.rows*p.a.depth)
		}
		if p.params != nil {
			kernel.Reserve(arena, &s.totals, p.rows*p.width)
		}
	}
}

// Info implements [kernel.Program].
func (p *program[T]) Info() kernel.Info { return p.info }

// Run implements [kernel.Program].
func (p *program[T]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.log.Note(p.path())
	p.left, p.right, p.output = inputs[0], p.product.right(inputs), rawmem.Bytes(output)
	for i := range p.threads {
		p.threads[i].block, p.threads[i].overflow = -1, requant.Overflow{}
	}
	p.team.Run(p, p.matrices*p.blocks*p.slices)
	p.left, p.right, p.output = nil, nil, nil
	var least requant.Overflow
	for i := range p.threads {
		p.threads[i].In, p.threads[i].Out = nil, nil
		least.Merge(p.threads[i].overflow)
	}
	return least.Err(p.Name(), p.params)
}

// Do implements [parallel.Job].
func (p *program[T]) Do(thread, task int) {
	s := &p.threads[thread]
	block, slice := task/p.slices, task%p.slices
	matrix, first := block/p.blocks, block%p.blocks*p.rows
	rowsAt := p.a.start(matrix) + first*p.a.across
	if s.block != block {
		s.block, s.Count = block, min(p.rows, p.a.lines-first)
		p.list(s)
		if p.staged {
			p.stage(s, rowsAt)
		}
	}
	rows := s.stage
	if !p.staged {
		rows = kernel.Data[T](p.left)[rowsAt:]
	}
	for _, panel := range p.panels[slice*len(p.panels)/p.slices : (slice+1)*len(p.panels)/p.slices] {
		p.log.Note(panel.Name)
		at := (matrix*p.a.lines+first)*p.b.lines + panel.First
		if p.params != nil {
			p.multiplyCodes(s, panel, matrix, at)
		} else {
			p.multiplyFloats(s, panel, matrix, rows, rawmem.Cast[T](p.output)[at:])
		}
	}
}

// list says where the rows of a block begin, in a, in the output and among the sums.
func (p *program[T]) list(s *scratch[T]) {
	for i := range s.Count + p.tileRows {
		row := min(i, s.Count-1)
		s.starts[i], s.outputs[i], s.slots[i] = row*p.a.depth, row*p.b.lines, row*p.width
	}
	s.Starts, s.Weights = s.starts, s.panel
}

func (p *program[T]) multiplyFloats(s *scratch[T], panel gemm.Panel[T, T], matrix int, rows, out []T) {
	p.pack(s.panel, panel, p.b.start(matrix), p.a.depth)
	s.In, s.Depth, s.Bias = rows, p.a.depth, p.bias[panel.First:]
	s.Out, s.Targets, s.Unused = out, s.outputs, panel.Width-panel.Columns
	if s.Unused <= panel.Spare {
		panel.Multiply(&s.Product)
		return
	}
	s.Out, s.Targets, s.Unused = s.sums, s.slots, 0
	panel.Multiply(&s.Product)
	for i := range s.Count {
		copy(out[s.outputs[i]:][:panel.Columns], s.sums[s.slots[i]:])
	}
}

// multiplyCodes writes the outputs of a panel, of which the first is element at.
func (p *program[T]) multiplyCodes(s *scratch[T], panel gemm.Panel[T, T], matrix, at int) {
	s.Out, s.Targets, s.Bias = s.sums, s.slots, p.bias
	totals := s.totals[:s.Count*p.width]
	clear(totals)
	for k := 0; k < p.a.depth; k += p.stretch {
		s.In, s.Depth = s.stage[k:], min(p.stretch, p.a.depth-k)
		p.pack(s.panel, panel, p.b.start(matrix)+k*p.b.step, s.Depth)
		panel.Multiply(&s.Product)
		for i := range totals {
			totals[i] += int64(s.sums[i])
		}
	}
	for i := range s.Count {
		for lane, sum := range totals[i*p.width:][:panel.Columns] {
			j := panel.First + lane
			if p.Bias != nil {
				sum += int64(kernel.Data[int32](p.Bias)[j])
			}
			p.params.Store(p.output, at+s.outputs[i]+lane, j, sum, &s.overflow)
		}
	}
}
