package lesson

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
)

// oneStep returns a lesson of a step's entries, which have ¶ between them.
func oneStep(version, entries string) string {
	return "version: " + version + "\ntitle: T\nstep: S\nsay: S\n" + strings.ReplaceAll(entries, " ¶ ", "\n")
}

func parsed(tb testing.TB, text string) *Lesson {
	tb.Helper()
	l, err := Parse("l.txt", []byte(text), limit.Limits{})
	if err != nil {
		tb.Fatal(err)
	}
	return l
}

func ask(tb testing.TB, entries string) *Question {
	tb.Helper()
	return parsed(tb, oneStep("1", entries)).Steps[0].Question
}

const (
	twoChannels = "op: conv2d ¶ input: [[[[1,2,0],[4,1,5],[0,3,2]], [[2,0,1],[1,3,0],[5,1,2]]]] ¶ " +
		"kernel: [[[[1,-1],[3,2]], [[0,3],[1,4]]]] ¶ bias: [7] ¶ select: 0,1 ¶ predict: value"
	four    = "input: [1 2 0 3; 4 1 5 2; 9 3 2 6; 2 7 1 8] ¶ "
	small   = "input: [1 2 3; 4 5 6; 7 8 9] ¶ kernel: [1 2; -3 4] ¶ "
	codes   = "op: conv2d ¶ dtype: uint8 ¶ kernel_dtype: int8 ¶ input_zero_point: 10 ¶ input: [14 12; 11 70] ¶ "
	scaled  = "kernel: [2 1; 1 3] ¶ input_scale: 0.5 ¶ kernel_scale: 0.5 ¶ output_zero_point: 20 ¶ predict: value ¶ "
	network = "stack: 14x14x3 conv3 f8, bn, pool2 s2, conv3 d2 f4 nobias, dense10 ¶ predict: "
)

type typed map[string]any

// byHand has questions with the right answer and those of mistakes, all worked out on paper.
var byHand = []struct {
	entries string
	right   any
	wrong   typed
}{
	{twoChannels, 15 + 6 + 7, typed{
		"no_bias": 15 + 6, "bias_per_channel": 15 + 6 + 2*7, "one_channel": 15 + 7, "kernel_flip": 8 + 10 + 7,
		"no_weights": 8 + 4 + 7, "neighbour": 13 + 13 + 7, "exchanged": 9 + 18 + 7,
	}},
	{"op: conv2d ¶ " + small + "select: 1,1 ¶ predict: value", 5 + 12 - 24 + 36, typed{
		"kernel_transposed": 5 - 18 + 16 + 36, "no_signs": 5 + 12 + 24 + 36, "from_one": 1 + 4 - 12 + 20,
	}},
	{"op: conv2d ¶ input: [1 2; 9 1] ¶ kernel: [[[[1,2],[-3,4]]], [[[1,1],[1,2]]]] ¶ activation: relu ¶ predict: value", 0,
		typed{"no_activation": 1 + 4 - 27 + 4, "other_channel": 1 + 2 + 9 + 2}},
	{"op: conv2d ¶ " + four + "kernel: [1 2; 3 4] ¶ stride: 2 ¶ dilation: 2 ¶ padding: 1 ¶ select: 1,0 ¶ predict: value",
		2*1 + 4*7, typed{"no_dilation": 2*4 + 4*9, "no_stride": 2*2 + 4*3, "no_padding": 1*9 + 2*2}},
	{"op: conv2d ¶ " + small + "padding: same_upper ¶ select: 1,1 ¶ predict: value", 29, typed{"padding_side": 13}},
	{"op: conv1d ¶ input: [[[1,2,3,4]]] ¶ kernel: [[[1,10]]] ¶ layout: nchw ¶ select: 1 ¶ predict: value", 32,
		typed{"kernel_flip": 23, "neighbour": 43}},
	{"op: conv_transpose2d ¶ input: [1 2; 3 4] ¶ kernel: [1 2 3; 4 5 6; 7 8 9] ¶ stride: 2 ¶ select: 1,2 ¶ " +
		"predict: value", 1*6 + 2*4, typed{"one_stamp": 2 * 4, "kernel_flip": 1*4 + 2*6, "no_stride": 1*6 + 2*5 + 3*3 + 4*2}},
	{"op: pad ¶ input: [1 2 3 4; 5 6 7 8] ¶ padding: [[0,0],[2,2]] ¶ pad_mode: reflect ¶ predict: value", 3,
		typed{"pad_mode": 1}},
	{"op: max_pool2d ¶ " + four + "window: 2 ¶ stride: 2 ¶ select: 1,1 ¶ predict: value", 8,
		typed{"other_pool": "17/4", "summed": 17, "no_stride": 5}},
	{"op: max_pool2d ¶ input: [-1 -2; -3 -4] ¶ window: 2 ¶ padding: 1 ¶ predict: value", -1, typed{"pad_value": 0}},
	{"op: avg_pool2d ¶ " + four + "window: 3 ¶ padding: 1 ¶ predict: value", 2,
		typed{"divisor": 0.889, "not_divided": 8, "other_pool": 4}},
	{"op: resize ¶ input: [0 12; 0 12] ¶ size: 2,4 ¶ interpolation: linear ¶ select: 0,1 ¶ predict: value", 3,
		typed{"coordinates": 4, "interpolation": 0, "weights_exchanged": 9, "averaged": 6}},
	{"op: resize ¶ input: [1 2; 3 4] ¶ size: 2,4 ¶ select: 0,1 ¶ predict: value", 1, typed{"nearest_rule": 2}},
	{codes + scaled + "output_scale: 1", 20 + 48, typed{ // 8 + 2 + 1 + 180 = 191, and a quarter of it 47.75
		"no_zero_point": 48, "no_scale": 191 + 20, "not_rounded": "67¾", "rounded_down": 67,
	}},
	{codes + scaled + "output_scale: 0.125", 255, typed{"no_clamp": 2*191 + 20}},
	{"op: dequantize ¶ input: [200 3] ¶ dtype: uint8 ¶ input_scale: 0.5 ¶ input_zero_point: 10 ¶ predict: value",
		(200 - 10) / 2, typed{"no_zero_point": 100}},
	{"op: quantize ¶ input: [7] ¶ output_scale: 3 ¶ predict: value", 2, typed{"rounded_up": 3}},
	{codes + "kernel: [2 1; 1 3] ¶ output_scale: none ¶ padding: 1 ¶ predict: value", 3 * 4,
		typed{"pad_value": 12 - 10*4, "no_zero_point": 3 * 14}},
	{"op: elemwise ¶ mode: sub ¶ a: [1 2; 3 40] ¶ b: [5, 7] ¶ select: 1,0 ¶ predict: value", 3 - 5,
		typed{"operand_order": 5 - 3, "broadcast": 3 - 7, "one_operand": 5, "other_mode": 3 * 5}},
	{"op: reduce ¶ input: [1 2; 3 8] ¶ mode: mean ¶ axes: 1 ¶ predict: value", 1.5,
		typed{"other_axis": 2, "not_divided": 3}},
	{"op: matmul ¶ a: [1 2; 3 4] ¶ b: [5 6; 7 8] ¶ predict: value", 5 + 14, typed{"kernel_transposed": 5 + 12}},
	{"op: mask_propagate ¶ mask: [1 0 0; 0 0 0; 0 0 0] ¶ window: 3 ¶ predict: value", 1, typed{"one_tap": 0}},

	{"op: conv2d ¶ " + small + "grad: input ¶ upstream: [1 2; 3 5] ¶ select: 1,1 ¶ predict: grad", 4 - 6 + 6 + 5, typed{
		"kernel_flip": 1 + 4 - 9 + 20, "no_upstream": 1 + 2 - 3 + 4, "no_weights": 11, "one_term": -6, "averaged": "9/4",
		"times_itself": 9 * 5, "kernel_transposed": 4 + 4 - 9 + 5,
	}},
	{"op: conv2d ¶ " + small + "grad: kernel ¶ upstream: [1 2; 3 5] ¶ predict: value", 1 + 4 + 12 + 25,
		typed{"kernel_flip": 5 + 12 + 24 + 45, "no_upstream": 1 + 2 + 4 + 5}},
	{"op: conv2d ¶ input: 1x1 ¶ kernel: [[[[2]]], [[[3]]]] ¶ grad: input ¶ upstream: [[[[5]], [[7]]]] ¶ predict: grad",
		10 + 21, typed{"one_filter": 21}},
	{"op: conv2d ¶ " + four + "kernel: [1 2; 3 4] ¶ stride: 2 ¶ grad: input ¶ upstream: [1 2; 3 5] ¶ select: 1,1 ¶ " +
		"predict: gradient", 4, typed{"no_stride": 4 + 6 + 6 + 5}},
	{"op: max_pool2d ¶ input: [6 6 1; 2 3 9] ¶ window: 2 ¶ grad: input ¶ upstream: [[4, 8]] ¶ select: 0,1 ¶ " +
		"predict: gradient", 0, typed{"ties": 4, "every_cell": 12, "other_pool": 3}},
	{"op: avg_pool2d ¶ input: 2x2 ¶ window: 2 ¶ grad: input ¶ upstream: [[6]] ¶ predict: gradient", 1.5,
		typed{"not_divided": 6}},

	{"op: conv2d ¶ size: 24x40 ¶ kernel_size: 5 ¶ dilation: 3 ¶ stride: 2 ¶ padding: 4 ¶ predict: size", "10x18", typed{
		"no_plus_one": "9x17", "padding_once": "8x16", "no_padding": "6x14", "no_dilation": "14x22", "rounded_up": "11x19",
		"span_too_wide": "9x17", "no_stride": "20x36", "no_window": "12x20", "unchanged": "24x40", "exchanged": "18x10",
		"area": 180,
	}},
	{"op: max_pool2d ¶ size: 8 ¶ window: 3 ¶ stride: 2 ¶ ceil_mode: true ¶ predict: size", 4, typed{"rounded_down": 3}},
	{"op: conv2d ¶ size: 7 ¶ stride: 2 ¶ padding: same ¶ layout: nhwc ¶ predict: size", 4,
		typed{"rounded_down": 3, "no_stride": 7}},
	{"op: conv_transpose2d ¶ size: 9 ¶ kernel_size: 5 ¶ stride: 3 ¶ padding: 2 ¶ output_padding: 1 ¶ predict: size",
		8*3 + 5 - 4 + 1, typed{
			"no_minus_one": 9*3 + 5 - 4 + 1, "padding_added": 8*3 + 5 + 4 + 1, "no_output_padding": 8*3 + 5 - 4,
			"not_transposed": (9+4-5)/3 + 1, "padding_once": 8*3 + 5 - 2 + 1, "no_stride": 8 + 5 - 4 + 1, "no_window": 27,
		}},
	{"op: conv2d ¶ size: 5 ¶ channels: 4 ¶ filters: 6 ¶ groups: 2 ¶ predict: shape", "1x6x3x3", typed{
		"input_channels": "1x4x3x3", "channels_times_filters": "1x24x3x3", "one_group": "1x3x3x3", "layout": "1x3x3x6",
		"no_leading_axis": "6x3x3", "no_plus_one": "1x6x2x2", "unchanged": "1x6x5x5",
	}},
	{"op: resize ¶ input: 3x5 ¶ scale: 1.75,1.5 ¶ predict: size", "5x7",
		typed{"rounded_up": "6x8", "not_rounded": "5.25x7.5", "unchanged": "3x5"}},
	{"op: resize ¶ input: 3x5 ¶ scale: 1.75,1.5 ¶ predict: shape", "5x7", typed{"rounded_up": "5x8"}},
	{"op: pad ¶ input: 3x4 ¶ padding: 2 ¶ predict: size", "7x8", typed{"padding_once": "5x6", "no_padding": "3x4"}},
	{"op: conv2d ¶ size: 5 ¶ grad: input ¶ predict: size", 5, typed{"upstream_shape": 3}},
	{"stack: 28x28 conv5 p2, pool2 s2, conv3 p1 ¶ predict: size", 14, typed{"no_padding": 10, "padding_once": 12}},
	{"stack: 28x28 conv5 p2, pool2 s2, conv3 ¶ predict: size", 12, typed{"no_plus_one": 11, "last_forgotten": 14}},

	{"stack: 64x64 conv3 s2, pool3 s3, conv3 d2 ¶ predict: field", 3 + 2*2 + 4*6, typed{
		"no_stride": 3 + 2 + 4, "no_dilation": 3 + 2*2 + 2*6, "windows_added": 3 + 3 + 5, "windows_multiplied": 3 * 3 * 5,
		"no_minus_one": 1 + 3 + 3*2 + 5*6, "own_stride": 1 + 2*2 + 2*6 + 4*6, "no_pools": 3 + 4*2, "no_plus_one": 30,
		"one_layer": 5, "last_forgotten": 7, "other_figure": 6, "area": 31 * 31,
	}},
	{"stack: 64x64 conv3 s2, pool4 s4 ¶ predict: stride", 8,
		typed{"strides_added": 6, "one_layer": 4, "last_forgotten": 2, "other_figure": 3 + 3*2}},

	{"op: conv2d ¶ size: 12 ¶ kernel_size: 5 ¶ channels: 6 ¶ groups: 2 ¶ filters: 8 ¶ dilation: 2 ¶ has_bias: true ¶ " +
		"predict: params", 25*3*8 + 8, typed{
		"no_bias": 25 * 3 * 8, "one_bias": 25*3*8 + 1, "bias_per_channel": 26 * 3 * 8, "no_input_channels": 25*8 + 8,
		"one_filter": 25*3 + 1, "no_groups": "1,208", "one_side": 5*3*8 + 8, "no_window": 3*8 + 8,
		"gaps_counted": 81*3*8 + 8, "not_shared": 25*3*8*16 + 8,
	}},
	{"op: max_pool2d ¶ channels: 3 ¶ window: 2 ¶ predict: parameters", 0, typed{"pool_weights": 12}},
	{"op: matmul ¶ a: 2x5 ¶ kernel: 5x3 ¶ predict: parameters", 15, typed{"extra_bias": 18}},
	{network + "parameters", 224 + 16 + 288 + 170,
		typed{"no_scales": 224 + 288 + 170, "statistics": 224 + 32 + 288 + 170, "one_layer": 288, "no_bias": 680}},
	{"op: conv2d ¶ size: 10 ¶ channels: 3 ¶ filters: 4 ¶ batch: 2 ¶ stride: 2 ¶ padding: 1 ¶ has_bias: true ¶ " +
		"predict: multiply-adds", 27 * 4 * 25 * 2, typed{
		"one_place": 27 * 4, "other_size": 27 * 4 * 100 * 2, "twice": 27 * 4 * 25 * 4, "no_padding": 27 * 4 * 16 * 2,
		"one_image": 27 * 4 * 25, "one_output": 27, "bias_counted": 28 * 4 * 25 * 2,
	}},
	{"op: conv_transpose2d ¶ size: 4 ¶ channels: 2 ¶ stride: 2 ¶ padding: 1 ¶ predict: MACs", 18 * 16,
		typed{"other_size": 18 * 49}},
	{"op: matmul ¶ a: 2x5 ¶ b: 5x3 ¶ predict: multiply adds", 30, typed{"one_output": 5}},
	{network + "macs", 216*144 + 288*4 + 160, typed{"one_place": 216 + 288 + 160}},

	{"op: conv2d ¶ size: 20 ¶ kernel_size: 5 ¶ dilation: 3 ¶ predict: padding", 6,
		typed{"both_sides": 12, "no_dilation": 2, "span_too_wide": 7, "half_window": "6½"}},
	{"op: avg_pool2d ¶ size: 9 ¶ window: 3x7 ¶ predict: padding", "1x3", typed{"exchanged": "3 by 1"}},
}

func TestMistakesGiveWhatTheyDoOnPaper(t *testing.T) {
	for _, c := range byHand {
		q := ask(t, c.entries)
		if v, err := q.Judge(fmt.Sprint(c.right)); !v.Right || v.Mistakes != nil {
			t.Errorf("%s\n%v is judged %v, %v; the answer is %s", c.entries, c.right, v, err, q.Answer())
		}
		for id, answer := range c.wrong {
			v, err := q.Judge(fmt.Sprint(answer))
			if v.Right || !slices.ContainsFunc(v.Mistakes, func(m Mistake) bool { return m.ID == id }) {
				t.Errorf("%s\n%v is judged %v, %v; want %s", c.entries, answer, v, err, id)
			}
		}
		if (len(q.Working) == 0) != q.AsksForCell() {
			t.Errorf("%s\nhas the working %q", c.entries, q.Working)
		}
	}
}

func TestEveryMistakeIsTestedAndInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/lessons.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "### Mistakes")
	listed, tested := map[string]bool{}, map[string]bool{tooFewDigits.ID: true} // It has a test of its own.
	for _, row := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(table, -1) {
		for _, id := range regexp.MustCompile(`\w+`).FindAllString(row, -1) {
			listed[id] = true
		}
	}
	for _, c := range byHand {
		for id := range c.wrong {
			tested[id] = true
		}
		for _, w := range ask(t, c.entries).wrongs() {
			if !listed[w.ID] || strings.Contains(w.Text, separator) {
				t.Errorf("%s is not in the manual, or its text %q would be split", w.ID, w.Text)
			}
		}
	}
	if !maps.Equal(listed, tested) {
		t.Errorf("the manual has\n%v\nand the test\n%v", slices.Sorted(maps.Keys(listed)), slices.Sorted(maps.Keys(tested)))
	}
}

func TestWhy(t *testing.T) {
	const ones = "op: conv2d ¶ input: [1 1 1; 1 9 1; 1 1 1] ¶ kernel: [[1]] ¶ select: 1,1 ¶ predict: value"
	for _, c := range []struct{ entries, answer, want string }{
		{twoChannels, " 21 ", "21 is what you get without the bias."},
		{twoChannels, "21.01", ""},
		{twoChannels, "28", ""}, // The kernel's transpose happens to give the right answer.
		{"op: avg_pool2d ¶ " + four + "window: 3 ¶ padding: 1 ¶ predict: value", "0.89", ""},
		{"op: conv2d ¶ size: 5 ¶ channels: 3 ¶ predict: params", "9",
			"9 is what you get if a filter reads only one input channel, " +
				"or with one side of the window in place of all its taps."},
		{ones, "1", "1 is what you get if rows and columns are counted from 1, or for the cell above, or in 3 other ways."},
	} {
		v, err := ask(t, c.entries).Judge(c.answer)
		if got := v.Why(c.answer); err != nil || got != c.want {
			t.Errorf("got %q, %v; want %q", got, err, c.want)
		}
	}
}

func TestWorking(t *testing.T) {
	for entries, want := range map[string]string{
		"op: conv2d ¶ size: 7x9 ¶ dilation: 2 ¶ predict: size": "3 taps at dilation 2 span (3 − 1)·2 + 1 = 5 cells\n" +
			"rows: input 7 − span 5 + 1 = 3\ncolumns: input 9 − span 5 + 1 = 5",
		"op: max_pool2d ¶ size: 5 ¶ window: 2 ¶ stride: 2 ¶ padding: 1 ¶ ceil_mode: true ¶ predict: size": "" +
			"input 5 + padding (1 + 1) − window 2 = 5 cells to move\n" +
			"5 / stride 2 = 3 jumps, rounded up; with the first place, 4\n" +
			"the last window would start past the input, which leaves 3",
		network + "params": "conv1: 3x3 taps · 3 channels · 8 filters + 8 biases = 224\n" +
			"bn1: a scale and a shift · 8 channels = 16\nconv2: 3x3 taps · 8 channels · 4 filters = 288, with no bias\n" +
			"dense1: 16 inputs · 10 outputs + 10 biases = 170\nin all, 224 + 16 + 288 + 170 = 698",
		"stack: 14x14 pool2 s2, relu, conv3 ¶ predict: field": "maxpool1: field 1 + (window 2 − 1) · stride so far 1 = 2\n" +
			"conv1: field 2 + (window 3 − 1) · stride so far 2 = 6",
	} {
		if got := strings.Join(ask(t, entries).Working, "\n"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestNoMistakeIsSoughtInAHugeCell(t *testing.T) {
	q := ask(t, "op: conv2d ¶ size: 3 ¶ channels: 300 ¶ has_bias: true ¶ predict: value")
	if wrongs := q.wrongs(); wrongs != nil {
		t.Errorf("it has %d", len(wrongs))
	}
}

func TestSpelledNumbersTakeAnyTypeThatTheOperatorDoes(t *testing.T) {
	for _, o := range catalog.All() {
		dtype, err := param.Find(o.Draft().Settings(), "dtype")
		if err != nil {
			continue
		}
		for _, name := range dtype.Choices {
			entries := "op: " + o.Name + " ¶ dtype: " + name
			if o.Name == "resize" { // It has no default.
				entries += " ¶ scale: 2,2"
			}
			madeUp, err := Parse("l.txt", []byte(oneStep("1", entries)), limit.Limits{})
			if err != nil {
				continue
			}
			want, ones := madeUp.Steps[0].Case.Inputs[0].Spec(), "1"
			for _, length := range slices.Backward(want.Shape) {
				ones = "[" + strings.Repeat(ones+",", length-1) + ones + "]"
			}
			entries += " ¶ " + o.Tensors[0] + ": " + ones
			l, err := Parse("l.txt", []byte(oneStep("1", entries)), limit.Limits{})
			if err != nil {
				t.Errorf("%s on %s: %v", o.Name, name, err)
			} else if got := l.Steps[0].Case.Inputs[0]; got.Spec().DType != want.DType || got.Float(0) != 1 {
				t.Errorf("%s on %s has the input %v", o.Name, name, got)
			}
		}
	}
}
