package broadcast

import "slices"

// Image is an operand as Image2DPack4 holds it: a texture whose pixels are the
// last axis, and whose rows the leading axes number.
type Image struct {
	RowAxes   int // of the output
	Collapsed Layout
	Class     Class
}

// AsImage takes a stretched operand as an Image, if its last axis has the four
// elements of a pixel. A row holds the last three axes, as in [N, H, C/4, W, 4],
// or else all but the first.
func (l Layout) AsImage() (image Image, ok bool) {
	rank := len(l.Lengths)
	if rank < 2 || l.Lengths[rank-1] != 4 {
		return image, false
	}
	image.RowAxes = max(rank-3, 1)
	rows := Layout{l.Lengths[:image.RowAxes], l.Strides[:image.RowAxes]}.Collapse()
	within := Layout{l.Lengths[image.RowAxes:], l.Strides[image.RowAxes:]}.Collapse()
	if rows.Lengths[0] == 1 {
		rows.Strides[0] = 0 // A lone row keeps its axis, which never steps.
	}
	image.Collapsed = Layout{slices.Concat(rows.Lengths, within.Lengths), slices.Concat(rows.Strides, within.Strides)}
	image.Class = classifyImage(image.Collapsed, len(rows.Lengths))
	return image, true
}
