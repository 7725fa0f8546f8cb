package alive

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// beside is the dots that a map takes besides its own: a gap, and a line for its title.
var beside = image.Pt(3, 2)

// Draw implements diagram.Source.
func (s *Sheet) Draw(f diagram.Frame) diagram.Diagram {
	m, at := s.place(f.Cursor)
	offset := s.Offset(f.Cursor)
	index := s.shown.shape.Index(offset)
	d := diagram.Diagram{
		Title: fmt.Sprintf("%s (%s)", s.level.short, s.level.Op),
		Facts: []string{s.subject(), s.shown.shape.String(), s.net.Name},
		Lines: []explain.Line{s.describeCell(offset), {{Text: s.describePatch(index), Meaning: explain.Remark}}},
	}
	if s.shown.form == list && !s.Difference {
		d.Lines = append(d.Lines, s.describeLargest())
	}
	if s.remark != "" {
		d.Notes = append(d.Notes, s.remark)
	}
	room := f.Dots
	switch {
	case s.input == nil:
		d.Body = s.tiles(&d, m, at, room)
	case s.input.form == signals:
		input := s.inputGrid(index, image.Pt(room.X, room.Y/4).Sub(beside))
		d.Body = diagram.Column(input, s.tiles(&d, m, at, room.Sub(image.Pt(0, input.Dots.Y+2*beside.Y))))
	default:
		// With room and many maps, the chosen one stands under the input, as large.
		const leastHeight, mostUnenlarged = 44, 12
		enlarges := room.Y >= leastHeight && len(s.shown.maps) > mostUnenlarged
		size := image.Pt(room.X*2/5, room.Y)
		if enlarges {
			size = image.Pt(room.X/3, room.Y/2)
		} else if len(s.shown.maps) == 1 {
			size.X = room.X / 2
		}
		input := s.inputGrid(index, size.Sub(beside))
		left := diagram.Column(input)
		if enlarges {
			left = diagram.Column(input, s.mapGrid(m, m, at, input.Dots))
		}
		d.Body = diagram.Row(left, s.tiles(&d, m, at, room.Sub(image.Pt(input.Dots.X+beside.X, 0))))
	}
	return d
}

func (s *Sheet) subject() string {
	switch {
	case s.Difference:
		return s.Side.Label() + " − " + s.ownLabel()
	case s.Side == Port:
		return "the port's maps"
	case s.Side != Own:
		return "with " + s.Side.Label()
	case s.net.HasPort():
		return "the model's maps"
	}
	return [...]string{pictures: words.Plural(len(s.shown.maps), "map"), signals: "signals", list: "a list"}[s.shown.form]
}

func (s *Sheet) ownLabel() string {
	if s.Side == Port {
		return Own.Label()
	}
	return s.net.ownPadding()
}

// tiles sets as many maps as fit some dots, in pages, and says which they are.
func (s *Sheet) tiles(d *diagram.Diagram, chosen int, at image.Point, room image.Point) diagram.Part {
	count := len(s.shown.maps)
	if count == 1 {
		g := s.mapGrid(0, 0, at, room.Sub(beside))
		g.Title = [...]string{pictures: "map 0", signals: "a row for each channel", list: "in reading order"}[s.shown.form]
		return g
	}
	var size, page image.Point
	for side := max(room.X, room.Y, 10); side >= max(10, room.Y/6) && page.X*page.Y < count; side-- {
		size = s.shown.within(image.Pt(min(side, room.X-beside.X), min(side, room.Y-beside.Y)))
		if cells := s.shown.bounds().Size(); size.X > cells.X { // A cell takes a whole number of dots.
			size = cells.Mul(size.X / cells.X)
		}
		width := max(size.X, len(s.shown.label(count-1))-2) + beside.X
		page = image.Pt(max(room.X/width, 1), max(room.Y/(size.Y+size.Y%2+beside.Y), 1))
	}
	first := chosen - chosen%(page.X*page.Y)
	end := min(first+page.X*page.Y, count)
	var parts []diagram.Part
	for m := first; m < end; m++ {
		parts = append(parts, s.mapGrid(m, chosen, at, size))
	}
	if end-first < count {
		d.Facts = slices.Insert(d.Facts, 1, fmt.Sprintf("%d of %d shown", end-first, count))
	}
	return diagram.Table(slices.Collect(slices.Chunk(parts, page.X)))
}

func (s *Sheet) mapGrid(m, chosen int, cursor, room image.Point) *diagram.Grid {
	g := s.shown.grid(m, s.scales[m], room)
	g.ID, g.Title = cursorOn(m, cursor).Grid, s.shown.label(m)
	if g.Dots.X >= 2*len("map 000") {
		g.Title = "map " + g.Title
	}
	if m == chosen {
		plain := g.Cell
		g.Cell = func(at image.Point) diagram.Cell {
			cell := plain(at)
			if at == cursor {
				cell.Mark = diagram.Selected
			}
			return cell
		}
	}
	return g
}

// inputGrid outlines the patch of the cell at an index. Of a volume it shows the patch's middle slice.
func (s *Sheet) inputGrid(index []int, room image.Point) *diagram.Grid {
	source := s.net.Levels[s.level.source]
	in, shown := s.input, make([]int, len(source.Shape))
	if len(index) > 0 && !slices.Contains(in.axes[:], 0) && s.shown.shape[0] == in.shape[0] {
		shown[0] = index[0] // the image of a batch
	}
	var outlines []image.Rectangle
	if s.level.traced {
		p := s.net.patchOf(s.level, index)
		outline := image.Rectangle{image.Pt(p.first[2], p.first[1]), image.Pt(p.last[2]+1, p.last[1]+1)}
		if in.form == signals {
			outline.Min.Y, outline.Max.Y = 0, len(in.rows)
		}
		if depth := in.axes[0]; depth >= 0 {
			shown[depth] = clamp((p.first[0]+p.last[0])/2, in.shape[depth])
		}
		outlines = append(outlines, outline)
	}
	m, _ := in.locate(in.shape.Offset(shown...))
	g := in.grid(m, s.inputScale, room)
	g.Role, g.Title, g.Outlines, g.Picture = diagram.Input, "input", outlines, s.net.pictures[source.value]
	if g.Picture == nil && len(in.maps) > 1 {
		g.Title += " " + in.label(m)
	}
	return g
}

func (s *Sheet) describeCell(offset int) explain.Line {
	const digits = 5
	number := func(p *planes) string { return explain.Number(p.value(offset), digits) }
	line := explain.Line{
		{Text: words.List(s.shown.shape.Index(offset)), Meaning: explain.Name}, {Text: " = ", Meaning: explain.Sign},
		{Text: number(s.shown), Meaning: explain.Result},
	}
	remark := ""
	switch {
	case s.Difference:
		remark = fmt.Sprintf("  %s has %s, %s %s", s.Side.Label(), number(s.side), s.ownLabel(), number(s.own))
	case s.own != nil:
		remark = fmt.Sprintf("  %s has %s", s.ownLabel(), number(s.own))
	case isCoded(s.tensor.Spec()):
		remark = "  from the code " + explain.Element(s.tensor, offset, digits)
	}
	return append(line, explain.Run{Text: remark, Meaning: explain.Remark})
}

func (s *Sheet) describePatch(index []int) string {
	f := s.level.field
	switch {
	case !s.level.traced && f.Global != "":
		return "It may depend on the whole input."
	case !s.level.traced:
		return "It is not traced to the input: " + words.Plain(f.Why) + "."
	}
	text := "It sees " + s.net.patchOf(s.level, index).describe(s.net.Levels[s.level.source])
	if f.Global != "" {
		text += "; and by a global path, the rest"
	}
	return text + "."
}

// describeLargest names a list's largest values, which are a classifier's answer.
func (s *Sheet) describeLargest() explain.Line {
	const named = 4
	line, taken := explain.Line{{Text: "largest:", Meaning: explain.Remark}}, []int{}
	for range min(named, s.shown.shape.Len()) {
		best := -1
		for offset := range s.shown.shape.Len() {
			if !slices.Contains(taken, offset) && (best < 0 || cmp.Less(s.shown.value(best), s.shown.value(offset))) {
				best = offset
			}
		}
		taken = append(taken, best)
		line = append(line, explain.Run{Text: fmt.Sprintf("  [%d] ", best), Meaning: explain.Name},
			explain.Run{Text: explain.Number(s.shown.value(best), digits)})
	}
	return line
}

// within returns the largest size of a map in some dots. Signals fill the width, however long they are.
func (p *planes) within(room image.Point) image.Point {
	size, room := p.bounds().Size(), image.Pt(max(room.X, 1), max(room.Y, 1))
	if p.form == signals {
		const thickness = 4
		return image.Pt(room.X, min(room.Y, thickness*size.Y))
	}
	scale := min(float64(room.X)/float64(size.X), float64(room.Y)/float64(size.Y))
	scaled := func(length int) int { return max(int(math.Round(scale*float64(length))), 1) }
	return image.Pt(scaled(size.X), scaled(size.Y))
}
