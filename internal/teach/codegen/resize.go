package codegen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func init() {
	register("resize", func(p *script) error { return p.inFloats(p.Op.(*ops.Resize).Requantization, p.resizeInput) })
}

// resizing is a Resize whose axes ascend, and which has a size for each.
type resizing struct {
	ops.Resize
	in      []int
	shrinks bool
	whole   bool // every scale is the ratio of the lengths
}

func (p *script) resizing() resizing {
	op, in, out := p.Op.(*ops.Resize), p.inputShape(), catalog.Output(p.Case).Shape
	r, given := resizing{Resize: *op, whole: true}, op.Axes
	if len(given) == 0 {
		given = lastAxes(max(len(op.Size), len(op.Scale)), len(in))
	}
	r.Axes, r.Size, r.Scale = nil, nil, nil
	for axis := range in {
		i := max(slices.Index(given, axis), slices.Index(given, axis-len(in)))
		if i < 0 {
			continue
		}
		r.Axes, r.in, r.Size = append(r.Axes, axis), append(r.in, in[axis]), append(r.Size, out[axis])
		r.shrinks = r.shrinks || out[axis] < in[axis]
		if len(op.Scale) > 0 {
			r.Scale = append(r.Scale, op.Scale[i])
			r.whole = r.whole && float64(op.Scale[i])*float64(in[axis]) == float64(out[axis])
		}
	}
	// Some rules differ only at the edges of what they are given.
	if r.Coordinates == ops.CoordinatesPyTorchHalfPixel && slices.Min(r.Size) > 1 ||
		r.Coordinates == ops.CoordinatesHalfPixelSymmetric && r.whole {
		r.Coordinates = ops.CoordinatesHalfPixel
	}
	return r
}

func (p *script) resizeInput() error {
	r := p.resizing()
	call := r.tensorFlowCall(p.dtype)
	if p.torch {
		call = r.torchCall(p.dtype)
	}
	switch {
	case call != "":
		p.asImages(r, call)
	case r.Interpolation == ops.InterpolationNearest:
		return p.pickNearest(r)
	default:
		return fmt.Errorf("%s cannot interpolate in this way; it has %s", p.name, p.either(
			"half_pixel and align_corners, for linear on up to 3 axes and cubic on 2, "+
				"and on 2 axes antialias with exclude_outside, whose cubic_a is -0.5",
			"float32 on 2 axes with whole lengths: linear by half_pixel, align_corners or asymmetric, "+
				"and by half_pixel antialias with exclude_outside, whose cubic_a is -0.5"))
	}
	return nil
}

// isPillow reports whether the filter is that of the library Pillow, which is what both frameworks mean by antialias.
func (r resizing) isPillow() bool {
	return r.ExcludeOutside && (r.Antialias || !r.shrinks) && r.Coordinates == ops.CoordinatesHalfPixel &&
		len(r.Axes) == 2 && r.whole &&
		(r.Interpolation == ops.InterpolationLinear || r.Interpolation == ops.InterpolationCubic && r.CubicA == -0.5)
}

// isLinear reports whether each output blends two cells on each axis.
func (r resizing) isLinear() bool {
	return r.Interpolation == ops.InterpolationLinear && (!r.Antialias || !r.shrinks && r.whole)
}

// torchCall returns "" if there is none.
func (r resizing) torchCall(dtype ops.DType) string {
	if !dtype.IsFloat() || len(r.Axes) > 3 || !r.whole && r.Coordinates != ops.CoordinatesAlignCorners {
		return ""
	}
	call, aligned := fmt.Sprintf("F.interpolate(x, [%s], mode=%%q%%s)", commas(r.Size...)), ""
	if r.Coordinates == ops.CoordinatesAlignCorners {
		aligned = ", align_corners=True"
	}
	floor := r.Interpolation == ops.InterpolationNearest && r.Nearest == ops.NearestFloor
	plainCubic := r.Interpolation == ops.InterpolationCubic && cmp.Or(r.CubicA, -0.75) == -0.75 &&
		!r.Antialias && !r.ExcludeOutside
	switch {
	case floor && r.Coordinates == ops.CoordinatesAsymmetric:
		return fmt.Sprintf(call, "nearest", "")
	case floor && r.Coordinates == ops.CoordinatesHalfPixelUnshifted:
		return fmt.Sprintf(call, "nearest-exact", "")
	case r.Coordinates > ops.CoordinatesAlignCorners:
	case r.isLinear():
		return fmt.Sprintf(call, []string{"linear", "bilinear", "trilinear"}[len(r.Axes)-1], aligned)
	case plainCubic && len(r.Axes) == 2:
		return fmt.Sprintf(call, "bicubic", aligned)
	case r.isPillow() && r.Size[1] > 1: // PyTorch 2.10 gets a single column wrong.
		return fmt.Sprintf(call, "bi"+r.Interpolation.String(), ", antialias=True")
	}
	return ""
}

// tensorFlowCall returns "" if there is none.
func (r resizing) tensorFlowCall(dtype ops.DType) string {
	if dtype != ops.Float32 || len(r.Axes) != 2 || !r.whole {
		return ""
	}
	switch size := commas(r.Size...); {
	case r.Interpolation == ops.InterpolationNearest && r.Nearest == ops.NearestFloor &&
		r.Coordinates == ops.CoordinatesHalfPixelUnshifted:
		return fmt.Sprintf(`tf.image.resize(x, [%s], "nearest")`, size)
	case r.isLinear() && r.Coordinates == ops.CoordinatesHalfPixel:
		return fmt.Sprintf(`tf.image.resize(x, [%s], "bilinear")`, size)
	case r.isLinear() && r.Coordinates == ops.CoordinatesAlignCorners:
		return fmt.Sprintf("tf.compat.v1.image.resize_bilinear(x, [%s], align_corners=True)", size)
	case r.isLinear() && r.Coordinates == ops.CoordinatesAsymmetric:
		return fmt.Sprintf("tf.compat.v1.image.resize_bilinear(x, [%s])", size)
	case r.isPillow():
		return fmt.Sprintf(`tf.image.resize(x, [%s], "bi%v", antialias=True)`, size, r.Interpolation)
	}
	return ""
}

// asImages gives the call a batch of images of one channel, unless x is in the framework's layout already.
func (p *script) asImages(r resizing, call string) {
	shape, count := p.inputShape(), len(r.Axes)
	rank, last := len(shape), lastAxes(count, len(shape))
	images, native := slices.Concat([]int{-1}, r.in, []int{1}), lastAxes(count, rank-1)
	if p.torch {
		images, native = slices.Concat([]int{-1, 1}, r.in), last
	}
	if rank == count+2 && slices.Equal(r.Axes, native) {
		p.line("y = %s", call)
		return
	}
	var others []int
	for axis, length := range shape {
		if !slices.Contains(r.Axes, axis) {
			others = append(others, length)
		}
	}
	p.moveAxes("x", r.Axes, last, rank)
	p.update("x", p.reshape, commas(images...))
	p.line("y = %s", call)
	p.update("y", p.reshape, commas(append(others, r.Size...)...))
	p.moveAxes("y", last, r.Axes, rank)
}

// pickNearest lists the cells that each axis takes, which it learns by resizing their numbers.
func (p *script) pickNearest(r resizing) error {
	p.line("y = x")
	for i, axis := range r.Axes {
		cells := &ops.Tensor[int64]{Shape: ops.Shape{r.in[i]}, Data: make([]int64, r.in[i])}
		for cell := range cells.Data {
			cells.Data[cell] = int64(cell)
		}
		op := &ops.Resize{Size: r.Size[i:][:1], Coordinates: p.Op.(*ops.Resize).Coordinates, Nearest: r.Nearest}
		if len(r.Scale) > 0 {
			op.Scale = r.Scale[i:][:1]
		}
		taken, err := ref.Run(op, cells)
		if err != nil {
			return err
		}
		p.update("y", p.gather, "np.array(["+commas(taken.(*ops.Tensor[int64]).Data...)+"])", axis)
	}
	return nil
}
