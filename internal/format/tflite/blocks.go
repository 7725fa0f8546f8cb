package tflite

import (
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

// blocks returns the square blocks that trade places with channels.
func (n *node) blocks() lower.Blocks {
	side := n.options.int32(blockSize)
	if side < 1 || side > lower.MostSide {
		n.fail("its block size %d must be from 1 to %d", side, lower.MostSide)
		side = 1
	}
	return lower.Blocks{Layout: ops.NHWC, Side: side}
}

func depthToSpace(n *node) *graph.Value {
	x, b := n.ranked(0, 4), n.blocks()
	if y, ok := b.DepthToSpace(x); ok {
		return y
	}
	return n.fail("its %d channels do not fill blocks of %dx%d", x.Shape[3], b.Side, b.Side)
}

func spaceToDepth(n *node) *graph.Value {
	x, b := n.ranked(0, 4), n.blocks()
	if y, ok := b.SpaceToDepth(x); ok {
		return y
	}
	return n.fail("blocks of %dx%d do not tile its input %v", b.Side, b.Side, x.Shape)
}
