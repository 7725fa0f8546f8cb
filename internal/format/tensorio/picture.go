package tensorio

import (
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // for image.Decode
	"image/png"
	"io"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
)

// readPicture gives a grey picture two axes, and a colour picture three channels, turned as its
// EXIF orientation says. Values run to 255, or to 65535 in a 16-bit file. Alpha is dropped.
func readPicture(source *io.SectionReader, _ string, hint Hint, limits limit.Limits) (ops.AnyTensor, error) {
	config, format, err := image.DecodeConfig(io.NewSectionReader(source, 0, source.Size()))
	if err != nil {
		return nil, fmt.Errorf("is a damaged picture: %w", err)
	}
	channels, bits := samplesOf(config.ColorModel, format, source)
	turn := orientationOf(io.NewSectionReader(source, 0, source.Size()), format)
	shape := ops.Shape{1, channels, config.Height, config.Width}
	if turn.transposed {
		shape[2], shape[3] = shape[3], shape[2]
	}
	form := catalog.ImageForm("", ops.Spec{}, shape, hint.Layout)
	if err := limits.CheckShape(form.Spec.Shape); err != nil {
		return nil, err
	}
	if err := limits.CheckInflation(uint64(source.Size()), 4*uint64(form.Shape.Len())); err != nil {
		return nil, err
	}
	picture, _, err := image.Decode(source)
	if err != nil {
		return nil, fmt.Errorf("is a damaged picture: %w", err)
	}
	if channels == 1 {
		form.Spec.Shape = form.Shape[2:]
	}
	t, err := ops.New(form.Spec)
	if err != nil {
		return nil, err
	}
	for _, at := range fill.Cells(form.Shape[2:]) {
		samples := straightRGB(picture.At(turn.stored(at[1], at[0], picture.Bounds())))
		for c, sample := range samples[:channels] {
			t.SetInt(form.Offset(0, c, at[0], at[1]), int64(sample>>(16-bits)))
		}
	}
	if p, ok := picture.(interface{ Opaque() bool }); ok && !p.Opaque() {
		hint.Tell("left out the transparency; transparent pixels have the colour that is stored for them")
	}
	return catalog.Untyped{AnyTensor: t, Picture: true}, nil
}

// samplesOf returns a picture's channels, without alpha, and the bits of each.
func samplesOf(model color.Model, format string, source io.ReaderAt) (channels, bits int) {
	// Package png reports grey with alpha as colour. Bytes 24 and 25 of a PNG are its depth and colour type.
	const greyWithAlpha = 4
	header := make([]byte, 26)
	_, _ = source.ReadAt(header, 0) // DecodeConfig has read them.
	palette, paletted := model.(color.Palette)
	isColour := func(c color.Color) bool {
		s := straightRGB(c)
		return s[0] != s[1] || s[1] != s[2]
	}
	channels, bits = 3, 8
	if format == "png" && header[24] == 16 {
		bits = 16
	}
	if paletted && !slices.ContainsFunc(palette, isColour) || format == "png" && header[25] == greyWithAlpha ||
		model == color.GrayModel || model == color.Gray16Model {
		channels = 1
	}
	return channels, bits
}

// straightRGB returns 16-bit samples that alpha has not scaled.
func straightRGB(c color.Color) [3]uint32 {
	switch c := c.(type) {
	case color.NRGBA:
		return [3]uint32{uint32(c.R) * 257, uint32(c.G) * 257, uint32(c.B) * 257}
	case color.NRGBA64:
		return [3]uint32{uint32(c.R), uint32(c.G), uint32(c.B)}
	}
	r, g, b, _ := c.RGBA()
	return [3]uint32{r, g, b}
}

// writePNG draws one image of three channels in colour, and any other tensor as
// grey planes side by side.
func writePNG(w io.Writer, t ops.AnyTensor, layout ops.Layout) error {
	s := t.Spec().Shape
	padded := append(ops.Shape{1, 1}, s...)
	rows, cols := padded[len(padded)-2], padded[len(padded)-1]
	shape := ops.Shape{1, s.Len() / (rows * cols), rows, cols}
	if len(s) == 4 && layout == ops.NHWC {
		shape = ops.Shape{s[0], s[3], s[1], s[2]}
	} else if len(s) == 4 {
		shape, layout = s, ops.NCHW
	} else {
		layout = ops.NCHW
	}
	form, level := catalog.ImageForm("", t.Spec(), shape, layout), levels(t)
	if shape[0] == 1 && shape[1] == 3 {
		picture := image.NewRGBA(image.Rect(0, 0, shape[3], shape[2]))
		for _, at := range fill.Cells(shape[2:]) {
			sample := func(c int) uint8 { return level(form.Offset(0, c, at[0], at[1])) }
			picture.SetRGBA(at[1], at[0], color.RGBA{sample(0), sample(1), sample(2), 255})
		}
		return png.Encode(w, picture)
	}
	planes, height, width := shape[0]*shape[1], shape[2]+1, shape[3]+1 // with a gap of one pixel
	across := int(math.Ceil(math.Sqrt(float64(planes))))
	picture := image.NewGray(image.Rect(0, 0, across*width-1, (planes+across-1)/across*height-1))
	for _, at := range fill.Cells(shape) {
		plane := at[0]*shape[1] + at[1]
		picture.SetGray(plane%across*width+at[3], plane/across*height+at[2], color.Gray{level(form.Offset(at...))})
	}
	return png.Encode(w, picture)
}

// levels maps elements to brightness. Values that look like a picture's (uint8,
// or from 0 to somewhere between 64 and 255) stay; others are stretched to fill the range.
func levels(t ops.AnyTensor) func(offset int) uint8 {
	lo, hi := math.Inf(1), math.Inf(-1)
	for offset := range t.Spec().Shape.Len() {
		if v := t.Float(offset); !math.IsNaN(v) && !math.IsInf(v, 0) {
			lo, hi = min(lo, v), max(hi, v)
		}
	}
	if t.Spec().DType == ops.Uint8 || lo >= 0 && hi >= 64 && hi < 255.5 || lo >= hi {
		lo, hi = 0, 255
	}
	return func(offset int) uint8 {
		if v := (t.Float(offset) - lo) / (hi - lo); v > 0 {
			return uint8(math.Round(255 * min(v, 1)))
		}
		return 0
	}
}
