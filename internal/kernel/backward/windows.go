package backward

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// windows are those that slide over some images.
type windows struct {
	spatial.Sizes
	layout ops.Layout
	mode   ops.PadMode
}

// turned returns the windows of the convolution whose adjoint is a transposed one.
func (w windows) turned() windows {
	w.Channels, w.Filters, w.Axes = w.Filters, w.Channels, slices.Clone(w.Axes)
	for i, a := range w.Axes {
		w.Axes[i] = a.Transposed()
	}
	return w
}

// order returns the axes of the images that hold the batch, the channels and the pixels.
func (w windows) order() (batch, channels int, pixels []int) {
	return spatial.Split(dims.Span(0, len(w.Axes)+2), w.layout)
}

// volume is the windows over three axes, of which the first may be of one cell.
type volume struct {
	axes            [3]window.Axis
	mode            ops.PadMode
	taps            int
	inputs, outputs int // pixels of an image
}

func (w windows) volume() *volume {
	axes := append([]window.Axis{spatial.Point, spatial.Point}, w.Axes...)
	return &volume{[3]window.Axis(axes[len(axes)-3:]), w.mode, w.Taps().Len(), w.In().Len(), w.Out().Len()}
}

// sources sets the pixel under each tap of an output's window, in row-major order. It is −1 for the constant.
func (v *volume) sources(pixels []int, output int) {
	d, h, w := &v.axes[0], &v.axes[1], &v.axes[2]
	front, top := d.Position(output/w.Out/h.Out, 0), h.Position(output/w.Out%h.Out, 0)
	// The first row of taps holds the columns, and so is the last to be finished.
	columns, left := pixels[:w.Taps], w.Position(output%w.Out, 0)
	for t := range columns {
		columns[t] = kernel.Source(v.mode, left+t*w.Dilation, w.In)
	}
	for p := d.Taps - 1; p >= 0; p-- {
		slice := kernel.Source(v.mode, front+p*d.Dilation, d.In)
		for q := h.Taps - 1; q >= 0; q-- {
			row, taps := kernel.Source(v.mode, top+q*h.Dilation, h.In), pixels[(p*h.Taps+q)*w.Taps:]
			for t, column := range columns {
				taps[t] = (slice*h.In+row)*w.In + column
				if slice|row|column < 0 {
					taps[t] = -1
				}
			}
		}
	}
}
