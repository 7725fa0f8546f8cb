package fast

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

// Options says what a plan may use. The zero value picks the fastest.
type Options struct {
	ISA       ISA // empty means the best that this machine has
	Algorithm Algorithm
	Threads   int // the most threads that Run uses; zero means GOMAXPROCS
}

// ISA names an instruction set.
type ISA string

// The instruction sets.
const (
	Generic ISA = "generic" // portable Go
	AVX2    ISA = "avx2"    // x86-64 with AVX2 and FMA
	AVX512  ISA = "avx512"  // x86-64 with AVX-512 F, BW, DQ and VL; it uses VNNI if the processor has that too
	NEON    ISA = "neon"    // arm64
)

// ISAs lists the instruction sets that this machine can run, the fastest last.
// A build with the purego tag has only Generic.
func ISAs() []ISA {
	var names []ISA
	for _, isa := range kernel.Available() {
		names = append(names, ISA(isa.Name))
	}
	return names
}

// Algorithm limits how a float convolution may be computed.
type Algorithm string

// The algorithms. Empty means Auto.
const (
	Auto   Algorithm = "auto"   // the fastest for the shape; see [Plan.Winograd]
	Direct Algorithm = "direct" // a plain sum of products, in any order
)

// Check reports an option that is unknown, or that this machine cannot serve.
func (o Options) Check() error {
	switch {
	case o.ISA != "" && !slices.Contains(ISAs(), o.ISA):
		return fmt.Errorf("isa %q is not available here; choose from %v", o.ISA, ISAs())
	case o.Algorithm != "" && o.Algorithm != Auto && o.Algorithm != Direct:
		return fmt.Errorf("algorithm %q must be %s or %s", o.Algorithm, Auto, Direct)
	case o.Threads < 0 || o.Threads > kernel.MaxThreads:
		return fmt.Errorf("threads %d must be between 1 and %d, or 0 for all processors",
			o.Threads, kernel.MaxThreads)
	}
	return nil
}

func (o Options) config() kernel.Config {
	config := kernel.NewConfig(string(o.ISA), o.Threads)
	config.Direct = o.Algorithm == Direct
	return config
}
