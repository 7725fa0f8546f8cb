package pose

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// subject is a step that shows a case.
type subject struct {
	*explain.Subject
	forward  *explain.Subject // of a gradient; otherwise the subject itself
	step     lesson.Step
	veiled   bool
	sizeless bool // the output's size is another step's answer
	notation explain.Notation
	start    []int // the selected output
	params   []param.Param
}

func openCase(ctx context.Context, step lesson.Step, veiled bool, notation explain.Notation) (picture, error) {
	c := &subject{step: step, veiled: veiled, notation: notation}
	var err error
	if c.Subject, err = explain.Open(step.Case, notation); err != nil {
		return nil, err
	}
	c.start = c.Logical(c.Result.Spec.Shape.Index(step.Offset))
	if predicts(step, lesson.Padding) {
		c.keepSize()
	}
	c.forward, c.params = c.Subject, catalog.Open(c.Case).Settings()
	if c.isGradient() {
		if c.forward, err = c.Forward(); err != nil {
			return nil, err
		}
	}
	if _, err = c.Definition.Explain(c.Result.Stored(c.start)...); err != nil && !asksCount(step) {
		return nil, err
	}
	name := step.View
	if name == views.Window.Name {
		name = ""
	}
	// Nobody reads the numbers of a photo, and the window view shades it.
	if name == "" && step.Question == nil && c.hasPicture() {
		name = views.Window.Name
	}
	if name == "" || veiled && !canVeil(name, step) {
		return planes{c}, nil
	}
	return openView(ctx, c, name)
}

// keepSize gives the case the padding that a question asks for, so that its answer shows it.
func (c *subject) keepSize() {
	if !c.Slides() || slices.ContainsFunc(c.Definition.Axes(), func(a ref.Axis) bool { return a.Stride > 1 }) {
		return
	}
	d := catalog.Open(c.Case)
	if d.Set("padding", ops.SameUpper.String()) != nil {
		return
	}
	padded, err := d.Case(catalog.Readable)
	if err != nil {
		return
	}
	if s, err := c.Beside(padded); err == nil {
		c.Subject = s
		c.start = make([]int, len(c.start))
	}
}

func (c *subject) isGradient() bool { return c.Operator.Is(catalog.Backward) }

func (c *subject) isWindowed() bool { return c.Operator.Is(catalog.Windowed) }

func (c *subject) hasPicture() bool {
	const leastCells = 512
	return slices.ContainsFunc(c.Given, func(t explain.Tensor) bool { return diagram.Area(planeBounds(t)) >= leastCells })
}

// setting returns the value of one that has an effect, or "".
func (c *subject) setting(name string) string {
	if p, err := param.Find(c.params, name); err == nil && !p.Idle {
		return p.Get()
	}
	return ""
}

// isOn reports whether the case has a setting, with another value than none.
func (c *subject) isOn(name string) bool { return cmp.Or(c.setting(name), "none") != "none" }

// isLinear reports whether a gradient follows from upstream and the factors alone.
func (c *subject) isLinear() bool {
	o := c.forward.Operator
	_, resizes := c.forward.Case.Op.(*ops.Resize)
	averages := o.Is(catalog.Pooling) && c.setting("count_include_pad") != ""
	return !c.isOn("activation") && (resizes || averages || o.Is(catalog.Convolution|catalog.Padding|catalog.Matrix))
}

// frame is a subject with one output selected.
type frame struct {
	*subject
	at   []int
	cell *explain.Cell // nil if the output has too many terms to trace
}

func (c *subject) frame(at []int) *frame {
	f := &frame{subject: c, at: at}
	if trace, err := c.Definition.Explain(c.Result.Stored(at)...); err == nil {
		f.cell = c.Cell(trace)
	}
	return f
}

// planeBounds returns the rows and columns of a tensor.
func planeBounds(t explain.Tensor) image.Rectangle {
	return image.Rectangle{Max: explain.LastTwo(t.Shape, 1)}
}

// outer returns a shape's axes before its rows.
func outer(shape ops.Shape) ops.Shape { return shape[:max(len(shape)-2, 0)] }

// corner returns the first cell of the plane that holds an index.
func corner(index []int) []int { return explain.WithLastTwo(index, image.Point{}) }

// around returns the part of a rectangle, of at most some size, that lies about a point.
func around(r image.Rectangle, centre, size image.Point) image.Rectangle {
	size = image.Pt(min(size.X, r.Dx()), min(size.Y, r.Dy()))
	first := centre.Sub(size.Div(2))
	first = image.Pt(max(min(first.X, r.Max.X-size.X), r.Min.X), max(min(first.Y, r.Max.Y-size.Y), r.Min.Y))
	return image.Rectangle{first, first.Add(size)}
}
