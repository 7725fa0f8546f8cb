package fast_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

var everyDType = []ops.DType{ops.Float32, ops.Float64, ops.Int8, ops.Uint8, ops.Int16, ops.Int32, ops.Int64, ops.Bool}

// elemwiseOperands returns random operands. Integers are not zero, so they can divide.
func elemwiseOperands(tb testing.TB, dtype ops.DType, shapes ...[]int) (inputs []ops.AnyTensor) {
	tb.Helper()
	for i, shape := range shapes {
		x := kerneltest.Random(tb, fmt.Sprint("operand", i), dtype, shape...)
		for offset := range x.Spec().Shape.Len() {
			if x.Float(offset) == 0 && dtype != ops.Bool {
				x.SetInt(offset, 1)
			}
		}
		inputs = append(inputs, x)
	}
	return inputs
}

// eachElemwiseMode visits the modes that take a type, with the most operands of each.
func eachElemwiseMode(dtype ops.DType, visit func(op *ops.Elemwise, operands int)) {
	for mode := ops.Add; mode <= ops.Round; mode++ {
		op := &ops.Elemwise{Mode: mode}
		if mode >= ops.LeakyReLU && mode <= ops.HardSigmoid {
			op.Alpha = 0.3
		}
		_, most := mode.Operands()
		if _, err := op.Output(slices.Repeat([]ops.Spec{{DType: dtype}}, most)...); err == nil {
			visit(op, most)
		}
	}
}

func TestElemwiseEveryModeAndType(t *testing.T) {
	var ran []string
	for _, dtype := range everyDType {
		eachElemwiseMode(dtype, func(op *ops.Elemwise, operands int) {
			for _, shapes := range [][][]int{
				{{3, 19}, {3, 1}, {19}, {}, {3, 19}, {19}},
				{{5, 1}, {2, 5, 3}, {3}, {2, 1, 3}, {1}, {2, 5, 1}},
				{{}, {}, {}, {}, {}, {}},
			} {
				for n, _ := op.Mode.Operands(); n <= operands; n++ {
					ran = append(ran, kerneltest.Check(t, op, elemwiseOperands(t, dtype, shapes[:n]...)...)...)
				}
			}
		})
	}
	eachElemwiseMode(ops.Float32, func(op *ops.Elemwise, operands int) {
		ran = append(ran, checkActivatedAndOnCodes(t, *op, operands)...)
	})
	kerneltest.RequireReached(t, "elemwise/", ran)
}

// checkActivatedAndOnCodes passes over the forms that a mode does not have.
func checkActivatedAndOnCodes(t *testing.T, op ops.Elemwise, most int) (ran []string) {
	least, _ := op.Mode.Operands()
	var floats, codes []ops.AnyTensor
	for i, shape := range [][]int{{2, 35}, {35}, {2, 1}, {}}[:max(least, min(most, 2))] {
		floats = append(floats, kerneltest.Random(t, fmt.Sprint(i), ops.Float32, shape...))
		codes = append(codes, kerneltest.Codes(t, fmt.Sprint(i), ops.Int8, 0.03/float32(i+1), -40, shape...))
	}
	check := func(inputs []ops.AnyTensor) {
		if ops.Validate(&op, inputs...) == nil {
			ran = append(ran, kerneltest.Check(t, &op, inputs...)...)
		}
	}
	op.Activation = ops.ActivationReLU6
	check(floats)
	for _, rounding := range []ops.Rounding{ops.RoundDouble, ops.RoundFloat} {
		op.Requantization = ops.Requantization{OutputScale: 0.04, OutputZeroPoint: -100, Rounding: rounding}
		check(codes)
	}
	return ran
}

func TestElemwiseRowTails(t *testing.T) {
	eachElemwiseMode(ops.Float32, func(op *ops.Elemwise, operands int) {
		for n := 1; n <= 73; n++ {
			shapes := [][]int{{n}, {n}, {n}, {n}}[:min(operands, 4)]
			if operands > 1 && n%3 > 0 {
				shapes[n%len(shapes)] = [][]int{{}, {2, 1}}[n%3-1]
			}
			kerneltest.Check(t, op, elemwiseOperands(t, ops.Float32, shapes...)...)
		}
	})
}

func TestElemwiseTileEdges(t *testing.T) {
	const block, task = 1 << 10, 16 << 10
	for d := -1; d <= 1; d++ {
		for _, shapes := range [][][]int{
			{{task + d}, {}},
			{{2*task + d}, {2*task + d}},
			{{2, task + d}, {2, 1}},
			{{3, 700, 16 + d}, {700, 1}},
			{{5, 2, 32 + d}, {2, 1}},
			{{block/4 + d, 4}, {4}},
			{{2, 3, block/8 + d, 8}, {3, 1, 8}},
			{{4, 9*block + d, 1}, {4, 1, 3}},
			{{block + d}, {}, {block + d}},
			{{33, block + d}, {33, 1}, {block + d}},
		} {
			kerneltest.Check(t, &ops.Elemwise{Mode: ops.Add}, elemwiseOperands(t, ops.Float32, shapes...)...)
		}
	}
}

func TestElemwiseRandomBroadcasts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		var output ops.Shape
		for range 1 + r.IntN(8) {
			if n := []int{1, 2, 2, 3, 4, 5, 8, 17, 40}[r.IntN(9)]; output.Len()*n <= 3000 {
				output = append(output, n)
			}
		}
		op := &ops.Elemwise{Mode: []ops.ElemwiseMode{ops.Sub, ops.Max, ops.FMA3, ops.FMA4, ops.Add}[r.IntN(5)]}
		least, most := op.Mode.Operands()
		shapes := make([][]int, least+r.IntN(most-least+1))
		for i := range shapes {
			if i >= 2 && r.IntN(2) == 0 {
				shapes[i] = shapes[r.IntN(2)]
				continue
			}
			for _, n := range output {
				shapes[i] = append(shapes[i], []int{1, n, n}[r.IntN(3)])
			}
		}
		kerneltest.Check(t, op, elemwiseOperands(t, everyDType[r.IntN(7)*r.IntN(2)], shapes...)...)
	}
}

// TestElemwiseSpecialValues gives each operand an axis of its own, so that every combination meets.
func TestElemwiseSpecialValues(t *testing.T) {
	floats := []float64{
		math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1, -3, 6.5, 1e-40, math.MaxFloat32, -math.MaxFloat32,
	}
	for _, dtype := range everyDType {
		lo, hi := dtype.Range()
		integers := []int64{lo, lo + 1, hi, hi - 1, -2, -1, 0, 1, 2, 7, 63}
		eachElemwiseMode(dtype, func(op *ops.Elemwise, operands int) {
			divides := op.Mode == ops.Div || op.Mode == ops.Mod || op.Mode == ops.Rem
			var inputs []ops.AnyTensor
			for i := range operands {
				if i == 3 && op.Mode != ops.FMA4 {
					break
				}
				x := kerneltest.Random(t, "x", dtype, []int{len(floats), 1, 1, 1}[:i+1]...)
				for offset := range floats {
					x.SetInt(offset, integers[offset])
					if dtype.IsFloat() {
						x.SetFloat(offset, floats[offset])
					} else if x.Int(offset) == 0 && (divides && i == 1 || op.Mode == ops.Pow && i == 0) {
						x.SetInt(offset, 3)
					}
				}
				inputs = append(inputs, x)
			}
			kerneltest.Check(t, op, inputs...)
		})
	}
}

func TestElemwiseCurvesOverTheWholeRange(t *testing.T) {
	var values []float32
	for bits := uint64(0); bits < 1<<32; bits += 214_741 {
		values = append(values, math.Float32frombits(uint32(bits)))
	}
	for x := -110.0; x < 110; x += 0.0137 {
		values = append(values, float32(x))
	}
	// Where exp overflows, turns subnormal and vanishes, and where 2ⁿ leaves the normal range.
	for _, edge := range []float32{88.72284, 88.37626, 87.33655, 87.68312, 103.97208, 10, 3} {
		for step := range uint32(64) {
			x := math.Float32frombits(math.Float32bits(edge) - 32 + step)
			values = append(values, x, -x)
		}
	}
	for _, mode := range []ops.ElemwiseMode{ops.Exp, ops.Sigmoid, ops.Tanh, ops.HSwish} {
		kerneltest.Check(t, &ops.Elemwise{Mode: mode}, &ops.Tensor[float32]{Shape: ops.Shape{len(values)}, Data: values})
	}
	fewer := []float32{float32(math.Inf(1)), float32(math.Inf(-1)), 0}
	for some := range slices.Chunk(values, 7) {
		fewer = append(fewer, some[0])
	}
	for mode := ops.LeakyReLU; mode <= ops.Rsqrt; mode++ {
		op := &ops.Elemwise{Mode: mode}
		if mode <= ops.HardSigmoid {
			op.Alpha = 1.7
		}
		kerneltest.Check(t, op, &ops.Tensor[float32]{Shape: ops.Shape{len(fewer)}, Data: fewer})
	}
}

func TestElemwiseWhereTakesAnyCondition(t *testing.T) {
	for _, conditionType := range everyDType {
		for _, dtype := range everyDType {
			for _, shape := range [][]int{{4, 21}, {4, 1}, {21}, {4, 1, 1}} {
				condition := kerneltest.Random(t, "condition", conditionType, shape...)
				condition.SetFloat(1, math.Copysign(0, -1))
				if conditionType.IsFloat() {
					condition.SetFloat(2, math.NaN())
				}
				values := elemwiseOperands(t, dtype, []int{4, 21}, []int{21})
				kerneltest.Check(t, &ops.Elemwise{Mode: ops.Where}, condition, values[0], values[1])
			}
		}
	}
}

func TestElemwiseNamesTheFirstDivisionByZero(t *testing.T) {
	for _, mode := range []ops.ElemwiseMode{ops.Div, ops.Pow} {
		op, inputs := &ops.Elemwise{Mode: mode}, elemwiseOperands(t, ops.Int32, []int{2000, 20}, []int{2000, 20})
		for _, offset := range []int{20_003, 39_999} {
			inputs[0].SetInt(offset, 0)
			inputs[1].SetInt(offset, map[ops.ElemwiseMode]int64{ops.Div: 0, ops.Pow: -1}[mode])
		}
		_, want := compare.Expect(t.Context(), op, inputs...)
		for threads := 1; threads <= 2; threads++ {
			var got *ops.ParamError
			_, err := fast.Run(op, fast.Options{Threads: threads}, inputs...)
			if !errors.As(err, &got) || got.Error() != want.Error() {
				t.Errorf("%v on %d threads: got %v, want %v", mode, threads, err, want)
			}
		}
	}
}

func TestElemwiseInPlace(t *testing.T) {
	eachElemwiseMode(ops.Float32, func(op *ops.Elemwise, operands int) {
		for _, shape := range [][]int{{5}, {3, 45}, {700, 3}} {
			for target := range operands {
				shapes := slices.Repeat([][]int{shape}, operands)
				if operands > 1 {
					shapes[(target+1)%operands] = shape[1:]
				}
				for _, isa := range fast.ISAs() {
					inputs := elemwiseOperands(t, ops.Float32, shapes...)
					plan, want := planAndOutput(t, op, fast.Options{ISA: isa}, inputs...)
					if want.Spec().DType == ops.Bool { // A comparison's output does not fit over an operand.
						return
					}
					if err := errors.Join(plan.Run(want, inputs...), plan.Run(inputs[target], inputs...)); err != nil {
						t.Fatal(err)
					}
					if !bytes.Equal(rawmem.Bytes(inputs[target]), rawmem.Bytes(want)) {
						t.Errorf("%v on %v, %s: writing over operand %d changes the result", op.Mode, shapes, isa, target)
					}
				}
			}
		}
	})
}

func TestElemwiseForgetsTheLastOperands(t *testing.T) {
	inputs := elemwiseOperands(t, ops.Int32, []int{9, 3}, []int{3})
	plan, output := planAndOutput(t, &ops.Elemwise{Mode: ops.Add}, fast.Options{}, inputs...)
	for bias := range int64(2) {
		inputs[1].SetInt(0, bias)
		if err := plan.Run(output, inputs...); err != nil || output.Int(3) != inputs[0].Int(3)+bias {
			t.Errorf("%d + %d = %d, %v", inputs[0].Int(3), bias, output.Int(3), err)
		}
	}
}

func TestElemwiseAllocatesNothing(t *testing.T) {
	for _, dtype := range []ops.DType{ops.Float32, ops.Int16} {
		eachElemwiseMode(dtype, func(op *ops.Elemwise, operands int) {
			shapes := [][]int{{11_000, 3}, {3}, {11_000, 1}, {}, {3}, {}}
			requireLeanRun(t, op, elemwiseOperands(t, dtype, shapes[:operands]...)...)
		})
	}
}

func BenchmarkElemwise(b *testing.B) {
	image, channel := []int{1, 256, 56, 56}, []int{256, 1, 1}
	for _, c := range []struct {
		name   string
		mode   ops.ElemwiseMode
		shapes [][]int
	}{
		{"add-same", ops.Add, [][]int{image, image}},
		{"add-channel", ops.Add, [][]int{image, channel}},
		{"mul-row", ops.Mul, [][]int{{3136, 256}, {256}}},
		{"fma3-channel", ops.FMA3, [][]int{image, channel, channel}},
		{"add-channel-7x7", ops.Add, [][]int{{8, 2048, 7, 7}, {2048, 1, 1}}},
		{"add-packed4", ops.Add, [][]int{{1, 64, 56, 56, 4}, {64, 1, 1, 4}}},
		{"add-packed8-7x7", ops.Add, [][]int{{8, 256, 7, 7, 8}, {256, 1, 1, 8}}},
		{"mul-row3", ops.Mul, [][]int{{512, 512, 3}, {3}}},
		{"mul-column3", ops.Mul, [][]int{{512, 512, 3}, {512, 512, 1}}},
		{"add-six", ops.Add, [][]int{image, image, channel, image, {}, {56}}},
		{"relu", ops.ReLU, [][]int{image}},
		{"exp", ops.Exp, [][]int{image}},
		{"sigmoid", ops.Sigmoid, [][]int{image}},
		{"tanh", ops.Tanh, [][]int{image}},
	} {
		benchmarkOnThreads(b, c.name, &ops.Elemwise{Mode: c.mode}, elemwiseOperands(b, ops.Float32, c.shapes...)...)
	}
}
