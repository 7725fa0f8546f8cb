package lower

import (
	"strings"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// MostSide keeps the cells of a block within an int32.
const MostSide = 1 << 15

// Blocks trades square blocks of pixels for channels, in a tensor of four axes.
type Blocks struct {
	Layout ops.Layout
	Side   int // from 1 to MostSide
	// Adjacent keeps the cells of one channel's block together, as PyTorch's pixel shuffle does.
	Adjacent bool
}

// DepthToSpace spreads channels over blocks. It reports whether they fill them.
func (b Blocks) DepthToSpace(x *graph.Value) (y *graph.Value, ok bool) {
	deep, wide := b.axes()
	return b.rearrange(x, deep, wide)
}

// SpaceToDepth is the reverse. It reports whether the blocks tile the image.
func (b Blocks) SpaceToDepth(x *graph.Value) (y *graph.Value, ok bool) {
	deep, wide := b.axes()
	return b.rearrange(x, wide, deep)
}

// axes spells each axis of both forms by its factors, outermost first. A block has the rows i and the columns j.
func (b Blocks) axes() (deep, wide []string) {
	channels := "ijc"
	if b.Adjacent {
		channels = "cij"
	}
	if b.Layout == ops.NHWC {
		return []string{"n", "h", "w", channels}, []string{"n", "hi", "wj", "c"}
	}
	return []string{"n", channels, "h", "w"}, []string{"n", "c", "hi", "wj"}
}

func (b Blocks) rearrange(x *graph.Value, from, to []string) (y *graph.Value, ok bool) {
	var factors ops.Shape
	for axis, letters := range from {
		cells := 1 // of a block, along this axis
		for range len(letters) - 1 {
			cells *= b.Side
		}
		if x.Shape[axis]%cells != 0 {
			return nil, false
		}
		for _, letter := range letters {
			if letter == 'i' || letter == 'j' {
				factors = append(factors, b.Side)
			} else {
				factors = append(factors, x.Shape[axis]/cells)
			}
		}
	}
	var order, shape []int
	for _, letters := range to {
		length := 1
		for _, letter := range letters {
			factor := strings.IndexRune(strings.Join(from, ""), letter)
			order, length = append(order, factor), length*factors[factor]
		}
		shape = append(shape, length)
	}
	return Reshape(Permute(x, factors, order...), shape...), true
}
