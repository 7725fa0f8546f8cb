// Package views holds the ways of drawing a case, one to a file. Each makes diagrams from ref's traces,
// which the explorer and the figures draw alike.
package views

import (
	"cmp"
	"context"
	"image"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// View is one way of drawing a case.
type View struct {
	Name    string // as --view takes it
	Summary string // a few words, for lists
	Guide   string // how to read it, for a student
	// Suits returns nil if the view can draw the case, and otherwise the rule that the case breaks. It is quick.
	Suits func(s *explain.Subject) error
	// Open may run operators.
	Open func(ctx context.Context, s *explain.Subject) (Source, error)
}

// Source is a case in one view. Its indexes are logical, as in package explain.
type Source interface {
	diagram.Source
	// Find returns the cursor on a cell of the output, so that the selection outlasts a change of view.
	Find(output []int) diagram.Cursor
	// Element names the cell under a cursor: of an input by its name in a case file, or of "output".
	// The name is empty for a cell that is neither.
	Element(at diagram.Cursor) (tensor string, index []int)
}

// Shifter is a source with more planes than may be in sight, whose cursor keeps to its tensor as it steps through them.
type Shifter interface {
	// Shift moves a cursor by some planes, and wraps around.
	Shift(at diagram.Cursor, axis Axis, step int) diagram.Cursor
}

// Axis is one along which a Shifter has planes.
type Axis uint8

// The axes.
const (
	OutputChannel Axis = iota
	InputChannel
	SliceThenImage
)

// All lists the views in the order in which a key steps through them.
var All = []View{
	Window,
	Backward,
	Channels,
	Separable,
	Matrix,
	Sparse,
	Stamps,
	Zeros,
	Coordinates,
	Modes,
	Wiring,
}

// The significant digits of numbers.
const (
	cellDigits      = 3 // in a grid
	sumDigits       = 4 // in a sum
	windowSumDigits = 6 // in the window view's sum, which has more room
)

// comesAfter reports whether a cell follows another in reading order, in which an animation fills a plane.
func comesAfter(at, other image.Point) bool { return cmp.Or(at.Y-other.Y, at.X-other.X) > 0 }
