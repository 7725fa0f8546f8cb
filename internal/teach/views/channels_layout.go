package views

import (
	"fmt"
	"image"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// sight is how many channels, filters and slices of each tensor a frame shows.
type sight struct{ channelCount, filterCount, sliceCount int }

// hasLanes reports whether each of several channels goes its own way, as in a depthwise convolution.
func (v *channels) hasLanes() bool {
	g := v.Geometry
	return g.Groups == g.Channels && (g.Channels > 1 || v.Operator.Is(catalog.Pooling))
}

func (d *channelFrame) shownChannels() span {
	return span{0, d.Geometry.Channels}.around(d.channel, d.channelCount)
}

// shownFilters returns those of the whole layer, or if it has lanes those of one channel.
func (d *channelFrame) shownFilters(channel int) span {
	if d.hasLanes() {
		return d.filtersOf(channel).around(d.filter, d.filterCount)
	}
	return span{0, d.Geometry.Filters}.around(d.filter, d.filterCount)
}

// shownSlices returns those around the cursor's, or around the ones that its output reads.
func (d *channelFrame) shownSlices(tensor string) span {
	centre := d.slice
	if read := d.Slices([]int{0, 0, d.slice}); tensor != "output" && len(read) > 0 {
		middle := read[(len(read)-1)/2]
		centre = map[string]int{"input": middle.Input, "kernel": middle.Tap}[tensor]
	}
	if tensor == d.tensor && tensor != "output" {
		centre = d.depth
	}
	return d.slicesOf(tensor).around(centre, d.sliceCount)
}

// whole returns the sight of everything.
func (v *channels) whole() sight {
	all := sight{v.Geometry.Channels, v.Geometry.Filters, 1}
	if v.hasLanes() {
		all.filterCount = v.filtersOf(0).len()
	}
	for _, tensor := range []string{"input", "kernel", "output"} {
		all.sliceCount = max(all.sliceCount, v.slicesOf(tensor).len())
	}
	return all
}

// fit shows everything if it can. Otherwise it adds a channel, a filter and a slice in turn, while there is room.
func (d *channelFrame) fit(room image.Point) {
	const most = 16 // of each, however large the room
	all := d.whole()
	all = sight{min(all.channelCount, most), min(all.filterCount, most), min(all.sliceCount, most)}
	defer func(relate relation) { d.relate = relate }(d.relate)
	d.sight, d.relate = sight{1, 1, 1}, unrelated // Marks take time, and no room.
	least := cellsOf(d.body())
	room = image.Pt(max(room.X, least.X), max(room.Y, least.Y))
	try := func(s sight) bool {
		before := d.sight
		d.sight = s
		if size := cellsOf(d.body()); size.X > room.X || size.Y > room.Y {
			d.sight = before
		}
		return d.sight != before
	}
	for grew := !try(all); grew; {
		grew = try(sight{min(d.channelCount+1, all.channelCount), d.filterCount, d.sliceCount})
		grew = try(sight{d.channelCount, min(d.filterCount+1, all.filterCount), d.sliceCount}) || grew
		grew = try(sight{d.channelCount, d.filterCount, min(d.sliceCount+1, all.sliceCount)}) || grew
	}
	d.spareRows = room.Y - cellsOf(d.body()).Y
}

// cellsOf estimates the room that a part takes.
func cellsOf(part diagram.Part) (size image.Point) {
	const (
		shadedSide = 9 // of a plane that is too large for numbers
		letters    = 4 // in the width of a cell
	)
	switch p := part.(type) {
	case *diagram.Grid:
		size = p.Bounds.Size()
		size = image.Pt(max(min(size.X, shadedSide), len(p.Title)/letters), min(size.Y, shadedSide))
		if p.Title != "" {
			size.Y++
		}
	case diagram.Text:
		size = image.Pt(len(explain.Line(p).String())/letters, 1)
	case diagram.Box:
		size = cellsOf(p.Part).Add(image.Pt(1, 1))
	case diagram.Table:
		widths := map[int]int{}
		for _, row := range p {
			height := 0
			for column, part := range row {
				inner := cellsOf(part)
				widths[column], height = max(widths[column], inner.X), max(height, inner.Y)
			}
			size.Y += height
		}
		for _, width := range widths {
			size.X += width
		}
		size.X += len(widths) / 2
	}
	return size
}

func (d *channelFrame) body() diagram.Part {
	if d.hasLanes() {
		return d.lanes()
	}
	return d.turned(d.matrix())
}

// turned exchanges rows and columns for a window of one axis, whose strips belong one under another.
func (v *channels) turned(t diagram.Table) (turned diagram.Table) {
	if !v.IsSignal() {
		return t
	}
	for y, row := range t {
		for x, part := range row {
			if x == len(turned) {
				turned = append(turned, make([]diagram.Part, len(t)))
			}
			if sign, ok := part.(diagram.Sign); ok {
				part = diagram.Sign(strings.NewReplacer("→", "↓", "↓", "→").Replace(string(sign)))
			}
			turned[x][y] = part
		}
	}
	return turned
}

// matrix has a column for each channel and a row for each filter, with the selected filter's sum under it:
//
//	           channel 0  channel 1
//	filter 0   weights    weights    bias  →  output 0
//	subtotals  5          + 2        + 1      = 8
//	filter 1   weights    weights    bias  →  output 1
func (d *channelFrame) matrix() diagram.Table {
	shown, filters := d.shownChannels(), d.shownFilters(0)
	row := func(label diagram.Part, each func(channel int) diagram.Part, others, bias diagram.Part, rest ...diagram.Part,
	) []diagram.Part {
		parts := []diagram.Part{label}
		for channel := shown.first; channel < shown.end; channel++ {
			parts = append(parts, each(channel))
		}
		if d.unseen() > 0 {
			parts = append(parts, others)
		}
		if _, ok := d.tensors["bias"]; ok {
			parts = append(parts, bias)
		}
		return append(parts, rest...)
	}
	others := label(explain.Remark, "%d more", d.unseen())
	table := diagram.Table{row(label(explain.Remark, "input"), d.inputPlanes, others, nil, nil, d.mask())}
	for filter := filters.first; filter < filters.end; filter++ {
		weights := func(channel int) diagram.Part {
			if !d.channelsOf(filter).holds(channel) {
				return diagram.Sign("·")
			}
			return d.planes("kernel", filter, channel, "")
		}
		name := label(explain.Name, "filter %d", filter)
		bias, output := d.bias(filter, "bias"), d.outputPlanes(filter)
		if !d.IsSignal() && filter == filters.first { // One title serves a column.
			output = d.planes("output", filter, d.channel, d.outputNoun)
		} else if !d.IsSignal() {
			bias, output = d.bias(filter, ""), d.planes("output", filter, d.channel, "")
		}
		table = append(table, row(name, weights, diagram.Sign("…"), bias, diagram.Sign("→"), output))
		if filter == d.filter {
			sum := d.subtotals()
			table = append(table, row(sum.label, sum.of, sum.others, sum.bias, nil, sum.total))
		}
	}
	return table
}

// lanes has a frame for each channel, with its input, its filters and their outputs.
func (d *channelFrame) lanes() diagram.Table {
	var lanes []diagram.Part
	shown := d.shownChannels()
	for channel := shown.first; channel < shown.end; channel++ {
		var weights, arrows, outputs []diagram.Part
		filters := d.shownFilters(channel)
		for filter := filters.first; filter < filters.end; filter++ {
			arrows, outputs = append(arrows, diagram.Sign("↓")), append(outputs, d.outputPlanes(filter))
			if d.Operator.Is(catalog.Convolution) {
				kernel := d.planes("kernel", filter, channel, fmt.Sprint("filter ", filter))
				if bias := d.bias(filter, "bias"); bias != nil {
					kernel = diagram.Row(kernel, bias)
				}
				weights = append(weights, kernel)
			}
		}
		steps := diagram.Table{weights, arrows, outputs}
		if weights == nil {
			steps = steps[1:]
		}
		lane := d.turned(diagram.Column(d.inputPlanes(channel), d.turned(steps)))
		lanes = append(lanes, diagram.Box{Framed: true, Part: lane})
	}
	if mask := d.mask(); mask != nil {
		lanes = append(lanes, mask)
	}
	return d.turned(diagram.Row(lanes...))
}

func (d *channelFrame) inputPlanes(channel int) diagram.Part {
	return d.planes("input", d.filter, channel, fmt.Sprint(d.inputNoun, " ", channel))
}

func (d *channelFrame) outputPlanes(filter int) diagram.Part {
	return d.planes("output", filter, d.channel, fmt.Sprint(d.outputNoun, " ", filter))
}

// planes draws a tensor's plane for a filter and a channel, or its slices side by side.
func (d *channelFrame) planes(tensor string, filter, channel int, title string) diagram.Part {
	f := d.focus
	f.tensor, f.filter, f.channel = tensor, filter, channel
	if d.Deep == nil {
		return d.grid(f, title)
	}
	var grids []diagram.Part
	shown := d.shownSlices(tensor)
	for slice := shown.first; slice < shown.end; slice++ {
		if f.depth = slice; tensor == "output" {
			f.slice = slice
		}
		name := fmt.Sprint("slice ", slice)
		if d.plane(f).IsPadding() {
			name = "padding"
		}
		grids = append(grids, d.grid(f, name))
	}
	return diagram.Box{Title: title, Framed: true, Part: diagram.Row(grids...)}
}

// bias returns nil if the layer has none, as mask does.
func (d *channelFrame) bias(filter int, title string) diagram.Part {
	t, ok := d.tensors["bias"]
	if !ok {
		return nil
	}
	cell := diagram.Cell{Value: t.Data.Float(filter), Text: explain.Element(t.Data, filter, channelDigits)}
	return &diagram.Grid{
		Title: title, Role: diagram.Weights, Bounds: image.Rect(0, 0, 1, 1), Low: t.low, High: t.high,
		Cell: func(image.Point) diagram.Cell { return cell },
	}
}

func (d *channelFrame) mask() diagram.Part {
	t, ok := d.tensors["mask"]
	if !ok {
		return nil
	}
	p := d.Plane(t.Tensor, []int{0, 0})
	return &diagram.Grid{Title: "mask", Bounds: p.Bounds, Low: t.low, High: t.high, Cell: func(at image.Point) diagram.Cell {
		value, text := p.Value(at, channelDigits)
		return diagram.Cell{Value: value, Text: text}
	}}
}

func label(meaning explain.Meaning, format string, args ...any) diagram.Text {
	return diagram.Text{{Text: fmt.Sprintf(format, args...), Meaning: meaning}}
}

// leftOut says which planes are in sight, unless all are.
func (d *channelFrame) leftOut() (notes []string) {
	var shown []string
	add := func(some span, noun string, all int) {
		if some.len() < all {
			shown = append(shown, some.named(noun)+" of "+words.Count(all))
		}
	}
	g, all := d.Geometry, d.whole()
	add(span{d.image, d.image + 1}, "image", g.Batch)
	add(d.shownChannels(), "channel", g.Channels)
	if !d.hasLanes() {
		add(d.shownFilters(0), "filter", g.Filters)
	} else if d.filterCount < all.filterCount {
		shown = append(shown, fmt.Sprintf("%d of each channel's %d filters", d.filterCount, all.filterCount))
	}
	if d.sliceCount < all.sliceCount {
		shown = append(shown, words.Plural(d.sliceCount, "slice")+" at a time")
	}
	if shown != nil {
		notes = append(notes, "Showing "+strings.Join(shown, ", ")+".")
	}
	if d.Flipped {
		notes = append(notes, "The filters are turned by 180°, as they meet the window.")
	}
	return notes
}
