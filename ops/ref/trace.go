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
}

// Term is one input element that an output cell reads.
type Term struct {
	Input  int    // which of the operator's inputs
	At     []int  // the position read; outside the input if it is padding
	Source []int  // the element that supplies X; nil for constant padding
	Tap    ops.HW // the position within the window, if there is one
	Weight []int  // the kernel element that multiplies X, or nil
	// X and W are the stored values: for codes, before zero points are subtracted.
	X, W float64
}

// Step is one named intermediate result.
type Step struct {
	Name    string // such as "sum", "bias" or "clamp"
	Formula string // the arithmetic with its numbers, for people to read
	Value   float64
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
