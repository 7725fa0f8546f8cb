package kernel

import (
	"slices"
	"strings"
	"sync/atomic"
)

// Name identifies a kernel or a code path. Zero is none.
type Name uint16

// mostNames is the bits in a Log.
const mostNames = 1024

var (
	spellings = []string{""} // indexed by Name
	declared  = map[*ISA][]Name{}
)

// String spells the name, as in "avx2/gemm/f32-16".
func (n Name) String() string { return spellings[n] }

func alphabetical(a, b Name) int { return strings.Compare(a.String(), b.String()) }

// Declare adds a kernel to the list of its instruction set. Call it to
// initialize a package variable.
func Declare(isa *ISA, spelling string) Name {
	name := Name(len(spellings))
	if name == mostNames {
		panic("kernel: a Log has no bit left for " + spelling)
	}
	spellings = append(spellings, isa.Name+"/"+spelling)
	declared[isa] = append(declared[isa], name)
	return name
}

// Declared lists the kernels that this machine can run.
func Declared() []Name {
	var names []Name
	for _, isa := range Available() {
		names = append(names, declared[isa]...)
	}
	slices.SortFunc(names, alphabetical)
	return names
}

// Log is the set of kernels that have run, a bit for each. All the programs and
// threads of a plan share one, and a driver notes a kernel where it calls it.
type Log [mostNames / 64]uint64

// Note records that a kernel runs. Only its first note writes, so threads do
// not fight over the cache line.
func (l *Log) Note(name Name) {
	word, bit := &l[name%mostNames/64], uint64(1)<<(name%64)
	if atomic.LoadUint64(word)&bit == 0 {
		atomic.OrUint64(word, bit)
	}
}

// Names lists the kernels noted. No Run may be under way.
func (l *Log) Names() []Name {
	var names []Name
	for name := Name(1); int(name) < len(spellings); name++ {
		if l[name/64]>>(name%64)&1 == 1 {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, alphabetical)
	return names
}
