package ref_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func line(values ...float32) ops.AnyTensor {
	return &ops.Tensor[float32]{Shape: ops.Shape{len(values)}, Data: values}
}

func signal(values ...float32) ops.AnyTensor {
	return &ops.Tensor[float32]{Shape: ops.Shape{1, 1, len(values)}, Data: values}
}

func gradientOf(op ops.Operator, input string) *ops.Gradient {
	return &ops.Gradient{Of: op, Input: input}
}

func TestWorkedGradients(t *testing.T) {
	mode := func(m ops.ElemwiseMode) ops.Operator { return &ops.Elemwise{Mode: m} }
	mirrored := &ops.Conv{Kernel: signal(1, 10, 100), Bias: line(0), Padding: [][2]int{{1, 1}}, PadMode: ops.PadReflect}
	x, upstream, ones := signal(1, 2, 3), signal(1, 2, 4), line(1, 1, 1)
	for _, c := range []struct {
		name   string
		op     *ops.Gradient
		inputs []ops.AnyTensor
		want   []float32
	}{
		{"the border folds back", gradientOf(mirrored, "input"), []ops.AnyTensor{x, upstream}, []float32{12, 525, 240}},
		{"a weight meets the border", gradientOf(mirrored, "kernel"), []ops.AnyTensor{x, upstream}, []float32{12, 17, 16}},
		{"a bias", gradientOf(mirrored, "bias"), []ops.AnyTensor{x, upstream}, []float32{7}},
		{"an activation stops its kink", gradientOf(&ops.Conv{Kernel: signal(1), Activation: ops.ActivationReLU6}, "input"),
			[]ops.AnyTensor{signal(0, 3, 6), upstream}, []float32{0, 2, 0}},
		{"the first largest wins", gradientOf(&ops.MaxPool{Window: []int{2}, Stride: []int{1}}, "input"),
			[]ops.AnyTensor{signal(5, 5, 7, 7), upstream}, []float32{1, 0, 6, 0}},
		{"a pad crops first", gradientOf(&ops.Pad{Padding: [][2]int{{-1, 3}}, Mode: ops.PadWrap}, "input"),
			[]ops.AnyTensor{ones, line(1, 2, 4, 8, 16)}, []float32{0, 21, 10}},
		{"relu", gradientOf(mode(ops.ReLU), "a"), []ops.AnyTensor{line(-1, 0, 1), ones}, []float32{0, 0, 1}},
		{"equal operands share", gradientOf(mode(ops.Max), "a"),
			[]ops.AnyTensor{line(1, 2, 3), line(2), ones}, []float32{0, 0.5, 1}},
		{"clip passes its limits", gradientOf(mode(ops.Clip), "a"),
			[]ops.AnyTensor{line(0, 1, 2), line(0), line(1), ones}, []float32{1, 1, 0}},
		{"a repeated axis is summed", gradientOf(mode(ops.Mul), "b"),
			[]ops.AnyTensor{line(1, 2, 3), line(9), line(1, 2, 4)}, []float32{17}},
	} {
		got, err := ref.Run(c.op, c.inputs...)
		if err != nil || !slices.Equal(got.(*ops.Tensor[float32]).Data, c.want) {
			t.Errorf("%s: got %v, want %v: %v", c.name, got, c.want, err)
		}
	}
}

// Each mode's slope along each operand is held to a central difference of the mode itself.
func TestEveryModeHasItsSlope(t *testing.T) {
	scalar := func(v float64) ops.AnyTensor { return &ops.Tensor[float64]{Shape: ops.Shape{}, Data: []float64{v}} }
	for mode := ops.Add; mode <= ops.Round; mode++ {
		op := &ops.Elemwise{Mode: mode}
		if mode >= ops.LeakyReLU && mode <= ops.HardSigmoid {
			op.Alpha = 0.25
		}
		_, count := mode.Operands()
		for _, x := range [][]float64{{1.3, 0.4, 2.2, 3, 4, 5}, {-0.7, 2, 2.5, -3, 1, 0.1}, {7.2, 1.7, 3, 1, 2, 4}} {
			for i := range count {
				at := func(shift float64) (inputs []ops.AnyTensor) {
					for _, v := range x[:count] {
						inputs = append(inputs, scalar(v))
					}
					inputs[i] = scalar(x[i] + shift)
					return inputs
				}
				above, _ := ref.Run(op, at(1e-6)...)
				below, _ := ref.Run(op, at(-1e-6)...)
				got, err := ref.Run(gradientOf(op, string(rune('a'+i))), append(at(0), scalar(1))...)
				refused := above.Spec().DType == ops.Bool || mode == ops.Where && i == 0
				want := (above.Float(0) - below.Float(0)) / 2e-6
				if refused != (err != nil) || err == nil && math.Abs(got.Float(0)-want) > 1e-6*max(1, math.Abs(want)) {
					t.Errorf("%v of %v along %d: got %v, want %v: %v", mode, x[:count], i, got, want, err)
				}
			}
		}
	}
}

// However wide the border, the gradient of a pad adds up what the pad copies.
func TestAPadsGradientInvertsItsCopies(t *testing.T) {
	for mode := ops.PadConstant; mode <= ops.PadWrap; mode++ {
		for i := range 4 * 10 * 10 {
			n, op := 1+i/100, &ops.Pad{Padding: [][2]int{{i/10%10 - 2, i%10 - 2}}, Mode: mode}
			x := line([]float32{1, 2, 3, 4}[:n]...)
			copies, err := ref.Run(op, x)
			if err != nil {
				continue // It crops all away.
			}
			upstream, want := copies.Clone(), make([]float32, n+1)
			for o := range copies.Spec().Shape.Len() {
				upstream.SetFloat(o, math.Ldexp(1, o))
				want[copies.Int(o)] += float32(upstream.Float(o))
			}
			if got, _ := ref.Run(gradientOf(op, "input"), x, upstream); !reflect.DeepEqual(got, line(want[1:]...)) {
				t.Fatalf("%+v of %d cells: got %v, want %v", op, n, got, want[1:])
			}
		}
	}
}

func TestAGradientsTermsNameUpstreamAndTheWeight(t *testing.T) {
	op := gradientOf(&ops.Conv{Kernel: signal(1, 10, 100), Stride: []int{2}}, "input")
	d, _ := ref.Define(op, signal(0, 0, 0, 0, 0), signal(2, 3))
	trace, err := d.Explain(0, 0, 2)
	want := []ref.Term{
		{
			Input: 1, At: []int{0, 0, 0}, Source: []int{0, 0, 0}, Tap: ops.HW{0, 2}, Weight: []int{0, 0, 2},
			X: 2, W: 100, Value: 200,
		},
		{Input: 1, At: []int{0, 0, 1}, Source: []int{0, 0, 1}, Weight: []int{0, 0, 0}, X: 3, W: 1, Value: 3},
	}
	if err != nil || !reflect.DeepEqual(trace.Terms, want) || trace.Cell.Float != 203 || trace.Cell.Bound != 0 {
		t.Errorf("got %+v: %v", trace, err)
	}
}

func TestTheBoundTakesInAnOutputThatMayRoundAcrossAKink(t *testing.T) {
	op := gradientOf(&ops.Conv{Kernel: signal(1, 1, -1), Activation: ops.ActivationReLU}, "input")
	for x, doubtful := range map[float32]bool{0.3: true, 0.25: false} {
		d, _ := ref.Define(op, signal(0.1, 0.2, x), signal(5))
		if cell, _ := d.Cell(0, 0, 0); cell.Bound >= 5 != doubtful {
			t.Errorf("0.1 + 0.2 − %v: got %+v", x, cell)
		}
	}
}

// In float32, exp(93) is an infinity, and the activation's slope of 0 makes that a NaN.
func TestAClampedOutputWhoseSlopeOverflowsIsUnspecified(t *testing.T) {
	op := gradientOf(&ops.Elemwise{Mode: ops.Exp, Activation: ops.ActivationReLU6}, "a")
	for x, unspecified := range map[float32]bool{93: true, 80: false} {
		d, _ := ref.Define(op, line(x), line(1))
		if cell, _ := d.Cell(0); cell.Float != 0 || math.IsInf(cell.Bound, 1) != unspecified {
			t.Errorf("at %v: got %+v", x, cell)
		}
	}
}

func TestBadGradientsSayWhy(t *testing.T) {
	x, codes := signal(1, 2), &ops.Tensor[int8]{Shape: ops.Shape{1, 1, 2}, Data: []int8{1, 2}}
	conv := &ops.Conv{Kernel: signal(1)}
	for want, c := range map[string]ops.Case{
		"of is missing":             {Op: &ops.Gradient{}, Inputs: []ops.AnyTensor{x, x}},
		"softmax: grad is only for": {Op: gradientOf(&ops.Softmax{}, "input"), Inputs: []ops.AnyTensor{x, x}},
		"gradient: grad is only for": {
			Op: gradientOf(gradientOf(conv, "input"), "input"), Inputs: []ops.AnyTensor{x, x, x},
		},
		"upstream is missing; it":         {Op: gradientOf(conv, "input"), Inputs: []ops.AnyTensor{x}},
		"upstream is missing; grad":       {Op: gradientOf(conv, "input"), Inputs: []ops.AnyTensor{x, nil}},
		"must be like the output":         {Op: gradientOf(conv, "input"), Inputs: []ops.AnyTensor{x, signal(1)}},
		"the case has: input, kernel":     {Op: gradientOf(conv, "bias"), Inputs: []ops.AnyTensor{x, x}},
		"needs floats, and input is int8": {Op: gradientOf(&ops.Pad{}, "input"), Inputs: []ops.AnyTensor{codes, codes}},
	} {
		if _, err := ref.Run(c.Op, c.Inputs...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
