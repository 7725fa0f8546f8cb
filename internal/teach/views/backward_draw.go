package views

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

// roomyHeight is the cells of room from which a sum is written before its total.
const roomyHeight = 16

func (v *backward) Draw(frame diagram.Frame) diagram.Diagram {
	s, _, cursorRow := v.selected(frame.Cursor)
	var routes []route
	var routeLines []explain.Line
	if v.takesMaximum() && v.forward.Deep == nil {
		var count int
		routes, count = v.routes(s)
		routeLines = v.routeLines(s, routes, count)
	}
	results := []diagram.Part{diagram.Sign("→"), v.gradientGrid(s, frame.Unfinished)}
	if v.folds() {
		results = slices.Insert(results, 0, []diagram.Part{diagram.Sign("→"), v.unfoldedGrid(s)}...)
	}
	room := frame.Room.Sub(image.Pt(cellsOf(diagram.Row(results...)).X, 0))
	rows, shown := v.drawRows(s, routes, cursorRow, room)
	d := diagram.Diagram{
		Title: v.title(),
		Facts: []string{v.rule(), v.settings()},
		Body:  diagram.Row(append([]diagram.Part{rows}, results...)...),
		Lines: append(routeLines, v.lines(s, min(max(frame.Room.Y/6, 2), 6), 9)...),
		Notes: []string{fmt.Sprintf("Upstream is ∂loss/∂output, and %s is ∂loss/%[1]s.", v.ResultName())},
	}
	if last := len(d.Lines) - 1; frame.Room.Y < roomyHeight { // The last lines may be out of sight.
		d.Lines = append(d.Lines[last:], d.Lines[:last]...)
	}
	if hidden := len(s.rows) - shown; hidden > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("The sum also has the terms of %s of upstream, not drawn.",
			words.Plural(hidden, "more plane")))
	}
	if v.output.Data != nil || v.forward.Masked() {
		d.Notes = append(d.Notes, "Faint cells of upstream send nothing back: their output is clamped or masked.")
	}
	return d
}

// drawRows draws as many rows as fit some room, around the one that has the cursor, and counts them.
// It sets several on a line where that fills the room better.
func (v *backward) drawRows(s *backwardSum, routes []route, cursorRow int, room image.Point) (diagram.Part, int) {
	const subtotalWidth = 3
	size := cellsOf(diagram.Row(v.drawRow(s, 0, routes)...)).Add(image.Pt(subtotalWidth, 1))
	most := image.Pt(max(room.X/size.X, 1), max(room.Y/size.Y, 1))
	count, across := min(most.X*most.Y, len(s.rows)), most.X
	// filled is the share of the room that so many across take, along the tighter axis.
	filled := func(across int) float64 {
		return max(float64(across)/float64(room.X)*float64(size.X),
			float64(intmath.CeilDiv(count, across))/float64(room.Y)*float64(size.Y))
	}
	for fewer := across - 1; fewer > 0; fewer-- {
		if filled(fewer) < filled(across) {
			across = fewer
		}
	}
	start := min(max(cursorRow-count+1, 0), len(s.rows)-count)
	table := make(diagram.Table, intmath.CeilDiv(count, across))
	for i := range count {
		row := v.drawRow(s, start+i, routes)
		if len(s.rows) > 1 {
			row = append(row, diagram.Text(equals(subtotalOf(s.rows[start+i].terms))))
		}
		table[i/across] = append(table[i/across], row...)
	}
	return table, count
}

// planesOf returns the planes of the case's tensors in a row: upstream's, and then any other.
func (v *backward) planesOf(s *backwardSum, row *backwardRow) []explain.Plane {
	planes := []explain.Plane{v.Plane(v.tensors[catalog.Upstream].Tensor, row.upstream)}
	switch factors, _ := v.Factors(); {
	case row.factor != nil:
		return append(planes, v.forward.Plane(v.tensors[factors.Name].Tensor, row.factor))
	case v.takesMaximum() || v.slopes.Data != nil && len(v.forward.Given) == 1:
		return append(planes, v.forward.Plane(v.tensors[v.of].Tensor, s.index))
	}
	return planes
}

// drawRow sets a plane of upstream beside what its cells are multiplied with.
func (v *backward) drawRow(s *backwardSum, i int, routes []route) []diagram.Part {
	row, times := s.rows[i], diagram.Sign("×")
	planes := v.planesOf(s, row)
	links, factorLinks := map[image.Point]int{}, map[image.Point]int{}
	for _, t := range row.terms {
		// A cell of upstream that also reaches a copy has the colour in which it reaches the selected cell itself.
		at := explain.LastTwo(t.upstream, 0)
		if _, taken := links[at]; !taken || v.folds() && slices.Equal(v.position(t, s.index[1]), s.index) {
			links[at] = t.link
		}
		factorLinks[explain.LastTwo(t.factor, 0)] = t.link
	}
	grid := func(p explain.Plane, role diagram.Role, links map[image.Point]int) *diagram.Grid {
		g := linkedGrid(p, v.tensors[p.Name], role, links)
		g.ID = fmt.Sprintf(backwardID, p.Name, v.Result.Shape.Offset(s.index...), i)
		return g
	}
	upstream := grid(planes[0], diagram.Output, links)
	v.markUpstream(upstream, planes[0])
	switch {
	case row.factor != nil && v.dataFirst():
		return []diagram.Part{grid(planes[1], diagram.Input, factorLinks), times, upstream}
	case row.factor != nil:
		return []diagram.Part{upstream, times, grid(planes[1], diagram.Weights, factorLinks)}
	case v.takesMaximum():
		winners := map[image.Point]int{}
		input := grid(planes[1], diagram.Input, winners)
		for _, r := range routes {
			winners[explain.LastTwo(r.winner, 0)], links[explain.LastTwo(r.output, 0)] = r.link, r.link
			input.Outlines = append(input.Outlines, r.window)
		}
		input.Title = "largest input"
		return []diagram.Part{upstream, diagram.Sign("→"), input}
	case v.slopes.Data != nil:
		slopes := linkedGrid(v.Plane(v.slopes.Tensor, row.upstream), v.slopes, diagram.Weights, links)
		slopes.Title = "slope"
		if len(planes) == 1 {
			return []diagram.Part{upstream, times, slopes}
		}
		return []diagram.Part{grid(planes[1], diagram.Input, links), diagram.Sign("→"), slopes, times, upstream}
	case v.of == "input" && !v.forward.Operator.Is(catalog.Padding):
		return []diagram.Part{upstream, times, shareGrid(upstream.Bounds, row.terms)}
	}
	return []diagram.Part{upstream}
}

// linkedGrid draws a plane, and colours the cells that have a link.
func linkedGrid(p explain.Plane, t rangedTensor, role diagram.Role, links map[image.Point]int) *diagram.Grid {
	g := &diagram.Grid{Title: p.Name, Caption: p.Slice(), Role: role, Bounds: p.Bounds, Range: t.Range}
	g.Cell = func(at image.Point) diagram.Cell { return diagram.CellOf(p, at, cellDigits, links) }
	return g
}

// shareGrid is shaped like upstream, and holds the part of each of its cells that goes to the selected one.
func shareGrid(bounds image.Rectangle, terms []backwardTerm) *diagram.Grid {
	g := &diagram.Grid{Title: "share", Role: diagram.Weights, Bounds: bounds}
	cells := map[image.Point]diagram.Cell{}
	for _, t := range terms {
		cell := diagram.Cell{Value: t.W, Text: explain.Number(t.W, cellDigits), Mark: diagram.Linked, Link: t.link}
		cells[explain.LastTwo(t.upstream, 0)] = cell
		g.Include(t.W)
	}
	g.Cell = func(at image.Point) diagram.Cell {
		if cell, ok := cells[at]; ok {
			return cell
		}
		return diagram.Cell{Kind: diagram.Absent}
	}
	return g
}

// markUpstream sets apart the cells that send nothing back, and those of a pad's border.
func (v *backward) markUpstream(g *diagram.Grid, p explain.Plane) {
	plain := g.Cell
	g.Cell = func(at image.Point) diagram.Cell {
		c, index := plain(at), explain.WithLastTwo(p.Index, at)
		if v.stops(index) {
			c.Kind = diagram.Absent
		} else if v.forward.Operator.Is(catalog.Padding) {
			if _, _, border := v.forward.Origin(v.PadMode, index); border {
				c.Kind = diagram.Padding
			}
		}
		return c
	}
}

// stops reports whether an output is masked, or at a limit of the activation.
func (v *backward) stops(output []int) bool {
	if v.forward.Skips(explain.LastTwo(output, 0)) {
		return true
	}
	if v.output.Data == nil {
		return false
	}
	y := v.output.Data.Float(v.output.Offset(output...))
	switch v.activation {
	case ops.ActivationReLU:
		return y == 0
	case ops.ActivationReLU6:
		return y == 0 || y == 6
	}
	return y == -1 || y == 1
}

func (v *backward) gradientGrid(s *backwardSum, unfinished bool) *diagram.Grid {
	role := diagram.Input
	if v.tensors[v.of].Role.IsConstant() {
		role = diagram.Weights
	}
	g := linkedGrid(v.Plane(v.gradient.Tensor, s.index), v.gradient, role, nil)
	g.ID, g.Title = v.Find(s.index).Grid, v.ResultName()
	plain, selected := g.Cell, explain.LastTwo(s.index, 0)
	g.Cell = func(at image.Point) diagram.Cell {
		c := plain(at)
		if at == selected {
			c.Mark = diagram.Selected
		} else if unfinished && comesAfter(at, selected) {
			c.Kind = diagram.Pending
		}
		return c
	}
	return g
}

// unfoldedGrid is the gradient before its border folds back. The cell and its copies are selected.
func (v *backward) unfoldedGrid(s *backwardSum) *diagram.Grid {
	f, index, at := v.forward, slices.Clone(s.index), explain.LastTwo(s.index, 0)
	if f.Deep != nil {
		index[2] += f.Deep.Before
	}
	p, border := v.Plane(v.unfolded.Tensor, index), image.Pt(f.Axes[1].Before, f.Axes[0].Before)
	inside := image.Rectangle{Max: explain.LastTwo(v.Result.Shape, 1)}.Add(border)
	rows, columns := f.Copies(0, at.Y), f.Copies(1, at.X)
	g := linkedGrid(p, v.unfolded, diagram.Input, nil)
	g.Title, g.Caption = "before folding", ""
	plain := g.Cell
	g.Cell = func(at image.Point) diagram.Cell {
		c := plain(at)
		if !at.In(inside) {
			c.Kind = diagram.Padding
		}
		if slices.Contains(rows, at.Y-border.Y) && slices.Contains(columns, at.X-border.X) {
			c.Mark = diagram.Selected
		}
		return c
	}
	return g
}
