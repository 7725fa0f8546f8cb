package views

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// linearFrame is one frame of a view of a linear, while it is drawn. The matrices and the other grids
// that such a view adds take their cells from the planes, and so have the same marks.
type linearFrame struct {
	*channelFrame
	layer *linear
	room  image.Point
	// The places that the cursor has most to do with. A cropped grid keeps them in sight.
	input, tap, output []int

	grids   map[focus]*diagram.Grid
	cropped bool
}

func (v *linear) linearFrame(f focus, frame diagram.Frame) *linearFrame {
	d := &linearFrame{channelFrame: v.frame(f), layer: v, room: frame.Room, grids: map[focus]*diagram.Grid{}}
	d.unfinished = frame.Unfinished
	own := d.index(d.focus)[2:]
	for axis, a := range v.axes {
		// A window belongs to an output and lies on the input, or if transposed the other way round.
		windows, positions, windowsTensor := a.Out, a.In, "output"
		if !v.Slides() {
			windows, positions, windowsTensor = a.In, a.Out, "input"
		}
		window, tap := (windows-1)/2, (a.Window-1)/2
		switch d.tensor {
		case "kernel":
			tap = own[axis]
		case windowsTensor:
			window = own[axis]
		default:
			window = span{0, windows}.clamp((own[axis] - explain.PositionOf(a, 0, tap)) / a.Stride)
		}
		position := span{0, positions}.clamp(explain.PositionOf(a, window, tap))
		d.input, d.tap, d.output = append(d.input, position), append(d.tap, tap), append(d.output, window)
	}
	if !v.Slides() {
		d.input, d.output = d.output, d.input
	}
	copy(d.placeIn(d.tensor), own)
	return d
}

func (d *linearFrame) placeIn(tensor string) []int {
	return map[string][]int{"input": d.input, "kernel": d.tap, "output": d.output}[tensor]
}

// movedTo returns the focus on a place of a tensor.
func (f focus) movedTo(tensor string, place []int) focus {
	f.tensor, f.at = tensor, explain.LastTwo(place, 0)
	switch {
	case len(place) < 3:
	case tensor == "output":
		f.slice = place[0]
	default:
		f.depth = place[0]
	}
	return f
}

// cellAt returns a cell of a plane, with its marks.
func (d *linearFrame) cellAt(tensor string, batch, filter, channel int, place []int) diagram.Cell {
	f := d.movedTo(tensor, place)
	at := f.at
	f.image, f.filter, f.channel, f.at = batch, filter, channel, image.Point{}
	if d.grids[f] == nil {
		d.grids[f] = d.grid(f, "")
	}
	c := d.grids[f].Cell(at)
	if batch != d.image && d.tensor != "kernel" {
		c.Mark = diagram.Unmarked
	}
	return c
}

// inputFactor returns a cell of the input as it is multiplied: less its zero point.
func (d *linearFrame) inputFactor(batch, channel int, place []int) diagram.Cell {
	c := d.cellAt("input", batch, d.filter, channel, place)
	return valued(c, c.Value-d.layer.zeroPoint("input", 0))
}

// weightFactor is inputFactor for a weight.
func (d *linearFrame) weightFactor(filter, channel int, tap []int) diagram.Cell {
	c := d.cellAt("kernel", d.image, filter, channel, tap)
	return valued(c, c.Value-d.layer.zeroPoint("kernel", filter))
}

// valued gives a cell another value.
func valued(c diagram.Cell, value float64) diagram.Cell {
	if c.Kind != diagram.Pending {
		c.Value, c.Text = value, explain.Number(value, cellDigits)
	}
	return c
}

// linked returns a cell that takes part in the selection, or does not.
func linked(c diagram.Cell, link int, takesPart bool) diagram.Cell {
	c.Mark, c.Link = diagram.Unmarked, link
	if takesPart {
		c.Mark = diagram.Linked
	}
	return c
}

// crop keeps at most some rows and columns of a grid, around one of its cells.
func (d *linearFrame) crop(g *diagram.Grid, centre, most image.Point) *diagram.Grid {
	whole := g.Bounds
	g.Bounds = portion(whole, centre, most)
	if g.Bounds != whole {
		d.cropped, g.Numbering = true, image.Pt(1, 1)
	}
	return g
}

// portion returns the part of a rectangle around a point. It has room for a cursor to move either way.
func portion(r image.Rectangle, centre, most image.Point) image.Rectangle {
	columns := span{r.Min.X, r.Max.X}.around(centre.X, max(most.X, 3))
	rows := span{r.Min.Y, r.Max.Y}.around(centre.Y, max(most.Y, 3))
	return image.Rect(columns.first, rows.first, columns.end, rows.end)
}

// settled computes each cell of a grid once, and finds their range.
func settled(g *diagram.Grid) *diagram.Grid {
	b := g.Bounds
	cells := make([]diagram.Cell, 0, diagram.Area(b))
	for at := range diagram.Points(b) {
		c := g.Cell(at)
		cells = append(cells, c)
		g.Include(c.Value)
	}
	g.Cell = func(at image.Point) diagram.Cell { return cells[(at.Y-b.Min.Y)*b.Dx()+at.X-b.Min.X] }
	return g
}

// planeOf draws a tensor's plane for a filter and a channel, or as much of it as can have numbers.
func (d *linearFrame) planeOf(tensor string, filter, channel int) *diagram.Grid {
	const mostSide = 9
	f := d.movedTo(tensor, d.placeIn(tensor))
	f.filter, f.channel = filter, channel
	title, g := tensor, d.Geometry
	switch {
	case tensor == "input" && g.Channels > 1:
		title = fmt.Sprint("input ", channel)
	case tensor == "output" && g.Filters > 1:
		title = fmt.Sprint("output ", filter)
	case tensor == "kernel" && g.Channels*g.Filters > 1:
		title = "w" + words.List(d.index(d.nearest(f))[:2])
	}
	if d.Deep != nil {
		title += fmt.Sprint(", slice ", d.placeIn(tensor)[0])
	}
	return d.crop(d.grid(f, title), f.at, image.Pt(mostSide, mostSide))
}

// each makes a part for each number of a span.
func each(s span, part func(int) diagram.Part) (parts []diagram.Part) {
	for i := s.first; i < s.end; i++ {
		parts = append(parts, part(i))
	}
	return parts
}

// arithmetic writes the selected output's sum after a name, or else says what the cursor takes part in.
func (d *linearFrame) arithmetic(name string) []explain.Line {
	const mostTerms = 9
	if d.cell == nil {
		return []explain.Line{d.remark}
	}
	all, selection := len(d.cell.Terms), explain.Selection{Depth: explain.Every, Most: mostTerms, Current: explain.None}
	if all > mostTerms {
		selection.Depth = 0
	}
	line := namedTerms(name, d.cell.Sum(selection))
	switch {
	case all == 0:
		line = append(line, explain.Run{Text: "no input reaches it, and the sum", Meaning: explain.Remark})
	case all > mostTerms:
		line = append(line, explain.Run{Text: " + … (" + words.Plural(all, "term") + " in all)", Meaning: explain.Remark})
	}
	line = append(line, explain.Run{Text: " "})
	steps := d.cell.Steps[d.cell.Gather:]
	lines := []explain.Line{append(line, equals(steps[0].Value)...)}
	if len(steps) > 1 {
		lines = append(lines, joinSteps(d.Subject.Steps(steps[1:]...)))
	}
	return lines
}

// outputName names the selected output by its stored index.
func (d *linearFrame) outputName() string {
	return "output" + words.List(d.Result.Stored(slices.Concat([]int{d.image, d.filter}, d.output)))
}

// notes says what the sums leave out, and what is not in sight.
func (d *linearFrame) notes() (notes []string) {
	if !d.Result.Spec.DType.IsFloat() {
		notes = append(notes, "Each code is multiplied less its zero point.")
	}
	if steps := d.layer.finishing; steps != nil {
		notes = append(notes, "Between the sums and the output: "+strings.Join(steps, ", ")+".")
	}
	if d.isFast {
		notes = append(notes, "The layer is large, so fast computed its output.")
	}
	if d.cropped {
		notes = append(notes, "Large grids show the part around the selection.")
	}
	return notes
}

// shown says which planes are in sight, unless all are.
func (d *linearFrame) shown(channels, filters span) []string {
	var some []string
	add := func(s span, noun string, all int) {
		if s.len() < all {
			some = append(some, s.named(noun)+" of "+words.Count(all))
		}
	}
	add(span{d.image, d.image + 1}, "image", d.Geometry.Batch)
	add(channels, "channel", d.Geometry.Channels)
	add(filters, "filter", d.Geometry.Filters)
	if some == nil {
		return nil
	}
	return []string{"The planes are of " + strings.Join(some, ", ") + "."}
}
