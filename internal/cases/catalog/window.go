package catalog

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

var (
	allTypes   = param.Through(ops.Bool)
	floatTypes = []ops.DType{ops.Float32, ops.Float64}
	maskTypes  = []ops.DType{ops.Uint8, ops.Int8, ops.Int16, ops.Int32, ops.Int64, ops.Bool, ops.Float32, ops.Float64}

	typeAliases = map[string]ops.DType{
		"float": ops.Float32, "f32": ops.Float32, "fp32": ops.Float32, "double": ops.Float64, "f64": ops.Float64,
		"u8": ops.Uint8, "i8": ops.Int8, "s8": ops.Int8,
	}
	layoutAliases = map[string]ops.Layout{
		"channels_first": ops.NCHW, "ncw": ops.NCHW, "ncl": ops.NCHW, "ncdhw": ops.NCHW,
		"channels_last": ops.NHWC, "nwc": ops.NHWC, "nlc": ops.NHWC, "ndhwc": ops.NHWC,
	}
	kernelLayoutAliases = map[string]ops.KernelLayout{
		"oiw": ops.OIHW, "oidhw": ops.OIHW, "wio": ops.HWIO, "dhwio": ops.HWIO, "owi": ops.OHWI, "odhwi": ops.OHWI,
	}
	padModeAliases = map[string]ops.PadMode{
		"zeros": ops.PadConstant, "zero": ops.PadConstant,
		"reflect_101": ops.PadReflect, "reflect101": ops.PadReflect, "mirror": ops.PadReflect, "reflection": ops.PadReflect,
		"replicate": ops.PadEdge, "nearest": ops.PadEdge, "clamp": ops.PadEdge, "replication": ops.PadEdge,
		"circular": ops.PadWrap, "periodic": ops.PadWrap,
	}
)

func typeParam(name string, v *ops.DType, choices []ops.DType, help string) param.Param {
	return param.Enum(name, v, choices, typeAliases, help)
}

// ParseDType returns the type of a name.
func ParseDType(name string) (dtype ops.DType, err error) {
	if err := typeParam("dtype", &dtype, allTypes, "").Set(name); err != nil {
		return 0, fmt.Errorf("dtype %w", err)
	}
	return dtype, nil
}

func layoutParam(v *ops.Layout) param.Param {
	return param.Enum("layout", v, param.Through(ops.NHWC), layoutAliases, "order of the image's axes")
}

func padModeParam(v *ops.PadMode) param.Param {
	return param.Enum("pad_mode", v, param.Through(ops.PadWrap), padModeAliases, "what the padding holds")
}

func activationParam(v *ops.Activation) param.Param {
	return param.Enum("activation", v, param.Through(ops.ActivationReLUN1To1), nil, "function applied to each output").
		Drawn(func(rng *rand.Rand) string {
			return param.Pick(rng, "none", "none", "none", "none", "relu", "relu6", "relu_n1_to_1")
		})
}

func sizeParam(v *ops.HW) param.Param {
	return param.Pair("size", v, param.Range{Least: 1, Usual: 9, Rare: 36}, "rows and columns of the input").AsLength()
}

func windowParam(name string, v *ops.HW) param.Param {
	return param.Pair(name, v, param.Range{Least: 1, Usual: 3, Rare: 7}, "taps of the window").AsAxis()
}

func groupsParam(v *int) param.Param {
	return param.Int("groups", v, param.Range{Least: 1, Usual: 1, Rare: 5}, "independent groups of channels").AsAxis()
}

func batchParam(v *int) param.Param {
	return param.Int("batch", v, param.Range{Least: 1, Usual: 1, Rare: 3}, "number of images").AsLength()
}

func channelsParam(name string, v *int, help string) param.Param {
	return param.Int(name, v, param.Range{Least: 1, Usual: 6, Rare: 40}, help).AsLength()
}

// images is the input of a windowed operator.
type images struct {
	input           ops.Spec // without its shape
	batch, channels int
	size            ops.HW
	dtypes          []ops.DType // that it may have
}

func newImages(dtypes []ops.DType) images {
	return images{batch: 1, channels: 1, size: ops.HW{5, 5}, dtypes: dtypes}
}

func (m *images) form(layout ops.Layout) Form {
	return ImageForm("input", m.input, ops.Shape{m.batch, m.channels, m.size[0], m.size[1]}, layout)
}

// measure takes the dimensions of a user's tensor, if it can be read as images.
func (m *images) measure(t ops.AnyTensor, layout ops.Layout) bool {
	s := logicalShape(asImage(t, layout), layout.String(), "nchw")
	if s != nil {
		m.batch, m.channels, m.size, m.input = s[0], s[1], ops.HW(s[2:]), t.Spec()
	}
	return s != nil
}

// sliding points at the settings of a sliding window.
type sliding struct {
	size, window, stride, dilation *ops.HW
	padding                        *ops.Padding
}

func (s sliding) params() []param.Param {
	return []param.Param{
		param.Pair("stride", s.stride, param.Range{Least: 1, Usual: 2, Rare: 4}, "step between windows").AsAxis(),
		param.Pair("dilation", s.dilation, param.Range{Least: 1, Usual: 2, Rare: 4}, "step between taps").AsAxis(),
		param.WindowPadding("padding", s.padding, ops.Full,
			"border around the input: a rule, a number, or [[top,bottom],[left,right]]"),
	}
}

func (s sliding) plane() window.Window {
	return window.Plane(*s.size, *s.window, *s.stride, *s.dilation, *s.padding)
}

// axes returns the rows and columns as they are set, which may break any rule.
func (s sliding) axes() []window.Axis {
	axes := s.plane().Axes
	for i, a := range axes {
		axes[i].Stride, axes[i].Dilation = max(a.Stride, 1), max(a.Dilation, 1)
	}
	return axes
}

// outputSize names the operator op in its error.
func (s sliding) outputSize(op string) (ops.HW, error) {
	w := s.plane()
	if problem, ok := errors.AsType[*window.Error](w.Slide()); ok {
		return ops.HW{}, &ops.ParamError{Op: op, Field: problem.Field, Reason: problem.Reason}
	}
	return ops.HW{w.Axes[0].Out, w.Axes[1].Out}, nil
}

// repair grows an input that the window does not fit, and keeps the surplus random.
func (s sliding) repair() {
	for i, a := range s.axes() {
		if s.padding.Auto == ops.Explicit && a.Padded() < a.Extent() {
			s.size[i] += a.Extent() - a.Before - a.After - 1
		}
	}
}

// shortcuts keep the number of outputs.
func (s sliding) shortcuts() []func() {
	outputs, err := s.outputSize("")
	if err != nil {
		return s.narrowings() // The window fits only in ceil mode.
	}
	return append(s.flattenings(outputs), s.narrowings()...)
}

// flattenings give each output one input cell, if any window, step or padding
// is left. A fault at some column of the output then shrinks to that width.
func (s sliding) flattenings(outputs ops.HW) []func() {
	largest := max(s.window[0], s.window[1], s.stride[0], s.stride[1], s.dilation[0], s.dilation[1])
	if largest <= 1 && *s.padding == (ops.Padding{}) {
		return nil
	}
	return []func(){func() {
		one := ops.HW{1, 1}
		*s.size, *s.window, *s.stride, *s.dilation, *s.padding = outputs, one, one, one, ops.Padding{}
	}}
}

// narrowings shrink the input together with the window or a step.
func (s sliding) narrowings() []func() {
	var moves []func()
	for axis := range 2 {
		for _, setting := range []*ops.HW{s.window, s.stride, s.dilation} {
			if setting[axis] > 1 && s.size[axis] > 1 {
				moves = append(moves, func() { setting[axis]--; s.size[axis]-- })
			}
		}
	}
	return moves
}
