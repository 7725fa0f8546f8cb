package view

import (
	"image"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// DrawQuestion shows every term of a sum: the input and the kernel of each
// channel that it reads. It says so if they do not fit.
func (w *window) DrawQuestion(c canvas.Canvas, predict string) {
	if predict != lesson.Value {
		w.board.DrawQuestion(c, predict)
		return
	}
	_, count := w.scene.Reads(w.at)
	shown := 1
	if count > 1 {
		shown = w.drawEachChannel(c, count)
	} else {
		w.board.DrawQuestion(c, predict)
	}
	t := w.theme
	wholeKernel := w.kernel.tensor == nil || w.kernel.Visible().Size() == w.kernel.Size
	switch {
	case shown < count:
		widget.Text(t.Warning, " Only %d of the %d channels fit; { and } show the others. ", shown, count).
			Draw(c, 1, c.Height()-1)
	case !wholeKernel || !w.input.Keep.Intersect(image.Rectangle{Max: w.input.Size}).In(w.input.Visible()):
		widget.Text(t.Warning, " Not all of the window fits; enlarge the terminal. ").Draw(c, 1, c.Height()-1)
	}
}

// drawEachChannel fills a grid of boxes: one for each channel, and a last one
// for the other panes. It returns how many channels had room.
func (w *window) drawEachChannel(c canvas.Canvas, count int) (shown int) {
	panes := w.questionPanes(lesson.Value)
	pair, others := panes[:2], panes[2:]
	grid := w.channelGrid(image.Pt(c.Width(), c.Height()), count+1)
	box := func(i int) canvas.Canvas {
		x, y := i%grid.X, i/grid.X
		left, top := x*c.Width()/grid.X, y*c.Height()/grid.Y
		return c.Sub(left, top, (x+1)*c.Width()/grid.X-left, (y+1)*c.Height()/grid.Y-top)
	}
	shown, depth := min(count, grid.X*grid.Y-1), w.depth
	for i := range shown {
		w.depth = (depth + i) % count
		w.arrange()
		for _, p := range pair {
			p.subtitle, p.foot = "", widget.Text(w.theme.Muted, "channel %d", w.channel())
		}
		w.drawFitted(box(i), pair)
	}
	w.drawFitted(box(shown), others)
	w.depth = depth
	w.refresh()
	return shown
}

// channelGrid returns the columns and rows for some boxes: as few rows as show
// whole inputs, or else as many boxes as show the window. There are at least two.
func (w *window) channelGrid(room image.Point, boxes int) (grid image.Point) {
	const labelledFrom = 6 // the lines of a grid from which it numbers its columns
	window := w.input
	window.Size = w.input.Keep.Size()
	least := wants([][]*pane{{&window, &w.kernel}}, 0)
	if least.Y-3 < labelledFrom {
		least.Y--
	}
	for _, input := range []*pane{&w.input, &window} {
		width := max(input.Wants(0).X+3, narrowestBox) + max(w.kernel.Wants(0).X+2, narrowestBox)
		grid.X = min(max(room.X/width, 1), boxes)
		grid.Y = (boxes + grid.X - 1) / grid.X
		if grid.Y*least.Y <= room.Y {
			grid.X = (boxes + grid.Y - 1) / grid.Y
			return grid
		}
	}
	return image.Pt(grid.X, max(room.Y/least.Y, 3-grid.X, 1))
}
