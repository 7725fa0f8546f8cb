package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// maxWritten is the most terms of one channel that a sum writes out.
const maxWritten = 128

func (b *board) styled(line explain.Line) widget.Line { return widget.Styled(b.theme, line) }

func (b *board) explainSum(room image.Point) []widget.Line {
	lines, _ := b.fitSum(room, maxWritten)
	return lines
}

// fitSum writes out the traced cell in the fullest form that fits: every channel
// or the one in sight, its terms shaped like the window or run together.
func (b *board) fitSum(room image.Point, most int) (lines []widget.Line, fits bool) {
	count := b.scene.Depths(b.cursor())
	depths := []int{min(b.depth, count-1)}
	if count > 1 && count <= room.Y {
		depths = slices.Insert(depths, 0, explain.Every)
	}
	for _, depth := range depths {
		sum := b.trace.Sum(explain.Selection{Depth: depth, Most: most, Current: b.current()})
		for _, shaped := range []bool{true, false} {
			lines = append(b.steps(sum.Before, room), b.terms(sum, shaped, room.X)...)
			lines = append(lines, b.steps(sum.After, under(room, lines))...)
			if len(lines) <= room.Y && widget.Widest(lines) <= room.X {
				return lines, true
			}
		}
	}
	return lines, false
}

// terms lays out the blocks of a sum, and ends with its total.
func (b *board) terms(sum explain.Sum, shaped bool, width int) (lines []widget.Line) {
	if sum.Blocks == nil {
		return nil
	}
	var rows [][]widget.Line
	for n, block := range sum.Blocks {
		opening := sum.Opening
		if n > 0 {
			opening = nil
		} else if opening != nil && block.Label != nil {
			opening = slices.Insert(opening, 0, explain.Run{Text: " "})
		}
		label := b.styled(slices.Concat(sum.Name, block.Label, opening))
		for i, terms := range block.Rows {
			var row []widget.Line
			if label != nil && i == 0 {
				row = append(row, label)
			} else if label != nil && shaped {
				row = append(row, nil)
			}
			for j, term := range terms {
				if rows == nil && j == 0 && sum.Opening == nil {
					term = slices.Insert(term, 0, explain.Run{Text: "  "}) // in place of a sign
				}
				row = append(row, b.styled(term))
			}
			if i > 0 && !shaped {
				rows, row = rows[:len(rows)-1], append(rows[len(rows)-1], row...)
			}
			rows = append(rows, row)
		}
	}
	if shaped {
		lines = widget.Table(1, rows...)
	} else {
		for _, row := range rows {
			lines = append(lines, widget.Flow(width, 1, row...)...)
		}
	}
	last := len(lines) - 1
	return append(lines[:last], widget.Flow(width, 0, lines[last], b.styled(sum.Total))...)
}

// steps lays out steps: a line each, or side by side if room is short.
func (b *board) steps(steps []explain.Step, room image.Point) []widget.Line {
	var rows [][]widget.Line
	var items []widget.Line
	for _, step := range steps {
		name, formula := b.styled(step.Name), b.styled(step.Formula)
		rows = append(rows, []widget.Line{name, formula})
		items = append(items, slices.Concat(name, widget.Line{{Text: " "}}, formula))
	}
	if len(steps) <= room.Y {
		return widget.Table(2, rows...)
	}
	return widget.Flow(room.X, 3, items...)
}
