package views

import (
	"fmt"
	"image"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// channelFrame is one frame of the channels view, while it is drawn.
type channelFrame struct {
	*channels
	focus
	sight
	cell       *explain.Cell // nil unless the cursor is on an output
	remark     explain.Line  // about a cursor that has no cell
	relate     relation
	spareRows  int // of the room, under the body
	unfinished bool
	follows    bool // the cursor is in another layer, which shares the cell in focus
}

// frame traces the output in focus, or finds what an input or a weight takes part in.
func (v *channels) frame(f focus) *channelFrame {
	d := &channelFrame{channels: v, focus: v.nearest(f), relate: unrelated}
	var sentence string
	switch d.tensor {
	case "input":
		d.relate, sentence = d.relateInput()
	case "kernel":
		d.relate, sentence = d.relateWeight()
	default:
		if trace, err := d.Definition.Explain(d.Result.Stored(d.index(d.focus))...); err != nil {
			d.remark = explain.Line{{Text: err.Error()}}
		} else {
			d.cell, d.relate = d.Cell(trace), d.relateOutput
		}
		return d
	}
	name := "This padding"
	if tensor, index := d.Element(d.cursor(d.focus)); index != nil {
		t := d.tensors[tensor]
		value := explain.Element(t.Data, t.Offset(index...), sumDigits)
		name = fmt.Sprintf("%s%s%s = %s", d.prefix, tensor, words.List(t.Stored(index)), value)
	}
	d.remark = explain.Line{{Text: name, Meaning: explain.Result}, {Text: " " + sentence}}
	return d
}

// grid draws a plane. A kernel's is drawn the way round that it meets the window.
func (d *channelFrame) grid(f focus, title string) *diagram.Grid {
	f = d.nearest(f)
	p, t := d.plane(f), d.tensors[f.tensor]
	g := &diagram.Grid{Title: title, Bounds: p.Bounds, Range: t.Range}
	g.ID = d.cursor(f).Grid
	g.Role = channelRoles[f.tensor]
	link, box := d.relate(f)
	if !box.Empty() && f.tensor != "kernel" {
		g.Outlines = []image.Rectangle{box}
	}
	selected := g.ID == d.cursor(d.focus).Grid
	done := math.MaxInt // the last of the plane's cells that an animation has reached
	if d.unfinished && d.tensor == "output" && f.tensor == "output" {
		done = d.stepOf(d.index(d.focus)) - d.stepOf(explain.WithLastTwo(p.Index, image.Point{}))
	}
	// Rows and columns are evenly spaced in every layout, which saves a heat map an index for each cell.
	offset := func(x, y int) int { return p.Offset(explain.WithLastTwo(p.Index, image.Pt(x, y))...) }
	inside, corner := p.Inside(), offset(0, 0)
	stride := image.Pt(offset(1, 0)-corner, offset(0, 1)-corner)
	masked := f.tensor == "output" && d.Masked()
	g.Cell = func(at image.Point) (c diagram.Cell) {
		shown := at
		if f.tensor == "kernel" {
			shown = d.Facing(at)
		}
		if at.In(inside) {
			place := corner + shown.X*stride.X + shown.Y*stride.Y
			c.Value, c.Text = p.Data.Float(place), explain.Element(p.Data, place, cellDigits)
		} else {
			c.Value, c.Text = p.Value(shown, cellDigits)
		}
		switch {
		case !at.In(inside):
			c.Kind = diagram.Padding
		case at.Y*inside.Dx()+at.X > done:
			c.Kind = diagram.Pending
		case masked && d.Skips(at):
			c.Kind = diagram.Absent
		}
		if link != nil {
			if number, ok := link(at); ok {
				c.Mark, c.Link = diagram.Linked, number
			}
		}
		if selected && at == d.at && !d.follows {
			c.Mark = diagram.Selected
		}
		return c
	}
	return g
}

var channelRoles = map[string]diagram.Role{"input": diagram.Input, "kernel": diagram.Weights, "output": diagram.Output}
