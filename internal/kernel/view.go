package kernel

import "github.com/opexplorer/opexplorer/ops"

// View places the elements of some images in memory:
//
//	offset(n,i,j,c) = n·Image + i·Row + j·Pixel + c·Channel
type View struct{ Image, Row, Pixel, Channel int }

// ViewOf returns that of a tensor. Images of one pixel have their channels last in either layout.
func ViewOf(layout ops.Layout, size ops.HW, channels int) View {
	area := size[0] * size[1]
	if layout == ops.NHWC || area == 1 {
		return View{Image: area * channels, Row: size[1] * channels, Pixel: channels, Channel: 1}
	}
	return View{Image: area * channels, Row: size[1], Pixel: 1, Channel: area}
}

// Offset returns that of a pixel's first channel.
func (v View) Offset(n, i, j int) int { return n*v.Image + i*v.Row + j*v.Pixel }
