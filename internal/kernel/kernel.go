// Package kernel holds what the fast operators share: the instruction sets and
// the table that chooses among them, the contract of a prepared program, its
// scratch memory, and the list of kernel names against which the verifier
// measures its reach.
//
// Each family of operators has a package below this one, with a Go driver, a
// portable Go twin of every assembly routine, and generated assembly. The
// generators are a module of their own, in gen.
package kernel

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// Config is what a program may use. Every field is resolved.
type Config struct {
	ISA     *ISA   // one that this machine runs
	Threads int    // at most this many; 1 or more
	Direct  bool   // no Winograd
	Log     *Log   // where Run notes each kernel that it calls
	Scratch *Arena // where the program reserves its scratch memory

	// SharedBytes is the weights of the whole network that the program is part of, or 0. They pass
	// through the caches between any two of its runs.
	SharedBytes float64
	Epilogue    *Epilogue // may be nil
}

// Program is an operator prepared for inputs of one kind.
type Program interface {
	// Run writes every element of output and allocates nothing. Its caller has
	// checked the types, the shapes and that nothing overlaps, and makes one
	// call at a time. Run keeps no reference to its arguments.
	Run(output ops.AnyTensor, inputs []ops.AnyTensor) error
	// Info describes the program.
	Info() Info
}

// Info describes a program.
type Info struct {
	// Kernels lists the kernels planned. The Log has those that ran.
	Kernels []Name
	// Winograd says that results may need Winograd's error bound.
	Winograd bool
	// Workspace is the bytes held outside the arena, packed weights aside.
	Workspace int
}

// Add lists kernels as planned, each once.
func (i *Info) Add(kernels ...Name) {
	for _, name := range kernels {
		if !slices.Contains(i.Kernels, name) {
			i.Kernels = append(i.Kernels, name)
		}
	}
}

// Include adds the description of a program that this one runs.
func (i *Info) Include(part Info) {
	i.Add(part.Kernels...)
	i.Winograd = i.Winograd || part.Winograd
	i.Workspace += part.Workspace
}

// Data returns the elements of a tensor that is known to hold T.
func Data[T ops.Element](t ops.AnyTensor) []T { return t.(*ops.Tensor[T]).Data }
