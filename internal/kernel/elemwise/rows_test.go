package elemwise_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/internal/kernel/elemwise"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// requireAsPlanned runs a row function in place on the first input, in two pieces, and compares it with the plan.
func requireAsPlanned(
	t *testing.T, op *ops.Elemwise, isa *kernel.ISA, row func(y []byte, at int), inputs ...ops.AnyTensor,
) {
	t.Helper()
	want, err := fast.Run(op, fast.Options{ISA: fast.ISA(isa.Name)}, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	y := rawmem.Bytes(inputs[0].Clone())
	const cut = 12
	allocations := testing.AllocsPerRun(1, func() {
		copy(y, rawmem.Bytes(inputs[0]))
		row(y[:0], 0)
		row(y[:cut], 0)
		row(y[cut:], cut)
	})
	if allocations > 0 || !bytes.Equal(y, rawmem.Bytes(want)) {
		t.Errorf("%+v on %s: %v allocations, and the row is\n%v, but the plan gives\n%v",
			op, isa.Name, allocations, y, rawmem.Bytes(want))
	}
}

func TestUnaryEqualsThePlan(t *testing.T) {
	x := kerneltest.Random(t, "x", ops.Float32, 45)
	for _, isa := range kerneltest.ISAs() {
		for mode := ops.Add; mode <= ops.Round; mode++ {
			if least, _ := mode.Operands(); least > 1 {
				continue
			}
			op := withCoefficients(mode)
			op.Activation = ops.Activation(mode % 2)
			unary := elemwise.NewRow(op, ops.Specs(x), kernel.Config{ISA: isa, Log: new(kernel.Log)})
			requireAsPlanned(t, op, isa, func(y []byte, _ int) { unary(y, y, nil) }, x)
		}
	}
}

func TestOnCodesEqualsThePlan(t *testing.T) {
	a, b := kerneltest.Codes(t, "a", ops.Int8, 0.03, -9, 150), kerneltest.Codes(t, "b", ops.Int8, 0.02, 30, 150)
	for _, isa := range kerneltest.ISAs() {
		for _, rounding := range []ops.Rounding{ops.RoundDouble, ops.RoundFloat} {
			for _, mode := range []ops.ElemwiseMode{ops.Add, ops.Mul, ops.PReLU, ops.HSwish} {
				op := &ops.Elemwise{Mode: mode, Requantization: ops.Requantization{OutputScale: 0.04, Rounding: rounding}}
				_, most := mode.Operands()
				inputs := []ops.AnyTensor{a, b}[:min(most, 2)]
				onCodes := elemwise.NewRow(op, ops.Specs(inputs...), kernel.Config{ISA: isa, Log: new(kernel.Log)})
				requireAsPlanned(t, op, isa, func(y []byte, at int) { onCodes(y, y, rawmem.Bytes(b)[at:]) }, inputs...)
			}
		}
	}
}

// A long sum in fixed point may run in float32. The portable loop, which never does, must agree on every pair.
func TestCheaperSumsAreExact(t *testing.T) {
	if !slices.Contains(kerneltest.ISAs(), kernel.AVX2) {
		t.Skip("no loop adds codes in float32")
	}
	const trials = 20
	r, inFloat := rand.New(rand.NewPCG(1, 2)), 0
	for trial := range trials {
		scale := func() float32 { return 0.01 + 0.03*r.Float32() }
		if trial%10 == 0 {
			scale = func() float32 { return 1 / float32(int(16)<<r.IntN(2)) } // These give ties.
		}
		operand := func(shape ...int) ops.AnyTensor {
			q := ops.Quantization{Scale: []float32{scale()}, ZeroPoint: []int32{r.Int32N(256)}}
			return &ops.Tensor[uint8]{Shape: shape, Data: convert.AllCodes()[:], Quantization: q}
		}
		a, b := operand(256, 1), operand(256)
		op := &ops.Elemwise{Mode: ops.ElemwiseMode(trial % 3 / 2)}
		op.OutputScale, op.OutputZeroPoint = 2*scale(), r.Int32N(256)
		want, _ := fast.Run(op, fast.Options{ISA: fast.Generic}, a, b)
		plan, err := fast.NewPlan(op, fast.Options{}, a.Spec(), b.Spec())
		if err != nil {
			t.Fatal(err)
		}
		got, _ := ops.New(plan.Output())
		if err := plan.Run(got, a, b); err != nil || !bytes.Equal(rawmem.Bytes(got), rawmem.Bytes(want)) {
			t.Errorf("%+v of %v and %v differs on %v: %v",
				op, a.Spec().Quantization, b.Spec().Quantization, plan.Kernels(), err)
		}
		if strings.HasSuffix(plan.Kernels()[0], "float") {
			inFloat++
		}
	}
	if inFloat < trials/2 {
		t.Errorf("only %d of %d sums ran in float32", inFloat, trials)
	}
}
