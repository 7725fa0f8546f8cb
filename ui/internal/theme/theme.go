// Package theme names the explorer's styles by what they mean. Opposites are
// blue and orange, which colour-blind people can tell apart, and every meaning
// also has a character of its own.
package theme

import (
	"image/color"
	"math"

	"charm.land/lipgloss/v2"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
)

// Theme is the styles for one kind of terminal.
type Theme struct {
	// Shades says that half blocks of graded colour can draw a picture. If not, a ramp of characters must.
	Shades bool

	Text, Strong, Muted, Faint canvas.Style
	Border, Focus              canvas.Style // a panel's frame, without and with the keyboard
	Key                        canvas.Style // a key to press
	Note                       canvas.Style // what a framework does otherwise
	Good, Warning, Bad         canvas.Style
	Selected                   canvas.Style // the open tab, the chosen setting, the explained cell
	Live, Wrong                canvas.Style // cells: set in a mask, different from ref

	negative, positive   []canvas.Style // from zero to the largest magnitude
	linkCells, linkTexts []canvas.Style
}

const (
	linkCount = 9
	levels    = 8 // of shade; a few keep a frame's distinct styles few
)

// fills are the link colours as backgrounds, for dark text on any terminal.
var fills = [linkCount]uint32{0x7cc4f5, 0x9ab0ff, 0xc9a9f5, 0x6fd6bd, 0xa9dc8a, 0xe8e27a, 0xf7c06a, 0xf79f7a, 0xf2a0c8}

var onFill = canvas.RGB(0x101216)

// trueColor returns the theme for a terminal that shows any colour.
func trueColor(light bool) *Theme {
	pick := func(onDark, onLight uint32) canvas.Color {
		if light {
			return canvas.RGB(onLight)
		}
		return canvas.RGB(onDark)
	}
	paper, ink := pick(0x1f232b, 0xf1f3f6), pick(0xe2e7f0, 0x20242c)
	accent := pick(0x6cb8f0, 0x0b62a8)
	t := &Theme{
		Strong:   canvas.Style{Bold: true},
		Muted:    canvas.Style{FG: pick(0x9aa4b5, 0x566070)},
		Faint:    canvas.Style{FG: pick(0x6b7486, 0x8a93a1)},
		Border:   canvas.Style{FG: pick(0x4a5263, 0xaab2bf)},
		Focus:    canvas.Style{FG: accent, Bold: true},
		Key:      canvas.Style{FG: pick(0xf0b850, 0x9a5b00), Bold: true},
		Note:     canvas.Style{FG: pick(0xc9a9f5, 0x6a3fb0)},
		Good:     canvas.Style{FG: pick(0x5fd0b0, 0x00775c)},
		Warning:  canvas.Style{FG: pick(0xf0b850, 0x9a5b00)},
		Bad:      canvas.Style{FG: pick(0xff8660, 0xc03a00), Bold: true},
		Selected: canvas.Style{FG: accent, Bold: true, Reverse: true},
		Live:     canvas.Style{FG: pick(0xe4fff7, 0x00382b), BG: pick(0x1d7562, 0x9fe3d0)},
		Wrong:    canvas.Style{FG: canvas.RGB(0xffffff), BG: canvas.RGB(0xc03a00), Bold: true},

		negative: shaded(ink, blend(levels+1, paper, pick(0x8f5220, 0xf5bc84))...),
		positive: shaded(ink, blend(levels+1, paper, pick(0x27578a, 0x9cc6ee))...),
	}
	for _, fill := range fills {
		text := canvas.RGB(fill)
		t.linkCells = append(t.linkCells, canvas.Style{FG: onFill, BG: text, Bold: true})
		if light {
			text = blend(3, text, onFill)[1]
		}
		t.linkTexts = append(t.linkTexts, canvas.Style{FG: text})
	}
	return t
}

func shaded(ink canvas.Color, backgrounds ...canvas.Color) (styles []canvas.Style) {
	for _, background := range backgrounds {
		styles = append(styles, canvas.Style{FG: ink, BG: background})
	}
	return styles
}

// blend returns colours in perceptually even steps, both ends included.
func blend(steps int, from, to canvas.Color) (colors []canvas.Color) {
	for _, c := range lipgloss.Blend1D(steps, from, to) {
		rgb := color.RGBAModel.Convert(c).(color.RGBA)
		colors = append(colors, canvas.RGB(uint32(rgb.R)<<16|uint32(rgb.G)<<8|uint32(rgb.B)))
	}
	return colors
}

// Value shades a cell by its share of the largest magnitude, from −1 to 1.
func (t *Theme) Value(share float64) canvas.Style {
	if math.IsNaN(share) {
		return t.Warning
	}
	shades := t.positive
	if share < 0 {
		shades = t.negative
	}
	return shades[int(math.Ceil(min(math.Abs(share), 1)*float64(len(shades)-1)))]
}

// LinkCell fills the cells that belong together, such as a tap and its weight.
func (t *Theme) LinkCell(i int) canvas.Style { return t.linkCells[i%len(t.linkCells)] }

// LinkText is LinkCell's colour for text.
func (t *Theme) LinkText(i int) canvas.Style { return t.linkTexts[i%len(t.linkTexts)] }
