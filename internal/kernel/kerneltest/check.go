// Package kerneltest checks one operator's fast plans against the reference
// under hostile conditions. It is for tests only.
package kerneltest

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Random returns a tensor of random values that depend on its name.
func Random(tb testing.TB, name string, dtype ops.DType, shape ...int) ops.AnyTensor {
	tb.Helper()
	t, err := fill.New(ops.Spec{DType: dtype, Shape: shape}, fill.NewNoise(0, name).Random)
	if err != nil {
		tb.Fatal(err)
	}
	return t
}

// Codes is Random with one scale and zero point.
func Codes(tb testing.TB, name string, dtype ops.DType, scale float32, zero int32, shape ...int) ops.AnyTensor {
	tb.Helper()
	q := ops.Quantization{Scale: []float32{scale}, ZeroPoint: []int32{zero}}
	return Random(tb, name, dtype, shape...).Reshape(shape, q)
}

// Check runs op on every instruction set and on one to three threads, with
// every tensor against a guard page and the output and the scratch memory
// prefilled with poison. The outputs must agree with the reference and, across
// thread counts, bit for bit. Check returns the kernels that ran.
func Check(tb testing.TB, op ops.Operator, inputs ...ops.AnyTensor) []string {
	tb.Helper()
	want, err := compare.Expect(tb.Context(), op, inputs...)
	if err != nil {
		tb.Fatal(err)
	}
	var kernels []string
	mostThreads := 3
	if *emulated {
		mostThreads = 2
	}
	for _, isa := range ISAs() {
		var first ops.AnyTensor
		for threads := 1; threads <= mostThreads; threads++ {
			options := fast.Options{ISA: fast.ISA(isa.Name), Threads: threads}
			plan, got := run(tb, op, options, inputs)
			if r := want.Compare(got, compare.Tolerance{Winograd: plan.Winograd()}); !r.OK() {
				tb.Fatalf("%s on %v, %+v, kernels %v: %v\n%+v",
					op.Name(), ops.Specs(inputs...), options, plan.Kernels(), r, op)
			}
			if threads == 1 {
				first = got
			} else if !compare.Identical(first, got) {
				tb.Fatalf("%s on %v, %+v: the output differs from that of one thread\n%+v",
					op.Name(), ops.Specs(inputs...), options, op)
			}
			kernels = append(kernels, plan.Kernels()...)
		}
	}
	return kernels
}

// run runs a plan twice, so that the second run meets what the first has left.
// The guard page follows the tensors, or with two threads precedes them.
func run(tb testing.TB, op ops.Operator, options fast.Options, inputs []ops.AnyTensor) (*fast.Plan, ops.AnyTensor) {
	tb.Helper()
	plan, err := fast.NewPlan(op, options, ops.Specs(inputs...)...)
	if err != nil {
		tb.Fatal(err)
	}
	output, err := ops.New(plan.Output())
	if err != nil {
		tb.Fatal(err)
	}
	var guarded []ops.AnyTensor
	for _, t := range append([]ops.AnyTensor{output}, inputs...) {
		g, release := Guard(tb, t, options.Threads == 2)
		defer release()
		guarded = append(guarded, g)
	}
	scratch := reflect.ValueOf(plan).Elem().FieldByName("scratch").Bytes()
	poison := bytes.Repeat([]byte{0xff}, len(scratch)) // a NaN, or −1
	for range 2 {
		copy(scratch, poison)
		compare.Poison(guarded[0])
		if err := plan.Run(guarded[0], guarded[1:]...); err != nil {
			tb.Fatal(err)
		}
	}
	return plan, guarded[0].Clone()
}

// Guard returns a copy of t that ends where an unreadable page begins, or with
// before set, begins where one ends. Call release when done with it.
func Guard(tb testing.TB, t ops.AnyTensor, before bool) (guarded ops.AnyTensor, release func()) {
	tb.Helper()
	memory, release := guardedBytes(tb, len(rawmem.Bytes(t)), before)
	copy(memory, rawmem.Bytes(t))
	return rawmem.Over(t.Spec(), memory), release
}
