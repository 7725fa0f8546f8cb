package field

import (
	"cmp"
	"fmt"
	"slices"
)

// Field is a layer's receptive field on an unbounded plane, for rows and then
// columns: output o depends on the Size inputs from o·Stride − Padding on,
// holes included. After upsampling, outputs fall into phases with different
// fields, and Size and Padding are those of the widest.
type Field struct {
	Size, Stride, Padding [2]float64
	// Why, unless it is empty, says why there are no figures.
	Why string

	phases *[2]axis // nil if the figures hold for every output
	single [2]bool  // the layer has one row, or one column
}

// Input returns the field of the input itself.
func Input() Field {
	return Field{Size: [2]float64{1, 1}, Stride: [2]float64{1, 1}}
}

// Next returns the field of a step's output: the union over its inputs.
func Next(step Step, inputs ...Field) Field {
	for _, input := range inputs {
		if input.Why != "" {
			return Field{Why: input.Why}
		}
	}
	switch {
	case step.Kind == Flat:
		return Field{Why: cmp.Or(step.Why, "the output has no rows and columns")}
	case step.Kind == Unknown || step.Kind > Flat:
		return Field{Why: cmp.Or(step.Why, "the operator is not known")}
	case len(inputs) == 0:
		return Field{Why: "the layer does not depend on the input"}
	}
	var f Field
	var axes [2]axis
	for i := range axes {
		a, err := nextAxis(step, i, inputs)
		if err == nil {
			f.Size[i], f.Padding[i], err = a.widest()
		}
		if err != nil {
			return Field{Why: err.Error()}
		}
		axes[i], f.Stride[i] = a, a.stride()
		f.single[i] = step.Out[i] == 1 || step.Out[i] == 0 && step.Kind == Pointwise && inputs[0].single[i]
		if len(a.spans) > 1 {
			f.phases = &axes
		}
	}
	return f
}

func nextAxis(step Step, i int, inputs []Field) (a axis, err error) {
	if broadcasts(step, i, inputs) {
		return a, errBroadcast
	}
	a = inputs[0].axis(i)
	for _, input := range inputs[1:] {
		if a, err = a.join(input.axis(i)); err != nil {
			return a, err
		}
	}
	window, stride, dilation := step.Window[i], step.Stride[i], step.Dilation[i]
	switch {
	case step.Kind == Pointwise:
		return a, nil
	case step.Kind == Resize:
		return a.resize(step, i)
	case min(window, stride, dilation) < 1:
		return a, fmt.Errorf("window %v, stride %v and dilation %v must be positive", step.Window, step.Stride, step.Dilation)
	case step.Kind == Transposed:
		return a.transpose(window, stride, dilation, step.Before[i])
	}
	return a.slide(window, stride, dilation, step.Before[i])
}

// broadcasts reports whether a step repeats an input's only cell along an axis.
func broadcasts(step Step, i int, inputs []Field) bool {
	if step.Kind == Resize {
		return step.In[i] == 1 && step.Out[i] > 1
	}
	one := slices.ContainsFunc(inputs, func(f Field) bool { return f.single[i] })
	many := slices.ContainsFunc(inputs, func(f Field) bool { return !f.single[i] })
	return step.Kind == Pointwise && one && (step.Out[i] > 1 || step.Out[i] == 0 && many)
}

func (f Field) axis(i int) axis {
	if f.phases != nil {
		return f.phases[i]
	}
	return axis{[]span{{-f.Padding[i], f.Size[i] - 1 - f.Padding[i]}}, f.Stride[i]}
}
