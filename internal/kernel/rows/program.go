package rows

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// TaskBytes stay in the first-level cache while a task passes over them.
	TaskBytes = 16 << 10
	// threadBytes take a few microseconds, the least worth waking a thread for.
	threadBytes = 128 << 10
)

// Pass computes dst from src, which are the memory of tensors or scratch.
type Pass func(dst, src []byte)

// Program is a [kernel.Program] of one input. A driver builds it from routines, and sets Pass.
type Program struct {
	kernel.Config
	Pass Pass
	info kernel.Info
}

// Info implements [kernel.Program].
func (p *Program) Info() kernel.Info { return p.info }

// Run implements [kernel.Program].
func (p *Program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.Pass(rawmem.Bytes(output), rawmem.Bytes(inputs[0]))
	return nil
}

// Routine plans the fastest routine for rows of at least n elements.
func (p *Program) Routine(kind Kind, dtype ops.DType, n int) *Routine {
	r := choose(p.ISA, kind, dtype, n)
	r.log = p.Log
	p.info.Add(r.name)
	return &r
}

// Named plans a pass that is the driver's own kernel.
func (p *Program) Named(name kernel.Name, pass Pass) Pass {
	p.info.Add(name)
	return func(dst, src []byte) {
		p.Log.Note(name)
		pass(dst, src)
	}
}

// Worker is what a thread has to itself.
type Worker struct {
	Block   // the routines' argument, which would otherwise escape to the heap
	Scratch []byte
	_       [kernel.CacheLine]byte
}

// Work is a pass that is cut into tasks.
type Work struct {
	Tasks   int
	Bytes   int // that all of them move
	Scratch int // bytes for each worker
	Do      func(w *Worker, task int, dst, src []byte)
}

// spread is a Work on its threads.
type spread struct {
	Work
	workers  []Worker
	dst, src []byte
}

func (s *spread) Do(thread, task int) { s.Work.Do(&s.workers[thread], task, s.dst, s.src) }

// Spread plans a pass on as many threads as it repays.
func (p *Program) Spread(work Work) Pass {
	team := parallel.NewTeam(min(p.Threads, work.Tasks, work.Bytes/threadBytes))
	s := &spread{Work: work, workers: make([]Worker, team.Threads())}
	for thread := range s.workers {
		kernel.Reserve(p.Scratch, &s.workers[thread].Scratch, work.Scratch)
	}
	return func(dst, src []byte) {
		s.dst, s.src = dst, src
		team.Run(s, s.Tasks)
		s.dst, s.src = nil, nil
		for thread := range s.workers {
			s.workers[thread].Block = Block{}
		}
	}
}

// Cut divides a length into nearly equal parts.
type Cut struct{ Length, Parts int }

// CutInto returns parts of at least some size, and less than twice that, or else one of the whole length.
func CutInto(length, least int) Cut { return Cut{length, max(length/max(least, 1), 1)} }

// Part returns the start and the size of part i.
func (c Cut) Part(i int) (start, size int) {
	size, longer := c.Length/c.Parts, c.Length%c.Parts
	start = i*size + min(i, longer)
	if i < longer {
		size++
	}
	return start, size
}

// Shortest returns the size of the last part.
func (c Cut) Shortest() int { return c.Length / c.Parts }

// Longest returns the size of the first part.
func (c Cut) Longest() int { return (c.Length + c.Parts - 1) / c.Parts }
