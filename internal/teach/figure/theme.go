package figure

import (
	"image/color"
	"math"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
)

// theme takes the hues of tensors from Okabe and Ito's palette, which colour-blind readers can tell apart.
type theme struct {
	paper, ink, muted  color.RGBA
	negative, positive color.RGBA                  // the ends of a diverging scale
	hues, names        map[diagram.Role]color.RGBA // of cells, and of text
	// forPrint tells cells with numbers apart by lightness: one that takes part is grey, and any other white.
	forPrint bool
}

var (
	light = theme{
		paper: rgb(0xffffff), ink: rgb(0x1b1f27), muted: rgb(0x626a77),
		negative: rgb(0xd55e00), positive: rgb(0x0b62b0),
		hues:  byRole(0x7b8494, 0x2b8fd0, 0xf0a818, 0x009e73),
		names: byRole(0x1b1f27, 0x0067a3, 0xa85a00, 0x007555),
	}
	dark = theme{
		paper: rgb(0x14171d), ink: rgb(0xf2f4f7), muted: rgb(0xa0a8b5),
		negative: rgb(0xff9a3c), positive: rgb(0x6cc4ff),
		hues:  byRole(0x7b8494, 0x2b8fd0, 0xc98600, 0x009e73),
		names: byRole(0xf2f4f7, 0x6cc0f0, 0xf0b030, 0x3fd0a5),
	}
	printed = theme{
		paper: white, ink: black, muted: rgb(0x404040), negative: light.negative, positive: light.positive,
		hues: light.hues, names: byRole(0, 0x004a75, 0x703c00, 0x005038), forPrint: true,
	}
	black, white = rgb(0), rgb(0xffffff)
	notANumber   = rgb(0xe040c0)
	attention    = rgb(0xe0103a) // outlines on pictures
)

func byRole(neutral, input, weights, output uint32) map[diagram.Role]color.RGBA {
	return map[diagram.Role]color.RGBA{
		diagram.Neutral: rgb(neutral), diagram.Input: rgb(input), diagram.Weights: rgb(weights),
		diagram.Output: rgb(output), diagram.Counts: rgb(input),
	}
}

// linkFills have the hues of the terminal's. Neighbours also differ in lightness, for colour-blind readers.
var linkFills = []uint32{0x6cc4f8, 0x7a8cf5, 0xe9d6ff, 0x2fb398, 0xc6f0a8, 0xf7ea48, 0xf5ab3c, 0xe87a55, 0xf9a8c4}

// linkFill is a background for dark text, on any paper.
func linkFill(link int) color.RGBA { return rgb(linkFills[max(link, 0)%len(linkFills)]) }

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

// mix goes a share of the way from one colour to another.
func mix(from, to color.RGBA, share float64) color.RGBA {
	between := func(a, b uint8) uint8 { return uint8(math.Round(float64(a)*(1-share) + float64(b)*share)) }
	return color.RGBA{between(from.R, to.R), between(from.G, to.G), between(from.B, to.B), 0xff}
}

// greyed makes a colour lighter or darker, until it prints as one light grey.
func greyed(c color.RGBA) color.RGBA {
	const grey = 200
	own := float64(color.GrayModel.Convert(c).(color.Gray).Y)
	if own > grey {
		return mix(c, black, 1-grey/own)
	}
	return mix(c, white, (grey-own)/(255-own))
}

// tint mixes a share of a hue into the paper.
func (t theme) tint(hue color.RGBA, share float64) color.RGBA { return mix(t.paper, hue, share) }

// inkOn returns the ink that reads best on a fill.
func inkOn(fill color.RGBA) color.RGBA {
	if color.GrayModel.Convert(fill).(color.Gray).Y < 125 {
		return dark.ink
	}
	return light.ink
}
