package figure

import (
	"cmp"
	"image/color"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

const (
	cellDigits   = 3  // significant, of a fraction in a cell
	sumDigits    = 6  // and of a result
	maxTerms     = 25 // written out; the rest are counted
	maxCubeTerms = 27 // of a window of three axes
)

var (
	sumStyle = style{size: 28}
	notation = explain.Notation{FactorDigits: cellDigits, ResultDigits: sumDigits, Plus: " +  ", Times: "×"}
)

// coloured gives each run of some lines the colour of its meaning.
func (f *Figure) coloured(lines ...explain.Line) (runs []run) {
	t := f.theme
	colours := map[explain.Meaning]color.RGBA{
		explain.Remark: t.muted, explain.Name: t.muted, explain.Times: t.muted, explain.Input: t.x, explain.Weight: t.w,
	}
	for _, r := range slices.Concat(lines...) {
		next := run{typeset(r.Text), cmp.Or(colours[r.Meaning], t.ink)}
		if last := len(runs) - 1; last >= 0 && runs[last].colour == next.colour {
			runs[last].words += next.words
		} else {
			runs = append(runs, next)
		}
	}
	return runs
}

// sum sets a cell's terms and steps in lines that fit the slide. No break splits a term or a step.
func (f *Figure) sum(c *explain.Cell) [][]run {
	ink, y, result := f.theme.ink, f.theme.y, typeset(f.subject.Spell(c.Trace, sumDigits))
	lines := [][]run{{{"output" + words.List(c.At), y}, {" = ", ink}, {result, y}, {":    ", ink}}}
	add := func(parts ...explain.Line) {
		runs, last := f.coloured(parts...), &lines[len(lines)-1]
		if f.fonts.width(sumStyle, slices.Concat(*last, runs)...) > lineWidth {
			lines = append(lines, runs)
		} else {
			*last = append(*last, runs...)
		}
	}
	gap, colon := explain.Line{{Text: "      "}}, explain.Line{{Text: ": ", Meaning: explain.Name}}
	addSteps := func(steps []explain.Step) {
		for _, s := range steps {
			add(s.Name, colon, s.Formula, gap)
		}
	}
	most := maxTerms
	if f.subject.Deep != nil {
		most = maxCubeTerms
	}
	sum := c.Sum(explain.Selection{Depth: f.InputChannel, Most: most, Current: explain.None})
	addSteps(sum.Before)
	before := sum.Opening
	if sum.Name != nil {
		before = slices.Concat(sum.Name, colon, before)
	}
	for _, block := range sum.Blocks {
		for _, term := range slices.Concat(block.Rows...) {
			add(before, term)
			before = explain.Line{{Text: " "}}
		}
	}
	if sum.Blocks != nil {
		add(sum.Total, gap)
	}
	addSteps(sum.After)
	return lines
}
