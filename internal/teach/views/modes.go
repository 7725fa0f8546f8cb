package views

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

// Modes pads one input in all five modes.
var Modes = View{
	Name:    "modes",
	Summary: "all five modes of padding at once",
	Guide: "One input, padded in all five modes. The input stands between the bars, " +
		"and a border cell has the colour of its source.",
	Suits: func(s *explain.Subject) error {
		if _, ok := s.Case.Op.(*ops.Pad); !ok {
			return errors.New("it needs pad, not " + s.Operator.Name)
		}
		return nil
	},
	Open: func(_ context.Context, s *explain.Subject) (Source, error) {
		v := &modes{Subject: s, input: ranged(s.Input(0)), plane: image.Rectangle{Max: explain.LastTwo(s.Result.Shape, 1)}}
		v.constant, v.values = s.Case.Op.(*ops.Pad).Value, v.input.Range
		v.values.Include(v.constant)
		return v, nil
	},
}

// PadRules says what each mode does, and after a colon shows it on one row.
var PadRules = map[ops.PadMode]string{
	ops.PadConstant:  "fills the border with one value: v v |1 2 3| v v",
	ops.PadReflect:   "mirrors about the edge cell, without repeating it: 3 2 |1 2 3| 2 1",
	ops.PadSymmetric: "mirrors about the edge, and so repeats its cell: 2 1 |1 2 3| 3 2",
	ops.PadEdge:      "repeats the edge cell: 1 1 |1 2 3| 3 3",
	ops.PadWrap:      "goes on from the opposite side: 2 3 |1 2 3| 1 2",
}

// PadLink gives neighbouring input cells different colours.
func PadLink(source []int) int {
	at := explain.LastTwo(source, 0)
	return at.Y*4 + at.X
}

// modes has a grid for each mode. Its ID is the mode and the offset of the plane's first cell in the logical output.
type modes struct {
	*explain.Subject
	input    rangedTensor
	constant float64
	values   diagram.Range // of the input and the constant
	plane    image.Rectangle
}

func (v *modes) cursor(mode ops.PadMode, output []int) diagram.Cursor {
	first := v.Result.Shape.Offset(explain.WithLastTwo(output, image.Point{})...)
	return diagram.Cursor{Grid: fmt.Sprintf("%d %d", mode, first), At: explain.LastTwo(output, 0)}
}

// locate is the inverse of cursor.
func (v *modes) locate(at diagram.Cursor) (mode ops.PadMode, output []int) {
	var first int
	if _, err := fmt.Sscanf(at.Grid, "%d %d", &mode, &first); err != nil || mode > ops.PadWrap {
		mode = v.PadMode
	}
	output = v.Result.Shape.Index(min(max(first, 0), v.Result.Shape.Len()-1))
	return mode, explain.WithLastTwo(output, diagram.Nearest(at.At, v.plane))
}

// cell returns an output cell as a mode fills it, and where it comes from.
func (v *modes) cell(mode ops.PadMode, output []int) (cell diagram.Cell, source []int) {
	const width = 6
	source, copied, border := v.Origin(mode, output)
	switch {
	case !copied && mode == ops.PadConstant:
		return diagram.Cell{Value: v.constant, Text: explain.Number(v.constant, 4), Kind: diagram.Padding}, nil
	case !copied: // Cropping has left nothing to copy.
		return diagram.Cell{Text: "?", Kind: diagram.Absent}, nil
	}
	offset := v.input.Offset(source...)
	cell = diagram.Cell{Value: v.input.Data.Float(offset), Text: explain.Fit(v.input.Data, offset, width)}
	if border {
		cell.Kind = diagram.Padding
	}
	if v.plane.Dx()*v.plane.Dy() < 512 { // In a heat map the colours would hide the values.
		cell.Mark, cell.Link = diagram.Tinted, PadLink(source)
	}
	return cell, source
}

func (v *modes) grid(mode ops.PadMode, selected []int) *diagram.Grid {
	var from, to []int
	for _, a := range v.Axes {
		from, to = append(from, a.Before), append(to, a.Before+a.In)
	}
	cursor := v.cursor(mode, selected)
	return &diagram.Grid{
		ID: cursor.Grid, Title: mode.String(), Role: diagram.Output, Bounds: v.plane,
		Range:    v.values,
		Outlines: []image.Rectangle{image.Rectangle{explain.LastTwo(from, 0), explain.LastTwo(to, 1)}.Intersect(v.plane)},
		Cell: func(at image.Point) diagram.Cell {
			cell, _ := v.cell(mode, explain.WithLastTwo(selected, at))
			if at == cursor.At {
				cell.Mark = diagram.Selected
			}
			return cell
		},
	}
}

func (v *modes) Draw(frame diagram.Frame) diagram.Diagram {
	focused, selected := v.locate(frame.Cursor)
	var tiles []diagram.Part
	var values diagram.Table
	for _, mode := range param.Through(ops.PadWrap) {
		cell, source := v.cell(mode, selected)
		origin := "no source"
		if source != nil {
			origin = "x" + words.List(v.input.Stored(source))
		}
		tiles = append(tiles, v.grid(mode, selected))
		values = append(values, []diagram.Part{
			label(explain.Name, "%v", mode), label(explain.Result, "%s", cell.Text), label(explain.Remark, "%s", origin),
		})
	}
	tiles = append(tiles, diagram.Box{Title: "y" + words.List(v.Result.Stored(selected)) + " in each mode", Part: values})
	across := 3
	if v.plane.Dy() == 1 {
		across = 1
	}
	rule, _, _ := strings.Cut(PadRules[focused], ":")
	sizes := explain.Size(v.input.Spec.Shape) + " → " + explain.Size(v.Result.Spec.Shape)
	return diagram.Diagram{
		Title: "Modes of padding",
		Facts: []string{fmt.Sprint(focused, " ", rule), sizes},
		Body:  diagram.Table(slices.Collect(slices.Chunk(tiles, across))),
	}
}

func (v *modes) Start() diagram.Cursor { return v.Step(0) }

func (v *modes) Steps() int { return v.plane.Dx() * v.plane.Dy() }

func (v *modes) Step(i int) diagram.Cursor { return v.Find(v.Result.Shape.Index(i)) }

func (v *modes) Find(output []int) diagram.Cursor { return v.cursor(v.PadMode, output) }

func (v *modes) Element(at diagram.Cursor) (string, []int) {
	_, output := v.locate(at)
	return "output", output
}
