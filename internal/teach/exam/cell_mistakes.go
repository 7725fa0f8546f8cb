package exam

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// mostChannels bounds those that are tried one by one.
const mostChannels = 8

// addFrozen adds the mistakes that Draw keeps apart, the likeliest first.
//
// Every student's numbers follow from them, and are worked out again when the answers are graded, perhaps by a later
// release. So none of them may ever come, go or change its value, though its words may. A new one belongs in addLater.
func (q *cell) addFrozen() {
	q.addBias()
	q.addFinish()
	q.addCodes()
	q.addChannels()
	q.addPool()
	q.addBackward()
	q.addWindow()
	q.addPadMode()
	q.addResize()
	q.addWeights()
	q.addPlace()
}

// addLater adds the mistakes that have no say in Draw, and may change freely.
func (q *cell) addLater() {
	switch {
	case q.grad != "":
		q.near("ties", "ties", "if a tie for the largest cell is settled another way")
	case q.operator.Is(catalog.Elementwise):
		q.near("operand_order", "operand_order", "with the operands exchanged")
		q.near("broadcast", "broadcast", "with the shapes aligned at the left")
		for _, t := range q.trace.Terms {
			if len(q.Inputs) > 1 {
				q.add("one_operand", "from "+q.operator.Tensors[t.Input]+" alone", func() float64 { return t.X })
			}
		}
	case q.operator.Is(catalog.Convolution):
		q.near("pad_value", "pad_value", "if the padding holds the code 0, and not the zero point")
	case q.operator.Is(catalog.Pooling):
		q.near("pad_value", "pad_value", "if the padding counts as zeros")
	case !q.operator.Is(catalog.Moving):
		q.near("axis", "other_axis", "along another axis")
	}
	q.addOthers("other_mode", "mode", "with %s in place of %s", "add", "mul", "sub")
	q.addOthers("other_mode", "mode", "with the %s in place of the %s", "sum", "mean", "max", "min")
	if q.trace.Combine == ref.CombineAny && len(q.trace.Terms) > 0 {
		own := q.trace.Terms[len(q.trace.Terms)/2]
		q.add("one_tap", "from the middle tap alone", func() float64 { return own.Value })
	}
}

// addOthers adds the other values of a setting, if its own is among them. The format takes the other and then the own.
func (q *cell) addOthers(id, setting, format string, values ...string) {
	own := q.settings[setting]
	for _, other := range values {
		if other != own && slices.Contains(values, own) {
			q.add(id, fmt.Sprintf(format, other, own), q.with(setting, other))
		}
	}
}

func (q *cell) addBias() {
	bias, _ := q.draft.Tensor("bias")
	if bias == nil || q.grad != "" {
		return
	}
	times := func(factor float64) func() float64 {
		return func() float64 {
			var offsets []int
			var values []float64
			for offset := range bias.Spec().Shape.Len() {
				offsets, values = append(offsets, offset), append(values, factor*bias.Float(offset))
			}
			return q.edited(bias, offsets, values)
		}
	}
	q.add("no_bias", "without the bias", times(0))
	if s, ok := catalog.Sizes(q.forward); ok && s.Channels > s.Groups {
		q.add("bias_per_channel", "if the bias is added once for each channel", times(float64(s.Channels/s.Groups)))
	}
}

// addFinish adds the mistakes in what follows a sum.
func (q *cell) addFinish() {
	if activation := q.settings["activation"]; activation != "" && activation != "none" {
		q.add("no_activation", "without the activation "+activation, q.with("activation", "none"))
	}
	switch {
	case q.settings["count_include_pad"] == "" && q.settings["mode"] != "mean":
	case q.grad == "":
		q.add("not_divided", "if the sum is not divided", func() float64 { return q.trace.Steps[q.trace.Gather].Value })
	default:
		q.add("not_divided", "if upstream is not divided among the window's cells", q.sumOfInputs)
	}
}

func (q *cell) sumOfInputs() float64 { return q.sum(func(t *ref.Term) float64 { return t.X }) }

// addCodes adds the mistakes with zero points, scales, rounding and clamping.
func (q *cell) addCodes() {
	for _, tensor := range []string{"input", "a", "b", "kernel", "output"} {
		name, whose := tensor+"_zero_point", "the "+tensor
		if len(tensor) == 1 {
			whose = tensor
		}
		if zero := q.settings[name]; zero != "" && zero != "0" {
			q.add("no_zero_point", "without "+whose+"'s zero point", q.with(name, "0"))
		}
	}
	output := q.definition.Output()
	if math.IsNaN(q.step("zero point")) || output.DType.IsFloat() {
		return
	}
	q.add("no_clamp", "if the result is not clamped to its range", func() float64 { return q.step("zero point") })
	if q.operator.Is(catalog.Convolution | catalog.Matrix) {
		q.add("no_scale", "if the sum is not scaled", func() float64 {
			return q.accumulator() + float64(output.Quantization.ZeroPointOf(0))
		})
	}
	q.add("not_rounded", "before rounding to a whole code", q.unrounded)
	q.add("rounded_down", "by rounding down", func() float64 { return math.Floor(q.unrounded()) })
	q.add("rounded_up", "by rounding up", func() float64 { return math.Ceil(q.unrounded()) })
}

// accumulator returns a sum of products with its bias.
func (q *cell) accumulator() float64 {
	if total := q.step("bias"); !math.IsNaN(total) {
		return total
	}
	return q.step("sum")
}

// unrounded returns a code before it is rounded and clamped, or NaN if the trace has no such number.
func (q *cell) unrounded() float64 {
	steps, output := q.step("scale"), q.definition.Output()
	if q.operator.Is(catalog.Convolution | catalog.Matrix) {
		steps = q.accumulator() * q.step("multiplier")
	}
	// A scale such as 0.1 is no float32, and 30 times it is 3 on paper.
	code := onPaper(ref.Cell{Float: steps, Bound: 1e-6 * math.Abs(steps)}) + float64(output.Quantization.ZeroPointOf(0))
	if output.DType.IsFloat() || len(output.Quantization.ZeroPoint) > 1 || !(math.Abs(code-q.step("zero point")) < 1) {
		return math.NaN()
	}
	return code
}

func (q *cell) addPool() {
	if !q.operator.Is(catalog.Pooling) {
		return
	}
	averages := q.settings["count_include_pad"] != ""
	other, ok := q.otherPool()
	if !ok {
		return
	}
	text := "with the average in place of the maximum"
	if averages {
		text = "with the maximum in place of the average"
	}
	q.add("other_pool", text, q.under(other))
	switch {
	case q.settings["count_include_pad"] == "true":
		q.add("divisor", "if the padding is not counted in the average", q.with("count_include_pad", "false"))
	case averages:
		q.add("divisor", "if the padding is counted in the average", q.with("count_include_pad", "true"))
	case q.grad == "":
		q.add("summed", "by adding up the window", q.sumOfInputs)
	default:
		q.addEveryCell(other)
	}
}

// otherPool returns the average pool in place of a max pool, or the reverse. That is diagnose's first such change.
func (q *cell) otherPool() (other ops.Case, ok bool) {
	for n := range (diagnose.Options{}).Near(q.forward, "pool_kind") {
		return n.Case()
	}
	return other, false
}

// addWindow adds the mistakes in where a window's taps fall.
func (q *cell) addWindow() {
	s, ok := catalog.Sizes(q.forward)
	if !ok {
		return
	}
	var own, none, moved, mirrored [][2]int
	strided, dilated := false, false
	for _, a := range s.Axes {
		own, mirrored = append(own, [2]int{a.Before, a.After}), append(mirrored, [2]int{a.After, a.Before})
		none, moved = append(none, [2]int{}), append(moved, [2]int{0, a.Before + a.After})
		strided, dilated = strided || a.Stride > 1, dilated || a.Dilation > 1
	}
	padded := func(padding [][2]int, settings ...string) func() float64 {
		if q.operator.Is(catalog.Transposed) { // It only adds cells at the far end, and needs a stride.
			settings = append(settings, "output_padding", "0")
		}
		return q.with(append(settings, "padding", words.List(padding))...)
	}
	if dilated {
		q.add("no_dilation", "without the dilation", padded(own, "dilation", "1"))
	}
	if strided {
		q.add("no_stride", "without the stride", padded(own, "stride", "1"))
	}
	if !slices.Equal(own, mirrored) {
		q.add("padding_side", "with the padding on the other side", q.with("padding", words.List(mirrored)))
	}
	if !slices.Equal(own, moved) {
		value := q.with("padding", words.List(moved))
		if value == nil { // A pool's window may not lie on padding alone.
			value = padded(none)
		}
		q.add("no_padding", "if the padding is forgotten", value)
	}
}

func (q *cell) addPadMode() {
	own := q.settings["pad_mode"]
	if own == "" || own == "constant" && !q.operator.Is(catalog.Padding) {
		return
	}
	for mode := range ops.PadWrap + 1 {
		switch name := mode.String(); {
		case name == own:
		case mode == ops.PadConstant && q.grad == "input":
			q.add("pad_mode", "without what reaches the cell's copies in the padding", q.with("pad_mode", name))
		default:
			q.add("pad_mode", "with "+name+" padding", q.with("pad_mode", name))
		}
	}
}

func (q *cell) addResize() {
	q.addOthers("coordinates", "coordinates", "with %s coordinates in place of %s",
		"half_pixel", "align_corners", "asymmetric")
	q.addOthers("interpolation", "interpolation", "with %s interpolation in place of %s", "nearest", "linear")
	q.addOthers("nearest_rule", "nearest", "if the position is rounded by the rule %s, not %s",
		"floor", "ceil", "half_down", "half_up")
	if q.settings["interpolation"] != "linear" || q.grad != "" {
		return
	}
	q.add("weights_exchanged", "if the nearer cell gets the smaller weight", func() float64 {
		i := len(q.trace.Terms)
		return q.sum(func(t *ref.Term) float64 {
			i--
			return t.X * q.trace.Terms[i].W
		})
	})
	q.add("averaged", "with equal weights for the neighbours", func() float64 {
		return q.sumOfInputs() / float64(len(q.trace.Terms))
	})
}

// addPlace adds the right values of wrong cells.
func (q *cell) addPlace() {
	form := catalog.OutputForm(q.Case)
	row, column := plane(form)
	if q.trace.Combine == ref.CombineAny || column < 0 { // Any cell of a mask is right half the time.
		return
	}
	moved := func(step int, axes ...int) func() float64 {
		at := slices.Clone(q.at)
		for _, axis := range axes {
			at[axis] += step
		}
		return q.elsewhere(at)
	}
	if row >= 0 {
		q.add("from_one", "if rows and columns are counted from 1", moved(-1, row, column))
		q.add("exchanged", "with row and column exchanged", q.elsewhere(exchanged(q.at, row, column)))
		q.add("neighbour", "for the cell above", moved(-1, row))
		q.add("neighbour", "for the cell below", moved(1, row))
	}
	q.add("neighbour", "for the cell to the left", moved(-1, column))
	q.add("neighbour", "for the cell to the right", moved(1, column))
	if axis := strings.IndexAny(form.Axes, "co"); axis >= 0 {
		for c := range min(form.Spec.Shape[axis], mostChannels) {
			q.add("other_channel", fmt.Sprint("for the same place in channel ", c), moved(c-q.at[axis], axis))
		}
	}
}
