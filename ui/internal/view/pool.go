package view

import (
	"image"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

func init() {
	register(Kind{Name: "Pool", Order: 55, Ops: []string{"max_pool2d", "avg_pool2d"}, New: func(host Host) View {
		v := &pool{}
		v.init(host, v.arrangePool)
		return v
	}})
}

// overhangText marks a cell past the padding, which only ceil mode reaches.
const overhangText = "×"

// pool shows a max or average pooling: the padded input with its overhang, the output, and one window.
type pool struct{ window }

func (v *pool) averages() bool {
	_, ok := v.scene.Case.Op.(*ops.AvgPool2D)
	return ok
}

// overhang returns how many columns and rows the last windows reach past the padding.
func (v *pool) overhang() image.Point {
	past := func(a ref.Axis) int {
		return max((a.Out-1)*a.Stride+(a.Window-1)*a.Dilation+1-a.Before-a.In-a.After, 0)
	}
	return image.Pt(past(v.scene.Axes[1]), past(v.scene.Axes[0]))
}

// overhangs reports whether a position of the input lies past the padding.
func (v *pool) overhangs(position image.Point) bool {
	rows, cols := v.scene.Axes[0], v.scene.Axes[1]
	return position.Y >= rows.In+rows.After || position.X >= cols.In+cols.After
}

func (v *pool) arrangePool() {
	v.arrangeWindow("Input", v.scene.Tensors["input"])
	v.panes = append(v.panes, &v.output)
	v.output.title = "Max"
	if v.averages() {
		v.output.title = "Average"
	}
	p, padded := &v.input, v.input.Cell
	p.Size = p.Size.Add(v.overhang())
	p.Cell = func(at image.Point) widget.Cell {
		cell := padded(at)
		if v.overhangs(at.Add(p.Origin)) {
			cell.Text = overhangText
		}
		return cell
	}
}

func (v *pool) Keys() []keys.Binding {
	other := "average"
	if v.averages() {
		other = "max"
	}
	return append([]keys.Binding{keys.Action(other, "switch to "+other+" pooling", func() { v.host.Apply(switchPooling) }, "a")}, append(v.board.Keys(), v.termKey())...)
}

// switchPooling is the edit that exchanges max and average. Integers become floats, to be averaged.
func switchPooling(old ops.Case, limits limit.Limits) (c ops.Case, remark string, err error) {
	name, got := "avg_pool2d", old.Got
	if old.Op.Name() == name {
		name = "max_pool2d"
	} else if dtype := old.Inputs[0].Spec().DType; !dtype.IsFloat() {
		draft := catalog.Open(old)
		draft.Limits, remark = limits, "An average needs floats, so the "+dtype.String()+" input is now float32"
		if err = draft.Set("dtype", "float32"); err == nil {
			old, err = draft.Case(catalog.Readable)
		}
		if err != nil {
			return c, "", err
		}
	}
	other, _ := catalog.Lookup(name) // The view claims both names.
	settings := slices.DeleteFunc(catalog.SettingsOf(old), func(s catalog.Setting) bool { return s.Name == "count_include_pad" })
	c, err = other.Build(catalog.TensorsOf(old), settings)
	c.Got = got
	return c, remark, err
}

func (v *pool) Draw(c canvas.Canvas, focused bool) {
	facts := v.sizeFacts()
	if over := v.overhang(); over != (image.Point{}) {
		facts = append(facts, widget.Text(v.host.Theme().Muted, "%s ceil mode's overhang, which never counts: bottom %d, right %d", overhangText, over.Y, over.X))
	}
	facts = append(facts, v.workFact("tap"))
	lead := "Each output is the largest of the [bracketed] inputs of its own channel. Padding, shown as ·, never wins. Press a for the average."
	if v.averages() {
		lead = "Each output is the sum of the [bracketed] inputs of its own channel, over the divisor. " +
			"Padding, shown as ·, adds nothing, and is in the divisor only with count_include_pad. Press a for the maximum."
	}
	v.draw(c, focused, story{v.explainWindow, facts, []string{lead, sizeGuide,
		"ceil_mode rounds the size up, so the last window may hang over the edge (" + overhangText + "). One that would start past the input is dropped.",
	}})
}

// explainWindow lists the taps, shaped like the window if that fits, and then the steps.
func (v *pool) explainWindow(room image.Point) []widget.Line {
	t, terms := v.host.Theme(), v.trace.Terms
	var rows [][]widget.Line
	for _, term := range terms[:min(len(terms), maxWritten)] {
		if term.Tap[1] == 0 {
			rows = append(rows, nil)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], v.tap(term))
	}
	if rest := len(terms) - maxWritten; rest > 0 {
		rows = append(rows, []widget.Line{widget.Text(t.Muted, "and %d more", rest)})
	}
	lines := widget.Table(1, rows...)
	if len(lines)+len(v.trace.Steps) > room.Y || widget.Widest(lines) > room.X {
		lines = widget.Flow(room.X, 1, slices.Concat(rows...)...)
	}
	return append(lines, v.steps(v.trace.Steps, room.Sub(image.Pt(0, len(lines))))...)
}

// tap writes one term: after a plus sign in a sum, and in brackets if it is the maximum.
func (v *pool) tap(term ref.Term) widget.Line {
	t, text := v.host.Theme(), v.product(term)
	if v.overhangs(lastTwo(v.scene.Logical(term.At), 0)) {
		text = "overhang"
	}
	before, after := " ", " "
	switch {
	case v.averages() && term.Tap == ops.HW{}:
		before, after = "  ", ""
	case v.averages():
		before, after = "+ ", ""
	case term.Source != nil && (term.X == v.trace.Cell.Float || math.IsNaN(term.X)):
		before, after = "[", "]"
	}
	return append(widget.Text(t.Text, "%s", before), v.written(term, text)...).Add(t.Text, "%s", after)
}
