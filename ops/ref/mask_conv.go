package ref

import "github.com/opexplorer/opexplorer/ops"

func init() { register(maskConv) }

// maskConv selects between the convolution and zero. It never multiplies by
// the mask, which would let a NaN through.
func maskConv(op *ops.MaskConv, inputs []ops.AnyTensor) *Definition {
	v, mask := newConv2D((*ops.Conv2D)(op), inputs[0]), inputs[1]
	d := v.definition()
	d.cell = func(at []int, t *Trace) (Cell, error) {
		_, _, place := v.image.split(at)
		i, j := place[0], place[1]
		live := mask.Float(i*v.window[1].Out + j)
		if live == 0 {
			t.step("mask", 0, "mask[%d,%d] is 0, so nothing is computed", i, j)
			return Cell{}, nil
		}
		t.step("mask", live, "mask[%d,%d] is live", i, j)
		return v.floatCell(at, t)
	}
	output := v.outputImage()
	d.live = func(offset int) bool { return mask.Float(output.pixel(offset)) != 0 }
	return d
}
