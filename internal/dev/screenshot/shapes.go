package main

import (
	"image"
	"image/color"
	"image/draw"
	"math"
)

// strokes are the characters that must join their neighbours, or that the font
// lacks: each a list of paths x0, y0, x1, y1, … in the pixels of a cell.
var strokes = map[rune][][]float64{
	'─': {{0, 12, 12, 12}},
	'│': {{6, 0, 6, 24}},
	'╭': {{12, 12, 10, 12, 7.2, 13.2, 6, 16, 6, 24}},
	'╮': {{0, 12, 2, 12, 4.8, 13.2, 6, 16, 6, 24}},
	'╰': {{12, 12, 10, 12, 7.2, 10.8, 6, 8, 6, 0}},
	'╯': {{0, 12, 2, 12, 4.8, 10.8, 6, 8, 6, 0}},
	'⌊': {{4, 3, 4, 21, 10, 21}},
	'⌋': {{8, 3, 8, 21, 2, 21}},
	'⌈': {{4, 21, 4, 3, 10, 3}},
	'⌉': {{8, 21, 8, 3, 2, 3}},
	'✓': {{1.5, 13, 4.5, 18, 10.5, 7}},
	'✗': {{2, 8, 10, 18}, {10, 8, 2, 18}},
	'▸': {{3, 9, 9, 12.5, 3, 16, 3, 9}, {4, 11, 6, 12.5, 4, 14}},
	'◂': {{9, 9, 3, 12.5, 9, 16, 9, 9}, {8, 11, 6, 12.5, 8, 14}},
	'↖': {{10, 17, 2, 9}, {2, 14, 2, 9, 7, 9}},
	'↗': {{2, 17, 10, 9}, {10, 14, 10, 9, 5, 9}},
	'↘': {{2, 9, 10, 17}, {10, 12, 10, 17, 5, 17}},
	'↙': {{10, 9, 2, 17}, {2, 12, 2, 17, 7, 17}},
}

// blocks are the characters that fill a part of their cell.
var blocks = map[rune]struct {
	part  image.Rectangle
	alpha uint8
}{
	'█': {image.Rect(0, 0, cellWidth, cellHeight), 0xff},
	'░': {image.Rect(0, 0, cellWidth, cellHeight), 0x40},
	'▀': {image.Rect(0, 0, cellWidth, cellHeight/2), 0xff},
	'▄': {image.Rect(0, cellHeight/2, cellWidth, cellHeight), 0xff},
	'━': {image.Rect(0, cellHeight/2-3, cellWidth, cellHeight/2+3), 0xff},
}

// drawShape draws r if it is one of the strokes or blocks.
func drawShape(mask *image.Alpha, r rune) bool {
	if block, ok := blocks[r]; ok {
		draw.Draw(mask, block.part, image.NewUniform(color.Alpha{block.alpha}), image.Point{}, draw.Src)
		return true
	}
	for _, path := range strokes[r] {
		for ; len(path) >= 4; path = path[2:] {
			drawSegment(mask, path[0], path[1], path[2], path[3])
		}
	}
	return strokes[r] != nil
}

// drawSegment shades each pixel by its distance from a line segment.
func drawSegment(mask *image.Alpha, x0, y0, x1, y1 float64) {
	const reach = 1.35
	dx, dy := x1-x0, y1-y0
	for i := range mask.Pix {
		x, y := float64(i%mask.Stride)+0.5-x0, float64(i/mask.Stride)+0.5-y0
		along := min(max((x*dx+y*dy)/(dx*dx+dy*dy), 0), 1)
		cover := min(max(reach-math.Hypot(x-along*dx, y-along*dy), 0), 1)
		mask.Pix[i] = max(mask.Pix[i], uint8(255*cover))
	}
}
