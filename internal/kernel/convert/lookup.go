package convert

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

var lookupName = kernel.Declare(kernel.Generic, "convert/lookup")

// AllCodes returns the bytes from 0 to 255. What a function makes of them is its table.
func AllCodes() *[256]byte {
	codes := new([256]byte)
	for i := range codes {
		codes[i] = byte(i)
	}
	return codes
}

// Lookup is a function from 8-bit codes to 8-bit codes.
type Lookup struct {
	Name     kernel.Name
	codes    *[256]byte
	arranged []byte
	routine  func(y, x *byte, n int, table *byte)
	step     int
}

// NewLookup prepares a table.
func NewLookup(codes *[256]byte, isa *kernel.ISA) *Lookup {
	r := table.For(isa)
	if r.lookup == nil {
		return &Lookup{Name: lookupName, codes: codes}
	}
	arranged := rawmem.LaidOut(len(codes), func(i int) byte { return r.arrange(codes, i) })
	return &Lookup{r.lookupName, codes, arranged, r.lookup, r.lookupStep}
}

// Apply fills y, which may be x.
func (l *Lookup) Apply(y, x []byte) {
	x = x[:len(y)]
	if n := len(y) &^ (l.step - 1); l.routine != nil && n > 0 {
		l.routine(&y[0], &x[0], n, &l.arranged[0])
		y, x = y[n:], x[n:]
	}
	codes := l.codes
	for i, code := range x {
		y[i] = codes[code]
	}
}

// Program returns one that applies the table to a whole tensor.
func (l *Lookup) Program(input ops.Spec, config kernel.Config) kernel.Program {
	return newProgram(l.Name, func(y, x []byte, _ int) { l.Apply(y, x) }, input, input.DType, config)
}
