package views

import (
	"fmt"
	"image"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Zeros shows a transposed convolution as the plain one that equals it.
var Zeros = View{
	Name:    "zeros",
	Summary: "the equal plain convolution, with zeros inserted",
	Guide: "Put stride − 1 zeros between the inputs, and turn the kernel by 180°. Pad by the kernel's extent − 1, " +
		"less the padding, and by any output padding more at the far end. A plain convolution of stride 1, " +
		"with the same dilation, then gives the same output.",
	Suits: suitsTransposed,
	Open:  openLinear(func(v *linear) Source { return zeros{v} }),
}

// zeros is the source of the zeros view.
type zeros struct{ *linear }

// plainOf returns the axis of the plain convolution that equals a transposed one.
func plainOf(a ref.Axis) ref.Axis {
	reach := (a.Window - 1) * a.Dilation
	plain := ref.Axis{In: (a.In-1)*a.Stride + 1, Out: a.Out, Window: a.Window, Stride: 1, Dilation: a.Dilation}
	plain.Before = reach - a.Before
	plain.After = a.Out + reach - plain.Before - plain.In
	return plain
}

// Start returns the output near the middle whose window holds the most inputs.
func (v zeros) Start() diagram.Cursor {
	index := []int{0, 0, 0, 0}
	for axis, a := range v.axes {
		near, most := span{0, a.Out}.around((a.Out-1)/2, min(a.Stride, a.Window)), -1
		for output := near.first; output < near.end; output++ {
			count := 0
			for tap := range a.Window {
				if _, exists := v.sourceOf(a, output, tap); exists {
					count++
				}
			}
			if count > most {
				index[2+axis], most = output, count
			}
		}
	}
	return v.Find(index)
}

// zerosFrame is one frame of the zeros view.
type zerosFrame struct {
	*linearFrame
	rows, columns ref.Axis // of the plain convolution
}

func (v zeros) Draw(frame diagram.Frame) diagram.Diagram {
	d := zerosFrame{v.linearFrame(v.focus(frame.Cursor), frame), plainOf(v.axes[0]), plainOf(v.axes[1])}
	lines := d.arithmetic(d.outputName())
	if d.cell != nil {
		if rest := v.Taps()*d.channelsOf(d.filter).len() - len(d.cell.Terms); rest > 0 {
			remark := ";  zeros meet " + words.Plural(rest, "other weight")
			lines[0] = append(lines[0], explain.Run{Text: remark, Meaning: explain.Remark})
		}
	}
	body, channels := d.layOut()
	notes := append(d.notes(), d.shown(channels, span{d.filter, d.filter + 1})...)
	if min(d.rows.Before, d.rows.After, d.columns.Before, d.columns.After) < 0 {
		notes = append(notes, "Negative padding cuts cells off.")
	}
	return diagram.Diagram{
		Title: "Transposed convolution as a plain one", Facts: []string{d.recipe(), v.settings},
		Body: body, Lines: lines, Notes: notes,
	}
}

// recipe says how to make the plain convolution.
func (d zerosFrame) recipe() string {
	both := func(rows, columns string) string {
		if rows == columns || d.IsSignal() {
			return columns
		}
		return rows + " down and " + columns + " across"
	}
	padding := func(a ref.Axis) string {
		if a.Before == a.After {
			return fmt.Sprint(a.Before)
		}
		return fmt.Sprintf("%d before and %d after", a.Before, a.After)
	}
	inserted := both(words.Plural(d.Axes[0].Stride-1, "zero"), words.Plural(d.Axes[1].Stride-1, "zero"))
	text := fmt.Sprintf("Put %s between the inputs, pad by %s, turn the kernel by 180°, and convolve with stride 1",
		inserted, both(padding(d.rows), padding(d.columns)))
	if max(d.rows.Dilation, d.columns.Dilation) > 1 {
		text += " and dilation " + both(fmt.Sprint(d.rows.Dilation), fmt.Sprint(d.columns.Dilation))
	}
	return text + "."
}

// layOut has a row for each channel in sight, and then the output.
func (d zerosFrame) layOut() (body diagram.Part, channels span) {
	row := func(channel int) []diagram.Part {
		input, kernel := d.planeOf("input", d.filter, channel), d.planeOf("kernel", d.filter, channel)
		spread, turned, down := d.spread(channel), d.turned(channel, kernel), diagram.Sign("↓")
		if d.IsSignal() {
			return []diagram.Part{diagram.Table{{input, nil, kernel}, {down, nil, down}, {spread, diagram.Sign("*"), turned}}}
		}
		kernels := diagram.Column(turned, diagram.Sign("↑"), kernel)
		return []diagram.Part{input, diagram.Sign("→"), spread, diagram.Sign("*"), kernels}
	}
	height := max(cellsOf(diagram.Table{row(d.channel)}).Y, d.spread(d.channel).Bounds.Dy()+1)
	channels = d.channelsOf(d.filter).around(d.channel, max(d.room.Y/height, 1))
	var given diagram.Table
	for channel := channels.first; channel < channels.end; channel++ {
		given = append(given, row(channel))
	}
	output, sign := d.planeOf("output", d.filter, d.channel), diagram.Sign("=")
	if d.layer.finishing != nil || channels.len() < d.channelsOf(d.filter).len() {
		sign = "→"
	}
	if d.IsSignal() {
		return diagram.Column(given, sign, output), channels
	}
	return diagram.Row(given, sign, output), channels
}

// spread is a channel of the input with its zeros and its padding.
func (d zerosFrame) spread(channel int) *diagram.Grid {
	rows, columns := d.rows, d.columns
	stride, own := image.Pt(d.Axes[1].Stride, d.Axes[0].Stride), image.Rect(0, 0, columns.In, rows.In)
	g := &diagram.Grid{
		Title: "with zeros", Role: diagram.Input,
		Bounds: image.Rect(-columns.Before, -rows.Before, columns.In+columns.After, rows.In+rows.After),
	}
	window := image.Rect(
		explain.PositionOf(columns, d.output[1], 0), explain.PositionOf(rows, d.output[0], 0),
		explain.PositionOf(columns, d.output[1], columns.Window-1)+1, explain.PositionOf(rows, d.output[0], rows.Window-1)+1)
	if d.tensor == "output" {
		g.Outlines = []image.Rectangle{window}
	}
	g.Cell = func(at image.Point) diagram.Cell {
		switch {
		case !at.In(own):
			return diagram.Cell{Text: "0", Kind: diagram.Padding}
		case at.X%stride.X != 0 || at.Y%stride.Y != 0:
			return diagram.Cell{Text: "0", Kind: diagram.Absent}
		}
		return d.inputFactor(d.image, channel, []int{at.Y / stride.Y, at.X / stride.X})
	}
	return settled(d.crop(g, window.Min.Add(window.Max).Div(2), image.Pt(d.room.X*4/10, d.room.Y-1)))
}

// turned is a slice of the kernel, turned by 180°. Each weight keeps its colour.
func (d zerosFrame) turned(channel int, kernel *diagram.Grid) *diagram.Grid {
	size := explain.LastTwo(d.layer.taps, 1)
	g := &diagram.Grid{Title: "turned", Role: diagram.Weights}
	g.Bounds = image.Rectangle{size.Sub(kernel.Bounds.Max), size.Sub(kernel.Bounds.Min)}
	g.Cell = func(at image.Point) diagram.Cell {
		return d.weightFactor(d.filter, channel, []int{size.Y - 1 - at.Y, size.X - 1 - at.X})
	}
	return settled(g)
}
