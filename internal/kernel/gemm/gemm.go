// Package gemm multiplies matrices, a panel of columns at a time. It knows
// nothing of convolution.
//
// The right matrix is packed beforehand into panels, each as wide as the tile
// of a micro-kernel. The left matrix is read where it lies, through a list of
// where its rows start. The order in which an element's products are added
// depends on the kernel and the runs alone, never on the other rows.
package gemm

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

// Operand is the type of both matrices. 8-bit codes become int16 once their
// zero points are subtracted, or in package gemm8 may stay bytes.
type Operand interface {
	float32 | float64 | int16 | uint8
}

// Sum is the type in which products are added up, or the code to which package gemm8 narrows them.
type Sum interface {
	float32 | float64 | int32 | int64 | uint8
}

// Product is the work of one call of a micro-kernel. For each row i below Count
// and each column f of the panel,
//
//	Out[Targets[i]+f] = Bias[f] + Σ(r,k) In[Starts[i]+Runs[r]+k] · weight(r,k,f)
//
// with k below Depth. A row of a plain matrix is one run, and a window of a
// convolution several. Starts, Targets and Runs ascend.
type Product[X Operand, S Sum] struct {
	In      []X
	Starts  []int // see [Extend]
	Out     []S
	Targets []int // see [Extend]
	Count   int   // at least 1
	Unused  int   // columns at the end of the panel that are not stored; see [Tile]

	Runs    []int
	Depth   int
	Weights []X // a panel for each of the batch; see [Tile]
	Bias    []S
	// Totals is where a kernel of package gemm8 may keep the sum of each row. Empty it when the rows change.
	Totals []int32
	// Scales has the input's scale for each row, if such a kernel gives floats. See [Extend].
	Scales []float32

	Clamp  bool // to Limits, keeping a NaN; floats only
	Limits [2]S

	// Batch is the number of such products, at least 1. Each has its In, Out and
	// Weights a pitch further on than the last.
	Batch, InPitch, OutPitch, WeightPitch int
	// Prefetch is a hint that the operands are not in the nearest caches, that the
	// rows are evenly spaced, and that the panels are used in the order of memory.
	Prefetch bool
}

// Extend repeats the last of count entries, of which there is at least one, as
// often as a tile has rows: a kernel may go that far past the count.
func Extend[T any](list []T, count, rows int) {
	for i := count; i < count+rows; i++ {
		list[i] = list[count-1]
	}
}

// Kernel is a micro-kernel. Its caller notes its name.
type Kernel[X Operand, S Sum] struct {
	Name kernel.Name
	Tile
	Multiply func(*Product[X, S])
	// Cycles estimates the time of one multiply-add in a full tile of great depth.
	Cycles float64
}

// The micro-kernels by type. [Cover] chooses among those of an entry.
var (
	Float32 = portable[float32, float32]("f32")
	Float64 = portable[float64, float64]("f64")
	Int16   = portable[int16, int32]("8bit")
	// Int16Wide is for sums that may not fit in an int32.
	Int16Wide = portable[int16, int64]("8bit-checked")
)

// Tile is the part of the output that a kernel holds in registers, and so the
// layout of its panels. A panel has its runs one after the other. With 3 columns
// and a Step of 2, a run of depth 3 is, as weight(k,f):
//
//	| 0,0 1,0 | 0,1 1,1 | 0,2 1,2 |
//	| 2,0  0  | 2,1  0  | 2,2  0  |
type Tile struct {
	Rows  int // a multiple of those taken at once
	Width int // columns in a panel
	// Spare is the most columns that a product may leave Unused.
	Spare int
	// Step, a power of two, is how many consecutive k a column keeps together.
	// Unless Folded, a kernel reads the input as far as the depth rounded up to it.
	Step int
	// Folded says that the kernel spreads each column over Step lanes, and adds
	// them up at the end.
	Folded bool
	// Groups is the number of products that share the columns equally. Those of
	// the g-th read their input g·Depth further on.
	Groups int
	// Crossed, unless 0, demands that the depth n equals the columns of a group. It is
	// the number of vectors that add up to a row of the tile. Crossing the weights saves
	// most shuffles: lane l of a run's row j is weight(k,f) for k = l^(j/Crossed) and
	// f = l^(j%Crossed·n/Crossed).
	Crossed int
}

// RunSize returns the elements that a panel has for each run.
func (t *Tile) RunSize(depth int) int { return intmath.RoundUp(depth, t.Step) * t.Width }

// Place returns where a run keeps weight k of column f.
func (t *Tile) Place(k, f int) int {
	if t.Crossed != 0 {
		n := t.Width / t.Groups
		distance, steps := k^(f%n), n/t.Crossed
		return (distance%steps*t.Crossed+distance/steps)*t.Width + (f ^ distance/steps*steps)
	}
	within := k & (t.Step - 1)
	return (k-within)*t.Width + f*t.Step + within
}
