package views

import (
	"image"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// route is a window of a max pool over the selected cell, and the cell to which it sends its upstream.
type route struct {
	output, winner []int
	window         image.Rectangle
	link           int
}

// takesMaximum reports whether the operator is a max pool.
func (v *backward) takesMaximum() bool {
	switch v.forward.Case.Op.(type) {
	case *ops.MaxPool, *ops.MaxPool2D:
		return true
	}
	return false
}

// routes lists the first windows over a cell in the slice of upstream that is in sight, and counts them all.
func (v *backward) routes(s *backwardSum) (routes []route, count int) {
	const most = 4
	f, at := v.forward, explain.LastTwo(s.index, 0)
	rows, columns := f.Reach(0, []int{at.Y}).Readings, f.Reach(1, []int{at.X}).Readings
	count = len(rows) * len(columns)
	for i := range min(count, most) {
		row, column := rows[i/len(columns)], columns[i%len(columns)]
		output := image.Pt(column.Output, row.Output)
		r := route{output: explain.WithLastTwo(s.rows[0].upstream, output), link: f.Link(image.Pt(column.Tap, row.Tap))}
		trace, err := f.Definition.Explain(f.Result.Stored(r.output)...)
		if err != nil {
			return nil, count
		}
		var best *ref.Term
		for j, t := range trace.Terms {
			if t.Source != nil && (best == nil || t.X > best.X || math.IsNaN(t.X)) {
				best = &trace.Terms[j]
			}
		}
		last := image.Pt(f.Axes[1].Window-1, f.Axes[0].Window-1)
		r.winner = f.Input(0).Logical(best.Source)
		r.window = explain.Unit(f.Position(output, image.Point{})).Union(explain.Unit(f.Position(output, last)))
		routes = append(routes, r)
	}
	return routes, count
}

// routeLines says of each window where its upstream goes.
func (v *backward) routeLines(s *backwardSum, routes []route, count int) (lines []explain.Line) {
	x, upstream := v.tensors["input"], v.tensors[catalog.Upstream]
	for _, r := range routes {
		goes := "here"
		if !slices.Equal(r.winner, s.index) {
			goes = "to input" + words.List(x.Stored(r.winner))
		}
		if v.stops(r.output) {
			goes = "nowhere: the activation stops it"
		}
		sent := explain.Element(upstream.Data, upstream.Offset(r.output...), sumDigits)
		lines = append(lines, explain.Line{
			{Text: "window " + words.List(upstream.Stored(r.output)) + ": ", Meaning: explain.Name},
			{Text: "the first largest is " + explain.Element(x.Data, x.Offset(r.winner...), sumDigits) + ", so its upstream "},
			{Text: sent, Meaning: explain.Input, Link: r.link},
			{Text: " goes " + goes},
		})
	}
	if more := count - len(routes); more > 0 {
		lines = append(lines, remarkLine("and %s over this cell", words.Plural(more, "more window")))
	}
	return lines
}
