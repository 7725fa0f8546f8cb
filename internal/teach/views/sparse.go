package views

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

// Sparse shows a convolution as one matrix that multiplies the flattened input.
// For a transposed convolution it also shows the matrix of which that is the transpose.
var Sparse = View{
	Name:    "sparse",
	Summary: "the whole layer as one sparse matrix",
	Guide: "The matrix has a column for each input and a row for each output. A row holds the kernel's weights in " +
		"the columns of its window, and zeros elsewhere, so each weight runs down a diagonal. The transpose of this " +
		"matrix goes from the output's size back to the input's: it is the transposed convolution.",
	Suits: suitsLinear,
	Open:  openLinear(func(v *linear) Source { return sparse{v, !v.Slides()} }),
}

// sparse is the source of the sparse view:
//
//	matrix (filter, output × channel, input) · x (channel, input × image) = y (filter, output × image)
type sparse struct {
	*linear
	withOriginal bool
}

func (v sparse) rows() ops.Shape    { return v.Result.Shape[1:] }
func (v sparse) columns() ops.Shape { return v.Input(0).Shape[1:] }

// focusOf returns the output or the input that a cursor on a matrix stands for.
func (v sparse) focusOf(c diagram.Cursor) focus {
	c = asMultiplied(c)
	filter, output := split(v.rows(), c.At.Y)
	switch c.Grid {
	case "matrix":
		channel, _ := split(v.columns(), c.At.X)
		return focus{filter: filter, channel: channel}.movedTo("output", output)
	case "x":
		channel, input := split(v.columns(), c.At.Y)
		return focus{image: c.At.X, channel: channel}.movedTo("input", input)
	case "y":
		return focus{image: c.At.X, filter: filter}.movedTo("output", output)
	}
	return v.focus(c)
}

func (v sparse) Element(c diagram.Cursor) (tensor string, index []int) {
	if asMultiplied(c).Grid != "matrix" {
		return v.channels.Element(v.cursor(v.focusOf(c)))
	}
	if weights := v.weightsOf(asMultiplied(c).At); len(weights) == 1 {
		return v.channels.Element(v.cursor(weights[0]))
	}
	return "", nil
}

// weightsOf returns the weights in a cell of the matrix. Padding that copies the input may put several in one.
func (v sparse) weightsOf(at image.Point) (weights []focus) {
	filter, output := split(v.rows(), at.Y)
	channel, input := split(v.columns(), at.X)
	if v.channelsOf(filter).holds(channel) {
		v.eachMeeting(output, func(met, tap []int) {
			if slices.Equal(met, input) {
				weights = append(weights, focus{filter: filter, channel: channel}.movedTo("kernel", tap))
			}
		})
	}
	return weights
}

// sparseFrame is one frame of the sparse view.
type sparseFrame struct {
	*linearFrame
	view sparse
	on   diagram.Cursor // as multiplied
	at   image.Point    // the cell of the matrix that the cursor has most to do with
}

func (v sparse) Draw(frame diagram.Frame) diagram.Diagram {
	d := sparseFrame{linearFrame: v.linearFrame(v.focusOf(frame.Cursor), frame), view: v, on: asMultiplied(frame.Cursor)}
	d.at = image.Pt(joined(v.columns(), d.channel, d.input), joined(v.rows(), d.filter, d.output))
	lines := d.arithmetic(fmt.Sprintf("row %d times x", d.at.Y))
	if d.on.Grid == "matrix" {
		d.follows, d.at.X = true, span{0, v.columns().Len()}.clamp(d.on.At.X)
		lines = slices.Insert(lines, 0, v.describe(d.at))
	}
	title := "A convolution as one sparse matrix"
	meaning := "Each row holds the kernel, in the columns of its window. The transpose is the transposed convolution."
	if !v.Slides() {
		title = "A transposed convolution as the transposed matrix"
		meaning = "Each column holds the kernel, in the rows of its stamp: it is a row of the convolution's matrix."
	}
	body, shown := d.layOut()
	notes := append(d.notes(), shown...)
	if v.PadMode != ops.PadConstant {
		notes = append(notes, "Padding copies the input, so its weights add into the columns of their sources.")
	}
	return diagram.Diagram{Title: title, Facts: []string{meaning, v.settings}, Body: body, Lines: lines, Notes: notes}
}

// describe says what a cell of the matrix holds.
func (v sparse) describe(at image.Point) explain.Line {
	holds := "0: no weight joins them"
	for i, weight := range v.weightsOf(at) {
		_, index := v.channels.Element(v.cursor(weight))
		name := "kernel" + words.List(v.tensors["kernel"].Stored(index))
		if i > 0 {
			name = holds + " + " + name
		}
		holds = name
	}
	return explain.Line{{Text: fmt.Sprintf("From input %d to output %d, the matrix holds %s.", at.X, at.Y, holds)}}
}

// layOut sets the product in a row, between its planes. An input that is too tall for that lies over the matrix.
func (d sparseFrame) layOut() (body diagram.Part, shown []string) {
	const mostImages = 3
	v := d.view
	most := image.Pt(d.room.X*6/10, d.room.Y-2)
	isTall := v.columns().Len() > most.Y
	if isTall {
		most.Y -= min(d.Geometry.Batch, mostImages) + 2
	}
	if v.withOriginal {
		most.X /= 2
	}
	matrix := settled(d.crop(d.matrix(), d.at, most))
	x := settled(d.crop(d.x(), image.Pt(d.image, d.at.X), image.Pt(mostImages, most.X)))
	y := settled(d.crop(d.y(), image.Pt(d.image, d.at.Y), image.Pt(mostImages, most.Y)))
	input, kernel := d.planeOf("input", d.filter, d.channel), d.planeOf("kernel", d.filter, d.channel)
	output, arrow := d.planeOf("output", d.filter, d.channel), diagram.Sign("→")
	var given diagram.Part = diagram.Column(input, kernel)
	if v.withOriginal {
		original := transposed(matrix)
		original.Title, original.Caption = "the convolution's matrix", fmt.Sprintf("%d×%d", v.columns().Len(), v.rows().Len())
		given = diagram.Column(diagram.Row(input, kernel), original)
	}
	shown = d.shown(span{d.channel, d.channel + 1}, span{d.filter, d.filter + 1})
	if !isTall {
		return diagram.Row(given, arrow, matrix, diagram.Sign("×"), x, diagram.Sign("="), y, arrow, output), shown
	}
	x = transposed(x)
	x.Title, x.Caption = "x, drawn as a row", ""
	return diagram.Row(given, arrow, diagram.Table{{x}, {matrix, arrow, y, arrow, output}}), shown
}

// matrix colours each weight by its tap, unless the cursor is on one of them.
func (d sparseFrame) matrix() *diagram.Grid {
	v := d.view
	g := matrixOf("matrix", diagram.Weights, v.rows().Len(), v.columns().Len())
	if !v.Slides() {
		g.Title = "transposed matrix"
	}
	switch d.tensor {
	case "output":
		g.Outlines = []image.Rectangle{image.Rect(0, d.at.Y, g.Bounds.Max.X, d.at.Y+1)}
	case "input":
		if _, index := d.Element(d.cursor(d.focus)); index != nil {
			column := joined(v.columns(), index[1], index[2:])
			g.Outlines = []image.Rectangle{image.Rect(column, 0, column+1, g.Bounds.Max.Y)}
		}
	}
	g.Cell = func(at image.Point) diagram.Cell {
		c := diagram.Cell{Text: "0", Kind: diagram.Absent}
		for _, f := range v.weightsOf(at) {
			weight := v.weightsAt(f.filter, v.index(f)[2:]).at(f.channel - v.channelsOf(f.filter).first)
			isSelected := f.filter == d.filter && f.channel == d.channel && f.depth == d.depth && f.at == d.focus.at
			c.Kind = diagram.Own
			if isSelected || c.Mark == diagram.Unmarked {
				c = linked(c, d.Link(f.at), isSelected || d.tensor != "kernel")
			}
			c = valued(c, c.Value+weight)
		}
		if d.on == (diagram.Cursor{Grid: g.ID, At: at}) {
			c.Mark = diagram.Selected
		}
		return c
	}
	return g
}

func (d sparseFrame) x() *diagram.Grid {
	v := d.view
	g := matrixOf("x", diagram.Input, v.columns().Len(), d.Geometry.Batch)
	g.Cell = func(at image.Point) diagram.Cell {
		channel, input := split(v.columns(), at.Y)
		return d.inputFactor(at.X, channel, input)
	}
	return g
}

func (d sparseFrame) y() *diagram.Grid {
	v := d.view
	g := matrixOf("y", diagram.Output, v.rows().Len(), d.Geometry.Batch)
	g.Cell = func(at image.Point) diagram.Cell {
		filter, output := split(v.rows(), at.Y)
		return d.sumCell(at.X, filter, output)
	}
	return g
}
