package views

import (
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// stampsFrame is one frame of the stamps view.
type stampsFrame struct {
	*linearFrame
	view stamps
	upTo []int // the last input that an animation has stamped, or nil
}

func (v stamps) Draw(frame diagram.Frame) diagram.Diagram {
	f, isCropped := v.focusOf(frame.Cursor)
	d := stampsFrame{linearFrame: v.linearFrame(f, frame), view: v}
	lines := d.arithmetic(d.outputName())
	switch {
	case isCropped:
		d.follows, d.relate, d.output = true, unrelated, placeOf(frame.At)
		lines = []explain.Line{{{Text: "Padding crops this cell: stamps reach it, but it is no part of the output."}}}
	case d.tensor == "input":
		lines = []explain.Line{d.describeStamp()}
		if strings.HasPrefix(frame.Grid, soFarPrefix) {
			d.upTo = d.input
		}
	}
	body, channels := d.layOut()
	notes := append(d.notes(), d.shown(channels, span{d.filter, d.filter + 1})...)
	if channels.len() < d.channelsOf(d.filter).len() {
		notes = append(notes, "The sums hold the stamps of the other channels too.")
	}
	if v.uncropped() != v.kept() {
		notes = slices.Insert(notes, 0, "Padding crops the faint border.")
	}
	return diagram.Diagram{
		Title: "Transposed convolution: stamps that add up", Facts: []string{v.evenness(), v.settings},
		Body: body, Lines: lines, Notes: notes,
	}
}

func (d stampsFrame) describeStamp() explain.Line {
	b := d.stampBounds()
	name := "input" + words.List(d.Input(0).Stored(d.index(d.focus)))
	_, value := d.plane(d.focus).Value(d.at, sumDigits)
	where := span{b.Min.X, b.Max.X}.named("column")
	if !d.IsSignal() {
		where = span{b.Min.Y, b.Max.Y}.named("row") + " and " + where
	}
	return explain.Line{
		{Text: name + " = " + value, Meaning: explain.Result},
		{Text: " times the kernel is its stamp, which adds to " + where + "."},
	}
}

// stampBounds returns the box around the stamp of the selected input.
func (d stampsFrame) stampBounds() image.Rectangle {
	last := explain.LastTwo(d.layer.taps, 1).Sub(image.Pt(1, 1))
	return explain.Unit(d.Position(d.at, image.Point{})).Union(explain.Unit(d.Position(d.at, last)))
}

// layOut has a row for each channel in sight, and then the sums, any output that differs from them, and the overlap.
func (d stampsFrame) layOut() (body diagram.Part, channels span) {
	height := cellsOf(diagram.Row(d.planeOf("input", d.filter, d.channel), d.planeOf("kernel", d.filter, d.channel))).Y
	channels = d.channelsOf(d.filter).around(d.channel, span{1, 5}.clamp(d.room.Y/height))
	var given diagram.Table
	for c := channels.first; c < channels.end; c++ {
		input, kernel := d.planeOf("input", d.filter, c), d.planeOf("kernel", d.filter, c)
		if d.upTo != nil {
			input.ID = soFarPrefix + input.ID
		}
		given = append(given, []diagram.Part{input, diagram.Sign("×"), kernel, diagram.Sign("="), d.stamp(c, kernel.Bounds)})
	}
	if row := given[0]; len(given) == 1 && !d.IsSignal() && 2*height <= d.room.Y {
		given = diagram.Column(row[0], diagram.Row(row[2], diagram.Sign("→"), row[4]))
	}
	results := []diagram.Part{d.sums(), d.overlap()}
	if d.layer.finishing != nil && d.upTo == nil {
		results = slices.Insert(results, 1, diagram.Part(d.planeOf("output", d.filter, d.channel)))
	}
	if d.IsSignal() {
		return diagram.Column(append([]diagram.Part{given, diagram.Sign("↓")}, results...)...), channels
	}
	return diagram.Row(append([]diagram.Part{given, diagram.Sign("→")}, results...)...), channels
}

// stamp shows a channel's products with each weight: those of the selected input, or that add to the selected output.
func (d stampsFrame) stamp(channel int, taps image.Rectangle) *diagram.Grid {
	v, depth := d.layer, channel-d.channelsOf(d.filter).first
	g := &diagram.Grid{Title: "stamp", Role: diagram.Output, Bounds: taps}
	if d.tensor == "output" {
		g.Title = "terms"
	}
	g.Cell = func(tap image.Point) diagram.Cell {
		input, meets := d.input, d.tensor == "input"
		if d.tensor == "output" {
			row, onRow := v.sourceOf(v.axes[0], d.output[0], tap.Y)
			column, onColumn := v.sourceOf(v.axes[1], d.output[1], tap.X)
			input, meets = []int{row, column}, onRow && onColumn
		}
		if !meets {
			return diagram.Cell{Kind: diagram.Absent}
		}
		product := v.inputsAt(d.image, d.filter, input).at(depth) * v.weightsAt(d.filter, placeOf(tap)).at(depth)
		return linked(valued(diagram.Cell{}, product), d.Link(tap), true)
	}
	return settled(g)
}

// overOutput returns a grid over the output and its cropped border, with the selected stamp outlined.
func (d stampsFrame) overOutput(prefix, title string, role diagram.Role, cell func(image.Point) diagram.Cell,
) *diagram.Grid {
	id := prefix + d.cursor(d.movedTo("output", d.output)).Grid
	g := &diagram.Grid{ID: id, Title: title, Role: role, Bounds: d.view.uncropped()}
	if d.tensor == "input" {
		g.Outlines = []image.Rectangle{d.stampBounds()}
	}
	g.Cell = func(at image.Point) diagram.Cell {
		c := cell(at)
		if !at.In(d.view.kept()) && c.Kind == diagram.Own {
			c.Kind = diagram.Absent
		}
		if d.tensor == "output" && at == explain.LastTwo(d.output, 0) {
			c.Mark = diagram.Selected
		}
		return c
	}
	most := image.Pt(d.room.X*4/10, d.room.Y-1)
	if d.IsSignal() {
		most.X *= 2
	}
	return settled(d.crop(g, explain.LastTwo(d.output, 0), most))
}

// stampsOn counts the stamps on a cell so far, and gives the link of the selected input's or weight's.
func (d stampsFrame) stampsOn(at image.Point) (count, link int, isLinked bool) {
	d.layer.eachMeeting(placeOf(at), func(input, tap []int) {
		if d.upTo == nil || slices.Compare(input, d.upTo) <= 0 {
			count++
		}
		if d.tensor == "input" && slices.Equal(input, d.input) || d.tensor == "kernel" && slices.Equal(tap, d.tap) {
			link, isLinked = d.Link(explain.LastTwo(tap, 0)), true
		}
	})
	return count, link, isLinked
}

func (d stampsFrame) sums() *diagram.Grid {
	isLast := d.upTo == nil || d.layer.inputs.Offset(d.upTo...) == d.layer.inputs.Len()-1
	title := "sum of the stamps"
	if !isLast {
		title = "sum so far"
	} else if d.layer.finishing == nil {
		title = "output: their sum"
	}
	return d.overOutput(sumsPrefix, title, diagram.Output, func(at image.Point) diagram.Cell {
		count, link, isLinked := d.stampsOn(at)
		if count == 0 && !isLast {
			return diagram.Cell{Kind: diagram.Pending}
		}
		return linked(valued(diagram.Cell{}, d.layer.sum(d.image, d.filter, placeOf(at), d.upTo)), link, isLinked)
	})
}

func (d stampsFrame) overlap() *diagram.Grid {
	g := d.overOutput(overlapPrefix, "overlap count", diagram.Counts, func(at image.Point) diagram.Cell {
		count, _, _ := d.stampsOn(at)
		return valued(diagram.Cell{}, float64(count))
	})
	_, rows := overlapsOf(d.Axes[0])
	_, columns := overlapsOf(d.Axes[1])
	g.High = float64(rows * columns) // An animation keeps one scale.
	return g
}
