package depthwise

import (
	"encoding/binary"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

type gatherForm uint8

const (
	gatherFloats         gatherForm = iota // NHWC, a channel to a lane
	gatherRepeatedFloats                   // NHWC, a channel to several lanes
	gatherPlanarFloats
	gatherCodes
	gatherPlanarCodes
)

var gatherNames = [...]string{"f32-nhwc", "f32-nhwc-repeated", "f32-nchw", "i8-nhwc", "i8-nchw"}

func gatherFormOf(v *kernel.Conv) gatherForm {
	floats, planar := v.Input.DType == ops.Float32, v.Op.Layout == ops.NCHW
	switch {
	case floats && planar:
		return gatherPlanarFloats
	case planar:
		return gatherPlanarCodes
	case !floats:
		return gatherCodes
	case v.Filters > v.Channels || v.Filters < lanes:
		return gatherRepeatedFloats
	}
	return gatherFloats
}

// gathering copies a rectangle of the input to the ring. For row r, block b
// and column x,
//
//	ring[target + r·ringRow + b·ringBlock + x][lane] = input[source + r·sourceRow + x·pixel + blocks[b].source[lane]]
//
// A code is paired with the one lower bytes further on, as pair&^drop ^ flip.
// Of fewer than eight columns, a routine may write eight.
type gathering struct {
	form                            gatherForm
	drop, flip                      uint32
	input, spare                    []byte
	ring                            []cell
	blocks                          []block
	rows, columns                   int
	source, sourceRow, pixel, lower int // in bytes
	target, ringRow, ringBlock      int // in cells
}

func gatherGo(g *gathering) {
	pixel, lower, drop, flip := g.pixel, g.lower, g.drop, g.flip
	for r := range g.rows {
		for b := range g.blocks {
			cells := g.ring[g.target+r*g.ringRow+b*g.ringBlock:][:g.columns]
			for lane, channel := range &g.blocks[b].source {
				input, at := g.input, g.source+r*g.sourceRow+channel
				if g.form < gatherCodes {
					for x := range cells {
						cells[x][lane] = binary.NativeEndian.Uint32(input[at : at+4])
						at += pixel
					}
					continue
				}
				for x := range cells {
					cells[x][lane] = (uint32(input[at])|uint32(input[at+lower])<<16)&^drop ^ flip
					at += pixel
				}
			}
		}
	}
}

// gatherWith runs a vector routine, which loads eight columns and eight
// channels even where there are fewer. Rows for which it would load from beyond
// the input are read from a copy in spare or, if that is too small, by gatherGo.
func gatherWith(vector func(*gathering), g *gathering) (vectorized bool) {
	last, element := &g.blocks[len(g.blocks)-1], 4
	if g.form >= gatherCodes {
		element = 1
	}
	reach := last.source[0] + lanes*element
	if g.form == gatherPlanarFloats || g.form == gatherPlanarCodes {
		reach = last.source[lanes-1] + element
	}
	room := len(g.input) - g.source - max(g.lower, 0) - (max(g.columns, lanes)-1)*g.pixel - reach
	if room >= (g.rows-1)*g.sourceRow {
		vector(g)
		return true
	}
	whole := *g
	if room >= 0 {
		vectorized = true
		g.rows = room/g.sourceRow + 1
		vector(g)
		g.source += g.rows * g.sourceRow
		g.target += g.rows * g.ringRow
		g.rows = whole.rows - g.rows
	}
	start, beyond := g.source+min(g.lower, 0)+g.blocks[0].source[0], (whole.rows-1)*g.sourceRow-room
	if tail := g.input[start:]; len(tail)+beyond <= len(g.spare) {
		copy(g.spare, tail)
		g.input, g.source = g.spare, g.source-start
		vector(g)
		vectorized = true
	} else {
		gatherGo(g)
	}
	*g = whole
	return vectorized
}
