package alive

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"

	"golang.org/x/image/draw"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// photoOf turns a picture's tensor, which is one plane or has three colours, back into a picture.
func photoOf(t ops.AnyTensor, layout ops.Layout) image.Image {
	shape := t.Spec().Shape
	size, colours := []int(shape), 1
	if len(shape) == 4 {
		_, colours, size = spatial.Split(shape, layout)
	}
	pixelStep, colourStep := 1, size[0]*size[1]
	if layout == ops.NHWC {
		pixelStep, colourStep = colours, 1
	}
	divisor := 1.0
	for offset := range shape.Len() {
		if t.Float(offset) > math.MaxUint8 { // It has 16 bits.
			divisor = math.MaxUint16 / math.MaxUint8
		}
	}
	photo := image.NewRGBA(image.Rect(0, 0, size[1], size[0]))
	for pixel := range size[0] * size[1] {
		sample := func(c int) uint8 { return uint8(t.Float(pixel*pixelStep+c%colours*colourStep) / divisor) }
		photo.SetRGBA(pixel%size[1], pixel/size[1], color.RGBA{sample(0), sample(1), sample(2), math.MaxUint8})
	}
	return photo
}

// fitPhotos scales each input's photo to that input's rows and columns. An input of three maps
// that came as numbers is taken for a picture too.
func (n *Network) fitPhotos(photos map[string]image.Image) {
	n.pictures = map[*graph.Value]image.Image{}
	for _, l := range n.Levels[:len(n.graph.Inputs)] {
		t := n.store.given[l.value]
		if t == nil {
			continue
		}
		switch p, photo := planesOf(t, l.placement.Axes), photos[l.value.Name]; {
		case p.form != pictures || p.axes[0] >= 0:
		case photo != nil:
			fitted := image.NewRGBA(p.bounds())
			draw.BiLinear.Scale(fitted, fitted.Rect, photo, photo.Bounds(), draw.Src, nil)
			n.pictures[l.value] = fitted
		case len(p.maps) == 3 && p.shape[0] == 1:
			n.pictures[l.value] = tinted(p)
		}
	}
}

// tinted shows three maps as red, green and blue, stretched over their common range.
func tinted(m *planes) image.Image {
	picture := image.NewRGBA(m.bounds())
	s := m.valueRange()
	for y := range m.rows {
		for x := range m.columns {
			sample := func(c int) uint8 {
				offset, _ := m.offset(c, image.Pt(x, y))
				if share := (m.value(offset) - s.Low) / (s.High - s.Low); share > 0 {
					return uint8(math.MaxUint8 * min(share, 1))
				}
				return 0
			}
			picture.SetRGBA(x, y, color.RGBA{sample(0), sample(1), sample(2), math.MaxUint8})
		}
	}
	return picture
}

// patch is the part of an input that a cell depends on: from first to last, in depth, rows and columns.
type patch struct {
	first, last [3]int
	overhangs   bool // it reaches into padding
}

// patchOf traces the cell of a level at an index. The patch is cut to the input, and may be left empty by that.
func (n *Network) patchOf(l Level, index []int) (p patch) {
	input := n.Levels[l.source]
	for i, axis := range input.placement.Axes {
		if axis < 0 {
			continue
		}
		cell, length := 0, float64(input.Shape[axis])
		if along := l.placement.Axes[i]; along >= 0 {
			cell = index[along]
		}
		first, last := l.placement.Span(i, cell)
		p.overhangs = p.overhangs || first < 0 || last >= length
		p.first[i], p.last[i] = int(min(max(first, 0), length)), int(max(min(last, length-1), -1))
	}
	return p
}

// describe says which of an input's cells the patch has.
func (p patch) describe(input Level) string {
	var spans []string
	for i, name := range []string{"slices", "rows", "columns"} {
		switch {
		case input.placement.Axes[i] < 0:
		case p.last[i] < p.first[i]:
			return "only padding"
		case input.placement.Axes[1] < 0:
			spans = append(spans, fmt.Sprintf("cells %d-%d", p.first[i], p.last[i]))
		default:
			spans = append(spans, fmt.Sprintf("%s %d-%d", name, p.first[i], p.last[i]))
		}
	}
	text := strings.Join(spans, ", ") + " of the input"
	if p.overhangs {
		text += ", and padding"
	}
	return text
}
