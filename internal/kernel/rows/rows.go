// Package rows has the routines that normalize, reduce and resize are made of.
// Each works on a block of rows, of which x[r][i] is element i of row r.
//
// An assembly routine takes rows of a vector or more. Its last vector is moved
// back to end with the row, so it needs no masks and touches no other memory.
package rows

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// Block is the work of a routine. Its slices of bytes hold elements, and its pitches, steps and offsets count bytes.
type Block struct {
	Dst, Src           []byte
	DstPitch, SrcPitch int
	Rows, N            int

	Center, Gain, Scale, Bias []byte // of each row or column
	Divisor                   float64
	Flip                      uint32 // bits to invert, which turn a minimum into a maximum and int8 into uint8

	Taps, Step int
	Offsets    []int   // of each row's taps
	Indexes    []int32 // of each column's taps, in elements
	Weights    []byte  // of the taps
	// Constants are ε, α and β of a response, or the weights of the upper and the lower row of a bilinear kind.
	Constants [3]float64
}

// Kind is what a routine computes.
type Kind uint8

// A fold "along" writes a result for each row, and one "down" for each column. Results lie end to end.
const (
	SumAlong Kind = iota // Σ x / Divisor
	SumDown
	SquaresAlong // Σ (x − Center)² / Divisor, with a Center for each result
	SquaresDown
	MaxAlong // the greatest, or with Flip the least; NaN if there is one
	MaxDown
	ArgMaxAlong // its first position, as an int64
	ArgMaxDown
	SumBytesAlong // Σ (x ^ Flip), as an int32
	SumBytesDown
	MaxBytesAlong // the greatest x ^ Flip, as an int32
	MaxBytesDown
	ArgMaxBytesAlong // its first position, as an int64
	ArgMaxBytesDown

	AffineAlong // y[r][i] = (x[r][i] − Center[r])·Scale[r] + Bias[r]
	AffineDown  // y[r][i] = (x[r][i] − Center[i])·Scale[i] + Bias[i]
	Standardize // y[r][i] = (x[r][i] − Center[r])·Gain[r]·Scale[i] + Bias[i]

	// Response is y[r][i] = Center[r][i] / (ε + α·Σ x²)^β. The sum has Taps terms, Step apart from x[r][i] on.
	// Center has the pitch of Src.
	Response
	UsualResponse // for β = ¾

	Blend    // y[r][i] = Σ Weights[r][t] · x[i], where x starts at Offsets[r][t]
	BlendTwo // for two Taps
	Gather   // y[r][i] = Σ Weights[t][i] · x[r][Indexes[t][i]]

	// The bilinear kinds are TFLite's. They blend two taps of Src, and two that are Step further on.
	BilinearInt8  // weights are in 1024ths, as int32
	BilinearUint8 // weights are float32
)

var kindNames = [...]string{
	"sum-along", "sum-down", "squares-along", "squares-down", "max-along", "max-down", "argmax-along", "argmax-down",
	"sum-bytes-along", "sum-bytes-down", "max-bytes-along", "max-bytes-down", "argmax-bytes-along", "argmax-bytes-down",
	"affine-along", "affine-down", "standardize",
	"response", "usual-response", "blend", "blend-two", "gather", "bilinear-int8", "bilinear-uint8",
}

// Routine is one kind of work on one type.
type Routine struct {
	name  kernel.Name
	least int // N
	run   func(*Block)
	log   *kernel.Log
}

// Run does a block's work.
func (r *Routine) Run(b *Block) {
	r.log.Note(r.name)
	r.run(b)
}

var (
	// assembly is for float32 and bytes. The Go twins take the place of the entries for Generic.
	assembly [len(kindNames)]kernel.Table[Routine]
	goNames  = func() (names [len(kindNames)]kernel.Name) {
		for kind, name := range kindNames {
			names[kind] = kernel.Declare(kernel.Generic, "rows/"+name)
		}
		return names
	}()
)

// declare registers an instruction set's assembly.
func declare(isa *kernel.ISA, lanes int, routines map[Kind]func(*Block)) {
	for kind, run := range routines {
		if assembly[kind] == nil {
			assembly[kind] = kernel.Table[Routine]{}
		}
		assembly[kind][isa] = Routine{name: kernel.Declare(isa, "rows/"+kindNames[kind]), least: lanes, run: run}
	}
}

// choose returns the fastest routine for rows of at least n elements. The folds of bytes also take Int32.
func choose(isa *kernel.ISA, kind Kind, dtype ops.DType, n int) Routine {
	wide := dtype == ops.Float64 || dtype == ops.Int32
	for r := range assembly[kind].Usable(isa) {
		if !wide && n >= r.least {
			return r
		}
	}
	if wide {
		return Routine{name: goNames[kind], run: twin[float64, int32](kind)}
	}
	return Routine{name: goNames[kind], run: twin[float32, uint8](kind)}
}
