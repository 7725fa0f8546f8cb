package fieldmap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

func (s *Source) title() string {
	if s.Mode == field.Trace && s.Level == 0 {
		return "What one input reaches"
	}
	return [...]string{
		field.Trace:   "The receptive field grows layer by layer",
		field.Uses:    "How often each cell is used",
		field.Overlap: "How many paths add into each cell",
		field.Padding: "The cells that padding has touched",
		field.Mask:    "How a mask spreads",
	}[s.Mode]
}

func (s *Source) facts() []string {
	const longest = 90
	n := s.net
	if line := n.Stack.String(); !n.IsModel() && len(line) <= longest {
		return []string{line}
	}
	return []string{fmt.Sprintf("%s: %s on %v",
		cmp.Or(n.Name, "a stack"), words.Plural(len(n.Levels)-1, "layer"), n.Levels[0].Shape)}
}

func name(level int) string {
	if level == 0 {
		return "the input"
	}
	return fmt.Sprint("layer ", level)
}

// stress makes a line of a sentence with one %s, for its result.
func stress(sentence, result string) explain.Line {
	before, after, _ := strings.Cut(sentence, "%s")
	return explain.Line{{Text: before}, {Text: result, Meaning: explain.Result}, {Text: after}}
}

// lines says what the plane of a level shows.
func (s *Source) lines(level int) []explain.Line {
	paths, size := s.planes[level], s.size(level)
	all, most := int64(size[0])*int64(size[1]), explain.Number(paths.Max(), 4)
	var line explain.Line
	switch s.Mode {
	case field.Trace:
		return s.traceLines(level)
	case field.Uses:
		line = stress("The most used cell of "+name(level)+" is on %s to "+name(s.last), most+" "+noun(paths.Max()))
		if unused := all - int64(paths.Cells()); unused > 0 {
			line = append(line, stress(", and %s on none", words.Plural(unused, "cell"))...)
		}
	case field.Overlap:
		line = stress("A cell of "+name(level)+" sums up to %s from the input", most+" "+noun(paths.Max()))
	case field.Padding:
		line = stress("Padding has touched %s of the "+words.Plural(all, "cell")+" of "+name(level), words.Count(paths.Cells()))
	default:
		line = stress("The mask covers %s of the "+words.Plural(all, "cell")+" of "+name(level), words.Count(paths.Cells()))
	}
	return []explain.Line{line}
}

func noun(paths float64) string {
	if paths == 1 {
		return "path"
	}
	return "paths"
}

func (s *Source) traceLines(level int) []explain.Line {
	start, at, end := s.Level, s.Cell, level
	if s.cells != nil {
		start, at, end = level, s.cells[level], 0
	}
	cell, verb := "Cell "+words.List(at[:])+" of "+name(start), " depends on "
	if s.Level == 0 {
		verb = " reaches "
	}
	cells, box := s.planes[level].Cells(), s.boxSize(level)
	line := stress(cell+verb+"%s cells of "+name(end), sides(box))
	switch {
	case start == end:
		line = explain.Line{{Text: cell}}
	case cells <= 1:
		line = stress(cell+verb+"%s of "+name(end), words.Plural(cells, "cell"))
	case cells < box[0]*box[1]:
		line = stress(cell+verb+"%s of "+name(end)+", spread over "+sides(box), words.Plural(cells, "cell"))
	}
	if growth := s.growth(); growth != nil {
		return []explain.Line{line, growth}
	}
	return []explain.Line{line}
}

// growth writes the side of a field as the textbook's sum, if that is short and gives it.
func (s *Source) growth() explain.Line {
	if s.net.IsModel() || s.Level == 0 || s.Level >= mostPlanes {
		return nil
	}
	sum, side := "Side = 1", 1.0
	for i, l := range s.net.Stack.Layers[:s.Level] {
		if l.Op.Has("window") {
			reach, stride := (l.Window[0]-1)*max(l.Dilation[0], 1), s.net.Levels[i].Field.Stride[0]
			sum, side = sum+fmt.Sprintf(" + %d×%g", reach, stride), side+float64(reach)*stride
		}
	}
	isPlain := !slices.ContainsFunc(s.net.Levels[:s.Level+1], func(l field.Level) bool { return l.Field.Stride[0] < 1 })
	if f := s.net.Levels[s.Level].Field; !isPlain || side == 1 || f.Size != [2]float64{side, side} {
		return nil
	}
	return append(stress(sum+" = %s", fmt.Sprint(side)),
		explain.Run{Text: "   each layer adds (span of its window − 1) × the stride so far", Meaning: explain.Remark})
}

func (s *Source) notes() []string {
	notes := []string{[...]string{
		field.Trace:   "Coloured cells are on a path",
		field.Uses:    "Paths are counted over rows and columns, not channels",
		field.Overlap: "Paths are counted over rows and columns, not channels",
		field.Padding: "Coloured cells depend on padding, of their own layer or an earlier one",
		field.Mask:    "Coloured cells depend on a painted input",
	}[s.Mode]}
	f, box := s.net.Levels[s.Level].Field, s.boxSize(0)
	whole, layers := s.widest(s.Level), len(s.shown)-1
	if s.cells != nil {
		notes[0], layers = "Each plane is the input, with the field of one cell of that layer, cut off at the border", layers+1
	} else if s.Mode == field.Trace && f.Why == "" && (box[0] < whole[0] || box[1] < whole[1]) {
		notes = append(notes, "without borders the layer's widest field is "+sides(whole))
	}
	if layers < s.last {
		notes = append(notes, fmt.Sprintf("%d of %s shown", layers, words.Plural(s.last, "layer")))
	}
	isCut := func(level int) bool { return s.inSight(level).Size() != point(s.size(level)) }
	if slices.ContainsFunc(s.shown, isCut) {
		notes = append(notes, "large planes are shown in part")
	}
	if s.net.Levels[s.last].Field.Global != "" {
		notes = append(notes, "global paths are left out")
	}
	if f.Depth != nil {
		notes = append(notes, "depth is left out")
	}
	if len(s.net.Stack.Assumed) > 0 {
		notes = append(notes, "forward is assumed from a printout")
	}
	return notes
}
