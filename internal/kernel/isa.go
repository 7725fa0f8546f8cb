package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// ISA is an instruction set for which there are kernels.
type ISA uint8

// The instruction sets.
const (
	Generic ISA = iota // portable Go
	AVX2               // x86-64 with AVX2 and FMA
	NEON               // arm64
)

func (isa ISA) String() string { return [...]string{"generic", "avx2", "neon"}[isa] }

// Available lists the instruction sets that this machine and build can run,
// the fastest last.
func Available() []ISA {
	switch {
	case assembly && cpu.X86.HasAVX2 && cpu.X86.HasFMA && runtime.GOARCH == "amd64":
		return []ISA{Generic, AVX2}
	case assembly && runtime.GOARCH == "arm64":
		return []ISA{Generic, NEON}
	}
	return []ISA{Generic}
}
