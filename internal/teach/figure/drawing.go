package figure

import (
	"image"
	"image/color"
)

// A drawing's coordinates are those of a 16:9 slide of this size.
const (
	slideWidth  = 1600
	slideHeight = 900
)

// drawing is one frame. Its boxes are painted in order, then its strokes, and then its texts.
type drawing struct {
	boxes   []box
	strokes []stroke
	texts   []text
}

// stroke is a straight line with round ends. One of no length is a dot.
type stroke struct {
	from, to image.Point
	colour   color.RGBA
	width    int
}

// box is a rectangle, with a border that straddles its edge. A zero fill paints nothing.
type box struct {
	image.Rectangle
	fill, stroke color.RGBA
	border       int
	dashed       bool
	picture      *image.RGBA // stretched over it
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

// leading is the distance between lines.
func (s style) leading() int { return s.size * 14 / 10 }

// baseline returns that of a line whose digits are centred on a height.
func (s style) baseline(middle int) int { return middle + s.size*36/100 }

// run is a stretch of text in one colour, and perhaps on another.
type run struct {
	words        string
	colour, fill color.RGBA
}

func plain(words string, colour color.RGBA) run { return run{words: words, colour: colour} }
