// Package view holds the explorer's screens. Each has a file that registers it
// and claims the operators that it shows.
package view

import (
	"context"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/network"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

// View is what a tab shows. No method may run an operator.
type View interface {
	Draw(c canvas.Canvas, focused bool)
	// Keys returns the keys that work now.
	Keys() []keys.Binding
}

// CaseView is a View of a case. Show is called before any other method.
type CaseView interface {
	View
	Show(s *scene.Scene)
	// Selected returns the offset of the output cell to explain.
	Selected() int
	// ShowWorst shows the scene's Difference, if it has one, at its worst cell.
	ShowWorst()
	// Diagnosed delivers the diagnosis of a scene that Differs, or why there is none.
	Diagnosed(result diagnose.Result, err error)
	// Target focuses a grid of the case, if none has the focus. It returns that
	// tensor's name and the logical index of the cursor, which is nil on padding.
	Target() (name string, index []int)
	// Explained delivers the trace of the selected cell, or why there is none.
	Explained(cell *explain.Cell, err error)
	// Introduction says how to read what was last drawn.
	Introduction() string
	// Advance takes one step of play, and Retreat one step back.
	Advance()
	Retreat()
	// NextPane moves the focus by +1 or −1. It reports false on passing either end.
	NextPane(step int) bool
	// EnterPanes focuses the first pane (+1) or the last (−1).
	EnterPanes(step int)
}

// NetworkView is the View of a stack or a model. It keeps its own history.
type NetworkView interface {
	View
	Introduction() string
	// Open shows another network. It asks first if that displaces an edited stack.
	Open(n *network.Network)
	// Presets lists the ready-made stacks, and OpenPreset opens one as Open does.
	Presets() []*network.Network
	OpenPreset(index int)
	// Network returns the one on screen.
	Network() *network.Network
	// Saved records that a file holds n.
	Saved(n *network.Network)
	// Unsaved reports whether the stack on screen has edits that no file holds.
	Unsaved() bool
}

// Host is what a view may ask of the program around it.
type Host interface {
	Theme() *theme.Theme
	// Apply queues a change to the case on screen.
	Apply(edit scene.Edit)
	// Enter is Apply for values that the user would lose by quitting.
	Enter(edit scene.Edit)
	// Amend continues the last Enter: one undo takes back both.
	Amend(edit scene.Edit)
	// Ask opens a line for typing.
	Ask(label, text string, submit func(text string))
	// Refuse says why a key did nothing.
	Refuse(reason string)
	// Hint puts an example beside the line that Ask has opened.
	Hint(text string)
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
	Name  string
	Order int // among the tabs
	// Ops names the operators that the view claims. It opens on the example of
	// the first. With any, New must return a CaseView.
	Ops []string
	New func(Host) View
	// Derive, if set, computes a scene's Derived in a command, once it has its output.
	Derive func(context.Context, *scene.Scene) any
}

var kinds []Kind

func register(k Kind) {
	kinds = append(kinds, k)
	slices.SortFunc(kinds, func(a, b Kind) int { return a.Order - b.Order })
}

// Kinds returns every view, in the order of the tabs.
func Kinds() []Kind { return slices.Clone(kinds) }
