package compare

import (
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// Report is the outcome of a comparison.
type Report struct {
	Want, Got ops.Spec
	Cells     int // compared
	Wrong     int // cells beyond their bound
	// Worst is the offset of the cell that uses most of its bound, and Used is
	// that share: above 1, or +Inf, for a wrong cell.
	Worst                      int
	Used                       float64
	WantValue, GotValue, Bound float64 // at Worst
	WantInt, GotInt            int64   // the same values in full, if they are integers
	// Marks has the wrong cells, by their place among those compared.
	Marks Marks

	// The rest is set by Judge alone.

	// Subtle is set if the wrong cells all keep to the worst-case bound.
	Subtle bool
	// Pattern is what the errors follow, as in "the bias", or empty.
	Pattern string
	// Winograd is set if some cell is right only for Winograd's algorithm.
	Winograd bool
	// Overflows counts the cells that pass only because they may overflow, or are unspecified.
	Overflows int
	// Slack is the typical bound as a share of the typical output, both as root mean squares.
	Slack float64
}

// From these values of Slack a match says what it could not see, and says that first.
const (
	notableSlack = 1e-4
	blindSlack   = 0.5
)

// SameKind reports whether the type and the shape agree. If not, no cell was compared.
func (r Report) SameKind() bool { return SameKind(r.Want, r.Got) }

// SameKind reports whether two tensors have one type and shape.
func SameKind(a, b ops.Spec) bool { return a.DType == b.DType && slices.Equal(a.Shape, b.Shape) }

// OK reports whether the output is right.
func (r Report) OK() bool { return r.SameKind() && r.Wrong == 0 }

func (r Report) String() string {
	switch {
	case !r.SameKind():
		return fmt.Sprintf("the output is %v, not %v", r.Got, r.Want)
	case r.OK():
		return r.agreement()
	}
	values := fmt.Sprintf("got %d, want %d", r.GotInt, r.WantInt)
	if r.Want.DType.IsFloat() {
		values = fmt.Sprintf("got %.9g, want %.9g", r.GotValue, r.WantValue)
	}
	if r.Want.DType == ops.Float64 && r.Bound < 1e-8*math.Abs(r.WantValue) {
		values = fmt.Sprintf("got %v, want %v", r.GotValue, r.WantValue)
	}
	text := fmt.Sprintf("%d of %d cells differ; at %v %s", r.Wrong, r.Cells, r.Want.Shape.Index(r.Worst), values)
	if r.Bound > 0 {
		text += fmt.Sprintf(" ± %.2g", r.Bound)
	}
	if r.Subtle {
		text += "; that is within the worst-case bound, but more than rounding produces"
	}
	if r.Subtle && r.Pattern != "" {
		text += ", and the errors follow " + r.Pattern
	}
	return text
}

// agreement states a match, and what it leaves open.
func (r Report) agreement() string {
	const unchecked = "may overflow or be unspecified, and so could not be checked"
	if r.Unchecked() {
		return "every cell " + unchecked
	}
	bound := "the rounding bound"
	if r.Winograd {
		bound += " of Winograd's algorithm"
	}
	text := fmt.Sprintf("all %d cells agree, using at most %.0f%% of %s", r.Cells-r.Overflows, 100*r.Used, bound)
	if r.Overflows > 0 {
		text = fmt.Sprintf("%s %s; of the others, %s", words.Plural(r.Overflows, "cell"), unchecked, text)
	}
	switch {
	case r.Slack >= blindSlack:
		return "rounding can be as large as this output, so little could be checked; " + text
	case r.Slack >= notableSlack:
		return text + fmt.Sprintf("; an error below %s of a typical output might not show", percent(r.Slack))
	}
	return text
}

// Unchecked reports whether the output passes only because no cell could be checked.
func (r Report) Unchecked() bool { return r.OK() && r.Overflows == r.Cells }

func percent(share float64) string {
	if share >= 0.1 {
		return fmt.Sprintf("%.0f%%", 100*share)
	}
	return fmt.Sprintf("%.2g%%", 100*share)
}

// Marks is a set of cells, at one bit each. The zero value is empty.
type Marks []uint64

func newMarks(cells int) Marks { return make(Marks, (cells+63)/64) }

func (m Marks) add(i int) { m[i/64] |= 1 << (i % 64) }

// Has reports whether cell i is in the set.
func (m Marks) Has(i int) bool { return i/64 < len(m) && m[i/64]>>(i%64)&1 == 1 }

// All yields the cells in rising order.
func (m Marks) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Some returns at most so many of the cells, evenly spaced among them.
func (m Marks) Some(most int) (cells []int) {
	count := 0
	for _, word := range m {
		count += bits.OnesCount64(word)
	}
	seen := 0
	for cell := range m.All() {
		if len(cells)*count <= seen*most {
			cells = append(cells, cell)
		}
		seen++
	}
	return cells
}
