package pose

import (
	"context"
	"fmt"
	"image"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

// Screen is the terminal on which a question must show all that it needs.
var Screen = image.Pt(80, 24)

// FactGap is the columns between facts on a line.
const FactGap = 3

// Page is how a terminal is shared among the parts of a step:
//
//	the heading
//	the step's text, and then the facts    Above
//	the picture                            Picture
//	the question and the reply             Below
//	the keys
type Page struct {
	TextWidth    int
	Above, Below int         // lines
	Picture      image.Point // characters; the lines are 0 if the texts leave none
}

// PageOf shares out a screen for a step with some facts.
func PageOf(step lesson.Step, facts []string, screen image.Point) Page {
	const widestText, headingAndKeys, leastBelow, replyLines = 100, 2, 6, 4
	p := Page{TextWidth: min(screen.X-2, widestText), Below: min(leastBelow, screen.Y/3)}
	p.Above = linesOf(strings.SplitAfter(step.Say, " "), p.TextWidth, 0) + linesOf(facts, p.TextWidth, FactGap)
	if q := step.Question; q != nil {
		p.Below = min(max(p.Below, linesOf(strings.SplitAfter(q.Ask, " "), p.TextWidth, 0)+replyLines), screen.Y/2)
	}
	p.Picture = image.Pt((screen.X-2)&^1, max(screen.Y-headingAndKeys-p.Above-p.Below, 0))
	return p
}

// Room returns the picture's, as a diagram.Frame counts it.
func (p Page) Room() image.Point { return image.Pt(p.Picture.X/2, p.Picture.Y) }

// linesOf counts the lines that some items fill, with a gap between neighbours. One that is too wide is broken.
func linesOf(items []string, width, gap int) (lines int) {
	width = max(width, 1)
	used := width
	for _, item := range items {
		length := canvas.TextWidth(item)
		if used+gap+length <= width {
			used += gap + length
		} else {
			lines, used = lines+max(intmath.CeilDiv(length, width), 1), length
		}
	}
	return lines
}

// Check returns an error that names what is missing if a step's question cannot show, all at once on a
// Screen, every number and setting that it needs. What must be scrolled to does not count as shown.
func Check(ctx context.Context, step lesson.Step) error {
	if step.Question == nil {
		return nil
	}
	s, err := Open(ctx, step, true, explain.Terminal)
	if err != nil {
		return err
	}
	page := PageOf(step, s.Facts(), Screen)
	d := s.choose(diagram.Frame{Cursor: s.Start(), Room: page.Room()}, page.Picture)
	size := diagram.LeastSize(d.body)
	if !d.partial && size.X <= page.Picture.X && size.Y <= page.Picture.Y {
		return nil
	}
	needs, advice := "its settings", "shorten the text"
	if c := s.subject(); c != nil && asksNumber(step) {
		needs, advice = c.describeNeeds(), "use fewer or smaller tensors, or shorten the text"
	} else if c == nil {
		needs, advice = "its "+words.Plural(len(step.Stack.Layers), "layer"), "use fewer, or shorten the text"
	}
	return fmt.Errorf("the question does not fit a screen of %dx%d: it needs %s, and the text and settings leave "+
		"%s of %d columns for a picture of %d by %d; %s", Screen.X, Screen.Y, needs,
		words.Plural(page.Picture.Y, "line"), page.Picture.X, size.Y, size.X, advice)
}

// describeNeeds lists what the step's selected output reads of each tensor.
func (c *subject) describeNeeds() string {
	var parts []string
	f := c.frame(c.start)
	for _, t := range c.Given {
		planes, numbers := 0, 0
		for _, n := range f.needs(t) {
			if !n.cells.Empty() {
				planes, numbers = planes+1, numbers+diagram.Area(n.cells)
			}
		}
		switch text := words.Plural(numbers, "number") + " of " + t.Name; {
		case planes > 1:
			parts = append(parts, text+" in "+words.Plural(planes, "plane"))
		case planes == 1:
			parts = append(parts, text)
		}
	}
	if parts == nil {
		return "its shapes"
	}
	return strings.Join(parts, " and ")
}
