package views

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// windowFrame makes one diagram of the window view.
type windowFrame struct {
	*windowView
	at         []int
	cell       *explain.Cell
	output     *outputPlane
	unfinished bool
	white      float64 // of the input, if that is drawn as a photo
	notes      []string
}

func (f *windowFrame) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(f.notes, note) {
		f.notes = append(f.notes, note)
	}
}

// body sets the tensors in a row, each with the planes that the cell reads.
func (f *windowFrame) body() diagram.Part {
	cursor := explain.Cursor{At: f.at, Cell: f.cell, Depth: f.channel, Slice: f.FirstInside(f.at)}
	windowed := f.Operator.Is(catalog.Windowed)
	if hidden := f.Depths(cursor) - len(f.Planes(f.Input(0), cursor)); hidden > 0 && !windowed {
		f.note("%s of the input not shown", words.Plural(hidden, "more plane"))
	}
	if read := len(f.Slices(f.at)); read > explain.MostSlices {
		f.note("%d of the window's %d slices shown", explain.MostSlices, read)
	}
	var row []diagram.Part
	var closeUp diagram.Part
	for _, t := range f.Given {
		if t.Role == catalog.Bias && windowed {
			continue
		}
		planes := f.Planes(t, cursor)
		var grids []diagram.Part
		for _, p := range planes {
			grids = append(grids, f.givenGrid(p, len(planes) == 1))
		}
		part := stacked(grids)
		switch {
		case f.multiplies(t) && closeUp != nil && f.isStrip():
			row, closeUp = append(row, diagram.Row(closeUp, diagram.Sign("×"), part)), nil
		case f.multiplies(t) && closeUp != nil:
			row, closeUp = append(row, diagram.Column(closeUp, diagram.Sign("×"), part)), nil
		case f.multiplies(t):
			row = append(row, diagram.Sign("×"), part)
		default:
			row = append(row, part)
		}
		if planes[0].Padded() && len(planes) == 1 && isPicture(planes[0].Bounds) {
			closeUp = f.closeUp(planes[0])
		}
	}
	if closeUp != nil {
		row = append(row, closeUp)
	}
	if f.isStrip() {
		return diagram.Column(append(row, diagram.Sign("↓"), f.outputGrid())...)
	}
	return diagram.Row(append(row, diagram.Sign("→"), f.outputGrid())...)
}

func (f *windowFrame) isStrip() bool {
	return isFlat(image.Rectangle{Max: explain.LastTwo(f.Input(0).Shape, 1)}) && isFlat(f.output.Bounds)
}

// stacked sets the planes of a tensor side by side, or one under another if they are flat.
func stacked(grids []diagram.Part) diagram.Part {
	if size := grids[0].(*diagram.Grid).Bounds.Size(); size.X > 2*size.Y {
		return diagram.Column(grids...)
	}
	return diagram.Row(grids...)
}

// multiplies reports whether a tensor holds the second factors of the terms.
func (f *windowFrame) multiplies(t explain.Tensor) bool {
	factors, _ := f.Factors()
	return t.Role == catalog.Weights ||
		t.Name == factors.Name && slices.ContainsFunc(f.cell.Terms, func(t ref.Term) bool { return t.Weight != nil })
}

// givenGrid draws a plane of a given tensor. A kernel is drawn the way round that it meets the window.
func (f *windowFrame) givenGrid(p explain.Plane, alone bool) *diagram.Grid {
	r, marks := f.cache.rangeOf(p), p.Marks(f.cell)
	g := &diagram.Grid{
		Title: p.Name, Caption: planeCaption(p), Role: diagram.Input, Bounds: p.Bounds, Range: r,
	}
	shown := func(at image.Point) image.Point { return at }
	switch {
	case f.multiplies(p.Tensor):
		g.Role = diagram.Weights
		if f.Flipped {
			shown, g.Caption = f.Facing, g.Caption+", turned 180°"
		}
	case p.Role == catalog.Mask && f.Masked():
		g.Role, marks = diagram.Neutral, explain.Marks{Span: explain.Unit(explain.LastTwo(f.at, 0))}
	case p.Role.IsConstant():
		g.Role = diagram.Weights
	case alone && f.colours:
		if g.Picture = f.cache.photo(p); g.Picture != nil {
			f.white, g.Caption = g.Picture.(colourPlanes).white, explain.Size(p.Spec.Shape)+", as red, green and blue"
		}
	}
	if p.Padded() || marks.Links == nil || isPicture(p.Bounds) {
		g.Outlines = []image.Rectangle{marks.Span}
	}
	numbers := !isPicture(p.Bounds)
	if p.Bounds != p.Inside() && numbers {
		f.note("%s", f.dashedCells())
	} else if p.Bounds != p.Inside() {
		f.note("the input is drawn with its padding")
	}
	g.Cell = func(at image.Point) diagram.Cell {
		if !numbers && at.In(p.Inside()) {
			return diagram.Cell{Value: valueAt(p, shown(at))}
		}
		return diagram.CellOf(p, shown(at), cellDigits, marks.Links)
	}
	return g
}

func (f *windowFrame) dashedCells() string {
	if slices.Contains(catalog.SettingsOf(f.Case), catalog.Setting{Name: "ceil_mode", Value: "true"}) {
		return "dashed cells are padding, or where ceil mode lets the last window overhang"
	}
	return "dashed cells are padding"
}

// closeUp gives the numbers of the window, which a picture is too fine to show. It is nil for a large window.
func (f *windowFrame) closeUp(p explain.Plane) diagram.Part {
	const longest = 9
	marks, r := p.Marks(f.cell), f.cache.rangeOf(p)
	if marks.Span.Empty() || max(marks.Span.Dx(), marks.Span.Dy()) > longest {
		return nil
	}
	g := &diagram.Grid{
		Title: "window", Role: diagram.Input, Bounds: marks.Span, Range: r,
		Cell: func(at image.Point) diagram.Cell { return diagram.CellOf(p, at, cellDigits, marks.Links) },
	}
	if p.Shape[1] > 1 && len(p.Shape) >= 4 {
		g.Caption = fmt.Sprint("in channel ", p.Index[1])
	}
	return g
}

func (f *windowFrame) outputGrid() *diagram.Grid {
	p, cursor := f.output, f.Find(f.at)
	g := &diagram.Grid{
		ID: cursor.Grid, Title: p.Name, Caption: planeCaption(p.Plane), Role: diagram.Output,
		Bounds: p.Bounds, Range: p.Range,
	}
	// Only an operator that keeps the channels apart keeps their colours.
	if f.white > 0 && f.Depths(explain.Cursor{At: f.at, Cell: f.cell}) == 1 {
		if g.Picture = f.cache.outputPhoto(p.Plane, f.white); g.Picture != nil {
			g.Caption = explain.Size(p.Spec.Shape)
		}
	}
	if p.every > 1 {
		f.note("the output is drawn from one in %d of its rows and columns", p.every)
	}
	numbers := p.every == 1 && !isPicture(p.Bounds)
	copies := numbers && f.cell.Combine == ref.CombineCopy
	if copies && f.Operator.Is(catalog.Padding) {
		f.note("dashed cells are padding")
	}
	g.Cell = func(at image.Point) diagram.Cell {
		value := p.cell(at)
		c := diagram.Cell{Value: value.Float}
		if numbers {
			c.Text = f.Spell(&ref.Trace{Cell: value}, cellDigits)
		}
		switch {
		case f.unfinished && comesAfter(at, cursor.At):
			c.Kind = diagram.Pending
		case f.Skips(at):
			c.Kind = diagram.Absent
		case copies && f.Operator.Is(catalog.Padding) && f.isBorder(at):
			c.Kind = diagram.Padding
		}
		if at == cursor.At {
			c.Mark = diagram.Selected
		}
		return c
	}
	return g
}

func (f *windowFrame) isBorder(at image.Point) bool {
	trace, err := f.Definition.Explain(f.Result.Stored(explain.WithLastTwo(f.at, at))...)
	return err == nil && explain.IsBorder(trace)
}

// planeCaption gives the tensor's shape and, if it has other planes, which this is.
func planeCaption(p explain.Plane) string {
	switch {
	case p.Slice() != "" && strings.Contains(p.Axes, "d"): // Many slices leave no room for the shape.
		return p.Slice()
	case p.Slice() != "":
		return p.Slice() + " of " + explain.Size(p.Spec.Shape)
	case p.IsSignal():
		return explain.Size(p.Shape[len(p.Shape)-1:])
	}
	return explain.Size(p.Shape[max(len(p.Shape)-2, 0):])
}
