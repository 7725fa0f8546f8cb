package view

import (
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

const modesGuide = "One input, padded in all five modes. The input stands between the bars, " +
	"and a border cell has the colour of its source."

func (v *pad) Keys() keys.Table {
	open := v.coverKey("V", "all modes", "all five modes at once", cover{v.drawModes, modesGuide})
	return slices.Insert(v.board.Keys(), 1, open)
}

// drawModes fills five of six tiles with a mode each, and the last with the selected cell in each.
func (v *pad) drawModes(c canvas.Canvas, focused bool) {
	t := v.theme
	framed := c.Height()/2 >= min(v.output.Size.Y, 10)+2
	tile := func(i int, panel widget.Panel) canvas.Canvas {
		left, right := i%3*c.Width()/3, (i%3+1)*c.Width()/3
		top, bottom := i/3*(c.Height()+1)/2, min((i/3+1)*(c.Height()+1)/2, c.Height())
		box := c.Sub(left, top, right-left, bottom-top)
		if framed {
			return panel.Draw(box, t)
		}
		// On a low screen a frame's upper edge alone heads the tile.
		panel.Draw(box, t)
		inside := box.Sub(0, 1, box.Width(), box.Height()-1)
		inside.Fill(t.Text)
		return inside
	}
	var rows [][]widget.Line
	for i, mode := range param.Through(ops.PadWrap) {
		rule, sample, _ := strings.Cut(padRules[mode], ": ")
		panel := widget.Panel{Title: mode.String(), Focused: focused && mode == v.scene.PadMode}
		if framed {
			panel.Corner = widget.Text(t.Text, "%s", sample)
			if len(rule)+4 <= c.Width()/3 {
				panel.Foot = widget.Text(t.Muted, "%s", rule)
			}
		}
		v.drawMode(tile(i, panel), mode)
		cell, origin := v.cellUnder(mode, v.at), "the value"
		if source, copied, _ := v.scene.Origin(mode, v.at); copied {
			origin = "x" + words.List(source)
		}
		rows = append(rows, []widget.Line{
			widget.Text(t.Text, "%v", mode), widget.Text(t.Strong, "%*s", v.modeTextWidth(), cell.Text),
			widget.Text(t.Muted, "%s", origin),
		})
	}
	last := tile(len(rows), widget.Panel{Title: v.outputName(), Subtitle: "in each mode"})
	lines := withGuide(t, widget.Table(1, rows...), modesGuide, last.Width()-2, last.Height())
	widget.DrawLines(last, 1, max(last.Height()-len(lines), 0)/2, lines)
}

func (v *pad) constantText() string { return explain.Number(v.scene.Case.Op.(*ops.Pad).Value, 4) }

func (v *pad) modeTextWidth() int { return max(v.input.tensor.Width, len(v.constantText())) }

// cellUnder returns an output cell as another mode would fill it.
func (v *pad) cellUnder(mode ops.PadMode, at []int) widget.Cell {
	t, input := v.theme, v.input.tensor
	source, copied, border := v.scene.Origin(mode, at)
	switch {
	case !copied && mode == ops.PadConstant:
		return widget.Cell{Text: v.constantText(), Style: t.Faint}
	case !copied: // Cropping has left nothing to copy.
		return widget.Cell{Text: "?", Style: t.Faint}
	case border:
		return widget.Cell{Text: input.Text(input.Offset(source...)), Style: t.LinkText(padLink(source))}
	}
	return widget.Cell{Text: input.Text(input.Offset(source...)), Style: t.LinkCell(padLink(source))}
}

// drawMode shows the cells around the selected one. Neighbours share the
// column between them, which a Grid's do not, so that three modes fit 80 columns.
func (v *pad) drawMode(c canvas.Canvas, mode ops.PadMode) {
	t, size, cursor, textWidth := v.theme, v.output.Size, explain.LastTwo(v.at, 0), v.modeTextWidth()
	zoom := min(max(min(c.Height()/size.Y-1, ((c.Width()-1)/size.X-textWidth-1)/2), 0), 2)
	pitch := image.Pt(textWidth+1+2*zoom, 1+zoom)
	count := image.Pt(min(max((c.Width()-1)/pitch.X, 1), size.X), min(max(c.Height()/pitch.Y, 1), size.Y))
	first := image.Pt(min(max(cursor.X-count.X/2, 0), size.X-count.X), min(max(cursor.Y-count.Y/2, 0), size.Y-count.Y))
	corner := image.Pt(max(c.Width()-count.X*pitch.X-1, 0)/2, max(c.Height()-count.Y*pitch.Y, 0)/2)
	for y := range count.Y {
		wasInside := false
		for x := range count.X + 1 {
			at, left, top := first.Add(image.Pt(x, y)), corner.X+x*pitch.X, corner.Y+y*pitch.Y
			index, inside, middle := explain.WithLastTwo(v.at, at), false, top+zoom/2
			if x < count.X {
				_, _, border := v.scene.Origin(mode, index)
				cell := v.cellUnder(mode, index)
				inside = !border
				if at == cursor {
					cell.Style = t.Selected
				}
				c.Sub(left+1, top, pitch.X-1, pitch.Y).Fill(cell.Style)
				c.Write(left+pitch.X-zoom-canvas.TextWidth(cell.Text), middle, cell.Text, cell.Style)
			}
			for line := range pitch.Y {
				if inside != wasInside && (x > 0 || first.X == 0) && (x < count.X || at.X == size.X) {
					c.Set(left, top+line, '│', t.Muted)
				}
			}
			wasInside = inside
			if at == cursor {
				c.Set(left, middle, '▸', t.Focus)
			}
		}
	}
	if count != size {
		widget.Text(t.Key, "…").DrawRight(c, c.Height()-1)
	}
}
