package figure

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// scale turns values into shades. It diverges from zero if low is negative.
type scale struct {
	low, high float64
	counts    bool
}

func scaleOf(g *diagram.Grid) scale {
	if g.Low < 0 {
		return scale{low: -g.Magnitude(), high: g.Magnitude()}
	}
	if g.Role == diagram.Counts {
		return scale{0, g.High, true}
	}
	return scale{low: g.Low, high: g.High}
}

// share ranks a value from 0 to 1, or on a diverging scale from −1, in few enough levels for a GIF's palette.
func (s scale) share(v float64) float64 {
	const levels = 48
	share := max((v-s.low)/(s.high-s.low), 0)
	if s.low < 0 {
		share = math.Copysign(math.Pow(math.Abs(v/s.high), 0.7), v) // so that weak edges show
	}
	if math.IsNaN(share) {
		return 0
	}
	return math.Round(min(max(share, -1), 1)*levels) / levels
}

// heat returns the shade of a value.
func (t theme) heat(s scale, v float64) color.RGBA {
	switch share := s.share(v); {
	case math.IsNaN(v):
		return notANumber
	case share < 0:
		return t.tint(t.negative, -share)
	case s.low < 0 || s.counts:
		return t.tint(t.positive, share)
	default:
		return mix(black, white, share)
	}
}

// paintPicture draws a grid with a pixel for each cell, or for as many as the slide has room for.
func (l *layout) paintPicture(d *drawing, g placed) {
	r, cells := g.place(g.Bounds), g.Bounds.Size()
	if r.Empty() {
		return
	}
	size := image.Pt(min(cells.X, r.Dx()), min(cells.Y, r.Dy()))
	m := image.NewRGBA(image.Rectangle{Max: size})
	for p := range diagram.Points(m.Rect) {
		block := g.Block(p, size)
		var c diagram.Cell
		if g.Cell != nil {
			c = g.Cell(block.Min)
		}
		if g.Shade != nil {
			c.Value = g.Shade(block)
		}
		m.SetRGBA(p.X, p.Y, l.theme.fillOf(g, block.Min, c))
	}
	d.boxes = append(d.boxes, box{Rectangle: r, picture: m, stroke: l.theme.tint(l.theme.muted, 0.6), border: 1})
	if g.ID != "" && g.ID == l.cursor.Grid && l.cursor.At.In(g.Bounds) && g.Cell != nil &&
		g.Cell(l.cursor.At).Mark == diagram.Selected {
		d.boxes = append(d.boxes, l.outline(g.place(explain.Unit(l.cursor.At)), g)...)
	}
}

// legend explains a scale.
type legend struct {
	scale
	titles []string // of the grids that have it
}

func (f *figure) addLegend(g *diagram.Grid) {
	s := scaleOf(g)
	i := slices.IndexFunc(f.legends, func(l legend) bool { return l.scale == s })
	switch {
	case !(s.low < s.high):
	case i < 0:
		f.legends = append(f.legends, legend{s, []string{g.Title}})
	case !slices.Contains(f.legends[i].titles, g.Title):
		f.legends[i].titles = append(f.legends[i].titles, g.Title)
	}
}

// paintLegends draws a bar for each scale, along a line. If they are many, one bar stands for all of a kind.
func (f *figure) paintLegends(d *drawing, middle int) {
	const most, barWidth, gap = 4, 150, 10
	s, x := style{size: 20}, margin
	label := func(words string) {
		r := plain(typeset(words), f.theme.muted)
		f.fonts.write(d, image.Pt(x, middle), s, r)
		x += f.fonts.width(s, r) + gap
	}
	bar := func(before string, sc scale, after string) {
		label(before)
		m := image.NewRGBA(image.Rect(0, 0, barWidth, 1))
		for i := range barWidth {
			share := float64(i) / (barWidth - 1)
			m.SetRGBA(i, 0, f.theme.heat(sc, sc.low*(1-share)+sc.high*share))
		}
		r := image.Rect(x, middle-9, x+barWidth, middle+9)
		d.boxes = append(d.boxes, box{Rectangle: r, picture: m, stroke: f.theme.muted, border: 1})
		x += barWidth + gap
		label(after)
		x += 3 * gap
	}
	if len(f.legends) <= most {
		for _, l := range f.legends {
			title := strings.Join(l.titles, ", ")
			if !slices.Contains(l.titles, "") && len(f.legends) > 1 && len(title) <= 60/len(f.legends) {
				label(title + ":")
			}
			bar(explain.Number(l.low, 3), l.scale, explain.Number(l.high, 3))
		}
		return
	}
	label("Each map has its own scale:")
	if slices.ContainsFunc(f.legends, func(l legend) bool { return l.low < 0 }) {
		bar("negative", scale{low: -1, high: 1}, "positive")
	}
	if slices.ContainsFunc(f.legends, func(l legend) bool { return l.low >= 0 && !l.counts }) {
		bar("least", scale{high: 1}, "greatest")
	}
	if slices.ContainsFunc(f.legends, func(l legend) bool { return l.counts }) {
		bar("0", scale{0, 1, true}, "most")
	}
}
