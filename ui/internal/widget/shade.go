package widget

import (
	"image"
	"math"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

// pixel is how a block of cells looks.
type pixel struct {
	color canvas.Color
	char  rune
	// weight is how far it stands out. The heavier of two gives a character its look.
	weight float64
}

// shading is the pixels of some blocks, in rows, and the range of their colours.
type shading struct {
	pixels []pixel
	reach  float64 // the magnitude at full colour
	signed bool
}

// shade colours each block by its extremes, since a mean would wash out thin
// lines. Of signed values the larger shows.
func shade(t *theme.Theme, blocks image.Rectangle, side int, extremes Extremes) shading {
	const everything = 1 << 30
	ranges := make([][2]float64, 0, blocks.Dx()*blocks.Dy())
	var s shading
	include := func(lo, hi float64) {
		s.signed = s.signed || lo < 0
		for _, v := range [2]float64{math.Abs(lo), math.Abs(hi)} {
			if v > s.reach && !math.IsInf(v, 0) {
				s.reach = v
			}
		}
	}
	// The whole plane sets the range, unless a NaN or an infinity hides it.
	include(extremes(image.Rect(0, 0, everything, everything)))
	for y := blocks.Min.Y; y < blocks.Max.Y; y++ {
		for x := blocks.Min.X; x < blocks.Max.X; x++ {
			lo, hi := extremes(scaled(explain.Unit(image.Pt(x, y)), side))
			ranges = append(ranges, [2]float64{lo, hi})
			include(lo, hi)
		}
	}
	s.pixels = make([]pixel, len(ranges))
	for i, r := range ranges {
		if r[0] > r[1] {
			s.pixels[i] = pixel{color: t.Border.FG, char: '·'}
			continue
		}
		value, weight := r[1], max(r[1], -r[0])
		if !s.signed {
			value, weight = grey(ranges, i, blocks.Dx())
		} else if -r[0] > r[1] {
			value = r[0]
		}
		color, char := t.Heat(value/max(s.reach, math.SmallestNonzeroFloat64), s.signed)
		s.pixels[i] = pixel{color, char, weight}
	}
	return s
}

// grey returns the middle of range i, moved up to its top as far as the block is
// a ridge between two opposite neighbours, and down as far as it is a valley.
// So a step stays smooth, and a thin line keeps its full contrast.
func grey(ranges [][2]float64, i, width int) (value, weight float64) {
	lo, hi, column := ranges[i][0], ranges[i][1], i%width
	ridge, valley := 0.0, 0.0
	for _, pair := range [2][2]int{{i - width, i + width}, {i - min(column, 1), i + min(width-1-column, 1)}} {
		if pair[0] < 0 || pair[1] >= len(ranges) {
			continue
		}
		a, b := ranges[pair[0]], ranges[pair[1]]
		if above := hi - max(a[1], b[1]); above > ridge && above < math.Inf(1) {
			ridge = above
		}
		if below := min(a[0], b[0]) - lo; below > valley && below < math.Inf(1) {
			valley = below
		}
	}
	return min(max((lo+hi+ridge-valley)/2, lo), hi), max(ridge, valley)
}

// Legend shows the colours between the two ends of the range.
func Legend(t *theme.Theme, reach float64, signed bool) Line {
	const swatches = 5
	least := 0.0
	if signed {
		least = -1
	}
	line := Text(t.Muted, "%s ", explain.Number(least*reach, 4))
	for i := range swatches {
		color, char := t.Heat(least+(1-least)*float64(i)/(swatches-1), signed)
		cell := join(t, pixel{color: color, char: char}, pixel{color: color, char: char})
		line = line.Add(cell.Style, "%c", cell.Rune)
	}
	return line.Add(t.Muted, " %s", explain.Number(reach, 4))
}
