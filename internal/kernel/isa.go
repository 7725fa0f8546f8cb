package kernel

import (
	"iter"
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"
)

// ISA is an instruction set for which there may be kernels.
type ISA struct {
	Name string
	// fallback is the next best set, which runs wherever this one does.
	fallback *ISA
	runs     bool // on this machine and in this build
}

// The instruction sets.
var (
	Generic = &ISA{"generic", nil, true} // portable Go
	AVX2    = &ISA{"avx2", Generic, assembledFor("amd64") && cpu.X86.HasAVX2 && cpu.X86.HasFMA}
	AVX512  = &ISA{"avx512", AVX2, AVX2.runs && hasAVX512()}
	NEON    = &ISA{"neon", Generic, assembledFor("arm64")}

	sets = []*ISA{Generic, AVX2, AVX512, NEON} // each after its fallback
)

// Extensions that only some processors of a set have. A family's init declares
// the kernels that use one, or else those that do without.
// GODEBUG=cpu.avx512vnni=off hides the first.
var (
	HasVNNI       = cpu.X86.HasAVX512VNNI
	HasDotProduct = cpu.ARM64.HasASIMDDP
)

func hasAVX512() bool {
	x := &cpu.X86
	return x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasBMI2
}

func assembledFor(architecture string) bool { return assembly && runtime.GOARCH == architecture }

// Available lists the instruction sets that this machine and build can run,
// the fastest last.
func Available() []*ISA {
	return slices.DeleteFunc(slices.Clone(sets), func(isa *ISA) bool { return !isa.runs })
}

// Table holds what each instruction set contributes to a family of kernels:
// its routines, and the sizes of their tiles. It is declared with the entry for
// Generic, and the init of an architecture's file adds to it.
type Table[Entry any] map[*ISA]Entry

// Usable yields the entries that run under isa, the best first.
func (t Table[Entry]) Usable(isa *ISA) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for set := isa; set != nil; set = set.fallback {
			if entry, ok := t[set]; ok && !yield(entry) {
				return
			}
		}
	}
}

// For returns the entry of isa, or else of the best set that it falls back to.
// If there is none, it returns the zero Entry.
func (t Table[Entry]) For(isa *ISA) (best Entry) {
	for best = range t.Usable(isa) {
		break
	}
	return best
}
