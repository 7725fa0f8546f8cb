package tflite

import (
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// side returns that of the square blocks that trade places with channels.
func (n *node) side() int {
	side := n.options.int32(blockSize)
	if side < 1 || side > 1<<15 {
		n.fail("its block size %d must be from 1 to %d", side, 1<<15)
		return 1
	}
	return side
}

func depthToSpace(n *node) *graph.Value {
	x, b := n.ranked(0, 4), n.side()
	batch, height, width, channels := x.Shape[0], x.Shape[1], x.Shape[2], x.Shape[3]/(b*b)
	if channels*b*b != x.Shape[3] {
		return n.fail("its %d channels do not fill blocks of %dx%d", x.Shape[3], b, b)
	}
	y := permuted(x, ops.Shape{batch, height, width, b, b, channels}, 0, 1, 3, 2, 4, 5)
	return shaped(y, batch, height*b, width*b, channels)
}

func spaceToDepth(n *node) *graph.Value {
	x, b := n.ranked(0, 4), n.side()
	batch, height, width, channels := x.Shape[0], x.Shape[1]/b, x.Shape[2]/b, x.Shape[3]
	if height*b != x.Shape[1] || width*b != x.Shape[2] {
		return n.fail("blocks of %dx%d do not tile its input %v", b, b, x.Shape)
	}
	y := permuted(x, ops.Shape{batch, height, b, width, b, channels}, 0, 1, 3, 2, 4, 5)
	return shaped(y, batch, height, width, b*b*channels)
}
