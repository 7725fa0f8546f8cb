package figure

import (
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// coloured gives each run of a line the look of its meaning. A term lies on the colour of its link.
func (t theme) coloured(line explain.Line) (runs []run) {
	for _, r := range line {
		next := plain(typeset(r.Text), t.ink)
		switch r.Meaning {
		case explain.Remark, explain.Name, explain.Later:
			next.colour = t.muted
		case explain.Result:
			next.colour = t.names[diagram.Output]
		case explain.Input, explain.Times, explain.Weight:
			next.colour, next.fill = light.ink, linkFill(r.Link)
		}
		runs = appendRun(runs, next)
	}
	return runs
}

// appendRun joins a run to the last, if they look alike.
func appendRun(runs []run, next run) []run {
	if last := len(runs) - 1; last >= 0 && runs[last].colour == next.colour && runs[last].fill == next.fill {
		runs[last].words += next.words
		return runs
	}
	return append(runs, next)
}

// phrases cuts runs where a line may break: at a space that is neither within a term nor after a sign.
func phrases(runs []run) (all [][]run) {
	before := "" // the last phrase
	for _, r := range runs {
		words := strings.SplitAfter(r.words, " ")
		if r.fill.A != 0 {
			words = []string{r.words}
		}
		for _, word := range words {
			last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(before))
			ended := strings.HasSuffix(before, " ") && !strings.ContainsRune("+−×=→", last)
			if all == nil || ended && strings.TrimSpace(word) != "" {
				all, before = append(all, nil), ""
			}
			all[len(all)-1] = append(all[len(all)-1], run{word, r.colour, r.fill})
			before += word
		}
	}
	return all
}

// wrap sets runs in lines no wider than room, as far as they can be broken.
func (f fonts) wrap(s style, room int, runs ...run) (lines [][]run) {
	used := 0
	for _, phrase := range phrases(runs) {
		width := f.width(s, phrase...)
		if lines == nil || used+width > room+s.size/3 { // A phrase's last space may overhang.
			lines, used = append(lines, nil), 0
		}
		for _, r := range phrase {
			lines[len(lines)-1] = appendRun(lines[len(lines)-1], r)
		}
		used += width
	}
	return lines
}

// write draws a line from the left end of its middle, with the fills behind its runs.
func (f fonts) write(d *drawing, at image.Point, s style, runs ...run) {
	d.texts = append(d.texts, text{image.Pt(at.X, s.baseline(at.Y)), s, false, slices.Clone(runs)})
	for _, r := range runs {
		width := f.width(s, r)
		if r.fill.A != 0 {
			behind := image.Rect(-s.size/8, -s.size*6/10, width+s.size/8, s.size*6/10)
			d.boxes = append(d.boxes, box{Rectangle: behind.Add(at), fill: r.fill})
		}
		at.X += width
	}
}

// centre draws some words around a point.
func (d *drawing) centre(at image.Point, s style, r run) {
	d.texts = append(d.texts, text{image.Pt(at.X, s.baseline(at.Y)), s, true, []run{r}})
}
