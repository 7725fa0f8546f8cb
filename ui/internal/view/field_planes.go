package view

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// pitches lists the sizes of a plane's cell on the screen, largest first.
var pitches = []image.Point{{8, 4}, {6, 3}, {4, 2}, {3, 1}, {2, 1}}

const leastPlaneWidth = 16 // of a frame, for its title

// drawPlanes shows every level if all fit, and else those that matter most.
func (v *Field) drawPlanes(c canvas.Canvas) {
	levels := v.levelsByInterest()
	for _, pitch := range pitches {
		widths, fits := map[int]int{}, true
		spare := c.Width()
		for _, level := range levels {
			size := v.net.Levels[level].Size
			widths[level] = max(size[1]*pitch.X+2, leastPlaneWidth)
			spare -= widths[level]
			fits = fits && size[0]*pitch.Y+2 <= c.Height() && spare >= 0
		}
		if fits {
			v.drawRow(c, levels, pitch, func(level int) int { return widths[level] + spare/len(levels) })
			return
		}
	}
	levels = levels[:min(len(levels), max(c.Width()/max(2*c.Height(), 26), 2))]
	v.drawRow(c, levels, pitches[0], func(int) int { return c.Width() / len(levels) })
}

// levelsByInterest lists the chosen level, both ends of the trace, and then the nearest.
func (v *Field) levelsByInterest() (levels []int) {
	last := len(v.net.Levels) - 1
	wanted := []int{v.level, 0}
	if !v.net.IsModel() || v.mode != field.Trace {
		if v.mode == field.Trace && v.origin > 0 {
			wanted = append(wanted, v.origin)
		} else {
			wanted = append(wanted, v.net.Deepest())
		}
		for distance := 1; distance <= last; distance++ {
			wanted = append(wanted, v.level-distance, v.level+distance)
		}
	}
	for _, level := range wanted {
		if level < 0 || level > last || slices.Contains(levels, level) {
			continue
		}
		if v.boxed || v.net.Levels[level].Untraced == "" {
			levels = append(levels, level)
		}
	}
	return levels
}

func (v *Field) drawRow(c canvas.Canvas, levels []int, largest image.Point, width func(level int) int) {
	t := v.theme
	slices.Sort(levels)
	for i, level := range levels {
		box := c
		if i < len(levels)-1 {
			box, c = c.SplitX(width(level))
		}
		p := picture{
			Paths: v.planes[level], theme: t, size: v.net.Levels[level].Size, centre: v.cursor(level),
			counts: v.mode.Counts(), cursor: level == v.level,
			most: max(v.planes[level].Max(), 1),
		}
		p.placed = &placement{level: level, frame: box.Bounds()}
		v.placements = append(v.placements, p.placed)
		if v.mode == field.Trace {
			p.cursor = level == v.origin
		}
		panel := widget.Panel{Title: "Input", Subtitle: p.size.String(), Focused: level == v.level && !v.inTable}
		if level > 0 {
			panel.Title = fmt.Sprint("Layer ", level)
		}
		inside := panel.Draw(box, t)
		if inside.Width() < 2 || inside.Height() < 1 {
			continue
		}
		fitting := slices.IndexFunc(pitches, func(pitch image.Point) bool {
			return pitch.X <= largest.X && p.size[1] <= inside.Width()/pitch.X && p.size[0] <= inside.Height()/pitch.Y
		})
		// A field that fits the frame cell by cell is shown so at first, since its cells can then be counted.
		first, last, found := v.planes[0].Bounds()
		countable := found && last[0]-first[0] < inside.Height() && 2*(last[1]-first[1]+1) <= inside.Width()
		switch {
		case fitting >= 0:
			p.drawCells(inside, pitches[fitting])
		case v.magnified != (v.mode == field.Trace && countable):
			first := p.drawCells(inside, pitches[len(pitches)-1])
			panel.Foot = widget.Text(t.Muted, "from %s ", words.List(first[:])).Add(t.Key, "z").Add(t.Muted, " all")
		default:
			panel.Foot = widget.Text(t.Muted, "scale 1:%d ", p.drawScaled(inside)).Add(t.Key, "z").Add(t.Muted, " zoom")
		}
		panel.Draw(box, t)
	}
}

// picture is a plane as it is drawn.
type picture struct {
	field.Paths
	theme  *theme.Theme
	size   ops.HW
	centre ops.HW // the cell to hold in sight
	cursor bool   // centre is selected
	counts bool
	most   float64    // the largest number
	placed *placement // filled in by drawing
}

// shade returns the character for a number above 0.
func (p picture) shade(n float64) rune {
	shades := []rune("░▒▓█")
	if share := n / p.most; share < 1 { // Paths that overflow give NaN.
		return shades[int(share*float64(len(shades)-1))]
	}
	return shades[len(shades)-1]
}

// drawCells shows as many cells around the centre as fit, and returns the first.
func (p picture) drawCells(c canvas.Canvas, pitch image.Point) (first ops.HW) {
	t := p.theme
	count := ops.HW{min(c.Height()/pitch.Y, p.size[0]), min(c.Width()/pitch.X, p.size[1])}
	for axis := range first {
		first[axis] = min(max(p.centre[axis]-count[axis]/2, 0), p.size[axis]-count[axis])
	}
	left, top := (c.Width()-count[1]*pitch.X)/2, (c.Height()-count[0]*pitch.Y)/2
	p.placed.cells = c.Sub(left, top, count[1]*pitch.X, count[0]*pitch.Y).Bounds()
	p.placed.first, p.placed.pitch, p.placed.scale = first, pitch, image.Pt(1, 1)
	for i := range count[0] {
		for j := range count[1] {
			at := ops.HW{first[0] + i, first[1] + j}
			box, n := c.Sub(left+j*pitch.X, top+i*pitch.Y, pitch.X, pitch.Y), p.At(at[0], at[1])
			text, style := "·", t.Faint
			switch {
			case n == 0:
			case !p.counts:
				text, style = "■", t.Value(n/p.most)
			case p.most < math.Pow10(pitch.X-1):
				text, style = strconv.Itoa(int(n)), t.Value(n/p.most)
			default:
				text, style = string([]rune{p.shade(n), p.shade(n)}), t.LinkText(0)
			}
			selected := p.cursor && at == p.centre
			if selected {
				style = t.Selected
				if canvas.TextWidth(text)+2 <= pitch.X {
					text = "▸" + text + "◂"
				} else {
					text = "▸" + string([]rune(text)[:1])
				}
			}
			if selected && p.counts && n >= 10 && canvas.TextWidth(text) == 2 {
				text = "▸◂" // The explanation has the number.
			}
			box.Fill(style)
			box.Write((pitch.X-canvas.TextWidth(text)+1)/2, (pitch.Y-1)/2, text, style)
		}
	}
	return first
}

// drawScaled shows the whole plane, and returns the cells a side of half a character.
func (p picture) drawScaled(c canvas.Canvas) (scale int) {
	t := p.theme
	scale = max((p.size[0]-1)/(2*c.Height()), (p.size[1]-1)/c.Width()) + 1
	rows, columns := (p.size[0]-1)/(2*scale)+1, (p.size[1]-1)/scale+1
	c = c.Sub((c.Width()-columns)/2, (c.Height()-rows)/2, columns, rows)
	p.placed.cells, p.placed.pitch, p.placed.scale = c.Bounds(), image.Pt(1, 1), image.Pt(scale, 2*scale)
	marked, sums := p.Set().Blocks(scale), field.Paths{}
	if p.counts {
		sums = p.Blocks(scale)
	}
	// cover returns the share of a block's cells that have a path, and their mean.
	cover := func(half, x int) (share, mean float64) {
		cells := max(float64(min(scale, p.size[0]-half*scale))*float64(min(scale, p.size[1]-x*scale)), 1)
		return marked.At(half, x) / cells, sums.At(half, x) / cells
	}
	for y := range rows {
		for x := range columns {
			upper, mean := cover(2*y, x)
			lower, _ := cover(2*y+1, x)
			r, style := '▒', t.LinkText(0)
			switch {
			case upper == 0 && lower == 0:
				r, style = '·', t.Faint
			case lower == 0:
				r = '▀'
			case upper == 0:
				r = '▄'
			case p.counts:
				r = p.shade(mean)
			case upper == 1 && lower == 1:
				r = '█'
			}
			c.Set(x, y, r, style)
		}
	}
	if p.cursor {
		c.Set(p.centre[1]/scale, p.centre[0]/(2*scale), '▸', t.Selected)
	}
	return scale
}
