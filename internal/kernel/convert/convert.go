// Package convert changes the type of a tensor's elements: it quantizes, dequantizes
// and casts, maps codes through a table, and runs a program for floats on codes.
package convert

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// taskLen elements take a few microseconds, the least worth giving to a thread.
	taskLen = 16 << 10
	// leastRun is the fewest elements of one scale that the assembly takes.
	leastRun = 64
)

// routines is the assembly of one instruction set. Its codes are unsigned once their bits are XORed with flip.
type routines struct {
	quantizeEven, quantizeAway func(y *byte, x *float32, n int, scale float32, zero, flip uint32)
	dequantize                 func(y *float32, x *byte, n int, scale float32, zero, flip uint32)
	// lookup takes a multiple of lookupStep codes, and a table that arrange has laid out.
	lookup     func(y, x *byte, n int, table *byte)
	lookupStep int
	arrange    func(codes *[256]byte, i int) byte

	evenName, awayName, dequantizeName, lookupName kernel.Name
}

var table = kernel.Table[routines]{}

func declare(isa *kernel.ISA, r routines) {
	r.evenName, r.awayName = kernel.Declare(isa, "convert/quantize-even"), kernel.Declare(isa, "convert/quantize-away")
	r.dequantizeName, r.lookupName = kernel.Declare(isa, "convert/dequantize"), kernel.Declare(isa, "convert/lookup")
	table[isa] = r
}

// Flip returns the bits that turn 8-bit codes into unsigned ones of the same order, and back.
func Flip(dtype ops.DType) byte {
	if dtype == ops.Int8 {
		return 0x80
	}
	return 0
}

// conversion converts some elements, of which the first has a given offset in the tensor.
type conversion func(y, x []byte, first int)

// typed is a conversion of elements of known types.
func typed[To, From any](convert func(y []To, x []From, first int)) conversion {
	return func(y, x []byte, first int) { convert(rawmem.Cast[To](y), rawmem.Cast[From](x), first) }
}

// program spreads a conversion over threads.
type program struct {
	name            kernel.Name
	convert         conversion
	count           int
	inSize, outSize int // of an element
	team            *parallel.Team
	log             *kernel.Log
	dst, src        []byte // during a Run
}

func newProgram(name kernel.Name, convert conversion, input ops.Spec, to ops.DType, config kernel.Config) *program {
	count := input.Shape.Len()
	return &program{
		name: name, convert: convert, count: count, inSize: input.DType.Size(), outSize: to.Size(),
		team: parallel.NewTeam(min(config.Threads, count/taskLen)), log: config.Log,
	}
}

func (p *program) Info() kernel.Info { return kernel.Info{Kernels: []kernel.Name{p.name}} }

func (p *program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.log.Note(p.name)
	p.dst, p.src = rawmem.Bytes(output), rawmem.Bytes(inputs[0])
	p.team.Run(p, intmath.CeilDiv(p.count, taskLen))
	p.dst, p.src = nil, nil
	return nil
}

// Do implements [parallel.Job].
func (p *program) Do(_, task int) {
	first, end := task*taskLen, min((task+1)*taskLen, p.count)
	p.convert(p.dst[first*p.outSize:end*p.outSize], p.src[first*p.inSize:end*p.inSize], first)
}
