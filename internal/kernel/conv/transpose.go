package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

// transposer sets dst[j·dstPitch+i] = src[i·srcPitch+j] for i < rows, j < cols.
type transposer[T float | byte] struct {
	name kernel.Name
	log  *kernel.Log // of the program that holds this copy
	side int         // the least rows and cols that run takes; 0 for the portable one
	run  func(dst []T, dstPitch int, src []T, srcPitch, rows, cols int)

	// These optional routines serve channels too few for run. They move side or
	// more pixels from and to four planes. Where pixels overlap, the later one
	// wins, and where planes coincide, the earlier.
	interleave, deinterleave mover[T]
	narrowName               kernel.Name
}

// mover moves n pixels from or to the planes a to d.
type mover[T any] = func(pixels *T, pitch int, a, b, c, d *T, n int)

const narrowPlanes = 4

var transposers = kernel.Table[transposer[float32]]{kernel.Generic: {run: transposeGo[float32]}}

// Transposer returns the best function that does a transposer's work on floats.
func Transposer(config kernel.Config) func(dst []float32, dstPitch int, src []float32, srcPitch, rows, cols int) {
	t := transposers.For(config.ISA)
	t.log = config.Log
	return t.transpose
}

// ByteTransposer is Transposer for bytes.
func ByteTransposer(config kernel.Config) func(dst []byte, dstPitch int, src []byte, srcPitch, rows, cols int) {
	t := coders.For(config.ISA).transposer
	t.log = config.Log
	return t.transpose
}

func (t *transposer[T]) transpose(dst []T, dstPitch int, src []T, srcPitch, rows, cols int) {
	if min(rows, cols) < t.side {
		transposeGo(dst, dstPitch, src, srcPitch, rows, cols)
		return
	}
	t.log.Note(t.name)
	t.run(dst, dstPitch, src, srcPitch, rows, cols)
}

// toPixels transposes n elements of each channel's plane into pixels. It may
// fill the gaps between the pixels.
func (t *transposer[T]) toPixels(pixels []T, pitch int, planes []T, area, channels, n int) {
	switch {
	case t.interleave == nil || channels >= t.side || channels == 1 || n <= t.side:
		t.transpose(pixels, pitch, planes, area, channels, n)
	case channels >= narrowPlanes:
		t.moveNarrow(t.interleave, pixels, pitch, planes, area, channels, n)
	default:
		// Each pixel spills into the next, so the last is moved on its own.
		t.moveNarrow(t.interleave, pixels, pitch, planes, area, channels, n-1)
		transposeGo(pixels[(n-1)*pitch:], pitch, planes[n-1:], area, channels, 1)
	}
}

// toPlanes is the inverse of toPixels, for pixels at least narrowPlanes long.
func (t *transposer[T]) toPlanes(planes []T, area int, pixels []T, pitch, channels, n int) {
	if t.deinterleave == nil || channels >= t.side || n < t.side {
		t.transpose(planes, area, pixels, pitch, n, channels)
		return
	}
	t.moveNarrow(t.deinterleave, pixels, pitch, planes, area, channels, n)
}

// moveNarrow covers the channels with calls of move. If there are too few for
// one call, the last plane stands in for the missing ones.
func (t *transposer[T]) moveNarrow(move mover[T], pixels []T, pitch int, planes []T, area, channels, n int) {
	t.log.Note(t.narrowName)
	last := channels - 1
	_, _ = pixels[(n-1)*pitch+max(channels, narrowPlanes)-1], planes[last*area+n-1]
	for next := 0; next < channels; next += narrowPlanes {
		c := max(min(next, channels-narrowPlanes), 0)
		plane := func(i int) *T { return &planes[min(c+i, last)*area] }
		move(&pixels[c], pitch, plane(0), plane(1), plane(2), plane(3), n)
	}
}

func transposeGo[T any](dst []T, dstPitch int, src []T, srcPitch, rows, cols int) {
	if rows > cols {
		for j := range cols {
			line := dst[j*dstPitch:][:rows]
			for i := range line {
				line[i] = src[i*srcPitch+j]
			}
		}
		return
	}
	for i := range rows {
		for j, x := range src[i*srcPitch:][:cols] {
			dst[j*dstPitch+i] = x
		}
	}
}
