package pose

import (
	"fmt"
	"image"
	"iter"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/fieldmap"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/ops"
)

// stack is the picture of a stack: a row of planes, whose cells can be counted.
type stack struct {
	step   lesson.Step
	veiled bool
	// sizeless hides the layers' sizes, which are another step's answer.
	sizeless bool
	net      *field.Network
	choice   fieldmap.Choice
}

// cellGrid is the ID of the plane that takes the cursor.
const cellGrid = "cell"

func openStack(step lesson.Step, veiled bool) (*stack, error) {
	net, err := step.Stack.Network()
	if err != nil {
		return nil, err
	}
	s := &stack{step: step, veiled: veiled, net: net}
	s.choice = fieldmap.Choice{Mode: Mode(step), Level: len(net.Levels) - 1, Cell: step.Cell}
	if last := net.Levels[s.choice.Level]; last.Untraced != "" || last.Size == (ops.HW{}) {
		s.choice.Level = net.Deepest()
	}
	if size := s.net.Levels[s.cursorLevel()].Size; s.cursorLevel() < len(net.Levels)-1 {
		s.choice.Cell = ops.HW{size[0] / 2, size[1] / 2}
	}
	// A few layers nest their fields, each in its colour.
	const mostNested = 5
	s.choice.Growth = step.View == "field" && len(step.Stack.Layers) <= mostNested
	return s, nil
}

// Mode returns that in which a step shows its stack.
func Mode(step lesson.Step) field.Mode {
	return field.Mode(max(slices.Index(field.Modes[:], step.View), 0))
}

// cursorLevel returns that of the painted input, or else of the traced cell.
func (s *stack) cursorLevel() int {
	if s.choice.Mode == field.Mask {
		return 0
	}
	return s.choice.Level
}

func (s *stack) bounds(level int) image.Rectangle {
	size := s.net.Levels[level].Size
	return image.Rect(0, 0, max(size[1], 1), max(size[0], 1))
}

// hasCursor reports whether the mode starts from a cell. The others show all paths at once.
func (s *stack) hasCursor() bool { return s.choice.Mode == field.Trace || s.choice.Mode == field.Mask }

func (s *stack) cell(at diagram.Cursor) ops.HW {
	point := diagram.Nearest(at.At, s.bounds(s.cursorLevel()))
	return ops.HW{point.Y, point.X}
}

func (s *stack) Start() diagram.Cursor {
	return diagram.Cursor{Grid: cellGrid, At: image.Pt(s.choice.Cell[1], s.choice.Cell[0])}
}

func (s *stack) Steps() int {
	if !s.hasCursor() {
		return 1
	}
	return diagram.Area(s.bounds(s.cursorLevel()))
}

func (s *stack) Step(i int) diagram.Cursor {
	columns := s.bounds(s.cursorLevel()).Dx()
	return diagram.Cursor{Grid: cellGrid, At: image.Pt(i%columns, i/columns)}
}

// trace returns nil if the stack has no planes to draw.
func (s *stack) trace(at diagram.Cursor) *fieldmap.Source {
	c := s.choice
	c.Cell = s.cell(at)
	c.Painted = map[ops.HW]bool{c.Cell: true}
	source, err := fieldmap.New(s.net, c)
	if err != nil {
		return nil
	}
	return source
}

// drafts has every plane or else the first and the last, cropped more and more, and then cards.
func (s *stack) drafts(on diagram.Frame, room image.Point) iter.Seq[draft] {
	const leastSide = 3
	return func(yield func(draft) bool) {
		if source := s.trace(on.Cursor); source != nil {
			all := source.Levels()
			ends := slices.Compact([]int{all[0], all[len(all)-1]})
			rows := max(room.Y-1, leastSide)
			if s.showsChannels() {
				rows = max(rows-1, leastSide)
			}
			for _, columns := range []int{room.X / 2, rows, room.X/4 - 2} {
				for _, levels := range [][]int{all, ends} {
					d := s.row(source, levels, image.Pt(max(columns, leastSide), rows), on.Cursor)
					if isWhole := d.notes == nil; (isWhole || s.isOnPaths() || s.step.View != "") && !yield(d) {
						return
					}
				}
			}
		}
		yield(s.cards())
	}
}

func (s *stack) cards() draft {
	shape := func(l field.Level) []string { return []string{explain.Size(l.Size[:]), channelsOf(l)} }
	input, last := s.net.Levels[0], s.net.Levels[len(s.net.Levels)-1]
	return draft{body: diagram.Row(card("input", diagram.Input, shape(input), ""), diagram.Sign("→"),
		card(outputName, diagram.Output, shape(last), unknownSize(s.step, s.veiled)))}
}

// isOnPaths reports whether the step is about the marks in its planes, and not only their sizes.
func (s *stack) isOnPaths() bool {
	return s.step.Question == nil || predicts(s.step, lesson.Field, lesson.Stride)
}

// showsChannels reports whether the question counts them.
func (s *stack) showsChannels() bool {
	return predicts(s.step, lesson.Parameters, lesson.MultiplyAdds, lesson.Shape)
}

func (s *stack) row(source *fieldmap.Source, levels []int, most image.Point, at diagram.Cursor) (d draft) {
	var parts []diagram.Part
	for i, level := range levels {
		arrow := diagram.Sign("→")
		if i > 0 && level > levels[i-1]+1 {
			arrow = "→ … →"
		}
		g, paths := source.Grid(level)
		whole, centre := g.Bounds, image.Point{}
		if s.hasCursor() {
			centre = paths.Min.Add(paths.Max).Div(2)
		}
		g.Bounds = around(whole, centre, most)
		if g.Bounds != whole {
			d.notes = []string{partNote}
		}
		s.label(g, level)
		if level == s.cursorLevel() && s.hasCursor() {
			s.place(g, s.cell(at))
		}
		if s.veiled {
			g = s.veil(g, level)
		}
		parts = append(parts, arrow, g)
	}
	d.body = diagram.Row(parts[1:]...)
	return d
}

func levelName(level int) string {
	if level == 0 {
		return "input"
	}
	return fmt.Sprint("layer ", level)
}

func (s *stack) label(g *diagram.Grid, level int) {
	l := s.net.Levels[level]
	g.Title, g.Caption = levelName(level)+": "+explain.Size(l.Size[:]), ""
	if level == 0 {
		g.Title = titled(levelName(level), explain.Size(l.Size[:]))
	}
	if s.showsChannels() {
		g.Caption = channelsOf(l)
	}
}

// channelsOf counts those of a level, whose shape has them last.
func channelsOf(l field.Level) string { return words.Plural(explain.LastTwo(l.Shape, 1).X, "channel") }

// place gives a plane the cursor.
func (s *stack) place(g *diagram.Grid, cell ops.HW) {
	own := g.Cell
	g.ID = cellGrid
	g.Cell = func(at image.Point) diagram.Cell {
		c := own(at)
		if at == image.Pt(cell[1], cell[0]) {
			c.Mark = diagram.Selected
		}
		return c
	}
}

// veil hides the size of every layer, unless the question is on the field. That
// keeps the selected cell and its window in the layer before, but never marks the input.
func (s *stack) veil(g *diagram.Grid, level int) *diagram.Grid {
	switch last := s.choice.Level; {
	case level == 0:
	case (s.sizeless || !s.isOnPaths()) && level == last:
		return withoutSize(g, levelName(level), unknownSize(s.step, true))
	case s.sizeless || !s.isOnPaths():
		return withoutSize(g, levelName(level), "…")
	case level >= last-1 && s.choice.Mode == field.Trace:
		marked := *g
		marked.ID = ""
		return &marked
	}
	return withoutNumbers(g, false)
}

func (s *stack) lines(at diagram.Cursor) []explain.Line {
	lines, source := s.working(), s.trace(at)
	if source == nil || lines != nil && s.choice.Mode == field.Trace {
		return lines
	}
	sentence, cell := slices.Clone(source.Draw(diagram.Frame{Cursor: source.Start()}).Lines[0]), s.cell(at)
	sentence[0].Text = strings.Replace(sentence[0].Text,
		"Cell "+words.List(cell[:]), fmt.Sprintf("Row %d, column %d", cell[0], cell[1]), 1)
	return append(lines, append(sentence, plain(".")))
}
