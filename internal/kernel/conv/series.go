package conv

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// Series prepares convolutions of T that never run at the same time. They
// share the scratch memory of the most demanding one.
type Series[T float] struct{ threads []scratch[T, T] }

// member is a program that borrows its scratch memory for each Run.
type member[T float] struct {
	*program[T, T]
	series *Series[T]
}

// New is the package's New, for a member of the series. It takes no mask, and
// its Info leaves the workspace to the series.
func (s *Series[T]) New(v *kernel.Conv, config kernel.Config) kernel.Program {
	p := New(v, config).(*program[T, T])
	for i := range p.threads {
		if i == len(s.threads) {
			s.threads = append(s.threads, scratch[T, T]{})
		}
		own, shared := &p.threads[i], &s.threads[i]
		keepLarger(&own.stage, &shared.stage)
		keepLarger(&own.sums, &shared.sums)
		keepLarger(&own.spans, &shared.spans)
		keepLarger(&own.alive, &shared.alive)
		keepLarger(&own.windows, &shared.windows)
		keepLarger(&own.outputs, &shared.outputs)
		keepLarger(&own.slots, &shared.slots)
	}
	return member[T]{p, s}
}

// keepLarger gives up a buffer, which replaces the shared one if it is larger.
func keepLarger[E any](own, shared *[]E) {
	if len(*own) > len(*shared) || len(*own) == len(*shared) && cap(*own) > cap(*shared) {
		*shared = *own
	}
	*own = nil
}

// Workspace returns the bytes of the shared memory.
func (s *Series[T]) Workspace() (bytes int) {
	for i := range s.threads {
		bytes += s.threads[i].bytes()
	}
	return bytes
}

// Run implements [kernel.Program].
func (m member[T]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	for i := range m.threads {
		own, shared := &m.threads[i], &m.series.threads[i]
		own.stage, own.sums, own.spans, own.alive = shared.stage, shared.sums, shared.spans, shared.alive
		own.windows, own.outputs, own.slots = shared.windows, shared.outputs, shared.slots
		own.listed, own.spanned = extent{}, [2]int{} // Another member has written over the lists.
	}
	return m.program.Run(output, inputs)
}

// Info implements [kernel.Program].
func (m member[T]) Info() kernel.Info { return kernel.Info{Kernels: m.kernels} }
