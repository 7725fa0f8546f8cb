package views

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Coordinates shows a resize under each coordinate rule, side by side.
var Coordinates = View{
	Name:    "coordinates",
	Summary: "where each output samples, under each rule",
	Guide: "Over each result lie the input's columns, stretched to the same width. A dot is where an output samples " +
		"them. half_pixel lines up the outer edges, align_corners the centres of the first and last cells, and " +
		"asymmetric only the first centres. The same input and size give other numbers under each.",
	Suits: suitsCoordinates,
	Open:  openCoordinates,
}

func suitsCoordinates(s *explain.Subject) error {
	const mostTerms = 1 << 12 // of one output; a frame computes some hundreds
	if _, ok := s.Case.Op.(*ops.Resize); !ok {
		return fmt.Errorf("it needs the forward pass of a resize, not %s", s.Operator.Name)
	}
	if terms := catalog.Work(s.Case) / float64(s.Result.Shape.Len()); terms > mostTerms {
		return fmt.Errorf("an output has %.0f terms, and it adds up at most %d", terms, mostTerms)
	}
	return nil
}

// coordinates is the source of the coordinates view. Its planes have the last two axes that are resized.
type coordinates struct {
	*explain.Subject
	rules    []rule
	own      int      // the case's, among the rules
	axes     []int    // those that are resized, in ascending order
	remarks  []string // on the rules that are left out
	settings string
}

// rule is the case under one coordinate rule.
type rule struct {
	*explain.Subject
	name ops.Coordinates
}

// ruleFormulas have the position of output o of m, in an input of n at the scale s.
var ruleFormulas = []string{
	ops.CoordinatesHalfPixel:          "(o + 0.5)/s − 0.5",
	ops.CoordinatesAlignCorners:       "o·(n − 1)/(m − 1)",
	ops.CoordinatesAsymmetric:         "o/s",
	ops.CoordinatesPyTorchHalfPixel:   "as half_pixel, 0 if m = 1",
	ops.CoordinatesHalfPixelSymmetric: "half_pixel + (n − m/s)/2",
	ops.CoordinatesHalfPixelUnshifted: "(o + 0.5)/s",
}

func openCoordinates(_ context.Context, s *explain.Subject) (Source, error) {
	op, rank := s.Case.Op.(*ops.Resize), len(s.Result.Shape)
	v := &coordinates{Subject: s, settings: describeSettings(s)}
	v.axes = dims.OrLast(op.Axes, max(len(op.Size), len(op.Scale)), rank)
	slices.Sort(v.axes)
	var alike, refused []string
	for name := range ops.Coordinates(len(ruleFormulas)) {
		changed, c := *op, s.Case
		changed.Coordinates, c.Op = name, &changed
		subject, err := s.Beside(c)
		if err != nil {
			refused = append(refused, name.String())
			continue
		}
		r := rule{subject, name}
		if _, err := r.Definition.Explain(make([]int, rank)...); err != nil {
			return nil, err
		}
		// Two rules differ from half_pixel only at odd sizes.
		isVariant := name == ops.CoordinatesPyTorchHalfPixel || name == ops.CoordinatesHalfPixelSymmetric
		switch {
		case name == op.Coordinates:
			v.own = len(v.rules)
		case isVariant && v.samplesAlike(v.rules[0], r):
			alike = append(alike, name.String())
			continue
		}
		v.rules = append(v.rules, r)
	}
	if alike != nil {
		v.remarks = append(v.remarks, "The same as half_pixel at these sizes: "+strings.Join(alike, ", ")+".")
	}
	if refused != nil {
		v.remarks = append(v.remarks, "TFLite's rounding has no "+strings.Join(refused, ", ")+".")
	}
	return v, nil
}

// samplesAlike compares the first and the last output of each axis, between which the rest are evenly spaced.
func (v *coordinates) samplesAlike(a, b rule) bool {
	for _, offset := range []int{0, v.Result.Shape.Len() - 1} {
		index := v.Result.Shape.Index(offset)
		for _, axis := range v.axes {
			if math.Abs(sampleOf(a.trace(index), axis).Value-sampleOf(b.trace(index), axis).Value) > 1e-9 {
				return false
			}
		}
	}
	return true
}

// trace cannot fail on an index that exists, once one has been traced.
func (r rule) trace(index []int) *ref.Trace {
	trace, _ := r.Definition.Explain(index...)
	return trace
}

// sampleOf returns the step that finds the position along an axis.
func sampleOf(trace *ref.Trace, axis int) ref.Step {
	name := fmt.Sprint("axis ", axis)
	return trace.Steps[slices.IndexFunc(trace.Steps, func(step ref.Step) bool { return step.Name == name })]
}

func (v *coordinates) across() int { return v.axes[len(v.axes)-1] }

// pointOf returns an index's column and row. With one resized axis the row is missing.
func (v *coordinates) pointOf(index []int, missing int) image.Point {
	if len(v.axes) == 1 {
		return image.Pt(index[v.across()], missing)
	}
	return image.Pt(index[v.across()], index[v.axes[len(v.axes)-2]])
}

// indexAt returns an index with another column and row.
func (v *coordinates) indexAt(index []int, at image.Point) []int {
	index = slices.Clone(index)
	index[v.across()] = at.X
	if len(v.axes) > 1 {
		index[v.axes[len(v.axes)-2]] = at.Y
	}
	return index
}

// A grid's ID has its rule's place, and the offset of its plane's first cell.
const ruleFormat = "rule %d from %d"

func (v *coordinates) cursor(rule int, index []int) diagram.Cursor {
	first := v.Result.Shape.Offset(v.indexAt(index, image.Point{})...)
	return diagram.Cursor{Grid: fmt.Sprintf(ruleFormat, rule, first), At: v.pointOf(index, 0)}
}

// selection inverts cursor.
func (v *coordinates) selection(c diagram.Cursor) (rule int, index []int) {
	var first int
	if _, err := fmt.Sscanf(c.Grid, ruleFormat, &rule, &first); err != nil {
		rule = v.own
	}
	shape := v.Result.Shape
	index = v.indexAt(shape.Index(span{0, shape.Len()}.clamp(first)), c.At)
	for axis, length := range shape {
		index[axis] = span{0, length}.clamp(index[axis])
	}
	return span{0, len(v.rules)}.clamp(rule), index
}

// Start returns an output that is off the middle, where some rules agree, and off the clamped edge.
func (v *coordinates) Start() diagram.Cursor {
	return v.Find(v.indexAt(make([]int, len(v.Result.Shape)), v.pointOf(v.Result.Shape, 1).Div(3)))
}

func (v *coordinates) Find(output []int) diagram.Cursor { return v.cursor(v.own, output) }

func (v *coordinates) Element(c diagram.Cursor) (tensor string, index []int) {
	_, index = v.selection(c)
	return "output", index
}

// The steps go through the first plane.

func (v *coordinates) Steps() int {
	size := v.pointOf(v.Result.Shape, 1)
	return size.X * size.Y
}

func (v *coordinates) Step(i int) diagram.Cursor {
	width := v.Result.Shape[v.across()]
	return v.Find(v.indexAt(make([]int, len(v.Result.Shape)), image.Pt(i%width, i/width)))
}
