package view

import "github.com/opexplorer/opexplorer/ui/internal/widget"

// oneAxis reports whether the case slides a window along a single row.
func (b *board) oneAxis() bool {
	g := b.scene.Geometry
	oneRow := g.In[0] == 1 && g.Window[0] == 1 && g.In[1] > 1 && b.output.Size.Y == 1
	return b.scene.IsSignal() || b.scene.Deep == nil && oneRow
}

// strips lays a signal's panes one under another in the same columns, with a
// list beside the pane before it. The kernel slides along under its window.
func (b *board) strips() (rows [][]*pane) {
	columns, width, input := 0, 0, b.panes[0]
	for _, p := range b.panes {
		columns, width = max(columns, p.Size.X), max(width, p.TextWidth)
	}
	for _, p := range b.panes {
		if last := len(rows) - 1; p.list && last >= 0 {
			rows[last] = append(rows[last], p)
			continue
		}
		rows = append(rows, []*pane{p})
		indent := (columns - p.Size.X) / 2
		switch {
		case p == &b.output && input.Origin.X < 0:
			indent = -input.Origin.X
		case p != input && p != &b.output && input.Size.X == columns:
			indent = b.output.Cursor.X * b.scene.Axes[1].Stride
		}
		if p.Size.Y == 1 {
			p.TextWidth, p.Lane = width, widget.Lane{Columns: columns, Indent: min(indent, columns-p.Size.X)}
		}
	}
	return rows
}
