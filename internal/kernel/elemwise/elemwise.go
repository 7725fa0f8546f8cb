// Package elemwise runs elementwise operators with one strided driver.
//
// The operands' layouts are collapsed together, and the output is cut into
// tiles of rows. Along a row each operand is a vector or a scalar, and one loop
// per mode takes either. Where rows would be short, a tile becomes one long row,
// and the operands that repeat within it are first expanded into vectors.
package elemwise

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	maxOperands = 6
	// taskLen outputs take a few microseconds, the least worth giving to a thread.
	taskLen = 16 << 10
	noFault = math.MaxInt
)

var (
	expandName = kernel.Declare(kernel.Generic, "elemwise/expand")
	chainName  = kernel.Declare(kernel.Generic, "elemwise/chain")
)

type program struct {
	tiling
	mode   ops.ElemwiseMode
	output ops.Spec
	stages
	sources   []source
	chained   bool // a loop of two operands folds three or more
	taskTiles int
	team      *parallel.Team
	workers   []worker
	info      kernel.Info
	log       *kernel.Log

	// The memory of the current Run.
	dst      []byte
	src      [maxOperands][]byte
	uncached bool // as in tile
}

// worker is one thread's scratch memory.
type worker struct {
	tile    tile
	partial []byte // the result so far of a chain
	blocks  [maxOperands]block
	fault   int // the first output that divided by zero
	_       [64]byte
}

// block holds an expanded operand, which the next tile can often use again.
type block struct {
	data         []byte
	offset, held int // it holds that many bytes, from this element of the input
}

// New prepares a checked operator.
func New(op *ops.Elemwise, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	if op.OutputScale != 0 {
		return newOnCodes(op, inputs, output, config)
	}
	return newProgram(op.Mode, chooseStages(config.ISA, op, inputs), inputs, output, config)
}

func newProgram(
	mode ops.ElemwiseMode, chosen stages, inputs []ops.Spec, output ops.Spec, config kernel.Config,
) kernel.Program {
	p := &program{mode: mode, stages: chosen, output: output, log: config.Log}
	order, paired := arrange(mode, inputs, output.Shape)
	p.info.Add(p.loop.name)
	limit := taskLen
	for _, pass := range p.passes {
		p.info.Add(pass.name)
		limit = blockLen
	}
	if _, most := mode.Operands(); most == maxOperands && len(order) > 2 {
		p.chained, limit = true, blockLen
		p.info.Kernels = append(p.info.Kernels, chainName)
	}
	var layouts []broadcast.Layout
	for _, input := range order {
		layouts = append(layouts, broadcast.Stretch(inputs[input].Shape, output.Shape))
	}
	layouts = broadcast.CollapseTogether(layouts...)
	p.tiling = newTiling(layouts, limit, p.loop)
	expands := false
	for i, input := range order {
		s := p.newSource(input, inputs[input].DType.Size(), layouts[i].Strides)
		if paired && i >= 2 && layouts[i].Equal(layouts[i-2]) {
			s.expansion = p.sources[i-2].expansion
		} else {
			s.expansion = p.expand(s)
			if s.expansion != nil {
				p.info.Workspace += 4 * len(s.expansion.offsets)
				expands = true
			}
		}
		p.sources = append(p.sources, s)
	}
	if expands {
		p.info.Kernels = append(p.info.Kernels, expandName)
	}
	p.taskTiles = max(taskLen/(p.chunk*p.inner), 1)
	p.makeTeam(config.Scratch, min(config.Threads, output.Shape.Len()/taskLen))
	return p
}

// arrange returns the inputs that the loop takes, in order, and whether a fused
// multiply-add's operands 2 and 3 follow the layouts of 0 and 1, or are scalars.
func arrange(mode ops.ElemwiseMode, inputs []ops.Spec, output ops.Shape) (order []int, paired bool) {
	if mode == ops.FMA3 || mode == ops.FMA4 {
		var collapsed []broadcast.Layout
		for _, input := range inputs {
			collapsed = append(collapsed, broadcast.Stretch(input.Shape, output).Collapse())
		}
		return broadcast.OrderFMA(collapsed...)
	}
	if isAlone(mode, len(inputs)) {
		return []int{0, 0}, false
	}
	return []int{0, 1, 2, 3, 4, 5}[:len(inputs)], false
}

// makeTeam makes the team and its scratch memory.
func (p *program) makeTeam(arena *kernel.Arena, threads int) {
	p.team = parallel.NewTeam(threads)
	p.workers = make([]worker, p.team.Threads())
	for thread := range p.workers {
		w := &p.workers[thread]
		if p.chained {
			kernel.Reserve(arena, &w.partial, p.chunk*p.inner*p.output.DType.Size())
		}
		for i, s := range p.sources {
			if s.expansion != nil {
				kernel.Reserve(arena, &w.blocks[i].data, p.chunk*p.inner*s.size)
			}
		}
	}
}

func (p *program) Info() kernel.Info { return p.info }

func (p *program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.dst = rawmem.Bytes(output)
	for i := range p.sources {
		p.src[i] = rawmem.Bytes(inputs[p.sources[i].input])
	}
	p.uncached = p.passes == nil && p.outgrowsCache()
	for thread := range p.workers {
		w := &p.workers[thread]
		w.fault = noFault
		for i := range w.blocks {
			w.blocks[i].held = 0
		}
	}
	p.team.Run(p, (p.tiles+p.taskTiles-1)/p.taskTiles)
	p.dst, p.src = nil, [maxOperands][]byte{}
	fault := noFault
	for thread := range p.workers {
		w := &p.workers[thread]
		w.tile, fault = tile{}, min(fault, w.fault)
	}
	if fault != noFault {
		reason := fmt.Sprintf("%v divides an integer by zero at output %v", p.mode, p.output.Shape.Index(fault))
		return &ops.ParamError{Op: "elemwise", Field: "mode", Reason: reason}
	}
	return nil
}

// outgrowsCache reports whether the output would have to be fetched from memory
// only to be overwritten. One that is also an operand is fetched anyway.
func (p *program) outgrowsCache() bool {
	bytes := len(p.dst)
	for _, src := range p.src[:len(p.sources)] {
		if &src[0] == &p.dst[0] {
			return false
		}
		bytes += len(src)
	}
	return bytes >= kernel.Caches.Last
}

// Do implements [parallel.Job].
func (p *program) Do(thread, task int) {
	for index := task * p.taskTiles; index < min((task+1)*p.taskTiles, p.tiles); index++ {
		p.compute(&p.workers[thread], index)
	}
}

// compute writes one tile.
func (p *program) compute(w *worker, index int) {
	outer, first := index/p.chunks, index%p.chunks*p.chunk
	start := (outer*p.lengths[p.split] + first) * p.inner
	steps := min(p.chunk, p.lengths[p.split]-first)
	var offsets [maxOperands]int
	for axis, position := p.split, first; ; axis-- {
		for i := range p.sources {
			offsets[i] += position * p.sources[i].strides[axis]
		}
		if outer == 0 {
			break
		}
		outer, position = outer/p.lengths[axis-1], outer%p.lengths[axis-1]
	}

	t, size := &w.tile, p.output.DType.Size()
	t.rows, t.n = steps, p.inner
	if p.joined || p.inner == 1 {
		t.rows, t.n = 1, steps*p.inner
	}
	dst := p.dst[start*size:][:t.rows*t.n*size]
	for i := range p.sources {
		slot := i
		if p.chained && i >= 2 {
			// Only the last link writes the output, which may be a later operand.
			t.dst, t.uncached = w.partial[:len(dst)], false
			p.log.Note(chainName)
			p.loop.compute(t)
			t.src[0], slot = operand{t.dst, t.n, 1}, 1
		}
		if p.sources[i].expansion != nil {
			p.log.Note(expandName)
		}
		t.src[slot] = p.sources[i].operand(p.src[i], offsets[i], t, &w.blocks[i])
	}
	t.dst = dst
	t.uncached = p.uncached && t.aligned()
	if p.loop.check != nil {
		if at := p.loop.check(t); at >= 0 {
			w.fault = min(w.fault, start+at)
			return
		}
	}
	p.stages.compute(t, p.log)
}

// operand returns what a tile reads of an input, from the element at offset.
// Its slicing proves the bounds for the assembly.
func (s *source) operand(input []byte, offset int, t *tile, b *block) operand {
	input = input[offset*s.size : len(input) : len(input)]
	if s.expansion == nil {
		return operand{input[:((t.rows-1)*s.pitch+(t.n-1)*s.step+1)*s.size], s.pitch, s.step}
	}
	vector := b.data[:t.n*s.size]
	if b.offset != offset || b.held < len(vector) {
		s.expansion.gather(vector, input, s.expansion.offsets)
		b.offset, b.held = offset, len(vector)
	}
	return operand{vector, 0, 1}
}
