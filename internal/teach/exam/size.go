package exam

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

var errScalar = errors.New("the output is a single number")

// axesOf returns those of a valid case's window, if it has one.
func axesOf(c ops.Case) (axes []axis) {
	sizes, _ := catalog.Sizes(c)
	settings := map[string]string{}
	for _, s := range catalog.SettingsOf(c) {
		settings[s.Name] = s.Value
	}
	extra, _ := param.Ints(settings["output_padding"]) // Only a transposed window has any.
	for i, a := range sizes.Axes {
		next := axis{Axis: a, ceil: settings["ceil_mode"] == "true", transposed: catalog.Is(c, catalog.Transposed)}
		next.rule = window.Rule(max(slices.Index(window.RuleNames, settings["padding"]), 0))
		if len(extra) > 0 {
			next.extra = extra[min(i, len(extra)-1)]
		}
		axes = append(axes, next)
	}
	return axes
}

// firstSpatial returns the place of the first of a window's axes in a valid case's output.
func firstSpatial(c ops.Case) int { return strings.IndexAny(catalog.OutputForm(c).Axes, "dhw") }

// Shape asks for every length of a valid case's output.
func Shape(c ops.Case) (Problem, error) {
	shape := catalog.Output(c).Shape
	if len(shape) == 0 {
		return Problem{}, errScalar
	}
	working := slices.Concat(channelWorking(c), sizeWorking(c, 3))
	if letters := catalog.OutputForm(c).Axes; strings.HasPrefix(letters, "n") && len(letters) == len(shape) {
		names := strings.NewReplacer("n", "images", "c", " x channels", "d", " x slices", "h", " x rows", "w", " x columns",
			"4", " x lanes")
		working = append(working, fmt.Sprintf("%s = %v", names.Replace(letters), shape))
	}
	return Problem{floats(shape), working, func() []Wrong {
		all := slices.Concat(wrongChannels(c), wrongShapes(c))
		if len(shape) > 1 && shape[0] == 1 {
			all.add("no_leading_axis", "without the first axis, whose length is 1", floats(shape[1:])...)
		}
		return all
	}}, nil
}

// Size asks for the rows and columns of a valid case's output: the last two axes of its window, or else of all.
func Size(c ops.Case) (Problem, error) {
	d, err := ref.Define(c.Op, c.Inputs...)
	if err != nil {
		return Problem{}, err
	}
	shape := d.Output().Shape
	if len(shape) == 0 {
		return Problem{}, errScalar
	}
	end := len(shape)
	right := floats(shape[max(end-2, 0):])
	if axes := d.Axes(); len(axes) >= 2 {
		right = floats([]int{axes[len(axes)-2].Out, axes[len(axes)-1].Out})
		if catalog.Is(c, catalog.Windowed) {
			end = firstSpatial(c) + len(axes)
		}
	}
	return Problem{right, sizeWorking(c, 2), func() []Wrong {
		var all wrongs
		for _, w := range wrongShapes(c) {
			if len(w.Answer) == len(shape) {
				all.add(w.ID, w.Text, w.Answer[max(end-2, 0):end]...)
			}
		}
		all.addArea(right)
		return all
	}}, nil
}

// addArea adds the mistake of counting all cells, where the sides are asked for.
func (w *wrongs) addArea(sides []float64) {
	if len(sides) == 2 {
		w.add("area", "by multiplying rows by columns, where each is asked for", sides[0]*sides[1])
	}
}

// wrongShapes returns the mistakes in a valid case's lengths, apart from its channels.
func wrongShapes(c ops.Case) (all wrongs) {
	form := catalog.OutputForm(c)
	right, input := floats(form.Spec.Shape), floats(c.Inputs[0].Spec().Shape)
	if axes := axesOf(c); axes != nil {
		first := firstSpatial(c)
		for _, m := range sizeMistakes {
			shape := slices.Clone(right)
			for i, a := range axes {
				m.change(&a)
				shape[first+i] = float64(a.resolved().Out)
			}
			all.add(m.id, m.text, shape...)
		}
		copy(input, right[:first])
		copy(input[first+len(axes):], right[first+len(axes):])
	}
	switch op := c.Op.(type) {
	case *ops.Gradient:
		all.add("upstream_shape", "from upstream's shape, not that of "+op.Input,
			floats(c.Inputs[len(c.Inputs)-1].Spec().Shape)...)
	case *ops.Pad:
		once := slices.Clone(input)
		for i, amounts := range op.Padding {
			once[i] += float64(max(amounts[0], amounts[1]))
		}
		all.add("padding_once", "if the padding is counted on one side only", once...)
		all.add("no_padding", "without the padding", input...)
	case *ops.Elemwise, *ops.MatMul, *ops.Concat:
		for i, operand := range c.Inputs {
			all.add("one_operand", "from "+catalog.Of(c).Tensors[i]+" alone", floats(operand.Spec().Shape)...)
		}
	case *ops.Resize:
		exact := unrounded(op, c.Inputs[0].Spec().Shape)
		up, nearest := slices.Clone(exact), slices.Clone(exact)
		for axis, length := range exact {
			up[axis], nearest[axis] = math.Ceil(length), math.Round(length)
		}
		all.add("rounded_up", "by rounding up", up...)
		all.add("rounded_up", "by rounding to the nearest whole number", nearest...)
		all.add("not_rounded", "without rounding down", exact...)
		all.add("unchanged", "if the size stays as it was", input...)
	default:
		all.add("unchanged", "if the size stays as it was", input...)
	}
	if row, column := plane(form); row >= 0 {
		all.add("exchanged", "with rows and columns exchanged", exchanged(right, row, column)...)
	}
	return all
}

// unrounded returns a resize's lengths before they are rounded down. It is nil if the size is given.
func unrounded(op *ops.Resize, input ops.Shape) []float64 {
	if len(op.Size) > 0 {
		return nil
	}
	lengths := floats(input)
	for i, axis := range dims.OrLast(op.Axes, len(op.Scale), len(input)) {
		lengths[axis] = float64(float32(input[axis]) * op.Scale[i])
	}
	return lengths
}

func wrongChannels(c ops.Case) (all wrongs) {
	form := catalog.OutputForm(c)
	s, windowed := catalog.Sizes(c)
	right, axis := floats(form.Spec.Shape), strings.Index(form.Axes, "c")
	if !windowed || axis < 0 {
		return nil
	}
	add := func(id, text string, channels int) {
		shape := slices.Clone(right)
		shape[axis] = float64(channels)
		all.add(id, text, shape...)
	}
	others := slices.Delete(slices.Clone(right), axis, axis+1)
	if catalog.Is(c, catalog.Convolution) {
		add("input_channels", "with as many channels as the input has", s.Channels)
		add("channels_times_filters", "with a channel for each pair of a filter and an input channel", s.Channels*s.Filters)
	}
	add("one_group", "with the output channels of just one group of inputs", s.Filters/s.Groups)
	if axis == 1 {
		all.add("layout", "with the channels last", append(others, right[axis])...)
	} else {
		all.add("layout", "with the channels before the rows", slices.Insert(others, 1, right[axis])...)
	}
	return all
}

func channelWorking(c ops.Case) []string {
	s, _ := catalog.Sizes(c)
	switch {
	case catalog.Is(c, catalog.Pooling):
		return []string{fmt.Sprintf("each channel is pooled by itself: %s", words.Plural(s.Channels, "channel"))}
	case !catalog.Is(c, catalog.Convolution):
		return nil
	case s.Groups > 1 && s.Groups == s.Channels:
		return []string{fmt.Sprintf("%d input channels · %s for each = %d channels",
			s.Channels, words.Plural(s.Filters/s.Groups, "filter"), s.Filters)}
	}
	return []string{"a channel for each filter: " + words.Plural(s.Filters, "channel")}
}

// sizeWorking explains a valid case's lengths. Of a window or a border it takes so many of the last axes.
func sizeWorking(c ops.Case, most int) []string {
	if axes := axesOf(c); axes != nil {
		return alongAxes("", axes[max(len(axes)-most, 0):], axis.sizeWorking)
	}
	shape := catalog.Output(c).Shape
	switch op := c.Op.(type) {
	case *ops.Gradient:
		return []string{fmt.Sprintf("a gradient has the shape of its tensor, and %s is %v", op.Input, shape)}
	case *ops.Pad:
		d, _ := ref.Define(c.Op, c.Inputs...) // The case is valid.
		axes := d.Axes()
		return alongAxes("", axes[max(len(axes)-2, 0):], func(a ref.Axis) []string {
			return []string{fmt.Sprintf("input %d + padding (%d + %d) = %d", a.In, a.Before, a.After, a.Out)}
		})
	case *ops.Elemwise:
		var aligned []string
		for i, operand := range c.Inputs {
			own := operand.Spec().Shape
			own = append(slices.Repeat(ops.Shape{1}, len(shape)-len(own)), own...)
			aligned = append(aligned, fmt.Sprintf("%s is %v", catalog.Of(c).Tensors[i], own))
		}
		return []string{
			"aligned at the right, " + strings.Join(aligned, " and "), fmt.Sprint("each axis takes the longer length: ", shape),
		}
	case *ops.Resize:
		if len(op.Size) > 0 {
			break
		}
		input := c.Inputs[0].Spec().Shape
		var products []string
		for i, axis := range dims.OrLast(op.Axes, len(op.Scale), len(input)) {
			products = append(products, fmt.Sprintf("⌊%d · %v⌋ = %d", input[axis], op.Scale[i], shape[axis]))
		}
		return []string{"length · scale, rounded down: " + strings.Join(products, " and ")}
	case *ops.MatMul:
		return []string{fmt.Sprint("a row for each of the first matrix, a column for each of the second: ", shape)}
	}
	return []string{fmt.Sprintf("%s makes %v of %v", c.Op.Name(), shape, c.Inputs[0].Spec().Shape)}
}
