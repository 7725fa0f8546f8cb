package theme

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
)

// A heat map has the same colours on any terminal, as a photograph has.
var (
	greys    = blend(32, canvas.RGB(0x000000), canvas.RGB(0xffffff))
	heatUp   = blend(16, canvas.RGB(0x262626), canvas.RGB(0x6cc4ff))
	heatDown = blend(16, canvas.RGB(0x262626), canvas.RGB(0xff9a3c))
)

// Heat returns a pixel's colour, and the character that stands for it where
// there is no colour. A share runs from 0 to 1 in greys, or if signed from −1,
// orange, to 1, blue.
func (t *Theme) Heat(share float64, signed bool) (canvas.Color, rune) {
	colors, ramp := greys, " .:-=+*#%@"
	switch {
	case math.IsNaN(share):
		return canvas.RGB(0xe040c0), '?'
	case signed && share < 0:
		colors, ramp = heatDown, " ,-~="
	case signed:
		colors, ramp = heatUp, " .+*#"
	}
	share = min(math.Abs(share), 1)
	step := func(steps int) int { return int(math.Round(share * float64(steps-1))) }
	return colors[step(len(colors))], rune(ramp[step(len(ramp))])
}
