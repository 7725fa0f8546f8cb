package views

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// backwardSum is a traced cell of a gradient, with its terms placed in the picture.
type backwardSum struct {
	index []int
	trace *ref.Trace // nil if err says why
	err   error
	terms []backwardTerm
	rows  []*backwardRow // at least one
}

// backwardTerm has logical indexes. Those of a window's input may lie in its padding.
type backwardTerm struct {
	*ref.Term
	upstream []int
	factor   []int // nil if no tensor holds the slope
	link     int
}

// backwardRow is the terms that share a plane of upstream and one of the factors.
type backwardRow struct {
	upstream, factor []int // an index in each plane
	terms            []backwardTerm
}

func samePlane(a, b []int) bool {
	return len(a) == len(b) && slices.Equal(a[:max(len(a)-2, 0)], b[:max(len(b)-2, 0)])
}

func (v *backward) sum(index []int) *backwardSum {
	s, upstream := &backwardSum{index: index}, v.tensors[catalog.Upstream]
	factors, _ := v.Factors()
	if s.trace, s.err = v.Definition.Explain(v.Result.Stored(index)...); s.err == nil {
		s.terms = make([]backwardTerm, len(s.trace.Terms))
	}
	rowOf := map[string]*backwardRow{}
	var row *backwardRow
	for i := range s.terms {
		t := backwardTerm{Term: &s.trace.Terms[i]}
		t.upstream = upstream.Logical(t.Source)
		if v.of == "kernel" && v.forward.Slides() {
			first, _ := v.forward.Reads(t.upstream)
			t.factor = v.position(t, first+index[1])
		} else if t.Weight != nil {
			t.factor = factors.Logical(t.Weight)
		}
		if row == nil || !samePlane(row.upstream, t.upstream) || !samePlane(row.factor, t.factor) {
			key := fmt.Sprint(explain.WithLastTwo(t.upstream, image.Point{}), explain.WithLastTwo(t.factor, image.Point{}))
			if row = rowOf[key]; row == nil {
				row = &backwardRow{upstream: t.upstream, factor: t.factor}
				rowOf[key], s.rows = row, append(s.rows, row)
			}
		}
		t.link = len(row.terms)
		if v.of == "input" && v.forward.Operator.Is(catalog.Windowed) { // A tap keeps its colour of the forward views.
			t.link = v.forward.Link(image.Pt(t.Tap[1], t.Tap[0]))
		}
		s.terms[i], row.terms = t, append(row.terms, t)
	}
	if s.rows == nil {
		s.rows = []*backwardRow{v.emptyRow(index)}
	}
	return s
}

// emptyRow chooses the planes to show beside a cell that has no terms.
func (v *backward) emptyRow(index []int) *backwardRow {
	shape := v.forward.Result.Shape
	row := &backwardRow{upstream: explain.NearestIndex(index, shape)}
	if v.forward.Operator.Is(catalog.Convolution) && v.of == "input" {
		g := v.forward.Geometry
		row.upstream[1] = index[1] / (g.Channels / g.Groups) * (g.Filters / g.Groups)
	}
	if kernel, ok := v.forward.Find(catalog.Weights); ok && v.of == "input" {
		first, _ := v.forward.Reads(row.upstream)
		row.factor = v.forward.Planes(kernel, explain.Cursor{At: row.upstream, Depth: index[1] - first})[0].Index
	}
	return row
}

// position returns where a term's tap lies in a channel of the padded input.
func (v *backward) position(t backwardTerm, channel int) []int {
	at := v.forward.Position(explain.LastTwo(t.upstream, 0), image.Pt(t.Tap[1], t.Tap[0]))
	index := explain.WithLastTwo(t.upstream, at)
	index[1] = channel
	if deep := v.forward.Deep; deep != nil {
		index[2], _ = deep.Target(index[2], t.TapDepth)
	}
	return index
}

// dataFirst reports whether the factors are the operator's input, which is written before what it is multiplied with.
func (v *backward) dataFirst() bool {
	return v.of == "kernel" || v.of == "b" && v.forward.Operator.Is(catalog.Matrix)
}

// sumPart is some terms of a sum, which get a line.
type sumPart struct {
	name  string
	terms []backwardTerm
}

func subtotalOf(terms []backwardTerm) (total float64) {
	for _, t := range terms {
		total += t.Value
	}
	return total
}

// parts divides a sum by the copies of the cell in the padding, or else by the rows.
func (v *backward) parts(s *backwardSum) (parts []sumPart, plural string) {
	if !v.folds() {
		for _, row := range s.rows {
			parts = append(parts, sumPart{v.rowName(row), row.terms})
		}
		return parts, "planes"
	}
	parts = []sumPart{{name: "the cell itself"}}
	place := map[string]int{words.List(s.index[2:]): 0}
	for _, t := range s.terms {
		position := v.position(t, s.index[1])[2:]
		key := words.List(position)
		if _, seen := place[key]; !seen {
			if v.forward.IsSignal() {
				position = position[1:]
			}
			place[key], parts = len(parts), append(parts, sumPart{name: "its copy at " + words.List(position)})
		}
		parts[place[key]].terms = append(parts[place[key]].terms, t)
	}
	return parts, "copies"
}

// rowName says what sets a row apart from the others.
func (v *backward) rowName(row *backwardRow) string {
	at := row.upstream
	if !v.forward.Operator.Is(catalog.Windowed) {
		return "upstream" + v.Plane(v.tensors[catalog.Upstream].Tensor, at).Slice()
	}
	name := fmt.Sprint("image ", at[0])
	if v.of == "input" && v.forward.Operator.Is(catalog.Pooling) {
		name = fmt.Sprint("channel ", at[1])
	} else if v.of == "input" {
		name = fmt.Sprint("filter ", at[1])
	}
	if v.forward.Deep != nil {
		name += fmt.Sprint(" slice ", at[2])
	}
	return name
}

func remarkLine(format string, args ...any) explain.Line {
	return explain.Line(label(explain.Remark, format, args...))
}

// lines writes the sum out: a line for each of its first parts, and then their subtotals.
func (v *backward) lines(s *backwardSum, mostParts, mostTerms int) (lines []explain.Line) {
	if s.err != nil {
		return []explain.Line{remarkLine("%v", s.err)}
	}
	total := explain.Line{{Text: v.ResultName() + words.List(s.trace.At), Meaning: explain.Name}, {Text: " = "}}
	result := explain.Run{Text: v.Spell(s.trace, sumDigits), Meaning: explain.Result}
	var leftOut explain.Line
	for _, step := range s.trace.Steps[:s.trace.Gather] {
		leftOut = append(leftOut, remarkLine("   (the %s stops %s)", step.Name, words.Plural(int(step.Value), "term"))...)
	}
	parts, others := v.parts(s)
	isCopy := len(s.terms) == 1 && len(parts) == 1 && !v.IsProduct(s.terms[0].Term) && v.slopes.Data == nil
	switch {
	case len(s.terms) == 0 && leftOut == nil:
		total = slices.Concat(total, explain.Line{result}, remarkLine("   (no output depends on this cell)"))
	case len(s.terms) == 0 || isCopy:
		total = append(total, result)
	case len(parts) == 1:
		total = append(append(total, v.write(s.terms, mostParts*mostTerms)...), explain.Run{Text: "= "}, result)
	default:
		if len(parts) > mostParts+1 {
			var rest []backwardTerm
			for _, part := range parts[mostParts:] {
				rest = append(rest, part.terms...)
			}
			parts = append(parts[:mostParts], sumPart{fmt.Sprintf("%d more %s", len(parts)-mostParts, others), rest})
		}
		for i, part := range parts {
			line := explain.Line{{Text: part.name + ": ", Meaning: explain.Name}}
			lines = append(lines, slices.Concat(line, v.write(part.terms, mostTerms), equals(subtotalOf(part.terms))))
			total = append(append(total, addend(subtotalOf(part.terms), i == 0)...), explain.Run{Text: " "})
		}
		total = append(total, explain.Run{Text: "= "}, result)
	}
	return append(lines, append(total, leftOut...))
}

// write spells the first terms, and counts the others. It ends with a space.
func (v *backward) write(terms []backwardTerm, most int) (line explain.Line) {
	if len(terms) == 0 {
		return remarkLine("no terms ")
	}
	if len(terms) <= most+1 {
		most++
	}
	for i, t := range terms {
		if i > 0 {
			line = append(line, explain.Run{Text: "+ ", Meaning: explain.Sign})
		}
		if i == most {
			rest := explain.Number(subtotalOf(terms[i:]), sumDigits)
			return append(line, remarkLine("(%d more terms: %s) ", len(terms)-i, rest)...)
		}
		term := *t.Term
		if v.dataFirst() { // Padding is then the first factor, as in the forward sum.
			term.X, term.W, term.Source, term.Weight = t.W, t.X, t.Weight, t.Source
		} else if v.slopes.Data != nil {
			term.Weight = t.Source         // Even a slope of 1 is written.
			if len(v.forward.Given) == 1 { // It stands next to the operand from which it comes.
				term.X, term.W = t.W, t.X
			}
		}
		line = append(append(line, v.Write(&term, t.link)...), explain.Run{Text: " "})
	}
	return line
}
