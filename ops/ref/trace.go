package ref

import (
	"fmt"

	"github.com/opexplorer/opexplorer/ops"
)

// Trace records how one output cell was computed. Every index is in its own
// tensor's axis order.
type Trace struct {
	At    []int  // the output cell
	Terms []Term // the input elements that it reads
	Steps []Step // what happens to them, in order
	Cell  Cell   // the result

	// Combine says how the terms become one value, and Gather is the index of the
	// step that holds it. Earlier steps prepare the terms, and later ones finish the cell.
	Combine Combine
	Gather  int
	// XFormula and WFormula say what is done to a term's X and W before they are
	// multiplied, with %s for the number, as in "(%s−3)". Empty means nothing.
	XFormula, WFormula string
}

// Combine is a way in which the terms of a cell become one value.
type Combine uint8

// The ways to combine terms. More may be added.
const (
	CombineOperands Combine = iota // the steps' formulas use the terms, if there are any
	CombineSum                     // their values add up
	CombineMax                     // the largest value wins
	CombineAny                     // 1 if any value is 1, and otherwise 0
	CombineCopy                    // the value of the only term
	CombineMin                     // the least value wins
	CombineProduct                 // their values multiply
)

// Apply returns what a total of some terms' values becomes with one more.
// The total of the first term alone is its value.
func (c Combine) Apply(total, value float64) float64 {
	switch c {
	case CombineSum:
		return total + value
	case CombineMax, CombineAny:
		return max(total, value)
	case CombineMin:
		return min(total, value)
	case CombineProduct:
		return total * value
	}
	return value
}

// Term is one input element that an output cell reads.
//
// The terms of a gradient are elements of upstream. W is then the slope ∂y/∂x, Weight
// is the element that holds that slope, if one does, and Tap is the forward operator's.
type Term struct {
	Input  int    // which of the operator's inputs
	At     []int  // the position read; outside the input if it is padding
	Source []int  // the element that supplies X; nil for constant padding
	Tap    ops.HW // the position within the window, if there is one; a window of one axis is a row
	Weight []int  // the kernel element that multiplies X, or nil
	// X and W are the stored values: for codes, before zero points are subtracted.
	X, W float64
	// Value is what the term brings to the total: a product, say, or −Inf for the padding of a maximum.
	Value float64
	// TapDepth completes Tap for a window of three axes: it is the position along the outermost.
	TapDepth int
}

// Step is one named intermediate result.
type Step struct {
	Name    string // such as "sum", "bias" or "clamp"
	Formula string // the arithmetic with its numbers, for people to read
	Value   float64
}

// gather records the step that combines the terms, unless t is nil.
func (t *Trace) gather(how Combine, name string, value float64, format string, args ...any) {
	if t != nil {
		t.Combine, t.Gather = how, len(t.Steps)
		t.step(name, value, format, args...)
	}
}

// step records a step unless t is nil.
func (t *Trace) step(name string, value float64, format string, args ...any) {
	if t == nil {
		return
	}
	for i, arg := range args {
		if v, ok := arg.(float64); ok {
			args[i] = fmt.Sprintf("%.7g", v)
		}
	}
	t.Steps = append(t.Steps, Step{Name: name, Formula: fmt.Sprintf(format, args...), Value: value})
}
