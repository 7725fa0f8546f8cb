package compare

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Tolerance widens the reference's bounds on floats. The zero value leaves them alone.
type Tolerance struct {
	Winograd bool
	// Narrow is a float format that inputs and outputs pass through. Sums are
	// taken to be kept in float32.
	Narrow Narrow
	// Floor is an error that any sum of floats may have besides, from terms that the case does not show.
	Floor float64
}

// Narrow describes a float format of few bits. The zero value is none.
type Narrow struct {
	name      string
	digits    int     // significant bits
	step      float64 // between the smallest numbers
	largest   float64
	truncates bool // some hardware cuts the other bits off, and does not round
}

var (
	tf32     = Narrow{name: "tf32", digits: 11, step: 0x1p-126, largest: math.MaxFloat32, truncates: true}
	float16  = Narrow{name: "float16", digits: 11, step: 0x1p-24, largest: 65504}
	bfloat16 = Narrow{name: "bfloat16", digits: 8, step: 0x1p-126, largest: 0x1.fep127}
)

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
		return Tolerance{Narrow: tf32}, nil
	case "float16", "fp16", "half":
		return Tolerance{Narrow: float16}, nil
	case "bfloat16", "bf16":
		return Tolerance{Narrow: bfloat16}, nil
	}
	return Tolerance{}, fmt.Errorf("precision %s is not known; %s", words.Quote(name), words.Suggest(name, Precisions))
}

func (n Narrow) exists() bool { return n.digits > 0 }

// unit returns the relative error of one rounding.
func (n Narrow) unit() float64 {
	if n.truncates {
		return 2 / float64(int(1)<<n.digits)
	}
	return 1 / float64(int(1)<<n.digits)
}

// nearest returns the format's nearest number, with ties to even.
func (n Narrow) nearest(v float64) float64 { return n.round(v, math.RoundToEven) }

// towardZero returns v with the bits that the format lacks cut off.
func (n Narrow) towardZero(v float64) float64 { return n.round(v, math.Trunc) }

func (n Narrow) round(v float64, toWhole func(float64) float64) float64 {
	_, exponent := math.Frexp(v)
	step := max(math.Ldexp(1, exponent-n.digits), n.step)
	rounded := toWhole(v/step) * step
	if math.Abs(rounded) > n.largest {
		return math.Copysign(math.Inf(1), v)
	}
	return rounded
}

const narrowRoundings = 4

// bound returns what the format adds to a cell's error: four roundings of its
// magnitude (two factors, their product or the sum before the bias, and the
// output), and for underflow a smallest step for each.
func (n Narrow) bound(cell ref.Cell) float64 {
	magnitude := max(cell.Magnitude, math.Abs(cell.Float))
	if !n.exists() || !IsFinite(magnitude) {
		return 0
	}
	return narrowRoundings*n.unit()*magnitude + narrowRoundings*float64(cell.Products+1)*n.step
}

// Unit returns the relative error of one rounding, which is 0 for no format.
func (n Narrow) Unit() float64 {
	if !n.exists() {
		return 0
	}
	return n.unit()
}

// Roundings lists the ways in which hardware brings a number into the format.
func (n Narrow) Roundings() []func(float64) float64 {
	if n.truncates {
		return []func(float64) float64{n.nearest, n.towardZero}
	}
	return []func(float64) float64{n.nearest}
}
