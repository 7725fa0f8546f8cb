package view

import (
	"fmt"
	"image"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

const channelGuide = "A row is a filter, which makes one output channel; a column is an input channel. " +
	"■ is one plane of weights, and · is none."

// Keys adds those of the terms and the channels. The arrows, which come first, move in the open map.
func (w *window) Keys() keys.Table {
	bindings := append(w.board.Keys(), w.termKey(), w.ChannelKey())
	if !w.convolves() {
		return bindings
	}
	if w.cover != nil {
		bindings[0] = keys.Arrows("channel", "choose channels", func(dx, dy int) {
			_, count := w.scene.Reads(w.at)
			w.chooseDepth(min(max(min(w.depth, count-1)+dx, 0), count-1), count)
			w.stepAxes(1, 2, dy)
		})
	}
	open := w.coverKey("#", "channels", "map of the channels", cover{w.drawChannels, channelGuide})
	return slices.Insert(bindings, 1, open)
}

// channelFacts names the layer, and sets its cost beside that of a dense one,
// in which each filter reads all of the groups.
func (w *window) channelFacts(width int) []widget.Line {
	t, g := w.theme, w.scene.Geometry
	name, meaning := w.scene.Wiring()
	if g.Channels == 1 && g.Filters == 1 {
		meaning += " Press c for more."
	}
	rows := [][]widget.Line{{nil, widget.Text(t.Muted, "%10s", "this layer"), widget.Text(t.Muted, "%9s", "dense")}}
	for i, count := range []float64{float64(w.kernel.tensor.Shape.Len()), catalog.Work(w.scene.Case)} {
		rows = append(rows, []widget.Line{
			widget.Text(t.Muted, "%s", []string{"weights", "multiply-adds"}[i]),
			widget.Text(t.Strong, "%10s", amount(count)), widget.Text(t.Text, "%9s", amount(count*float64(g.Groups))),
		})
	}
	share := widget.Bar(1/float64(g.Groups), 12, t.Good, t.Border).Add(t.Text, " the full cost")
	if g.Groups > 1 {
		share = share[:2].Add(t.Strong, " 1/%d", g.Groups).Add(t.Text, " of the dense cost")
	}
	first, count := w.scene.Reads(w.at)
	reads := fmt.Sprint("channel ", first)
	if count > 1 {
		reads = fmt.Sprintf("channels %d to %d", first, first+count-1)
	}
	filter := widget.Text(t.Strong, "▸ Filter %d", w.at[1]).
		Add(t.Text, " makes output channel %d from input %s.", w.at[1], reads)
	return widget.Wrap(width, slices.Concat(
		[]widget.Line{widget.Text(t.Focus, "%s", name), widget.Text(t.Text, "%s", meaning), nil},
		widget.Table(2, rows...),
		[]widget.Line{share, nil, filter},
	)...)
}

func (w *window) drawChannels(c canvas.Canvas, focused bool) {
	t, g := w.theme, w.scene.Geometry
	panel := widget.Panel{Title: "Channels", Focused: focused}
	panel.Subtitle = fmt.Sprintf("%d in, %d out", g.Channels, g.Filters)
	inside := panel.Draw(c, t)
	left, right := inside.SplitX(inside.Width() - min(max(inside.Width()*9/20, 38), inside.Width()*2/3, 60))
	block := channelMap{g, image.Pt(w.channel(), w.at[1])}.draw(left.Sub(1, 0, left.Width()-3, left.Height()), t)
	panel.Foot = widget.Text(t.Muted, "■ weights  · none")
	if block != image.Pt(1, 1) {
		panel.Foot = widget.Text(t.Muted, "a cell is %s × %s  ■ all  ▒ some  · none",
			words.Plural(block.Y, "filter"), words.Plural(block.X, "channel"))
	}
	panel.Draw(c, t)
	lines := withGuide(t, w.channelFacts(right.Width()-1), channelGuide, right.Width()-1, right.Height())
	if len(lines) > right.Height() {
		lines = slices.DeleteFunc(lines, func(line widget.Line) bool { return len(line) == 0 })
	}
	widget.DrawLines(right, 0, max(right.Height()-len(lines), 0)/2, lines)
}

// channelMap is the matrix of filters by input channels. In every point X is
// the channel and Y the filter.
type channelMap struct {
	ops.Geometry
	selected image.Point
}

// joined reports whether some, and whether all, of a block's filters and channels share weights.
func (m channelMap) joined(block image.Rectangle) (some, all bool) {
	reads, makes := m.Channels/m.Groups, m.Filters/m.Groups
	top, bottom, left, right := block.Min.Y/makes, (block.Max.Y-1)/makes, block.Min.X/reads, (block.Max.X-1)/reads
	return top <= right && left <= bottom, top == bottom && left == right && top == left
}

// block returns the channels and filters that a cell must stand for, if so many
// cells are to hold them all. No cell straddles the edge of a group.
func (m channelMap) block(cells image.Point) image.Point {
	group := image.Pt(m.Channels/m.Groups, m.Filters/m.Groups)
	if fewest := min(cells.X, cells.Y); m.Groups > fewest {
		return group.Mul((m.Groups-1)/fewest + 1)
	}
	along := func(length, cells int) int {
		size := (length-1)/(cells/m.Groups) + 1
		for m.Groups > 1 && length%size != 0 {
			size++
		}
		return size
	}
	return image.Pt(along(group.X, cells.X), along(group.Y, cells.Y))
}

// draw shows the whole matrix, and returns the channels and filters that one cell stands for.
func (m channelMap) draw(c canvas.Canvas, t *theme.Theme) (block image.Point) {
	const header = 2 // lines: the axes' names, and the channels' numbers
	whole, gutter := image.Rect(0, 0, m.Channels, m.Filters), max(len(strconv.Itoa(m.Filters-1))+2, len("filter "))
	room := image.Pt(max(c.Width()-gutter, 1), max(c.Height()-header, 1))
	block = m.block(image.Pt(max(room.X/2, 1), room.Y))
	count := image.Pt((m.Channels-1)/block.X+1, (m.Filters-1)/block.Y+1)
	pitch := image.Pt(2, 1)
	for _, larger := range []image.Point{{3, 1}, {5, 2}, {7, 3}} {
		if count.X*larger.X <= room.X && count.Y*larger.Y <= room.Y {
			pitch = larger
		}
	}
	c = c.Sub(max(room.X-count.X*pitch.X, 0)/2, (room.Y-count.Y*pitch.Y)/2, c.Width(), c.Height())
	c.Write(0, 1, "filter", t.Muted)
	c.Write(min(gutter, c.Width()-len("input channel")), 0, "input channel", t.Muted)
	chosen := image.Pt(m.selected.X/block.X, m.selected.Y/block.Y)
	every := len(strconv.Itoa(m.Channels-1))/pitch.X + 1 // columns, so that their numbers stand apart
	for x := range count.X {
		left := gutter + x*pitch.X + (pitch.X-1)/2
		label, apart := strconv.Itoa(x*block.X), max(x-chosen.X, chosen.X-x) >= every
		if x == chosen.X {
			label = strconv.Itoa(m.selected.X)
			c.Write(min(left, c.Width()-len(label)), 1, label, t.Focus)
		} else if x%every == 0 && apart && left+len(label) <= c.Width() {
			c.Write(left, 1, label, t.Faint)
		}
	}
	for y := range count.Y {
		top, label := header+y*pitch.Y, widget.Text(t.Faint, "%*d", gutter-1, y*block.Y)
		if y == chosen.Y {
			label = widget.Text(t.Focus, "%*s", gutter-1, fmt.Sprint("▸", m.selected.Y))
		}
		label.Draw(c, 0, top+(pitch.Y-1)/2)
		for x := range count.X {
			cells := image.Rect(x*block.X, y*block.Y, (x+1)*block.X, (y+1)*block.Y).Intersect(whole)
			text, style := "·", t.Faint
			if some, all := m.joined(cells); some {
				// Steps of four give neighbouring groups colours far apart.
				group := cells.Min.Y / (m.Filters / m.Groups)
				text, style = "■", t.LinkCell(4*group+3)
				if !all {
					text, style = "▒", t.LinkText(3)
				}
				if y == chosen.Y && pitch.X > 2 {
					text = "[" + text + "]"
				}
				style.Underline = y == chosen.Y && pitch.X == 2
			}
			if image.Pt(x, y) == chosen {
				style = t.Selected
			}
			box := c.Sub(gutter+x*pitch.X, top, pitch.X, pitch.Y)
			box.Fill(style)
			box.Write((pitch.X-canvas.TextWidth(text))/2, (pitch.Y-1)/2, text, style)
		}
	}
	return block
}
