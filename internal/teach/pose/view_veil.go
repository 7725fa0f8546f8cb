package pose

import (
	"image"
	"strings"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// replaced returns a copy of a part, with each grid, text and sign changed.
func replaced(part diagram.Part, change func(diagram.Part) diagram.Part) diagram.Part {
	switch p := part.(type) {
	case diagram.Table:
		table := make(diagram.Table, len(p))
		for y, row := range p {
			for _, inner := range row {
				table[y] = append(table[y], replaced(inner, change))
			}
		}
		return table
	case diagram.Box:
		p.Part = replaced(p.Part, change)
		return p
	case *diagram.Grid:
		if p == nil {
			return nil
		}
	}
	return change(part)
}

// isResult reports whether a view's grid holds anything that is computed.
func (v view) isResult(g *diagram.Grid) bool {
	if !v.isGradient() {
		return g.Role == diagram.Output || g.Role == diagram.Counts
	}
	return g.ID == "" || strings.HasPrefix(g.ID, outputName)
}

// veil empties all that a view has computed, and asks for the cell under the cursor.
func (v view) veil(body diagram.Part, cursor diagram.Cursor) diagram.Part {
	var asked *diagram.Grid // A view may draw the sums first, and then the output.
	for g := range diagram.Grids(body) {
		if g.ID != "" && strings.HasSuffix(cursor.Grid, g.ID) && asksNumber(v.step) {
			asked = g
		}
	}
	// Marks pose a sum, but would answer which cell is copied, or which is the largest.
	keepsMarks := v.isWindowed() || v.isGradient() && v.isLinear()
	return replaced(body, func(part diagram.Part) diagram.Part {
		switch p := part.(type) {
		case diagram.Text:
			return blanked(p)
		case *diagram.Grid:
			if v.isResult(p) {
				return withoutNumbers(p, p == asked)
			}
			if !keepsMarks {
				return withoutMarks(p)
			}
		}
		return part
	})
}

// blanked keeps the labels of a text, and the room of its numbers.
func blanked(text diagram.Text) (blank diagram.Text) {
	for _, run := range text {
		isLabel := run.Meaning == explain.Name || run.Meaning == explain.Remark && !strings.Contains(run.Text, "[")
		if !isLabel {
			run = explain.Run{Text: strings.Repeat(" ", canvas.TextWidth(run.Text))}
		}
		blank = append(blank, run)
	}
	return blank
}

func withoutMarks(g *diagram.Grid) *diagram.Grid {
	bare := *g
	bare.Title, bare.Outlines, bare.Reserved = strings.TrimPrefix(g.Title, "largest "), nil, g
	bare.Cell = func(at image.Point) diagram.Cell {
		c := unmarked(g.Cell(at))
		if c.Kind == diagram.Absent {
			c.Kind = diagram.Own
		}
		return c
	}
	return &bare
}
