package ref

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// image addresses a batch of images by (n, c, pixel), whatever its layout.
type image struct {
	layout                  ops.Layout
	batch, channels, pixels int
	size                    ops.Shape // of the spatial axes
}

func imageOf(t ops.AnyTensor, layout ops.Layout) image {
	m := image{layout: layout}
	m.batch, m.channels, m.size = m.split(t.Spec().Shape)
	m.pixels = m.size.Len()
	return m
}

// split reads an index or a shape in the layout's order.
func (m *image) split(at []int) (n, c int, place []int) {
	if m.layout == ops.NHWC {
		return at[0], at[len(at)-1], at[1 : len(at)-1]
	}
	return at[0], at[1], at[2:]
}

// join is the inverse of split.
func (m *image) join(n, c int, place []int) []int {
	if m.layout == ops.NHWC {
		return slices.Concat([]int{n}, place, []int{c})
	}
	return slices.Concat([]int{n, c}, place)
}

// pixel returns that of the element at an offset.
func (m *image) pixel(offset int) int {
	if m.layout == ops.NHWC {
		offset /= m.channels
	}
	return offset % m.pixels
}

func (m *image) offset(n, c, pixel int) int {
	if m.layout == ops.NHWC {
		return (n*m.pixels+pixel)*m.channels + c
	}
	return (n*m.channels+c)*m.pixels + pixel
}

// resized returns images like m, with other channels and pixels.
func (m *image) resized(channels int, size ops.Shape) *image {
	return &image{layout: m.layout, batch: m.batch, channels: channels, pixels: size.Len(), size: size}
}

// find is offset for a pixel that may not exist.
func (m *image) find(n, c, pixel int) int {
	if pixel == noPixel {
		return nowhere
	}
	return m.offset(n, c, pixel)
}
