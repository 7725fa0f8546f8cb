// Package view holds the explorer's screens.
package view

import (
	"image"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

// View is what a tab shows. No method may run an operator.
type View interface {
	Draw(c canvas.Canvas, focused bool)
	// Keys returns the keys that work now.
	Keys() keys.Table
	// Introduction says how to read what was last drawn. It may be empty.
	Introduction() string

	// The points of the mouse are on the screen, as it was last drawn.
	Click(at image.Point)
	// Drag follows a Click, with no key between them.
	Drag(at image.Point)
	// Wheel turns by a notch: X to the right, Y down.
	Wheel(at, turn image.Point)
}

// CaseView is a View of a case. Show is called before any other method.
type CaseView interface {
	View
	Show(s *scene.Scene)
	// Selected returns the offset of the output cell to explain.
	Selected() int
	// Select selects the output at an offset.
	Select(offset int)
	// ShowWorst shows the scene's Difference, if it has one, at its worst cell.
	ShowWorst()
	// Diagnosed delivers the diagnosis of a scene that Differs, or why there is none.
	Diagnosed(result diagnose.Result, err error)
	// Target focuses a grid of the case, if none has the focus. It returns that
	// tensor's name and the logical index of the cursor, which is nil on padding.
	Target() (name string, index []int)
	// Explained delivers the trace of the selected cell, or why there is none.
	Explained(cell *explain.Cell, err error)
	// Play takes one step, forwards (+1) or back (−1).
	Play(step int)
	// NextPane moves the focus by +1 or −1. It reports false on passing either end.
	NextPane(step int) bool
	// EnterPanes focuses the first pane (+1) or the last (−1).
	EnterPanes(step int)
}

// Host is what a view may ask of the program around it.
type Host interface {
	// Theme is restyled in place, so a view may keep it.
	Theme() *theme.Theme
	// Apply queues a change to the case on screen.
	Apply(edit scene.Edit)
	// Enter is Apply for values that the user would lose by quitting.
	Enter(edit scene.Edit)
	// Amend continues the last Enter: one undo takes back both.
	Amend(edit scene.Edit)
	// Ask opens a line for typing, with an example beside it unless hint is empty.
	Ask(label, text, hint string, submit func(text string))
	// Refuse says why a key did nothing.
	Refuse(reason string)
	// Confirm asks a question, and calls do on a yes.
	Confirm(text, yes string, do func())
	// Compute runs work off the event loop, and then on it what work returns.
	Compute(work func(limit.Limits) func())
	// OpenCase shows a case in its view, with its note.
	OpenCase(c ops.Case)
	Verification() Verification
	OpenFailure(f *verify.Failure)
}

// Verification is the state of the background properties.
type Verification struct {
	verify.Stats
	Seed     int64
	Paused   bool
	Failures []*verify.Failure
}

// Kind describes a view to the program.
type Kind struct {
	Name string
	New  func(Host) View
	// Ops names the operators that the view claims. It opens on the example of
	// the first. With any, New must return a CaseView.
	Ops []string
}

// Kinds lists the views in the order of their tabs.
var Kinds = []Kind{
	{"Conv", newConv(convGuide), []string{"conv2d", "conv"}},
	{"Depthwise", newConv(depthwiseGuide), []string{"depthwise_conv2d"}},
	{"Mask", newMask, []string{"mask_propagate", "mask_conv"}},
	{"Pad", newPad, []string{"pad"}},
	{"Broadcast", newStretch, []string{"elemwise"}},
	{"Pool", newPool, []string{"max_pool2d", "avg_pool2d", "max_pool", "avg_pool"}},
	{"Transposed", newTransposed, []string{"conv_transpose2d", "conv_transpose"}},
	{"Field", newField, nil},
	{"Verify", newProgress, nil},
}
