package pad

import (
	"math"
	"unsafe"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

// lanes is the number of channels in a pixel of NC4HW4.
const lanes = 4

// What a lane holds in place of a channel of the input.
const (
	constantLane = -1
	unusedLane   = -2
)

var packedName = kernel.Declare(kernel.Generic, "pad/packed")

// packed pads NC4HW4 when pixels cannot be copied whole. Each plane of the
// output, H×W pixels, is a walk whose cell is a pixel put together lane by lane.
// With 6 channels, an image is
//
//	plane 0  | c0 c1 c2 c3 | c0 c1 c2 c3 | …
//	plane 1  | c4 c5 0  0  | c4 c5 0  0  | …
type packed struct {
	batch      axis
	planes     []plane // of one image
	planeBytes int
	walkBytes  int
}

type plane struct {
	walk   *walk
	offset int // in the input image, of the first plane that it reads
}

// newPacked takes the axes N, C, H and W. C counts channels, but has the stride of a plane.
func newPacked(axes []axis, value []byte, run func(*strip)) *packed {
	channels := &axes[1]
	p := &packed{batch: axes[0], planeBytes: axes[2].out * axes[3].out * lanes * len(value)}
	walks := map[[lanes]int]*walk{}
	for c := 0; c < channels.out; c += lanes {
		first, sources := laneSources(channels, c)
		w := walks[sources]
		if w == nil {
			cell, constant := pixel(sources, value, channels.stride)
			w = newWalk(axes[2:4], cell, constant, run)
			walks[sources] = w
			p.walkBytes += w.workspace()
		}
		p.planes = append(p.planes, plane{w, first * channels.stride})
	}
	return p
}

// laneSources returns the first input plane that output channels c to c+3 read,
// and their input channels counted from that plane.
func laneSources(channels *axis, c int) (first int, sources [lanes]int) {
	first = math.MaxInt
	for lane := range sources {
		sources[lane] = unusedLane
		if c+lane < channels.out {
			sources[lane] = max(channels.source(c+lane), constantLane)
		}
		if sources[lane] >= 0 {
			first = min(first, sources[lane]/lanes)
		}
	}
	if first == math.MaxInt {
		return 0, sources
	}
	for lane, source := range sources {
		if source >= 0 {
			sources[lane] -= first * lanes
		}
	}
	return first, sources
}

// pixel returns the moves that make a pixel, and the constant pixel, whose
// unused lanes are zero.
func pixel(sources [lanes]int, value []byte, planeStride int) (moves []move, constant []byte) {
	size := len(value)
	constant = make([]byte, lanes*size)
	for lane, source := range sources {
		m := move{dst: lane * size, src: lane * size, size: size, constant: source < 0}
		if source >= 0 {
			m.src = source/lanes*planeStride + source%lanes*size
		}
		if source != unusedLane {
			copy(constant[m.dst:], value)
		}
		moves = appendMove(moves, m)
	}
	return moves, constant
}

func (p *packed) workspace() int { return p.walkBytes + len(p.planes)*int(unsafe.Sizeof(plane{})) }

func (p *packed) write(k *worker, dst, src []byte, lo, hi int) {
	for index := lo / p.planeBytes; index*p.planeBytes < hi; index++ {
		plane, start := p.planes[index%len(p.planes)], index*p.planeBytes
		var input []byte
		if image := p.batch.source(index / len(p.planes)); image >= 0 {
			input = src[image*p.batch.stride+plane.offset:]
		}
		plane.walk.write(k, dst[start:][:p.planeBytes], input, max(lo-start, 0), min(hi-start, p.planeBytes))
	}
}
