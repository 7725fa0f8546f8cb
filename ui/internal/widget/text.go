// Package widget holds the parts that views are drawn from: styled text,
// panels, tables and the scrolling grid.
package widget

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

// Span is text in one style.
type Span struct {
	Text  string
	Style canvas.Style
}

// Line is a run of spans.
type Line []Span

// Text starts a line, formatted as by fmt.Sprintf.
func Text(style canvas.Style, format string, args ...any) Line {
	return Line{{fmt.Sprintf(format, args...), style}}
}

// Styled gives each run of a line the style of its meaning.
func Styled(t *theme.Theme, line explain.Line) (spans Line) {
	styles := [...]canvas.Style{
		explain.Plain: t.Text, explain.Remark: t.Muted, explain.Sign: t.Faint, explain.Name: t.Focus,
		explain.Result: t.Strong, explain.Current: t.Selected, explain.Later: t.Faint,
	}
	for _, run := range line {
		style := styles[run.Meaning]
		if run.Meaning == explain.Input || run.Meaning == explain.Times || run.Meaning == explain.Weight {
			style = t.LinkText(run.Link)
		}
		spans = append(spans, Span{Text: run.Text, Style: style})
	}
	return spans
}

// Add returns l with one more span.
func (l Line) Add(style canvas.Style, format string, args ...any) Line {
	return slices.Concat(l, Text(style, format, args...))
}

func (l Line) spaced() Line { return slices.Concat(Line{{Text: " "}}, l, Line{{Text: " "}}) }

// Width returns the columns that l takes.
func (l Line) Width() (width int) {
	for _, span := range l {
		width += canvas.TextWidth(span.Text)
	}
	return width
}

// Draw writes l and returns the column after it. An ellipsis marks a cut.
func (l Line) Draw(c canvas.Canvas, x, y int) int {
	for _, span := range l {
		if x = c.Write(x, y, span.Text, span.Style); x > c.Width() {
			c.Set(c.Width()-1, y, '…', span.Style)
			break
		}
	}
	return x
}

// DrawRight writes l so that it ends at c's right edge.
func (l Line) DrawRight(c canvas.Canvas, y int) { l.Draw(c, max(c.Width()-l.Width(), 0), y) }

// DrawLines writes lines one under another, from a column and a row.
func DrawLines(c canvas.Canvas, x, y int, lines []Line) {
	for i, line := range lines {
		line.Draw(c, x, y+i)
	}
}

// Wrap breaks lines that are wider than width at their spaces, and words
// that are wider wherever they must.
func Wrap(width int, lines ...Line) (wrapped []Line) {
	for _, line := range lines {
		if line.Width() <= width {
			wrapped = append(wrapped, line)
			continue
		}
		var words []Line
		for _, span := range line {
			for word := range strings.SplitAfterSeq(span.Text, " ") {
				start, used := 0, 0
				for i, r := range word {
					columns := canvas.TextWidth(string(r))
					used += columns
					if used > width && i > start && r != ' ' {
						words, start, used = append(words, Line{{word[start:i], span.Style}}), i, columns
					}
				}
				words = append(words, Line{{word[start:], span.Style}})
			}
		}
		wrapped = append(wrapped, Flow(width, 0, words...)...)
	}
	return wrapped
}

// Flow packs items into lines of a width, with gap spaces between neighbours.
func Flow(width, gap int, items ...Line) (lines []Line) {
	used := 0
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && used+gap+item.Width() <= width {
			lines[last] = append(append(lines[last], Span{Text: strings.Repeat(" ", gap)}), item...)
			used += gap + item.Width()
		} else {
			lines, used = append(lines, slices.Clone(item)), item.Width()
		}
	}
	return lines
}

// Texts returns a line for each text, all in one style.
func Texts(style canvas.Style, texts ...string) (lines []Line) {
	for _, text := range texts {
		lines = append(lines, Line{{text, style}})
	}
	return lines
}

// Table aligns rows of cells in columns, with gap spaces between them.
func Table(gap int, rows ...[]Line) []Line {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], cell.Width())
		}
	}
	lines := make([]Line, len(rows))
	for y, row := range rows {
		for i, cell := range row {
			lines[y] = append(lines[y], cell...)
			if i < len(row)-1 {
				lines[y] = append(lines[y], Span{Text: strings.Repeat(" ", widths[i]-cell.Width()+gap)})
			}
		}
	}
	return lines
}

// Columns sets lines side by side in a number of columns, each read downward.
func Columns(count int, lines []Line) []Line {
	rows := make([][]Line, (len(lines)+count-1)/count)
	for i, line := range lines {
		rows[i%len(rows)] = append(rows[i%len(rows)], line)
	}
	return Table(2, rows...)
}

// Widest returns the width of the widest line.
func Widest(lines []Line) (width int) {
	for _, line := range lines {
		width = max(width, line.Width())
	}
	return width
}

// Bar shows a share from 0 to 1 as the filled part of a width.
func Bar(share float64, width int, filled, empty canvas.Style) Line {
	n := min(max(int(share*float64(width)+0.5), 0), width)
	return Line{{strings.Repeat("━", n), filled}, {strings.Repeat("─", width-n), empty}}
}
