package view

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
)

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
