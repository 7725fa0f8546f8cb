package pose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// neutralValues has the value at which a setting does nothing, and so goes without saying.
// So does any setting that is none or false.
var neutralValues = map[string]string{
	"stride": "1", "dilation": "1", "groups": "1", "padding": "valid", "output_padding": "0", "pad_mode": "constant",
	"layout": "nchw", "kernel_layout": "oihw", "beta": "1", "axes": "last", "multiplier_precision": "float64",
}

// drawnSettings are in the grids' titles, or mean nothing to a student's answer.
var drawnSettings = strings.Fields("shape a_shape b_shape c_shape d_shape e_shape f_shape kernel_size operands " +
	"has_bias kernel_dtype b_dtype mask_dtype grad")

// valueSettings change values, and never a size or a count.
var valueSettings = strings.Fields("pad_mode value flip activation count_include_pad interpolation coordinates " +
	"nearest cubic_a antialias exclude_outside epsilon alpha beta log dynamic rounding multiplier_precision dtype")

// Settings names those that the step shows, in order.
func (s *Source) Settings() (names []string) {
	if c := s.subject(); c != nil {
		return param.Names(c.shownSettings())
	}
	return nil
}

// shownSettings has those that the file sets, and any other that the question needs.
func (c *subject) shownSettings() (shown []param.Param) {
	own := param.Names(catalog.Open(c.Case).Params())
	dims := len(c.params) - len(own)
	for i, p := range c.params {
		isCode := strings.HasSuffix(p.Name, "_scale") && !strings.HasPrefix(p.Name, "has_") ||
			strings.HasSuffix(p.Name, "_zero_point")
		switch {
		case p.Idle || slices.Contains(drawnSettings, p.Name) || p.Name == "size" && i < dims:
		case p.Name == "padding" && predicts(c.step, lesson.Padding):
		case slices.Contains(c.step.Settings, p.Name):
			shown = append(shown, p)
		case c.step.Question == nil:
		case asksCount(c.step) && (isCode || slices.Contains(valueSettings, p.Name)):
		case i >= dims || isCode || p.Name == "dtype":
			if c.matters(p) {
				shown = append(shown, p)
			}
		}
	}
	return shown
}

// matters reports whether a student could not guess a setting that the file leaves out.
func (c *subject) matters(p param.Param) bool {
	value := compact(p)
	switch {
	case p.Name == "stride" && c.forward.Operator.Is(catalog.Pooling): // Libraries take the window for it.
		return true
	case p.Name == "dtype":
		return !c.Result.Spec.DType.IsFloat() && c.Input(0).Role != catalog.Mask
	case p.Name == "axis" && strings.HasSuffix(c.Operator.Name, "quantize"): // It tells which of several scales to take.
		return strings.Contains(c.setting("input_scale")+c.setting("output_scale"), ",")
	case p.Name == "value":
		return c.forward.PadMode == ops.PadConstant
	case p.Name == "count_include_pad":
		return slices.ContainsFunc(c.forward.Definition.Axes(), func(a ref.Axis) bool { return a.Before+a.After > 0 })
	case p.Name == "beta" && c.Operator.Name != "softmax":
		return true
	case strings.HasSuffix(p.Name, "_zero_point"):
		return value != "0"
	}
	return value != "none" && value != "false" && value != neutralValues[p.Name]
}

// operatorWords names the operators that a picture does not tell from others.
var operatorWords = map[string]string{
	"max_pool": "max pool", "max_pool2d": "max pool", "avg_pool": "average pool", "avg_pool2d": "average pool",
	"conv_transpose": "transposed convolution", "conv_transpose2d": "transposed convolution",
	"depthwise_conv2d": "depthwise convolution", "matmul": "matrix product",
	"conv": "", "conv2d": "", "mask_conv": "", "mask_propagate": "", "elemwise": "", "pad": "",
}

// settings returns the facts of a case.
func (c *subject) settings() (facts []string) {
	name, known := operatorWords[c.forward.Operator.Name]
	if !known {
		name = c.forward.Operator.Name
	}
	if name != "" {
		facts = append(facts, name)
	}
	for _, p := range c.shownSettings() {
		facts = append(facts, c.spell(p))
	}
	return facts
}

// settingWords has the settings that a name and a value would not explain.
var settingWords = map[string]string{
	"padding valid": "no padding", "flip true": "the kernel is turned by 180° before use",
	"ceil_mode true": "sizes round up", "ceil_mode false": "sizes round down",
	"count_include_pad true": "padding counts in the average", "count_include_pad false": "padding is not counted",
	"rounding single": "halves round up", "rounding float": "halves round to even",
	"nearest half_down": "halves round down", "nearest half_up": "halves round up",
	"nearest floor": "positions round down", "nearest ceil": "positions round up",
}

func (c *subject) spell(p param.Param) string {
	value, dtype := compact(p), c.Result.Spec.DType
	if text, found := settingWords[p.Name+" "+value]; found {
		return text
	}
	switch {
	case p.Name == "padding" && !slices.Contains(p.Choices, value):
		return paddingInWords(c.forward.Definition.Axes(), value)
	case p.Name == "rounding" && c.Operator.Name == "quantize":
		return "halves round away from zero"
	case p.Name == "dtype" && !dtype.IsFloat() && dtype.Size() == 1:
		low, high := dtype.Range()
		return fmt.Sprintf("outputs from %d to %d", low, high)
	case p.Name == "dtype" && c.Input(0).Spec.DType.Size() == 1:
		low, high := c.Input(0).Spec.DType.Range()
		return fmt.Sprintf("inputs from %d to %d", low, high)
	case p.Name == "dtype":
		return value + " numbers"
	case value == "true":
		return strings.ReplaceAll(p.Name, "_", " ")
	}
	return strings.ReplaceAll(p.Name, "_", " ") + " " + value
}

// compact writes a stride of 2x2 as 2, and a window of 2x2 as 2×2.
func compact(p param.Param) string {
	value, isStep := p.Get(), p.Name != "window" && p.Name != "to"
	if p.Name == "size" || p.Name == "scale" {
		return strings.NewReplacer("[", "", "]", "", ",", "×").Replace(value)
	}
	lengths, err := param.Ints(value)
	switch {
	case err != nil || !strings.Contains(value, "x"):
		return value
	case isStep && len(slices.Compact(slices.Clone(lengths))) == 1:
		return fmt.Sprint(lengths[0])
	}
	return explain.Size(lengths)
}

// paddingInWords names the sides of the last two axes. If others are padded too, it gives the setting's value.
func paddingInWords(axes []ref.Axis, value string) string {
	var sides []int
	for i, a := range axes {
		if i >= len(axes)-2 {
			sides = append(sides, a.Before, a.After)
		} else if a.Before != 0 || a.After != 0 {
			return "padding " + value
		}
	}
	if len(slices.Compact(slices.Clone(sides))) <= 1 && len(axes) != 3 {
		return fmt.Sprintf("padding %d on each side", append(sides, 0)[0])
	}
	names := []string{"above", "below", "left", "right"}[4-len(sides):]
	var parts []string
	for i, side := range sides {
		parts = append(parts, fmt.Sprint(side, " ", names[i]))
	}
	return "padding " + strings.Join(parts, ", ")
}
