package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// board is what every view of a case shares: a row of panes, the selected
// output with its trace, the focus, and the keys that move and type. A view
// embeds it and supplies arrange and Draw.
type board struct {
	host  Host
	theme *theme.Theme
	scene *scene.Scene
	at    []int // the selected output, as a logical index

	trace    *explain.Cell // nil until the scene's first arrives
	traceErr error
	depth    int // which of the planes that the output reads is in sight
	slice    int // which of the slices that it reads is the window's own
	stepper
	diagnosis    *diagnose.Result // nil until the scene's arrives
	diagnosisErr error

	// arrange sets panes from the scene, the selection and the trace.
	arrange       func()
	panes         []*pane
	output        pane
	focus         *pane // nil while the explanation has it
	magnification magnification
	detail        widget.Pager
	comparison    comparison
	pin           *pin // nil unless a case is pinned
	// inset, if set, is drawn under the explanation where there is room.
	inset func(c canvas.Canvas)

	// relate, after arrange, marks what the cell under the cursor takes part in.
	// It may set an aside, or a preface to the selected output's explanation.
	relate  func()
	aside   *aside
	preface widget.Line
	hint    widget.Line // for the corner of the explanation
	stroke  stroke

	introduction string
	heading      string // of the explanation, if that is not about the selected output
}

func (b *board) init(host Host, arrange, relate func()) {
	b.host, b.theme, b.focus = host, host.Theme(), &b.output
	b.arrange, b.relate = arrange, relate
}

// Show keeps the selection where the new output has room for it.
func (b *board) Show(s *scene.Scene) {
	if s != b.scene {
		b.trace, b.traceErr, b.diagnosis, b.diagnosisErr = nil, nil, nil, nil
	}
	b.scene, b.at = s, explain.NearestIndex(b.at, s.Output.Shape)
	b.refresh()
}

func (b *board) refresh() {
	title, _ := b.outputNames()
	b.output.show(title, b.scene.Output, b.at)
	b.output.Cursor, b.output.Cell = explain.LastTwo(b.at, 0), b.outputCell
	b.output.foot = b.planeLabel()
	b.seekTerm()
	b.arrange()
	for _, p := range b.panes {
		p.MoveTo(p.Cursor)
	}
	if b.comparing() {
		b.arrangeComparison()
	}
	if !slices.Contains(b.ring(), b.focus) {
		b.focus = &b.output
	}
	b.aside, b.preface, b.hint = nil, nil, nil
	if !b.comparing() {
		b.relate()
	}
}

func (b *board) cursor() explain.Cursor {
	return explain.Cursor{At: b.at, Cell: b.trace, Depth: b.depth, Slice: b.slice}
}

// follow scrolls a pane to some cells, unless the user is moving in it.
func (b *board) follow(p *pane, cursor image.Point, keep image.Rectangle) {
	if p != b.focus {
		p.Cursor, p.Keep = cursor, keep
	}
}

func (b *board) outputCell(at image.Point) widget.Cell {
	return b.markOutput(valueCell(b.theme, b.scene.Output, b.output.offset(at)), at)
}

// markOutput marks a cell of the output pane if it is selected or wrong.
func (b *board) markOutput(cell widget.Cell, at image.Point) widget.Cell {
	t := b.theme
	if at == b.output.Cursor && b.aside == nil {
		cell.Mark, cell.Style = widget.Linked, t.Selected
	} else if b.scene.Wrong(b.output.offset(at)) {
		cell.Mark, cell.Style = widget.Wrong, t.Wrong
	}
	return cell
}

// planeLabel names the output plane in sight, and the keys that choose another.
func (b *board) planeLabel() (label widget.Line) {
	if b.scene.Deep != nil {
		return b.sliceLabel()
	}
	t, shape := b.theme, b.scene.Output.Shape
	outer, channel := len(shape)-3, "plane"
	if len(shape) == 4 {
		channel = "channel"
	}
	if outer > 0 && shape[:outer].Len() > 1 {
		label = label.Add(t.Key, "<>").Add(t.Muted, " n=%d", shape[:outer].Offset(b.at[:outer]...))
	}
	if outer >= 0 && shape[outer] > 1 {
		if label != nil {
			label = label.Add(t.Text, " ")
		}
		label = label.Add(t.Key, "[]").Add(t.Muted, " %s %d of %d", channel, b.at[outer], shape[outer])
	}
	return label
}

func (b *board) Introduction() string { return b.introduction }

func (b *board) Selected() int { return b.scene.Output.Offset(b.at...) }

func (b *board) Select(offset int) {
	b.at, b.focus = b.scene.Logical(b.scene.Output.Spec.Shape.Index(offset)), &b.output
	b.Show(b.scene) // A spare lane of a packed tensor has no logical index.
}

func (b *board) Explained(cell *explain.Cell, err error) {
	b.trace, b.traceErr = cell, err
	b.refresh()
}

// outputName writes the traced cell as in y[0,0,1,2].
func (b *board) outputName() string {
	_, symbol := b.outputNames()
	return symbol + words.List(b.scene.Output.Spec.Shape.Index(b.Selected()))
}
