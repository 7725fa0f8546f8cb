package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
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

// Play steps through the cells of the focused grid, or else through all outputs.
func (b *board) Play(step int) {
	if p := b.focus; p != nil && p != &b.output {
		next := keys.Around(p.Cursor.Y*p.Size.X+p.Cursor.X, step, p.Size.X*p.Size.Y)
		b.pick(p, image.Pt(next%p.Size.X, next/p.Size.X))
	} else {
		b.stepOutput(0, step)
	}
}

// stepOutput steps inside the selected output, or else through the axes from one on.
func (b *board) stepOutput(from, step int) {
	if !b.stepWithin(step) {
		b.stepAxes(from, len(b.at), step)
	}
}

// stepWithin reports whether it took a step inside the selected output.
func (b *board) stepWithin(step int) bool {
	stepped := !b.comparing() && b.stepTerm(step)
	if stepped {
		b.refresh()
	}
	return stepped
}

// stepAxes counts through some neighbouring axes of the selection, and wraps around.
func (b *board) stepAxes(from, to, step int) {
	if from = max(from, 0); from < to {
		shape := b.scene.Output.Shape[from:to]
		copy(b.at[from:to], shape.Index(keys.Around(shape.Offset(b.at[from:to]...), step, shape.Len())))
	}
	b.refresh()
}

// ring lists what takes the focus, in order.
func (b *board) ring() []*pane {
	ring := []*pane{&b.output}
	for _, p := range b.panes {
		if p.editable && !b.comparing() {
			ring = append(ring, p)
		}
	}
	if b.detail.Overflows() {
		ring = append(ring, nil)
	}
	return ring
}

func (b *board) NextPane(step int) bool {
	ring := b.ring()
	next := slices.Index(ring, b.focus) + step
	if next < 0 || next >= len(ring) {
		return false
	}
	b.focus = ring[next]
	b.refresh()
	return true
}

func (b *board) EnterPanes(step int) {
	ring := b.ring()
	if step > 0 {
		b.focus = ring[0]
	} else {
		b.focus = ring[len(ring)-1]
	}
	b.refresh()
}

func (b *board) move(dx, dy int) {
	if b.focus == nil {
		b.detail.Scroll(dy)
		return
	}
	b.focus.MoveTo(b.focus.Cursor.Add(image.Pt(dx, dy)))
	if b.focus == &b.output {
		b.at = explain.WithLastTwo(b.at, b.focus.Cursor)
	}
	b.refresh()
}

// step is move, except that the output runs on from row to row, as play does.
func (b *board) step(dx, dy int) {
	along := b.focus == &b.output && dx != 0
	switch {
	case b.focus != nil && b.focus.Stride() > 1: // A heat map moves by a pixel, unless by a term.
		if !along || !b.stepWithin(dx) {
			b.move(dx*b.focus.Stride(), dy*b.focus.Stride())
		}
	case along:
		b.stepOutput(len(b.at)-2, dx)
	default:
		b.move(dx, dy)
	}
}

func (b *board) page(step int) {
	rows := 3
	if b.focus != nil {
		rows = max(b.focus.Visible().Dy(), 1)
	}
	b.move(0, step*rows)
}

// focusOn moves the focus to the first editable pane that suits, unless it is on one.
// That brings back the view's own panes.
func (b *board) focusOn(suits func(*pane) bool) {
	if b.comparing() {
		b.comparison.hidden = true
		b.refresh()
	}
	if b.focus == nil || !b.focus.editable || !suits(b.focus) {
		b.focus = b.panes[slices.IndexFunc(b.panes, func(p *pane) bool { return p.editable && suits(p) })]
		b.refresh()
	}
}

func anyPane(*pane) bool { return true }

func (b *board) Target() (name string, index []int) {
	b.focusOn(anyPane)
	return b.focus.tensor.Name, b.focus.index(b.focus.Cursor)
}

// target returns the cell that a key may change.
func (b *board) target(suits func(*pane) bool) (p *pane, index []int) {
	b.focusOn(suits)
	if index = b.focus.index(b.focus.Cursor); index == nil {
		b.host.Refuse("this cell is padding, which follows from the settings; move to a cell of the " + b.focus.tensor.Name)
		return nil, nil
	}
	return b.focus, index
}

func (b *board) typeCell() {
	if p, index := b.target(anyPane); p != nil {
		askCell(b.host, p.tensor, index)
	}
}

// askCell asks for the value at a logical index.
func askCell(host Host, t *scene.Tensor, index []int) {
	offset := t.Offset(index...)
	host.Ask(t.Name+words.List(t.Spec.Shape.Index(offset)), t.Exact(offset), "", func(text string) {
		host.Enter(scene.Type(t.Name, index, text))
	})
}

func isMask(p *pane) bool { return p.tensor.Role == catalog.Mask }

// paint switches the mask's cell under the cursor. From the output it goes to the cell under that, and
// not to where the mask's own cursor has followed, which is the window's corner.
func (b *board) paint() {
	if b.focus == nil || !b.focus.editable || !isMask(b.focus) {
		under := b.scene.MaskUnder(explain.LastTwo(b.at, 0))
		b.focusOn(isMask)
		b.focus.MoveTo(under.Sub(b.focus.Origin))
		b.refresh()
	}
	if p, index := b.target(isMask); p != nil {
		b.host.Enter(scene.Toggle(p.tensor.Name, index))
	}
}

func (b *board) Keys() keys.Table {
	const far = 1 << 30
	rank := len(b.at)
	bindings := append(keys.Table{keys.Arrows("move", "move", b.step)}, b.comparisonKeys()...)
	if slices.ContainsFunc(b.panes, func(p *pane) bool { return p.editable && isMask(p) }) {
		bindings = append(bindings, keys.Action("paint", "paint a mask cell", b.paint, "x"))
	}
	channel := keys.Pair("[", "]", "", "output channel", func(step int) { b.stepAxes(rank-3, rank-2, step) })
	batch := keys.Pair("<", ">", "", "image of the batch", func(step int) { b.stepAxes(0, rank-3, step) })
	if b.scene != nil && b.scene.Deep != nil {
		channel, batch = b.sliceKeys()
	}
	return append(bindings,
		keys.Action("edit", "type (or enter); paste", b.typeCell, "e", "enter").Named("type a value into the cell"),
		b.zoomKey(),
		keys.Pair("pgup", "pgdown", "", "page up, down", b.page).Labelled("pgup pgdn"),
		keys.Pair("home", "end", "", "first, last cell", func(step int) { b.move(step*far, step*far) }),
		channel, batch,
	)
}

// outputName writes the traced cell as in y[0,0,1,2].
func (b *board) outputName() string {
	_, symbol := b.outputNames()
	return symbol + words.List(b.scene.Output.Spec.Shape.Index(b.Selected()))
}
