package catalog

import (
	"slices"
	"strings"
	"sync"

	"github.com/opexplorer/opexplorer/internal/cases/param"
)

// Parts of releasedSettings.
const (
	releasedFloats   = "dtype=float32,float64 "
	releasedTypes    = "float32,float64,int8,uint8,int16,int32,int64,bool "
	releasedWindow   = "size stride dilation padding "
	releasedImages   = releasedWindow + "channels batch layout=nchw,nhwc "
	releasedPadModes = "pad_mode=constant,reflect,symmetric,edge,wrap "
	releasedConv     = releasedImages + releasedPadModes +
		"kernel_size has_bias flip activation=none,relu,relu6 kernel_layout=oihw,hwio,ohwi,ihwo "
	releasedCodes = "dtype=float32,float64,uint8,int8 kernel_dtype=uint8,int8 input_scale input_zero_point " +
		"kernel_scale kernel_zero_point output_scale output_zero_point rounding=double,double_up,single,float " +
		"multiplier_precision=float64,float32_product,float32 "
)

// releasedSettings records the first release's operators with their settings, and the values
// of each choice. Targets and other readers of case files were written for these, so it never
// grows. Whatever it lacks is new without being declared so.
var releasedSettings = map[string]string{
	"avg_pool2d":       releasedImages + releasedFloats + "window ceil_mode count_include_pad",
	"conv2d":           releasedConv + releasedCodes + "filters groups",
	"conv_transpose2d": releasedImages + releasedFloats + "kernel_size filters has_bias output_padding groups",
	"depthwise_conv2d": releasedConv + releasedCodes + "multiplier",
	"elemwise": "shape operands a_shape b_shape c_shape d_shape e_shape f_shape " +
		"dtype=" + releasedTypes + "condition_dtype=" + releasedTypes +
		"mode=add,sub,mul,div,pow,min,max,prelu,fma3,fma4,clip,where,neg,abs,relu,relu6,sigmoid,tanh,exp,hswish",
	"mask_conv":      releasedConv + releasedFloats + "filters groups mask_dtype=" + releasedTypes,
	"mask_propagate": releasedWindow + "window dtype=" + releasedTypes,
	"max_pool2d":     releasedImages + "window ceil_mode dtype=float32,float64,int8,uint8,int16,int32,int64",
	"pad":            releasedPadModes + "shape layout=nchw,nc4hw4 channels padding value dtype=" + releasedTypes,
	"softmax":        releasedFloats + "shape axis",
}

// history is what the first release knew of one setting.
type history struct {
	existed bool
	// values are those that it had, or for a later setting, the default. Nil means any.
	values []string
}

// histories holds them by operator and setting.
var histories = sync.OnceValue(func() map[string]map[string]history {
	all := map[string]map[string]history{}
	for name, released := range releasedSettings {
		o, settings := operators[name], map[string]history{}
		for _, p := range o.Draft().Settings() {
			settings[p.Name] = history{values: []string{p.Get()}}
		}
		for setting := range strings.FieldsSeq(o.dependent) {
			settings[setting] = history{}
		}
		for text := range strings.FieldsSeq(released) {
			setting, values, isChoice := strings.Cut(text, "=")
			h := history{existed: true}
			if isChoice {
				h.values = strings.Split(values, ",")
			}
			settings[setting] = h
		}
		all[name] = settings
	}
	return all
})

// IsNew reports whether a setting takes an operator of the first release beyond what that had.
// Nothing is new about a later operator, which is only ever sent on request.
func (o *Operator) IsNew(p param.Param) bool {
	values := histories()[o.Name][p.Name].values
	return !p.Idle && values != nil && !slices.Contains(values, p.Get())
}

// Stated returns the parameters that a case spells out: those that have an effect.
// A case that the first release could hold gets none that came later.
func (d *Draft) Stated() []param.Param {
	params := slices.DeleteFunc(d.Params(), func(p param.Param) bool { return p.Idle || p.JSON() == nil })
	settings, released := histories()[d.Operator.Name]
	isLater := func(p param.Param) bool { return released && !settings[p.Name].existed && p.Name != Grad }
	if slices.ContainsFunc(params, isLater) && !slices.ContainsFunc(d.Settings(), d.Operator.IsNew) {
		return slices.DeleteFunc(params, isLater)
	}
	return params
}
