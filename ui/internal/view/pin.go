package view

import (
	"cmp"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// pin is a case that the user holds on to, set against the one on screen.
type pin struct {
	pinned   *scene.Scene
	now      *scene.Scene // the one that contrast is about
	contrast *scene.Contrast

	traced *explain.Cell // the board's, whose cell steps explains in the pinned case
	steps  []ref.Step
}

const pinGuide = "Pinned is the output when you pressed *, and Now follows your changes. " +
	"A bold or starred cell differs, and ? is a cell that one side lacks. " +
	"X shows the inputs, and * lets go."

func (b *board) togglePin() {
	switch {
	case b.pin != nil:
		b.pin = nil
	case b.scene.Output.Data == nil:
		b.host.Refuse("there is no output to pin yet")
	default:
		b.pin, b.comparison.hidden = &pin{pinned: b.scene}, false
	}
	b.refresh()
}

// updatePin starts the comparison of a new scene, and drops it if another comes first.
func (b *board) updatePin() {
	p, now := b.pin, b.scene
	if p.now != now {
		p.now, p.contrast = now, scene.AwaitContrast(now, p.pinned)
		if now.Output.Data != nil {
			b.host.Compute(func(limit.Limits) func() {
				contrast, err := scene.NewContrast(now, p.pinned)
				return func() {
					if p.now != now || b.pin != p {
						return
					}
					p.contrast = contrast
					if err != nil {
						b.pin = nil
						b.host.Refuse(err.Error())
					}
					b.refresh()
				}
			})
		}
	}
	if p.traced != b.trace {
		b.tracePinned()
	}
}

// tracePinned fetches the pinned case's steps to the cell that the board has traced.
func (b *board) tracePinned() {
	p, traced := b.pin, b.trace
	p.traced, p.steps = traced, nil
	if traced == nil {
		return
	}
	if offset, ok := p.pinned.Output.Locate(b.scene.Logical(traced.At)); ok {
		b.host.Compute(func(limit.Limits) func() {
			trace, err := p.pinned.Explain(offset)
			return func() {
				if err == nil && p.traced == traced {
					p.steps = trace.Steps
				}
			}
		})
	}
}

// parting writes the first step at which the two cases get different values for the selected cell.
func (b *board) parting() []widget.Line {
	t, p := b.theme, b.pin
	for j, was := range p.steps {
		i := slices.IndexFunc(p.traced.Steps, func(now ref.Step) bool { return now.Name == was.Name })
		if i < 0 || cmp.Compare(p.traced.Steps[i].Value, was.Value) == 0 {
			continue
		}
		// Rules of rounding have steps of their own, just before the first that they share.
		if i > 0 && j > 0 && p.traced.Steps[i-1].Name != p.steps[j-1].Name &&
			p.traced.Steps[i-1].Value != p.steps[j-1].Value {
			i, was = i-1, p.steps[j-1]
		}
		row := func(side string, step ref.Step) []widget.Line {
			return append(widget.Texts(t.Muted, side), b.steps(b.scene.Steps(step), image.Pt(0, 1))...)
		}
		return widget.Table(1, row("pinned", was), row("now", p.traced.Steps[i]))
	}
	return nil
}

func (b *board) pinKeys() keys.Table {
	if b.pin == nil {
		return keys.Table{keys.Action("pin", "pin, to compare", b.togglePin, "*")}
	}
	bindings := keys.Table{keys.Action("unpin", "let go of the pin", b.togglePin, "*"), b.comparisonSwitch("pinned")}
	if c := b.pin.contrast; c != nil && c.Largest != nil && b.pin.now == b.scene {
		bindings = append(bindings, keys.Action("largest", "go to the largest change", func() {
			b.Select(b.scene.Output.Offset(c.Largest...))
		}, "W"))
	}
	return bindings
}

func (b *board) changedSettings() widget.Line {
	t, changes := b.theme, b.pin.contrast.Changes
	if len(changes) == 0 {
		return widget.Text(t.Strong, "No setting differs. ").Add(t.Text, "Change one, or a value, to see what it does.")
	}
	var line widget.Line
	for i, change := range changes {
		if i > 0 {
			line = line.Add(t.Muted, ";  ")
		}
		line = line.Add(t.Focus, "%s ", change.Name)
		if change.Was == "" {
			line = line.Add(t.Text, "differs in ")
		} else {
			line = line.Add(t.Text, "%s → ", change.Was)
		}
		line = line.Add(t.Strong, "%s", change.Now)
	}
	return line
}

func (b *board) changedOutput() (line widget.Line) {
	t, c := b.theme, b.pin.contrast
	if c.Delta.Data == nil {
		return widget.Text(t.Warning, "Comparing…")
	}
	cells := words.Plural(c.Shared, "cell")
	if !slices.Equal(c.Left.Shape, c.Right.Shape) {
		line = widget.Text(t.Warning, "Shape %v → %v, paired by index. ", c.Right.Shape, c.Left.Shape)
		cells = words.Plural(c.Shared, "shared cell")
	}
	if was, now := c.Right.Spec.DType, c.Left.Spec.DType; was != now {
		line = line.Add(t.Warning, "Type %v → %v, compared as stored. ", was, now)
	}
	if c.Changed == 0 {
		return line.Add(t.Good, "No change in %s.", cells)
	}
	return line.Add(t.Strong, "%s of %s changed", words.Count(c.Changed), cells).
		Add(t.Text, ", most at %s, by %s.", words.List(c.Largest),
			explain.Number(c.Delta.Data.Float(c.Delta.Offset(c.Largest...)), 7))
}

// cellChange gives the selected cell's two values with all of their digits.
func (b *board) cellChange() widget.Line {
	t, c := b.theme, b.pin.contrast
	if c.Left.Data == nil {
		return nil
	}
	was := "no such cell"
	if offset, ok := c.Right.Locate(b.at); ok {
		was = c.Right.Exact(offset)
	}
	return widget.Text(t.Strong, "%s", b.outputName()).Add(t.Text, " %s → ", was).
		Add(t.Strong, "%s", b.scene.Output.Exact(b.Selected()))
}
