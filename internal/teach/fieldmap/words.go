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
	switch {
	case s.fields != nil:
		return "The receptive field grows layer by layer"
	case s.Mode == field.Trace && s.Level == 0:
		return "What one input reaches"
	}
	return [...]string{
		field.Trace:   "What one cell depends on",
		field.Uses:    "How often each cell is used",
		field.Overlap: "How many paths add into each cell",
		field.Padding: "The cells that padding has touched",
		field.Mask:    "How a mask spreads",
	}[s.Mode]
}

func (s *Source) facts() []string {
	const longest = 90
	n := s.net
	network := n.Stack.String()
	if n.IsModel() || len(network) > longest {
		network = fmt.Sprintf("%s: %s on %v",
			cmp.Or(n.Name, "a stack"), words.Plural(len(n.Levels)-1, "layer"), n.Levels[0].Shape)
	}
	if s.fields != nil {
		return []string{"A cell's receptive field is the part of the input that it depends on.", network}
	}
	return []string{network}
}

func (s *Source) name(level int) string {
	if level == 0 {
		return "the input"
	}
	return cmp.Or(s.path(level), fmt.Sprint("layer ", level))
}

// stress makes a line of a sentence with one %s, for its result.
func stress(sentence, result string) explain.Line {
	before, after, _ := strings.Cut(sentence, "%s")
	return explain.Line{{Text: before}, {Text: result, Meaning: explain.Result}, {Text: after}}
}

// lines says what the plane of a level shows.
func (s *Source) lines(level int) []explain.Line {
	paths, size := s.plane(level), s.size(level)
	all, most := int64(size[0])*int64(size[1]), explain.Number(paths.Max(), 4)
	plane := words.Plural(all, "cell") + " of " + s.name(level)
	var line explain.Line
	switch s.Mode {
	case field.Trace:
		return s.traceLines(level)
	case field.Uses:
		line = stress("The most used cell of "+s.name(level)+" is on %s to "+s.name(s.last), most+" "+noun(paths.Max()))
		if unused := all - int64(paths.Cells()); unused > 0 {
			line = append(line, stress(", and %s on none", words.Plural(unused, "cell"))...)
		}
	case field.Overlap:
		line = stress("A cell of "+s.name(level)+" sums up to %s from the input", most+" "+noun(paths.Max()))
	case field.Padding:
		line = stress("Padding has touched %s of the "+plane, words.Count(paths.Cells()))
	default:
		line = stress("The mask covers %s of the "+plane, words.Count(paths.Cells()))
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
	paths := s.plane(level)
	if f, found := s.fields[level]; found {
		start, at, end, paths = level, f.cell, 0, f.planes[0]
	}
	cell, verb := "Cell "+words.List(at[:])+" of "+s.name(start), " depends on "
	if s.Level == 0 {
		verb = " reaches "
	}
	cells, box := paths.Cells(), extent(paths)
	line := stress(cell+verb+"%s cells of "+s.name(end), sides(box))
	switch {
	case start == end:
		line = explain.Line{{Text: cell}}
	case cells <= 1:
		line = stress(cell+verb+"%s of "+s.name(end), words.Plural(cells, "cell"))
	case cells < box[0]*box[1]:
		line = stress(cell+verb+"%s of "+s.name(end)+", spread over "+sides(box), words.Plural(cells, "cell"))
	}
	if sum := s.sum(start); sum != nil {
		return []explain.Line{line, sum}
	}
	return []explain.Line{line}
}

func (s *Source) notes() []string {
	notes := []string{[...]string{
		field.Trace:   "Coloured cells are on a path",
		field.Uses:    "Paths are counted over rows and columns, not channels",
		field.Overlap: "Paths are counted over rows and columns, not channels",
		field.Padding: "Coloured cells depend on padding, of their own layer or an earlier one",
		field.Mask:    "Coloured cells depend on a painted input",
	}[s.Mode]}
	f, box := s.net.Levels[s.Level].Field, extent(s.planes[0])
	whole, layers := s.widest(s.Level), len(s.shown)-1
	if s.isNested() {
		notes[0] = "Each colour follows one cell back to the input; a field includes those inside it"
	}
	if s.onInput {
		notes[0] = "Each plane is the input, with the field of one cell of that layer, cut off at the border"
		layers++
		if s.net.HasPhases(s.last) {
			notes = append(notes, "after upsampling, a caption has the widest field of any cell")
		}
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
