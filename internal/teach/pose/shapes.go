package pose

import (
	"cmp"
	"fmt"
	"image"
	"iter"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

// shapeDrafts serves a question that counts. It has one plane of each tensor under its whole shape,
// then the same with a card for the output, and then cards alone.
func (f *frame) shapeDrafts() iter.Seq[draft] {
	return func(yield func(draft) bool) {
		var grids, cards [][]diagram.Part
		small := true
		for _, t := range f.Given {
			p := f.Planes(t, explain.Cursor{At: f.at, Cell: f.cell, Slice: f.FirstInside(f.at)})[0]
			small = small && diagram.Area(p.Bounds) <= mostWhole
			if small {
				grids = append(grids, []diagram.Part{f.shapeGrid(p)})
			}
			cards = append(cards, []diagram.Part{card(t.Name, roleOf(t), f.shapeInWords(t), "")})
		}
		offer := func(givens [][]diagram.Part, output diagram.Part) bool {
			given, arrow := f.withSigns(givens, 0), diagram.Sign("→")
			return yield(draft{body: diagram.Row(append(given, arrow, output)...)}) &&
				yield(draft{body: diagram.Column(diagram.Row(given...), diagram.Row(arrow, output))})
		}
		if small && diagram.Area(planeBounds(f.Result)) <= mostWhole && !offer(grids, f.shapeOutput()) {
			return
		}
		output := card(f.ResultName(), diagram.Output, f.shapeInWords(f.Result), f.unknown())
		if (!small || offer(grids, output)) && offer(cards, output) {
			yield(draft{body: diagram.Column(append(slices.Concat(cards...), output)...)})
		}
	}
}

// unknown returns what stands for the size of a veiled output, or "".
func (c *subject) unknown() string { return unknownSize(c.step, c.veiled) }

func unknownSize(step lesson.Step, veiled bool) string {
	switch {
	case !veiled:
		return ""
	case predicts(step, lesson.Size, lesson.Shape):
		return "?"
	}
	return "…"
}

func (f *frame) shapeGrid(p explain.Plane) *diagram.Grid {
	g := f.givenGrid(need{Plane: p}, false, false)
	g.Title, g.Caption = f.shapeHeading(p.Tensor)
	if !f.veiled || !predicts(f.step, lesson.Padding) || !p.Padded() {
		return g
	}
	bare := *g
	bare.Bounds, bare.Reserved = planeBounds(p.Tensor), g
	bare.Cell = func(at image.Point) diagram.Cell { return unmarked(g.Cell(at)) }
	return &bare
}

func (f *frame) shapeOutput() *diagram.Grid {
	g, result := f.resultGrid(false, false), f.Result
	result.Name = f.ResultName()
	g.Title, g.Caption = f.shapeHeading(result)
	if f.veiled {
		return withoutSize(g, result.Name, f.unknown())
	}
	return g
}

// card names a tensor that is too large to draw. A text that is not empty stands in its shape's place.
func card(title string, role diagram.Role, shape []string, instead string) diagram.Part {
	const leastWidth = 12
	width, lines := max(words.Widest(shape), leastWidth), diagram.Table{}
	for i, text := range shape {
		switch {
		case instead != "" && i == 0:
			text = instead
		case instead != "":
			text = ""
		}
		spare := width - canvas.TextWidth(text)
		text = strings.Repeat(" ", spare/2) + text + strings.Repeat(" ", spare-spare/2)
		lines = append(lines, []diagram.Part{diagram.Text{{Text: text, Meaning: explain.Result}}})
	}
	return diagram.Box{Title: title, Role: role, Framed: true, Part: lines}
}

// shapeInWords returns a tensor's size, and under a window what else it has, such as "3 channels".
func (c *subject) shapeInWords(t explain.Tensor) []string {
	isImages := c.forward.Operator.Is(catalog.Windowed) && len(t.Shape) >= 4
	switch {
	case len(t.Shape) == 0:
		return []string{"one number"}
	case len(t.Shape) == 1:
		return []string{words.Plural(t.Shape[0], "number")}
	case !isImages:
		return []string{explain.Size(t.Spec.Shape)}
	}
	size := explain.Size(t.Shape[2:])
	if t.IsSignal() {
		size = fmt.Sprint(t.Shape[3], " long")
	}
	many, channels := words.Plural(t.Shape[0], "image"), t.Shape[1]
	if g := c.forward.Geometry; strings.TrimPrefix(t.Name, "∂") == "kernel" {
		many, channels = words.Plural(g.Filters, "filter"), g.Channels/g.Groups
		if g.Filters > 1 {
			return []string{size, many + " of " + words.Plural(channels, "channel")}
		}
	} else if t.Shape[0] > 1 {
		return []string{size, many + " of " + words.Plural(channels, "channel")}
	}
	if channels > 1 {
		return []string{size, words.Plural(channels, "channel")}
	}
	return []string{size}
}

func (c *subject) shapeHeading(t explain.Tensor) (title, caption string) {
	shape := append(c.shapeInWords(t), "")
	return titled(t.Name, shape[0]), cmp.Or(shape[1], turnedNote(t))
}

// titled sets a size after a name, as in "input 4×4" and "bias: 3 numbers".
func titled(name, size string) string {
	if strings.Contains(size, " ") {
		return name + ": " + size
	}
	return name + " " + size
}

func turnedNote(t explain.Tensor) string {
	if t.Transposed {
		return "drawn transposed"
	}
	return ""
}

// shapeFacts gives every tensor's shape, for a view that may not show them.
func (c *subject) shapeFacts() (facts []string) {
	for _, t := range c.Given {
		shape := c.shapeInWords(t)
		facts = append(facts, strings.Join(append([]string{titled(t.Name, shape[0])}, shape[1:]...), ", "))
	}
	return facts
}

// counting returns a question's working. A step whose case has been changed has the size formula in its place.
func (c *subject) counting() (lines []explain.Line) {
	if lines = working(c.step); lines != nil {
		return lines
	}
	sizes := slices.Compact(c.Sizes())
	for i, size := range sizes {
		name := "Size"
		if len(sizes) == 2 && len(c.Definition.Axes()) == 2 {
			name = [...]string{"Rows", "Columns"}[i]
		}
		lines = append(lines, explain.Line{{Text: name + ": ", Meaning: explain.Name}, {Text: size}})
	}
	return lines
}
