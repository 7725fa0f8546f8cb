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

// clauses groups phrases between wide gaps, such as the steps of a sum.
func clauses(phrases [][]run) (all [][][]run) {
	first := 0
	for i, phrase := range phrases {
		var words string
		for _, r := range phrase {
			words += r.words
		}
		if strings.HasSuffix(words, "     ") || i == len(phrases)-1 {
			all, first = append(all, phrases[first:i+1]), i+1
		}
	}
	return all
}

// wrap sets runs in lines no wider than room, as far as they can be broken. A short clause stays on one line.
func (f fonts) wrap(s style, room int, runs ...run) (lines [][]run) {
	used := 0
	for _, clause := range clauses(phrases(runs)) {
		if whole := slices.Concat(clause...); f.width(s, whole...) < room*2/3 {
			clause = [][]run{whole}
		}
		for _, phrase := range clause {
			if lines == nil || used+f.width(s, trimmed(phrase)...) > room {
				lines, used = append(lines, nil), 0
			}
			for _, r := range phrase {
				lines[len(lines)-1] = appendRun(lines[len(lines)-1], r)
			}
			used += f.width(s, phrase...)
		}
	}
	for i, line := range lines {
		lines[i] = trimmed(line)
	}
	return lines
}

// trimmed drops the spaces that end some runs, but not the first run.
func trimmed(runs []run) []run {
	for len(runs) > 1 && strings.TrimSpace(runs[len(runs)-1].words) == "" {
		runs = runs[:len(runs)-1]
	}
	runs = slices.Clone(runs)
	runs[len(runs)-1].words = strings.TrimRight(runs[len(runs)-1].words, " ")
	return runs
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
