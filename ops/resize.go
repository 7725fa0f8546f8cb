package ops

import (
	"math"
	"slices"
)

// Resize samples its input on a finer or a coarser grid, one axis after another.
// Cells beyond an end repeat the one at that end. A field that belongs to another Interpolation is ignored.
//
// The nearest cell is chosen in float32. Without Scale, a position is multiplied by length/Size,
// as in TFLite and PyTorch. With it, the position is divided by Scale, as in ONNX Runtime.
type Resize struct {
	// Axes are those that change. Empty means the last ones, as many as Size or Scale has entries.
	Axes []int
	// Size has the new length of each of Axes. Empty means ⌊length·Scale⌋.
	Size []int
	// Scale has the factor of each of Axes, which is the s of [Coordinates]. Empty means Size/length.
	Scale         []float32
	Interpolation Interpolation
	Coordinates   Coordinates
	Nearest       NearestRule // for InterpolationNearest
	// CubicA is the slope of the cubic at a distance of 1. Zero means −0.75, as in PyTorch; TensorFlow has −0.5.
	CubicA float32
	// ExcludeOutside gives cells beyond an end no weight, and scales up that of the others.
	ExcludeOutside bool
	// Antialias widens the linear or cubic filter by 1/s where s < 1.
	Antialias bool
	// Requantization is for codes. InterpolationNearest needs none, and keeps any type and quantization.
	// RoundDouble means TFLite's bilinear kernels, whose output has the input's scale and zero point.
	Requantization
}

// Interpolation says which cells around a position make its value.
type Interpolation uint8

// The interpolations.
const (
	InterpolationNearest Interpolation = iota // one cell
	InterpolationLinear                       // two on each axis
	InterpolationCubic                        // four on each axis
)

var interpolationNames = []string{"nearest", "linear", "cubic"}

// String returns the name that case files use.
func (i Interpolation) String() string { return enumName(interpolationNames, i) }

// Coordinates is the rule for the position in the input that output o samples, along an
// axis of n inputs and m outputs at the scale s.
type Coordinates uint8

// The coordinate rules.
const (
	CoordinatesHalfPixel          Coordinates = iota // (o + ½)/s − ½
	CoordinatesAlignCorners                          // o·(n − 1)/(m − 1), or 0 if m is 1
	CoordinatesAsymmetric                            // o/s
	CoordinatesPyTorchHalfPixel                      // (o + ½)/s − ½, or 0 if m is 1
	CoordinatesHalfPixelSymmetric                    // (o + ½)/s − ½ + (n − m/s)/2
	CoordinatesHalfPixelUnshifted                    // (o + ½)/s, which TensorFlow rounds down for the nearest cell
)

var coordinatesNames = []string{
	"half_pixel", "align_corners", "asymmetric", "pytorch_half_pixel", "half_pixel_symmetric", "half_pixel_unshifted",
}

// String returns the name that case files use.
func (c Coordinates) String() string { return enumName(coordinatesNames, c) }

// NearestRule rounds a position to a cell.
type NearestRule uint8

// The rules.
const (
	NearestHalfDown NearestRule = iota // the closest, and of two the lower
	NearestHalfUp                      // the closest, and of two the upper
	NearestFloor
	NearestCeil
)

var nearestNames = []string{"half_down", "half_up", "floor", "ceil"}

// String returns the name that case files use.
func (r NearestRule) String() string { return enumName(nearestNames, r) }

// Name returns "resize".
func (*Resize) Name() string { return "resize" }

func (*Resize) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Resize) Output(inputs ...Spec) (Spec, error) { return unaryOutput(op, inputs, op.size) }

func (op *Resize) size(c *checker, x Spec) Spec {
	c.enum("interpolation", uint8(op.Interpolation), interpolationNames)
	c.enum("coordinates", uint8(op.Coordinates), coordinatesNames)
	c.enum("nearest", uint8(op.Nearest), nearestNames)
	output := x
	if op.Interpolation != InterpolationNearest || op.OutputScale != 0 || op.OutputZeroPoint != 0 {
		output = c.floatsOrCodes(op.Requantization, x)
	}
	axes, count := op.Axes, max(len(op.Size), len(op.Scale))
	if count == 0 {
		c.fail("size", "is missing; give it, or scale")
	}
	for axis := -count; axis < 0 && len(op.Axes) == 0; axis++ {
		axes = append(axes, axis)
	}
	axes = c.axes("axes", axes, x.Shape)
	c.entries("size", len(op.Size), len(axes))
	c.entries("scale", len(op.Scale), len(axes))
	for _, scale := range op.Scale {
		if !(scale > 0) || math.IsInf(float64(scale), 0) {
			c.fail("scale", "%v must be positive and finite", scale)
		}
	}
	for _, size := range op.Size {
		if size < 1 {
			c.fail("size", "%d must be at least 1", size)
		}
	}
	if !(op.CubicA >= -2 && op.CubicA <= 0) {
		c.fail("cubic_a", "%v must be from -2 to 0", op.CubicA)
	}
	op.checkRounding(c, x, len(axes))
	if !c.ok() {
		return Spec{}
	}
	output.Shape = slices.Clone(x.Shape)
	for i, axis := range axes {
		if len(op.Size) > 0 {
			output.Shape[axis] = op.Size[i]
		} else {
			output.Shape[axis] = int(min(float32(x.Shape[axis])*op.Scale[i], 2*maxLen))
		}
		if len(op.Scale) == 0 {
			continue
		}
		// Size may round the length either way, as ONNX does to keep an aspect ratio.
		length := float64(x.Shape[axis]) * float64(op.Scale[i])
		if output.Shape[axis] < 1 {
			c.fail("scale", "%v leaves none of the %d cells of axis %d", op.Scale[i], x.Shape[axis], axis)
		} else if len(op.Size) > 0 && (length < 0.25 || math.Abs(length-float64(op.Size[i])) > 1+length*0x1p-22) {
			c.fail("scale", "%v makes %.7g of the %d cells of axis %d, but size says %d; leave out one of them",
				op.Scale[i], length, x.Shape[axis], axis, op.Size[i])
		}
	}
	return output
}

// checkRounding refuses TFLite's arithmetic for what TFLite cannot do.
func (op *Resize) checkRounding(c *checker, x Spec, axes int) {
	if op.OutputScale == 0 || op.Rounding == RoundFloat {
		return
	}
	c.keepsCodes(op.Requantization, x)
	bilinear := op.Interpolation == InterpolationLinear && axes == 2 && len(op.Scale) == 0 && !op.Antialias
	if op.Interpolation != InterpolationNearest && (!bilinear || op.Coordinates > CoordinatesAsymmetric) {
		c.fail("rounding", "%v is TFLite's, which interpolates linearly along two axes, to a size, without antialias, "+
			"and by half_pixel, align_corners or asymmetric; use rounding float", op.Rounding)
	}
}

// keepsCodes checks that the output's codes mean what the input's do.
func (c *checker) keepsCodes(r Requantization, x Spec) {
	scale, zero := x.Quantization.ScaleOf(0), x.Quantization.ZeroPointOf(0)
	if r.OutputScale != scale || r.OutputZeroPoint != zero {
		c.fail("rounding", "%v cannot change the input's scale %v and zero point %d to %v and %d; use rounding float",
			r.Rounding, scale, zero, r.OutputScale, r.OutputZeroPoint)
	}
}
