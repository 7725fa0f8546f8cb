package tflite

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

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

func spaceToBatch(n *node) *graph.Value {
	b := n.batching()
	if n.err != nil {
		return graph.Unknown(n.err)
	}
	y := b.deal(n.outputs[0].Quantization)
	n.batched[y] = b
	return y
}

// deal pads, and turns [N, H, h, W, w, C] into [h, w, N, H, W, C].
func (b batching) deal(q ops.Quantization) *graph.Value {
	padded := apply(&ops.Pad{Padding: around(b.margin), Value: float64(q.ZeroPointOf(0))}, b.x)
	if padded.Err != nil {
		return padded
	}
	batch, channels := b.x.Shape[0], b.x.Shape[len(b.block)+1]
	from, to, inner, outer := ops.Shape{batch}, ops.Shape{batch * b.block.Len()}, []int{}, []int{0}
	for i, side := range b.block {
		length := padded.Shape[i+1]
		if length%side != 0 {
			return graph.Unknown(fmt.Errorf("blocks of %v do not tile its padded input %v", b.block, padded.Shape))
		}
		from, to = append(from, length/side, side), append(to, length/side)
		outer, inner = append(outer, 2*i+1), append(inner, 2*i+2)
	}
	moved := lower.Permute(padded, append(from, channels), slices.Concat(inner, outer, []int{len(from)})...)
	return moved.View(append(to, channels), q)
}

func batchToSpace(n *node) *graph.Value {
	b := n.batching()
	if n.err != nil || b.x.Shape[0]%b.block.Len() != 0 {
		return n.fail("its batch of %d does not fill blocks of %v", b.x.Shape[0], b.block)
	}
	if d, found := n.findDilation(b); found {
		return n.replace(d)
	}
	return b.collect()
}

// collect turns [h, w, N, H, W, C] into [N, H, h, W, w, C], and crops.
func (b batching) collect() *graph.Value {
	axes := len(b.block)
	batch, channels := b.x.Shape[0]/b.block.Len(), b.x.Shape[axes+1]
	order, to, crop := []int{axes}, ops.Shape{batch}, make([][2]int, axes)
	for i, side := range b.block {
		order, to = append(order, axes+1+i, i), append(to, b.x.Shape[i+1]*side)
		crop[i] = [2]int{-b.margin[i][0], -b.margin[i][1]}
	}
	moved := lower.Permute(b.x, slices.Concat(b.block, ops.Shape{batch}, b.x.Shape[1:]), append(order, 2*axes+1)...)
	return apply(&ops.Pad{Padding: around(crop)}, lower.Reshape(moved, append(to, channels)...))
}
