package compare

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/param"
	"github.com/opexplorer/opexplorer/internal/words"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Tolerance widens the reference's bounds on floats. The zero value leaves them alone.
type Tolerance struct {
	Winograd bool
	// Narrow is a float format that inputs and outputs pass through. Sums are
	// taken to be kept in float32.
	Narrow Narrow
}

// Narrow describes a float format of few bits. The zero value is none.
type Narrow struct {
	unit    float64 // the relative error of one rounding
	step    float64 // between the smallest numbers
	largest float64
}

// Precisions lists the names that ParseTolerance takes.
var Precisions = []string{"full", "winograd", "tf32", "float16", "bfloat16"}

// ParseTolerance returns the tolerance for a kernel of a named precision. Empty means full.
func ParseTolerance(name string) (Tolerance, error) {
	switch param.Word(name) {
	case "", "full":
		return Tolerance{}, nil
	case "winograd":
		return Tolerance{Winograd: true}, nil
	case "tf32":
		// Ten fraction bits, which some hardware truncates rather than rounds.
		return Tolerance{Narrow: Narrow{0x1p-10, 0x1p-126, math.MaxFloat32}}, nil
	case "float16", "fp16", "half":
		return Tolerance{Narrow: Narrow{0x1p-11, 0x1p-24, 65504}}, nil
	case "bfloat16", "bf16":
		return Tolerance{Narrow: Narrow{0x1p-8, 0x1p-126, math.MaxFloat32}}, nil
	}
	return Tolerance{}, fmt.Errorf("precision %s is not known; %s", words.Quote(name), words.Suggest(name, Precisions))
}

// bound returns what the format adds to a cell's error: four roundings of its
// magnitude (two factors, their product or the sum before the bias, and the
// output), and for underflow a smallest step for each.
func (n Narrow) bound(cell ref.Cell) float64 {
	magnitude := max(cell.Magnitude, math.Abs(cell.Float))
	switch {
	case n == Narrow{} || math.IsNaN(magnitude) || math.IsInf(cell.Float, 0):
		return 0
	case magnitude > n.largest:
		return math.Inf(1)
	}
	return 4*n.unit*magnitude + 4*float64(cell.Products+1)*n.step
}
