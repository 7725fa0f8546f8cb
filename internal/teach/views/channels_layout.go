package views

import (
	"fmt"
	"image"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// hasLanes reports whether each channel goes its own way, as in a depthwise convolution.
func (v *channels) hasLanes() bool {
	g := v.Geometry
	return g.Groups == g.Channels && (g.Channels > 1 || v.Operator.Is(catalog.Pooling))
}

// body gives each group a frame, since nothing passes between them. Strips go one under another.
func (d *channelFrame) body() diagram.Part {
	var parts []diagram.Part
	shown := d.shownGroups()
	for group := shown.first; group < shown.end; group++ {
		switch {
		case d.hasLanes():
			parts = append(parts, diagram.Box{Framed: true, Part: d.lane(group)})
		case d.Geometry.Groups > 1:
			parts = append(parts, diagram.Box{Title: fmt.Sprint("group ", group), Framed: true, Part: d.matrix(group)})
		default:
			parts = append(parts, d.matrix(group))
		}
	}
	if mask := d.mask(); mask != nil {
		parts = append(parts, mask)
	}
	return turn(diagram.Row(parts...), d.IsSignal())
}

// turn exchanges a table's rows and columns, if it is asked to.
func turn(t diagram.Table, asked bool) (result diagram.Table) {
	if !asked {
		return t
	}
	for y, row := range t {
		for x, part := range row {
			if x == len(result) {
				result = append(result, make([]diagram.Part, len(t)))
			}
			if sign, ok := part.(diagram.Sign); ok {
				part = diagram.Sign(turnedSigns.Replace(string(sign)))
			}
			result[x][y] = part
		}
	}
	return result
}

var turnedSigns = strings.NewReplacer("→", "↓", "↓", "→")

// matrix has a column for each channel of a group and a row for each filter, with the selected one's sum under it:
//
//	           channel 0  channel 1
//	filter 0   weights    weights    bias  →  output
//	subtotals  5          + 2        + 1      = 8
//	filter 1   weights    weights    bias  →  output
func (d *channelFrame) matrix(group int) diagram.Table {
	shown, filters := d.shown(group)
	unseen := d.channelsOf(0).len() - shown.len()
	var table diagram.Table
	var outputs []diagram.Part // that are not in the table
	add := func(r matrixRow) {
		parts := []diagram.Part{r.label}
		for channel := shown.first; channel < shown.end; channel++ {
			parts = append(parts, r.of(channel))
		}
		if unseen > 0 {
			parts = append(parts, r.others)
		}
		if _, ok := d.tensors["bias"]; ok {
			parts = append(parts, r.bias)
		}
		table = append(table, append(parts, r.arrow, r.output))
	}
	add(matrixRow{of: d.inputPlanes, others: label(explain.Remark, "%d more", unseen)})
	for filter := filters.first; filter < filters.end; filter++ {
		bias, output := "bias", d.outputNoun
		if d.arrangement != turned && filter > filters.first { // One title serves a column.
			bias, output = "", ""
		}
		if d.arrangement != upright {
			output = fmt.Sprint(d.outputNoun, " ", filter)
		}
		row := matrixRow{
			label:  label(explain.Name, "filter %d", filter),
			of:     func(channel int) diagram.Part { return d.planes("kernel", filter, channel, "") },
			others: diagram.Sign("…"), bias: d.bias(filter, bias), arrow: diagram.Sign("→"),
			output: d.planes("output", filter, d.channel, output),
		}
		if d.arrangement >= outputsBeside {
			outputs, row.arrow, row.output = append(outputs, row.output), nil, nil
		}
		add(row)
		if filter%d.filtersOf(0).len() == d.filter%d.filtersOf(0).len() {
			add(d.subtotals(filter))
		}
	}
	if outputs != nil {
		return turn(diagram.Row(table, diagram.Sign("→"), diagram.Row(outputs...)), d.arrangement == outputsUnder)
	}
	return turn(table, d.arrangement == turned)
}

// matrixRow has a part for each column of a matrix. others stands for the channels that are out of sight.
type matrixRow struct {
	of                                 func(channel int) diagram.Part
	label, others, bias, arrow, output diagram.Part
}

// lane has one channel, and under it its filters and their outputs.
func (d *channelFrame) lane(channel int) diagram.Table {
	var steps diagram.Table
	_, filters := d.shown(channel)
	for filter := filters.first; filter < filters.end; filter++ {
		output := d.planes("output", filter, channel, fmt.Sprint(d.outputNoun, " ", filter))
		if d.Operator.Is(catalog.Pooling) {
			return turn(diagram.Column(d.inputPlanes(channel), diagram.Sign("↓"), output), d.arrangement == turned)
		}
		kernel := d.planes("kernel", filter, channel, fmt.Sprint("filter ", filter))
		if bias := d.bias(filter, "bias"); bias != nil {
			kernel = diagram.Row(kernel, bias)
		}
		steps = append(steps, []diagram.Part{kernel, diagram.Sign("→"), output})
	}
	return turn(diagram.Column(d.inputPlanes(channel), turn(steps, d.arrangement == upright)), d.IsSignal())
}

func (d *channelFrame) inputPlanes(channel int) diagram.Part {
	return d.planes("input", d.filter, channel, fmt.Sprint(d.inputNoun, " ", channel))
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
		f.depth = slice
		if tensor == "output" {
			f.slice = slice
		}
		name := fmt.Sprint("slice ", slice)
		if d.plane(f).IsPadding() {
			name = "padding"
		}
		grids = append(grids, d.grid(f, name))
	}
	return diagram.Box{Title: title, Role: channelRoles[tensor], Framed: true, Part: diagram.Row(grids...)}
}

// bias returns nil if the layer has none, as mask does.
func (d *channelFrame) bias(filter int, title string) diagram.Part {
	t, ok := d.tensors["bias"]
	if !ok {
		return nil
	}
	cell := diagram.Cell{Value: t.Data.Float(filter), Text: explain.Element(t.Data, filter, cellDigits)}
	return &diagram.Grid{
		Title: title, Role: diagram.Weights, Bounds: image.Rect(0, 0, 1, 1), Range: t.Range,
		Cell: func(image.Point) diagram.Cell { return cell },
	}
}

func (d *channelFrame) mask() diagram.Part {
	t, ok := d.tensors["mask"]
	if !ok {
		return nil
	}
	p := d.Plane(t.Tensor, []int{0, 0})
	cell := func(at image.Point) diagram.Cell { return diagram.CellOf(p, at, cellDigits, nil) }
	return &diagram.Grid{Title: "mask", Bounds: p.Bounds, Range: t.Range, Cell: cell}
}

func label(meaning explain.Meaning, format string, args ...any) diagram.Text {
	return diagram.Text{{Text: fmt.Sprintf(format, args...), Meaning: meaning}}
}
