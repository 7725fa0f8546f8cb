package figure

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// From the top, a slide has its title, facts, body, lines, legends and notes.
const (
	margin       = 50
	lineWidth    = slideWidth - 2*margin
	factsTop     = 84
	legendHeight = 36
	mostLines    = 230 // the height that the arithmetic may take
)

var (
	titleStyle = style{42, true}
	factStyle  = style{size: 24}
	noteStyle  = style{size: 20}
)

// plan is where the parts of a slide go. All frames share one, so that an animation stands still.
type plan struct {
	sizes
	room               image.Rectangle // for the body
	lineStyle          style
	linesTop, notesTop int
}

// arrange makes the plan. Whether it needs room for legends is known only once the body is drawn.
func (f *figure) arrange() {
	f.arrangeAbove(0)
	f.draw(f.frames[len(f.frames)-1])
	if len(f.legends) > 0 {
		f.arrangeAbove(legendHeight)
	}
}

func (f *figure) arrangeAbove(legends int) {
	height := func(s style, lines func(frame) [][]run) (most int) {
		for _, fr := range f.frames {
			most = max(most, len(lines(fr))*s.leading())
		}
		return most
	}
	p := &f.plan
	p.lineStyle.size = 28
	for p.lineStyle.size > 20 && height(p.lineStyle, f.lines) > 4*p.lineStyle.leading() {
		p.lineStyle.size -= 2
	}
	p.notesTop = slideHeight - 16 - height(noteStyle, f.notes)
	p.linesTop = p.notesTop - legends - 6 - height(p.lineStyle, f.lines)
	p.room = image.Rect(margin, factsTop+height(factStyle, f.facts)+16, slideWidth-margin, p.linesTop-22)
	p.sizes = f.fit(p.room.Size())
}

// title takes two lines if one would need letters smaller than those.
func (f *figure) title(fr frame) (style, [][]run) {
	const largestOfTwo, least = 28, 12
	title := plain(cmp.Or(f.Title, typeset(fr.Title)), f.theme.ink)
	if f.fonts.fit(titleStyle, lineWidth, title).size < largestOfTwo {
		for s := (style{largestOfTwo, true}); s.size >= least; s.size-- {
			if lines := f.fonts.wrap(s, lineWidth, title); len(lines) <= 2 {
				return s, lines
			}
		}
	}
	return titleStyle, [][]run{{title}}
}

func (f *figure) facts(fr frame) [][]run {
	var lines [][]run
	colour := f.theme.ink
	for _, fact := range fr.Facts {
		next := plain(typeset(fact), colour)
		colour = f.theme.muted
		if last := len(lines) - 1; last >= 0 {
			joined := append(slices.Clone(lines[last]), plain("   ·   ", colour), next)
			if f.fonts.width(factStyle, joined...) <= lineWidth {
				lines[last] = joined
				continue
			}
		}
		lines = append(lines, f.fonts.wrap(factStyle, lineWidth, next)...)
	}
	return f.cut(lines, 4)
}

func (f *figure) lines(fr frame) (lines [][]run) {
	for _, line := range fr.Lines {
		lines = append(lines, f.fonts.wrap(f.plan.lineStyle, lineWidth, f.theme.coloured(line)...)...)
	}
	return f.cut(lines, mostLines/f.plan.lineStyle.leading())
}

func (f *figure) notes(fr frame) [][]run {
	var all string
	for _, note := range slices.Concat(fr.Notes, f.omissions) {
		if all != "" && !strings.HasSuffix(all, ".") {
			all += ";"
		}
		all += "  " + note
	}
	if all == "" {
		return nil
	}
	return f.cut(f.fonts.wrap(noteStyle, lineWidth, plain(typeset(strings.TrimSpace(all)), f.theme.muted)), 4)
}

// cut keeps at most some lines: the first ones, a count of the rest, and the last, which has a sum's result.
func (f *figure) cut(lines [][]run, most int) [][]run {
	if len(lines) <= most {
		return lines
	}
	count := plain("… "+words.Plural(len(lines)-most+1, "line")+" left out …", f.theme.muted)
	return append(lines[:most-2], []run{count}, lines[len(lines)-1])
}

func (f *figure) draw(fr frame) drawing {
	t, p := f.theme, f.plan
	d := drawing{boxes: []box{{Rectangle: image.Rect(0, 0, slideWidth, slideHeight), fill: t.paper}}}
	paragraph := func(top int, s style, lines ...[]run) {
		for i, runs := range lines {
			at := image.Pt(margin, top+i*s.leading()+s.leading()/2)
			f.fonts.write(&d, at, f.fonts.fit(s, lineWidth+margin/2, runs...), runs...)
		}
	}
	s, title := f.title(fr)
	paragraph(factsTop-len(title)*s.leading()-2, s, title...)
	paragraph(factsTop, factStyle, f.facts(fr)...)
	f.legends = nil
	body := f.body(fr, p.sizes)
	body.paint(&d, p.room.Min.Add(p.room.Size().Sub(body.size).Div(2)))
	paragraph(p.linesTop, p.lineStyle, f.lines(fr)...)
	f.paintLegends(&d, p.notesTop-legendHeight/2)
	paragraph(p.notesTop, noteStyle, f.notes(fr)...)
	return d
}
