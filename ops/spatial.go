package ops

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
)

// images is a batch with one to three spatial axes.
type images struct {
	layout          Layout
	batch, channels int
	size            []int
}

func (c *checker) images(input Spec, layout Layout) images {
	switch s := input.Shape; {
	case layout > NHWC:
		c.fail("layout", "%v must be nchw or nhwc", layout)
	case len(s) < 3 || len(s) > 5:
		c.fail("input", "has shape %v; it needs a batch, channels and one to three spatial axes", s)
	case layout == NHWC:
		return images{layout, s[0], s[len(s)-1], s[1 : len(s)-1]}
	default:
		return images{layout, s[0], s[1], s[2:]}
	}
	return images{}
}

// output returns the shape of the images that a sized window makes.
func (m images) output(w window.Window, channels int) Shape {
	shape := Shape{m.batch}
	for _, axis := range w.Axes {
		shape = append(shape, axis.Out)
	}
	if m.layout == NHWC {
		return append(shape, channels)
	}
	return slices.Insert(shape, 1, channels)
}

// window checks the lengths of an operator's lists, and returns its window, not yet sized.
func (c *checker) window(m images, taps, stride, dilation []int, padding [][2]int, auto AutoPad) window.Window {
	axes := len(m.size)
	if c.ok() && len(taps) != axes {
		c.fail("window", "has %d entries; it needs %d, one for each spatial axis", len(taps), axes)
	}
	c.entries("stride", len(stride), axes)
	c.entries("dilation", len(dilation), axes)
	c.entries("padding", len(padding), axes)
	if !c.ok() {
		return window.Window{}
	}
	return window.Over(m.size, taps, stride, dilation, padding, window.Rule(auto))
}
