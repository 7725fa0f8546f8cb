package views

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// coordinatesFrame is one frame of the coordinates view.
type coordinatesFrame struct {
	*coordinates
	diagram.Frame
	rule   int
	index  []int           // of the selected output
	cells  []*explain.Cell // that output under each rule
	bounds image.Rectangle // of each result, as far as it is shown
}

func (v *coordinates) Draw(frame diagram.Frame) diagram.Diagram {
	mostCells := image.Pt(12, 1)
	if len(v.axes) > 1 {
		mostCells = image.Pt(8, 8)
	}
	if len(v.rules) > 4 { // They may need two rows.
		mostCells.Y = 4
	}
	d := coordinatesFrame{coordinates: v, Frame: frame}
	d.rule, d.index = v.selection(frame.Cursor)
	d.At = v.pointOf(d.index, 0)
	whole := image.Rectangle{Max: v.pointOf(v.Result.Shape, 1)}
	d.bounds = portion(whole, d.At, mostCells)
	var lines []explain.Line
	for _, r := range v.rules {
		cell := r.Cell(r.trace(d.index))
		for i, term := range cell.Ordered { // An input has one colour under all the rules.
			at := v.pointOf(term.Source, 0)
			cell.Ordered[i].Link = (at.X + 4*at.Y) % 9
		}
		d.cells, lines = append(d.cells, cell), append(lines, d.arithmetic(r, cell))
	}
	body, shown := d.layOut()
	notes := slices.Clone(v.remarks)
	if shown.len() < len(v.rules) {
		notes = append(notes, fmt.Sprintf("Showing %d of the %d rules.", shown.len(), len(v.rules)))
	}
	if d.bounds.Dx()*d.bounds.Dy() < v.Result.Shape.Len() {
		notes = append(notes, "Showing the outputs around "+words.List(d.index)+".")
	}
	return diagram.Diagram{
		Title: "Resize: where each output samples the input", Facts: []string{v.letters(), v.settings},
		Body: body, Lines: lines, Notes: notes,
	}
}

// letters says what those in the formulas stand for.
func (v *coordinates) letters() string {
	op, axis := v.Case.Op.(*ops.Resize), v.across()
	n, m := v.Input(0).Shape[axis], v.Result.Shape[axis]
	scale := "m/n"
	if len(op.Scale) > 0 {
		entry := len(op.Scale) - 1
		if len(op.Axes) > 0 {
			entry = slices.IndexFunc(op.Axes, func(a int) bool { return a == axis || a == axis-len(v.Result.Shape) })
		}
		scale = strconv.FormatFloat(float64(op.Scale[entry]), 'g', -1, 32)
	}
	where := ""
	if len(v.axes) > 1 {
		where = " in a row"
	}
	return fmt.Sprintf("Output o samples at its dot; n = %d inputs%s, m = %d outputs, s = %s.", n, where, m, scale)
}

// arithmetic writes where the selected output samples under a rule, and what it finds.
func (d coordinatesFrame) arithmetic(r rule, cell *explain.Cell) explain.Line {
	const mostTerms = 4
	where := strings.TrimPrefix(sampleOf(cell.Trace, d.across()).Formula, "samples at ") + " = "
	var positions []string
	for _, axis := range d.axes {
		positions = append(positions, explain.Number(sampleOf(cell.Trace, axis).Value, sumDigits))
	}
	where += positions[0]
	if len(positions) > 1 {
		where = "at (" + strings.Join(positions, ", ") + ")"
	}
	line := explain.Line{{Text: r.name.String() + ": ", Meaning: explain.Name}, {Text: where + ";  "}}
	switch {
	case cell.Combine == ref.CombineCopy:
		term := cell.Ordered[0]
		line = append(line, explain.Run{Text: "input" + words.List(term.Source), Meaning: explain.Input, Link: term.Link})
	case len(cell.Terms) > mostTerms:
		line = append(line, remarkLine("a blend of %s", words.Plural(len(cell.Terms), "input"))...)
	default:
		sum := cell.Sum(explain.Selection{Depth: explain.Every, Most: mostTerms, Current: explain.None})
		line = append(line, sum.Terms()...)
	}
	line = append(append(line, explain.Run{Text: " "}), equals(cell.Steps[cell.Gather].Value)...)
	if cell.Gather < len(cell.Steps)-1 {
		line = append(line, explain.Run{Text: " → ", Meaning: explain.Sign},
			explain.Run{Text: r.Spell(cell.Trace, sumDigits), Meaning: explain.Result})
	}
	return line
}

// layOut sets the results in the rows and columns that leave them the most room. If even those
// do not hold them, it shows one row of them, around the cursor.
func (d coordinatesFrame) layOut() (body diagram.Part, shown span) {
	const overCells = 5 // the lines of a title, a caption and a ruler
	results, letters := d.results()
	size := image.Pt(max(d.bounds.Dx()*max(letters+1, lettersPerCell)/lettersPerCell, 6), d.bounds.Dy()+overCells)
	fit := func(across int) float64 {
		down := intmath.CeilDiv(len(results), across)
		return min(float64(d.Room.X)/float64(across*size.X), float64(d.Room.Y)/float64(down*size.Y))
	}
	across := len(results)
	for fewer := across - 1; fewer > 0; fewer-- {
		if fit(fewer) >= fit(across) {
			across = fewer
		}
	}
	shown = span{0, len(results)}
	if fit(across) < 0.75 {
		across = max(d.Room.X/size.X, 2)
		shown = shown.around(d.rule, across)
	}
	table := diagram.Table(slices.Collect(slices.Chunk(results[shown.first:shown.end], across)))
	if len(d.axes) == 1 || shown.len() < len(results) {
		return table, shown
	}
	return diagram.Row(d.inputPlane(), diagram.Sign("→"), table), shown
}

// results gives all one scale and one width, and counts the letters of their widest number.
func (d coordinatesFrame) results() (results []diagram.Part, letters int) {
	var grids []*diagram.Grid
	var values diagram.Range
	var margin float64
	for i := range d.rules {
		g := d.result(i)
		grids, values, margin = append(grids, g), values.Union(g.Range), max(margin, g.Ruler.Margin)
		for x := g.Bounds.Min.X; x < g.Bounds.Max.X; x++ {
			letters = max(letters, len(g.Cell(image.Pt(x, g.Bounds.Min.Y)).Text))
		}
	}
	for _, g := range grids {
		g.Range, g.Ruler.Margin = values, margin
		results = append(results, g)
	}
	return results, letters
}

// result draws the output under one rule. The cell that is selected under any is marked under all.
func (d coordinatesFrame) result(place int) *diagram.Grid {
	r := d.rules[place]
	g := &diagram.Grid{
		ID: d.cursor(place, d.index).Grid, Title: r.name.String(), Caption: ruleFormulas[r.name],
		Role: diagram.Output, Bounds: d.bounds, Ruler: d.ruler(place), Outlines: []image.Rectangle{explain.Unit(d.At)},
	}
	g.Cell = func(at image.Point) diagram.Cell {
		cell, _ := r.Definition.Cell(d.indexAt(d.index, at)...)
		c := diagram.Cell{Value: cell.Float, Text: r.Spell(&ref.Trace{Cell: cell}, cellDigits)}
		if at == d.At && place == d.rule {
			c.Mark = diagram.Selected
		}
		if d.Unfinished && comesAfter(at, d.At) {
			c.Kind = diagram.Pending
		}
		return c
	}
	return settled(g)
}

// ruler has the input's values if one axis is resized. Otherwise an output blends several rows of them.
func (d coordinatesFrame) ruler(place int) *diagram.Ruler {
	r, axis := d.rules[place], d.across()
	n, m := d.Input(0).Shape[axis], d.Result.Shape[axis]
	var positions []float64
	for column := d.bounds.Min.X; column < d.bounds.Max.X; column++ {
		positions = append(positions, sampleOf(r.trace(d.indexAt(d.index, image.Pt(column, d.At.Y))), axis).Value)
	}
	links := map[int]int{}
	for _, term := range slices.Backward(d.cells[place].Ordered) {
		links[term.Source[axis]] = term.Link
	}
	ruler := &diagram.Ruler{Count: n, Width: float64(m) / float64(n), Column: d.At.X}
	ruler.Position = func(column int) float64 { return positions[column-d.bounds.Min.X] }
	ruler.Margin = max(0, float64(d.bounds.Min.X)-ruler.Across(positions[0]),
		ruler.Across(positions[len(positions)-1])-float64(d.bounds.Max.X))
	ruler.Cell = func(i int) (c diagram.Cell) {
		if len(d.axes) == 1 {
			c = d.inputCell(d.indexAt(d.index, image.Pt(i, 0)))
		}
		link, isRead := links[i]
		return linked(c, link, isRead)
	}
	return ruler
}

func (d coordinatesFrame) inputCell(index []int) diagram.Cell {
	t := d.Input(0)
	offset := t.Offset(index...)
	return diagram.Cell{Value: t.Data.Float(offset), Text: explain.Element(t.Data, offset, cellDigits)}
}

// inputPlane marks what the selected output reads under the selected rule.
func (d coordinatesFrame) inputPlane() *diagram.Grid {
	terms := d.cells[d.rule].Ordered
	middle := terms[len(terms)/2].Source
	whole := image.Rectangle{Max: d.pointOf(d.Input(0).Shape, 1)}
	g := &diagram.Grid{Title: "input", Role: diagram.Input, Bounds: portion(whole, d.pointOf(middle, 0), image.Pt(8, 8))}
	if g.Bounds != whole || len(d.axes) > 2 {
		g.Caption = "from " + words.List(d.indexAt(middle, g.Bounds.Min))
	}
	g.Cell = func(at image.Point) diagram.Cell {
		index := d.indexAt(middle, at)
		if i := slices.IndexFunc(terms, func(term explain.Term) bool { return slices.Equal(term.Source, index) }); i >= 0 {
			return linked(d.inputCell(index), terms[i].Link, true)
		}
		return d.inputCell(index)
	}
	return settled(g)
}
