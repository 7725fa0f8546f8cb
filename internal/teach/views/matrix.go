package views

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

// Matrix shows a convolution as its im2col matrix times its flattened filters.
// A transposed convolution has no windows to copy, and shows its sparse matrix.
var Matrix = View{
	Name:    "matrix",
	Summary: "the im2col matrix times the flattened filters",
	Guide: "im2col copies each window of the input into a row of a matrix, channel after channel. Each filter " +
		"becomes a column of another. A row times a column is one output, so one matrix product gives them all. " +
		"A transposed convolution shows as the transpose of a convolution's sparse matrix.",
	Suits: suitsLinear,
	Open: openLinear(func(v *linear) Source {
		if !v.Slides() {
			return sparse{linear: v}
		}
		return im2col{v}
	}),
}

// im2col is the source of the matrix view:
//
//	patches (image, output × channel, tap) · filters (channel, tap × filter) = product (image, output × filter)
type im2col struct{ *linear }

func (v im2col) rows() ops.Shape    { return slices.Concat(ops.Shape{v.Geometry.Batch}, v.outputs) }
func (v im2col) columns() ops.Shape { return slices.Concat(ops.Shape{v.Geometry.Channels}, v.taps) }

// split returns the first entry of an index into a shape, and the rest. It takes any offset.
func split(shape ops.Shape, offset int) (first int, place []int) {
	index := shape.Index(span{0, shape.Len()}.clamp(offset))
	return index[0], index[1:]
}

// joined inverts split.
func joined(shape ops.Shape, first int, place []int) int {
	offset := first
	for axis, i := range place {
		offset = offset*shape[axis+1] + span{0, shape[axis+1]}.clamp(i)
	}
	return offset
}

// asRows ends the ID of a matrix that is drawn with its columns as rows.
const asRows = " as rows"

// asMultiplied returns a cursor as it would be on a matrix that is drawn as it is multiplied.
func asMultiplied(c diagram.Cursor) diagram.Cursor {
	if id, turned := strings.CutSuffix(c.Grid, asRows); turned {
		return diagram.Cursor{Grid: id, At: image.Pt(c.At.Y, c.At.X)}
	}
	return c
}

// transposed exchanges a grid's rows and columns.
func transposed(g *diagram.Grid) *diagram.Grid {
	swap := func(r image.Rectangle) image.Rectangle { return image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X) }
	t := *g
	t.ID, t.Bounds, t.Outlines = g.ID+asRows, swap(g.Bounds), nil
	t.Cell = func(at image.Point) diagram.Cell { return g.Cell(image.Pt(at.Y, at.X)) }
	for _, outline := range g.Outlines {
		t.Outlines = append(t.Outlines, swap(outline))
	}
	return &t
}

// focusOf returns the output or the weight that a cursor on a matrix stands for.
func (v im2col) focusOf(c diagram.Cursor) focus {
	c = asMultiplied(c)
	batch, output := split(v.rows(), c.At.Y)
	switch c.Grid {
	case "patches":
		channel, _ := split(v.columns(), c.At.X)
		return focus{image: batch, filter: v.filtersOf(channel).first, channel: channel}.movedTo("output", output)
	case "filters":
		channel, tap := split(v.columns(), c.At.Y)
		return focus{filter: c.At.X, channel: channel}.movedTo("kernel", tap)
	case "product":
		return focus{image: batch, filter: c.At.X}.movedTo("output", output)
	}
	return v.focus(c)
}

// positionsOf returns the place in the padded input that a tap of an output reads.
func (v im2col) positionsOf(output, tap []int) (place []int) {
	for axis, a := range v.axes {
		place = append(place, explain.PositionOf(a, output[axis], tap[axis]))
	}
	return place
}

// patchFocus returns the cell of the input that a cell of the patches copies.
func (v im2col) patchFocus(at image.Point) focus {
	batch, output := split(v.rows(), at.Y)
	channel, tap := split(v.columns(), at.X)
	return focus{image: batch, channel: channel}.movedTo("input", v.positionsOf(output, tap))
}

func (v im2col) Element(c diagram.Cursor) (tensor string, index []int) {
	f := v.focusOf(c)
	if c.Grid == "patches" {
		f = v.patchFocus(c.At)
	}
	if v.isAbsent(c) {
		return "", nil
	}
	return v.channels.Element(v.cursor(f))
}

// isAbsent reports whether a cursor is on a filter's zero for a channel of another group.
func (v im2col) isAbsent(c diagram.Cursor) bool {
	f := v.focusOf(c)
	return f.tensor == "kernel" && !v.channelsOf(v.nearest(f).filter).holds(f.channel)
}

// im2colFrame is one frame of the matrix view.
type im2colFrame struct {
	*linearFrame
	view        im2col
	on          diagram.Cursor // as multiplied
	row, column int            // of the patches, that the cursor has most to do with
}

func (v im2col) Draw(frame diagram.Frame) diagram.Diagram {
	d := im2colFrame{linearFrame: v.linearFrame(v.focusOf(frame.Cursor), frame), view: v, on: asMultiplied(frame.Cursor)}
	d.row, d.column = joined(v.rows(), d.image, d.output), joined(v.columns(), d.channel, d.tap)
	lines := d.arithmetic(fmt.Sprintf("row %d times filter %d", d.row, d.filter))
	switch {
	case d.on.Grid == "patches":
		d.follows, d.column = true, span{0, v.columns().Len()}.clamp(d.on.At.X)
		lines = slices.Insert(lines, 0, v.describePatch(image.Pt(d.column, d.row)))
	case v.isAbsent(frame.Cursor):
		d.follows, d.relate, d.column = true, unrelated, span{0, v.columns().Len()}.clamp(d.on.At.Y)
		lines = []explain.Line{{{Text: "This channel is in another group, and the filter has no weights for it."}}}
	}
	body, shown := d.layOut()
	rows, columns := v.rows().Len(), v.columns().Len()
	notes := append(d.notes(), shown...)
	if v.Geometry.Groups > 1 {
		notes = append(notes, "Each group is a block of the filters; libraries multiply block by block.")
	}
	if v.Flipped {
		notes = append(notes, "The filters are turned by 180°, as they meet the window.")
	}
	return diagram.Diagram{
		Title: "im2col: a convolution as one matrix product",
		Facts: []string{
			"Each window becomes a row, and each filter a column.", v.settings,
			fmt.Sprintf("%s become %s.",
				words.Plural(v.Input(0).Shape.Len(), "input"), words.Plural(int64(rows)*int64(columns), "cell")),
		},
		Body: body, Lines: lines, Notes: notes,
	}
}

func (v im2col) describePatch(at image.Point) explain.Line {
	copied := "padding"
	if _, index := v.Element(diagram.Cursor{Grid: "patches", At: at}); index != nil {
		copied = "a copy of input" + words.List(v.Input(0).Stored(index))
	}
	return explain.Line{{Text: fmt.Sprintf("Row %d, column %d is %s.", at.Y, at.X, copied)}}
}

// layOut sets the product in a row, between its planes. Filters that are too tall for that lie over the patches.
func (d im2colFrame) layOut() (body diagram.Part, shown []string) {
	const mostPlanes = 4
	v, g := d.view, d.Geometry
	columns, mostRows := v.columns().Len(), d.room.Y-2
	isTall := columns > mostRows
	most := image.Pt(d.room.X*6/10, mostRows)
	mostFilters := d.room.X / 10
	if isTall {
		most.Y -= min(g.Filters, mostFilters) + 3
	}
	patches := settled(d.crop(d.patches(), image.Pt(d.column, d.row), most))
	filters := settled(d.crop(d.filters(), image.Pt(d.filter, d.column), image.Pt(mostFilters, most.X)))
	product := settled(d.crop(d.product(), image.Pt(d.filter, d.row), image.Pt(mostFilters, most.Y)))

	size := func(tensor string) image.Point { return cellsOf(d.planeOf(tensor, d.filter, d.channel)) }
	input, kernel, output := size("input"), size("kernel"), size("output")
	spare := d.room.X - patches.Bounds.Dx() - 2*product.Bounds.Dx() - output.X - 4
	channelCount := span{1, mostPlanes + 1}.clamp(spare / (input.X + 1))
	filterCount := span{1, mostPlanes + 1}.clamp(min((d.room.Y-input.Y)/kernel.Y, d.room.Y/output.Y))
	if isTall {
		filterCount = min(filterCount, max(most.Y/output.Y, 1), 2)
	}
	channels := span{0, g.Channels}.around(d.channel, channelCount)
	some := span{0, g.Filters}.around(d.filter, filterCount)

	inputs := each(channels, func(c int) diagram.Part { return d.planeOf("input", d.filter, c) })
	outputs := diagram.Column(each(some, func(f int) diagram.Part { return d.planeOf("output", f, d.channel) })...)
	var kernels diagram.Table
	for f := some.first; f < some.end; f++ {
		kernels = append(kernels, each(channels, func(c int) diagram.Part {
			if !d.channelsOf(f).holds(c) {
				return nil
			}
			return d.planeOf("kernel", f, c)
		}))
	}
	arrow := diagram.Sign("→")
	if isTall {
		filters = transposed(filters)
		filters.Title, filters.Caption = "filters, each drawn as a row", ""
		return diagram.Table{
			{kernels, arrow, filters},
			{diagram.Row(inputs...), arrow, patches, arrow, product, arrow, outputs},
		}, d.shown(channels, some)
	}
	given := append(diagram.Table{inputs}, kernels...)
	return diagram.Row(given, arrow, patches, diagram.Sign("×"), filters, diagram.Sign("="), product, arrow, outputs),
		d.shown(channels, some)
}

// matrixOf returns a grid with its size as its caption.
func matrixOf(id string, role diagram.Role, rows, columns int) *diagram.Grid {
	return &diagram.Grid{
		ID: id, Title: id, Caption: fmt.Sprintf("%d×%d", rows, columns), Role: role, Bounds: image.Rect(0, 0, columns, rows),
	}
}

func (d im2colFrame) patches() *diagram.Grid {
	v := d.view
	g := matrixOf("patches", diagram.Input, v.rows().Len(), v.columns().Len())
	if d.tensor == "output" {
		read := d.channelsOf(d.filter)
		g.Outlines = []image.Rectangle{image.Rect(read.first*v.taps.Len(), d.row, read.end*v.taps.Len(), d.row+1)}
	}
	g.Cell = func(at image.Point) diagram.Cell {
		batch, output := split(v.rows(), at.Y)
		channel, tap := split(v.columns(), at.X)
		c := d.inputFactor(batch, channel, v.positionsOf(output, tap))
		takesPart := c.Mark != diagram.Unmarked
		switch d.tensor {
		case "output":
			takesPart = at.In(g.Outlines[0])
		case "kernel":
			takesPart = at.X == d.column && !d.follows
		}
		c = linked(c, d.Link(explain.LastTwo(tap, 0)), takesPart)
		if d.on == (diagram.Cursor{Grid: g.ID, At: at}) {
			c.Mark = diagram.Selected
		}
		return c
	}
	return g
}

func (d im2colFrame) filters() *diagram.Grid {
	v := d.view
	g := matrixOf("filters", diagram.Weights, v.columns().Len(), d.Geometry.Filters)
	if d.tensor == "output" {
		read := d.channelsOf(d.filter)
		g.Outlines = []image.Rectangle{image.Rect(d.filter, read.first*v.taps.Len(), d.filter+1, read.end*v.taps.Len())}
	}
	g.Cell = func(at image.Point) diagram.Cell {
		channel, tap := split(v.columns(), at.Y)
		if !d.channelsOf(at.X).holds(channel) {
			return diagram.Cell{Text: "0", Kind: diagram.Absent}
		}
		return d.weightFactor(at.X, channel, tap)
	}
	return g
}

func (d im2colFrame) product() *diagram.Grid {
	v := d.view
	g := matrixOf("product", diagram.Output, v.rows().Len(), d.Geometry.Filters)
	g.Cell = func(at image.Point) diagram.Cell {
		batch, output := split(v.rows(), at.Y)
		return d.sumCell(batch, at.X, output)
	}
	return g
}

// sumCell returns a cell of the output as it is before the bias.
func (d *linearFrame) sumCell(batch, filter int, output []int) diagram.Cell {
	c := d.cellAt("output", batch, filter, d.channel, output)
	if d.layer.finishing == nil {
		return c
	}
	return valued(c, d.layer.sum(batch, filter, output, nil))
}
