package ref

import (
	"fmt"
	"math"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

// How the formulas of a trace write their numbers.

// signed writes a number as it is added.
func signed(v int) string {
	if v < 0 {
		return fmt.Sprintf("− %d", -v)
	}
	return fmt.Sprintf("+ %d", v)
}

// minus is a zero point or a crop, printed as it is subtracted.
type minus int64

func (z minus) String() string {
	if z < 0 {
		return fmt.Sprintf("+ %d", -int64(z))
	}
	return fmt.Sprintf("− %d", int64(z))
}

// formula subtracts z from a term's code.
func (z minus) formula() string {
	if z == 0 {
		return ""
	}
	return "(%s" + strings.ReplaceAll(z.String(), " ", "") + ")"
}

// less prints a number as it is subtracted.
type less float64

func (v less) String() string {
	if v < 0 {
		return fmt.Sprintf("+ %.7g", -float64(v))
	}
	return fmt.Sprintf("− %.7g", math.Abs(float64(v)))
}

// preciseNumber is printed with enough digits to tell a tie from a near miss.
type preciseNumber float64

// precise returns v·2^e.
func precise(v int64, e int) preciseNumber { return preciseNumber(math.Ldexp(float64(v), e)) }

func (n preciseNumber) String() string { return fmt.Sprintf("%.11g", float64(n)) }

// factors is printed as in "2 × 3".
type factors []int

func (f factors) String() string { return strings.ReplaceAll(ops.Shape(f).String(), "x", " × ") }

// eachAxis spells one number, or one calculation, for each axis, as an index.
func eachAxis(rank int, spell func(axis int) string) string {
	parts := make([]string, rank)
	for axis := range parts {
		parts[axis] = spell(axis)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
