package verify

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// laws holds what is claimed of an operator, besides that fast equals ref.
var laws = map[string][]property{
	"conv2d": {
		law("linearity", "conv(2x + z) = 2 conv(x) + conv(z)", linearity, floats, "has_bias=false", "activation=none"),
		law("pad then valid", "padding first and convolving unpadded equals the padded convolution", padThenValid, floats),
		oracle("conv2d equals im2col", im2col, "output_scale=none"),
	},
	"depthwise_conv2d": {
		law("depthwise is grouped", "one group per channel, or a block-diagonal kernel, gives the same", depthwiseIsGrouped,
			floats, "channels=1..12"),
		oracle("depthwise_conv2d equals im2col", im2col, "output_scale=none"),
	},
	"conv_transpose2d": {
		law("adjoint", "⟨transposed(x), z⟩ = ⟨x, conv(z)⟩ with the same kernel", adjoint, "has_bias=false"),
		oracle("conv_transpose2d equals col2im", col2im),
	},
	"avg_pool2d": {
		law("average is a convolution", "it equals a depthwise convolution with ones, over the divisor",
			averageIsConvolution, "ceil_mode=false"),
	},
	"max_pool2d": {law("max commutes with relu", "maxpool(relu(x)) = relu(maxpool(x))", maxCommutesWithReLU, floats)},
	"mask_conv": {
		law("mask invariant", "masking with the propagated input mask changes nothing", maskInvariant,
			"has_bias=false", "pad_mode=constant"),
	},
	"pad": {
		law("pack and unpack", "padding NC4HW4 equals unpacking, padding and packing", packAndUnpack, "layout=nc4hw4"),
	},
}

const (
	floats = "dtype=float32,float64"
	// mostPadded bounds a padded image, which a huge stride or dilation can make
	// far larger than the case's own tensors.
	mostPadded = 1 << 22
)

// sides computes the two sides of a law for one case, or neither if it cannot.
type sides func(e *experiment, c ops.Case) (left, right ops.AnyTensor)

// experiment runs operators for a law, and keeps the first error.
type experiment struct {
	*trial
	options fast.Options
	err     error
}

// run returns the output, or after an error, nil.
func (e *experiment) run(op ops.Operator, inputs ...ops.AnyTensor) (output ops.AnyTensor) {
	if e.err == nil {
		_, output, e.err = e.trial.run(ops.Case{Op: op, Inputs: inputs}, e.options, nil)
	}
	return output
}

// law relates fast's outputs to each other, and so needs no second implementation.
// Its data are small whole numbers, so both sides are exact.
func law(name, help string, compute sides, set ...string) property {
	holds := func(t *trial, c ops.Case) *violation {
		e := &experiment{trial: t, options: t.options}
		e.options.Algorithm = fast.Direct
		left, right := compute(e, c)
		if e.err == nil && left == nil {
			return nil
		}
		var problem any = e.err
		if e.err == nil {
			report := compare.Exactly(right).Compare(left, compare.Tolerance{})
			if report.OK() {
				return nil
			}
			problem = report
		}
		message := fmt.Sprintf("%s: %v", help, problem)
		return &violation{kind: WrongValues, message: message, got: e.run(c.Op, c.Inputs...), options: e.options}
	}
	return property{name: name, help: help, set: set, styles: []generate.Style{generate.Whole}, weight: 1, holds: holds}
}

// like returns a tensor of a known good spec, filled by a rule.
func like(spec ops.Spec, rule fill.Rule) ops.AnyTensor {
	t, _ := fill.New(spec, rule)
	return t
}

func twiceAPlusB(a, b ops.AnyTensor) ops.AnyTensor {
	if a == nil || b == nil {
		return nil
	}
	return like(a.Spec(), func(t ops.AnyTensor, i int, _ []int) { t.SetFloat(i, 2*a.Float(i)+b.Float(i)) })
}

func linearity(e *experiment, c ops.Case) (left, right ops.AnyTensor) {
	x := c.Inputs[0]
	z := like(x.Spec(), fill.NewNoise(0, "z").Between(-5, 5))
	return e.run(c.Op, twiceAPlusB(x, z)), twiceAPlusB(e.run(c.Op, x), e.run(c.Op, z))
}

func imagePad(layout ops.Layout, rows, cols [2]int) *ops.Pad {
	if layout == ops.NHWC {
		return &ops.Pad{Padding: [][2]int{{}, rows, cols, {}}}
	}
	return &ops.Pad{Padding: [][2]int{{}, {}, rows, cols}}
}

func padThenValid(e *experiment, c ops.Case) (left, right ops.AnyTensor) {
	valid := *c.Op.(*ops.Conv2D)
	g, _ := catalog.Geometry(c)
	rows, cols := [2]int{g.Before[0], g.After[0]}, [2]int{g.Before[1], g.After[1]}
	if (ops.Shape{g.Batch, g.Channels, g.In[0] + rows[0] + rows[1], g.In[1] + cols[0] + cols[1]}).Len() > mostPadded {
		return nil, nil
	}
	pad := imagePad(valid.Layout, rows, cols)
	pad.Mode, valid.Padding = valid.PadMode, ops.Padding{}
	return e.run(&valid, e.run(pad, c.Inputs[0])), e.run(c.Op, c.Inputs...)
}

// depthwiseIsGrouped alternates between its two forms, since a convolution
// with one group per channel may run on the depthwise kernels themselves.
func depthwiseIsGrouped(e *experiment, c ops.Case) (left, right ops.AnyTensor) {
	dense := ops.Conv2D(*c.Op.(*ops.DepthwiseConv2D))
	g, _ := catalog.Geometry(c)
	weights, form := catalog.TensorOf(c, catalog.Weights)
	depth := 1
	dense.Groups = g.Channels
	if g.In[0]%2 == 0 {
		dense.Groups, depth = 1, g.Channels
	}
	spec := ops.Spec{DType: form.Spec.DType, Shape: ops.Shape{g.Filters, depth, g.Window[0], g.Window[1]}}
	dense.KernelLayout, dense.Kernel = ops.OIHW, like(spec, func(t ops.AnyTensor, offset int, i []int) {
		if depth == 1 || i[1] == i[0]/(g.Filters/g.Channels) {
			t.SetFloat(offset, weights.Float(form.Offset(i[0], 0, i[2], i[3])))
		}
	})
	return e.run(c.Op, c.Inputs...), e.run(&dense, c.Inputs...)
}

func maskInvariant(e *experiment, c ops.Case) (left, right ops.AnyTensor) {
	op := c.Op.(*ops.MaskConv)
	g, _ := catalog.Geometry(c)
	mask := like(ops.Spec{DType: ops.Uint8, Shape: g.In[:]}, fill.NewNoise(0, "mask").Mask(0.15))
	x, form := catalog.TensorOf(c, catalog.Data)
	x = x.Clone()
	for _, i := range fill.Cells(form.Shape) {
		if mask.Int(i[2]*g.In[1]+i[3]) == 0 {
			x.SetFloat(form.Offset(i...), 0)
		}
	}
	propagate := &ops.MaskPropagate{Window: g.Window, Stride: op.Stride, Dilation: op.Dilation, Padding: op.Padding}
	live := e.run(propagate, mask)
	return e.run(op, x, live), e.run((*ops.Conv2D)(op), x)
}

// packAndUnpack also leaves poison in the packed input's unused lanes.
func packAndUnpack(e *experiment, c ops.Case) (left, right ops.AnyTensor) {
	plain := *c.Op.(*ops.Pad)
	plain.Layout, plain.Channels = ops.NCHW, 0
	x, form := catalog.TensorOf(c, catalog.Data)
	unpacked := like(ops.Spec{DType: form.Spec.DType, Shape: form.Shape}, func(t ops.AnyTensor, offset int, i []int) {
		t.SetFloat(offset, x.Float(form.Offset(i...)))
	})
	padded := e.run(&plain, unpacked)
	if padded == nil {
		return nil, nil
	}
	return e.run(c.Op, pack(unpacked, compare.Poison)), pack(padded, func(ops.AnyTensor) {})
}

// pack returns an NCHW tensor as NC4HW4, over a background for the unused lanes.
func pack(t ops.AnyTensor, background func(ops.AnyTensor)) ops.AnyTensor {
	form := catalog.ImageForm("", t.Spec(), t.Spec().Shape, ops.NC4HW4)
	packed, _ := ops.New(form.Spec)
	background(packed)
	for offset, i := range fill.Cells(form.Shape) {
		packed.SetFloat(form.Offset(i...), t.Float(offset))
	}
	return packed
}
