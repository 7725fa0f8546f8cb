package tflite

import (
	"slices"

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

// batching has the operands of a SPACE_TO_BATCH_ND or a BATCH_TO_SPACE_ND. Each cell of a
// block goes to, or comes from, an image of its own.
type batching struct {
	x      *graph.Value
	block  ops.Shape // for each spatial axis
	margin [][2]int  // the padding, or what is cropped
}

func (n *node) batching() batching {
	x := n.ranked(0, min(max(len(n.input(0).Shape), 3), 5))
	axes := len(x.Shape) - 2
	b := batching{x, n.list(1, axes), n.pairs(2, axes)}
	if isEmpty(b.block) {
		n.fail("its block %v must be positive", b.block)
	}
	return b
}

// around returns a margin of the spatial axes for all axes.
func around(margin [][2]int) [][2]int { return slices.Concat([][2]int{{}}, margin, [][2]int{{}}) }

// spaceToBatch pads, and turns [N, H, h, W, w, C] into [h, w, N, H, W, C].
func spaceToBatch(n *node) *graph.Value {
	b := n.batching()
	zero := float64(n.outputs[0].Quantization.ZeroPointOf(0))
	padded := apply(&ops.Pad{Padding: around(b.margin), Value: zero}, b.x)
	if n.err != nil || padded.Err != nil {
		return padded
	}
	batch, channels := b.x.Shape[0], b.x.Shape[len(b.block)+1]
	from, to, inner, outer := ops.Shape{batch}, ops.Shape{batch * b.block.Len()}, []int{}, []int{0}
	for i, side := range b.block {
		length := padded.Shape[i+1]
		if length%side != 0 {
			return n.fail("blocks of %v do not tile its padded input %v", b.block, padded.Shape)
		}
		from, to = append(from, length/side, side), append(to, length/side)
		outer, inner = append(outer, 2*i+1), append(inner, 2*i+2)
	}
	moved := permuted(padded, append(from, channels), slices.Concat(inner, outer, []int{len(from)})...)
	y := moved.View(append(to, channels), n.outputs[0].Quantization)
	n.batched[y] = b
	return y
}

// batchToSpace turns [h, w, N, H, W, C] into [N, H, h, W, w, C], and crops.
func batchToSpace(n *node) *graph.Value {
	b := n.batching()
	if n.err != nil || b.x.Shape[0]%b.block.Len() != 0 {
		return n.fail("its batch of %d does not fill blocks of %v", b.x.Shape[0], b.block)
	}
	if y := n.dilated(b); y != nil {
		return y
	}
	axes := len(b.block)
	batch, channels := b.x.Shape[0]/b.block.Len(), b.x.Shape[axes+1]
	order, to, crop := []int{axes}, ops.Shape{batch}, make([][2]int, axes)
	for i, side := range b.block {
		order, to = append(order, axes+1+i, i), append(to, b.x.Shape[i+1]*side)
		crop[i] = [2]int{-b.margin[i][0], -b.margin[i][1]}
	}
	moved := permuted(b.x, slices.Concat(b.block, ops.Shape{batch}, b.x.Shape[1:]), append(order, 2*axes+1)...)
	return apply(&ops.Pad{Padding: around(crop)}, shaped(moved, append(to, channels)...))
}
