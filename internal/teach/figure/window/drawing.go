package figure

import (
	"image"
	"image/color"
	"math"
)

// A drawing's coordinates are those of a 16:9 slide of this size.
const (
	slideWidth  = 1600
	slideHeight = 900
)

// drawing is one frame. Its boxes are painted in order, and then its texts.
type drawing struct {
	boxes []box
	texts []text
}

// box is a rectangle, with a border that straddles its edge. A zero fill paints nothing.
type box struct {
	image.Rectangle
	fill, stroke color.RGBA
	border       int
	dashed       bool
}

// dash is the length of a dashed border's strokes and gaps.
const dash = 5

// text is one line, whose baseline starts at a point or is centred on it.
type text struct {
	at image.Point
	style
	centred bool
	runs    []run
}

type style struct {
	size int
	bold bool
}

// run is a stretch of text in one colour.
type run struct {
	words  string
	colour color.RGBA
}

// theme takes its hues from Okabe and Ito's palette, which colour-blind readers can tell apart.
type theme struct {
	paper, ink, muted     color.RGBA
	input, kernel, output color.RGBA // of cells
	x, w, y               color.RGBA // of the same tensors' names and numbers
}

var (
	light = theme{
		paper: rgb(0xffffff), ink: rgb(0x1b1f27), muted: rgb(0x626a77),
		input: rgb(0x2b8fd0), kernel: rgb(0xf0a818), output: rgb(0x009e73),
		x: rgb(0x0067a3), w: rgb(0xa85a00), y: rgb(0x007555),
	}
	dark = theme{
		paper: rgb(0x14171d), ink: rgb(0xf2f4f7), muted: rgb(0xa0a8b5),
		input: rgb(0x2b8fd0), kernel: rgb(0xc98600), output: rgb(0x009e73),
		x: rgb(0x6cc0f0), w: rgb(0xf0b030), y: rgb(0x3fd0a5),
	}
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

// tint mixes a share of a hue into the paper.
func (t theme) tint(hue color.RGBA, share float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a)*(1-share) + float64(b)*share)) }
	return color.RGBA{mix(t.paper.R, hue.R), mix(t.paper.G, hue.G), mix(t.paper.B, hue.B), 0xff}
}
