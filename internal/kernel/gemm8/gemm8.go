// Package gemm8 has the micro-kernels that multiply 8-bit codes. They take the
// products and the panels of package gemm, add up in int32, and requantize the
// sums before these leave their registers. Their portable twin is gemm.Int16,
// followed by requant's Apply.
//
// Where the processor has a dot product of bytes, the codes stay bytes. Elsewhere
// they are widened to words, because VPMADDUBSW would saturate.
package gemm8

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
)

// Operand is the type of both matrices. A byte of the weights holds an int8.
type Operand interface{ uint8 | int16 }

// Output is a code of either type, or a sum.
type Output interface{ uint8 | int32 }

// Family is the kernels of one instruction set.
type Family[X Operand] struct {
	// Signed says that a byte of the input holds an int8.
	Signed bool

	isa     *kernel.ISA
	step    int
	lanes   int         // of a vector whose store a mask guards, or 0
	kernels []micro[X]  // the widest first
	total   totaller[X] // for bytes, or for a paired kernel
	paired  *Family[X]  // see [Family.Paired]

	flipping kernel.Name // of all the kernels when they flip, or 0 if they cannot
	flip     uint32
}

// Flipping returns the family whose kernels flip the top bit of each input as they load it, or else nil.
// They take no Excess. A flip costs a vector operation each time, but none that needs a multiplier.
func (f *Family[X]) Flipping() *Family[X] {
	if f.flipping == 0 {
		return nil
	}
	flipping := *f
	flipping.flip, flipping.kernels = 0x80808080, slices.Clone(f.kernels)
	for i := range flipping.kernels {
		flipping.kernels[i].name = f.flipping
	}
	return &flipping
}

// Flips reports whether the family came from Flipping.
func (f *Family[X]) Flips() bool { return f.flip != 0 }

// Width returns the columns of the widest panel.
func (f *Family[X]) Width() int { return f.kernels[0].width }

// Entry has the one family of an instruction set.
type Entry struct {
	Bytes *Family[uint8]
	Words *Family[int16]
}

// Families has no entry for portable Go, which uses package gemm.
var Families = kernel.Table[Entry]{}

// routine is a micro-kernel in assembly. It stores the columns whose bits are set, if it has
// masks. Totals is nil for none, and only the form Real reads scales. It may prefetch from
// ahead on, advancing by pace bytes with each turn of its inner loop.
type routine[X Operand] func(out *byte, targets *int, in *X, starts *int, count int,
	runs, lastRun *int, depth int, weights *X, totals *int32, e *epilogue, columns uint64, ahead *X, pace int,
	scales *float32)

// totaller sets totals[i] to the sum of row i. It may round the count up to 4.
type totaller[X Operand] func(totals *int32, in *X, starts *int, count int, runs, lastRun *int, depth int)

type micro[X Operand] struct {
	name        kernel.Name
	rows, width int
	cycles      float64
	run         routine[X]
	pairs       bool // see paired.go
}

// add declares a kernel that does so many multiply-adds in a cycle.
func (f *Family[X]) add(rows, width int, rate float64, run routine[X]) {
	kind := map[int]string{1: "bytes", 2: "words"}[rawmem.SizeOf[X]()]
	name := kernel.Declare(f.isa, fmt.Sprintf("gemm/%s-%d", kind, width))
	f.kernels = append(f.kernels, micro[X]{name: name, rows: rows, width: width, cycles: 1 / rate, run: run})
}

// Kernels returns the kernels of a family, to choose from and to pack for. [Bind] makes them run.
func Kernels[S Output, X Operand](f *Family[X]) (kernels []gemm.Kernel[X, S]) {
	for _, m := range f.kernels {
		tile := gemm.Tile{Rows: m.rows, Width: m.width, Spare: max(f.lanes-1, 0), Step: f.step, Groups: 1}
		kernels = append(kernels, gemm.Kernel[X, S]{Name: m.name, Tile: tile, Cycles: m.cycles})
	}
	return kernels
}

// Columns is the filters of a panel. A weight w of column f stands for w + Excess[f], so that
//
//	sum(i,f) = Bias[f] + Excess[f] · Σ(k) in(i,k) + Σ(k) in(i,k) · weight(k,f)
//
// The first Σ is the row's total. Sums wrap around, so only the whole must fit in an int32.
type Columns[X Operand] struct {
	First   int // the filter of column 0
	Weights []X // the panel
	Bias    []int32
	Excess  []int32 // nil for none; for bytes only
	// Grouped says that other panels read other inputs, and so leave no totals to use.
	Grouped bool
	// Last says that no panel lies behind this one, to be prefetched.
	Last bool
	// Real, unless nil, turns the sums into floats. The totals are then the caller's to give, unless the kernel pairs.
	Real *Real
}

// Real is the end of a dynamic product, whose outputs hold the bits of a float32:
//
//	y(i,f) = clamp(sum(i,f) · the product's Scales[i] · Scale[f] + Bias[f])
type Real struct {
	Scale, Bias []float32
	Lo, Hi      float32
}

// Bind returns the kernel for one panel. It reads no Bias of a product, and has no Batch.
// S is int32 if the form is Sums, or Wide, whose sums are not even clamped.
func Bind[X Operand, S Output](f *Family[X], k gemm.Kernel[X, S], p *requant.Params, c Columns[X]) *gemm.Kernel[X, S] {
	m := f.kernels[slices.IndexFunc(f.kernels, func(m micro[X]) bool { return m.width == k.Width })]
	b := &bound[X, S]{Family: f, micro: m, epilogue: newEpilogue(p, c, m.width, f.lanes), grouped: c.Grouped}
	b.epilogue.flip = f.flip
	if m.pairs {
		pairWeights(b.bias, c.Weights)
	}
	if !c.Last {
		b.aheadBytes = turnBytes * m.rows
	}
	if sums := b.form == requant.Sums || b.form == requant.Real; sums != (rawmem.SizeOf[S]() > 1) {
		panic("gemm8: the form does not suit the output")
	}
	k.Multiply = b.multiply
	return &k
}

// Prefer changes the form to the one that the family computes fastest. Call it before Bind.
func (f *Family[X]) Prefer(p *requant.Params) {
	if f.lanes == wideLanes {
		p.PreferSplit()
	}
}

type bound[X Operand, S Output] struct {
	*Family[X]
	micro[X]
	epilogue
	grouped    bool
	aheadBytes int // to prefetch in a turn of the inner loop, summed over all rows
}

// multiply proves the bounds of the routine. Starts, targets and runs all ascend, so their last entries reach furthest.
func (b *bound[X, S]) multiply(p *gemm.Product[X, S]) {
	last, lastRun, depth := p.Count+b.rows-1, &p.Runs[len(p.Runs)-1], (p.Depth+b.step-1)&-b.step
	columns, panel := b.width-min(p.Unused, max(b.lanes-1, 0)), p.Weights[:len(p.Runs)*depth*b.width]
	_, _ = p.In[p.Starts[last]+*lastRun+depth-1], p.Out[p.Targets[last]+columns-1]
	var totals *int32
	if b.excess != nil || b.pairs {
		if len(p.Totals) == 0 || b.grouped {
			p.Totals = p.Totals[:last+1]
			b.total(&p.Totals[0], &p.In[0], &p.Starts[0], p.Count, &p.Runs[0], lastRun, p.Depth)
		}
		p.Totals = p.Totals[:last+1]
		gemm.Extend(p.Totals, p.Count, b.rows)
		totals = &p.Totals[0]
	}
	var scales *float32
	if b.form == requant.Real {
		scales = &p.Scales[:last+1][0]
	}
	// Each tile fetches its share of the next panel.
	pace := min(intmath.CeilDiv(b.aheadBytes, p.Count), kernel.CacheLine)
	b.run(&rawmem.Cast[byte](p.Out)[0], &p.Targets[0], &p.In[0], &p.Starts[0], p.Count, &p.Runs[0], lastRun, depth,
		&panel[0], totals, &b.epilogue, 1<<columns-1, &panel[len(panel)-1], pace, scales)
}

// turnBytes is the most weights that a routine reads in a turn of its inner loop.
const turnBytes = 256
