package fast_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

func planAndOutput(
	tb testing.TB, op ops.Operator, options fast.Options, inputs ...ops.AnyTensor,
) (*fast.Plan, ops.AnyTensor) {
	tb.Helper()
	plan, err := fast.NewPlan(op, options, ops.Specs(inputs...)...)
	if err != nil {
		tb.Fatal(err)
	}
	output, err := ops.New(plan.Output())
	if err != nil {
		tb.Fatal(err)
	}
	return plan, output
}

// requireLeanRun fails if Run allocates, or if the workspace exceeds the
// tensors and 2 MiB a thread.
func requireLeanRun(t *testing.T, op ops.Operator, inputs ...ops.AnyTensor) {
	t.Helper()
	for _, isa := range fast.ISAs() {
		requireLeanRunOn(t, isa, op, inputs)
	}
}

func requireLeanRunOn(t *testing.T, isa fast.ISA, op ops.Operator, inputs []ops.AnyTensor) {
	t.Helper()
	plan, output := planAndOutput(t, op, fast.Options{ISA: isa, Threads: 2}, inputs...)
	var err error
	if n := testing.AllocsPerRun(3, func() { err = plan.Run(output, inputs...) }); n != 0 || err != nil {
		t.Errorf("%+v on %s: %v allocations, error %v", op, isa, n, err)
	}
	if limit := len(rawmem.Bytes(inputs[0])) + len(rawmem.Bytes(output)) + 2*(2<<20); plan.Workspace() > limit {
		t.Errorf("%+v on %s: a workspace of %d bytes, above %d", op, isa, plan.Workspace(), limit)
	}
}

func benchmarkOnThreads(b *testing.B, name string, op ops.Operator, inputs ...ops.AnyTensor) {
	b.Helper()
	for threads := 1; threads <= 2; threads++ {
		b.Run(fmt.Sprintf("%s/threads=%d", name, threads), func(b *testing.B) {
			plan, output := planAndOutput(b, op, fast.Options{Threads: threads}, inputs...)
			clear(rawmem.Bytes(output)) // so that no page is first touched while timing
			for b.Loop() {
				if err := plan.Run(output, inputs...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func vectorOver(data []float32) *ops.Tensor[float32] {
	return &ops.Tensor[float32]{Shape: ops.Shape{len(data)}, Data: data}
}

func TestPlanRunRefusesWrongTensors(t *testing.T) {
	memory := make([]float32, 8)
	a, b := vectorOver(memory[:4]), vectorOver(memory[4:5])
	plan, y := planAndOutput(t, &ops.Elemwise{Mode: ops.Add}, fast.Options{}, a, b)
	pad, _ := planAndOutput(t, &ops.Pad{}, fast.Options{}, a)
	for _, c := range []struct {
		err  error
		want string
	}{
		{plan.Run(y, a), "the plan has 2"},
		{plan.Run(nil, a, b), "output is missing"},
		{plan.Run(y, a, nil), "input is missing"},
		{plan.Run(y, a, (*ops.Tensor[float32])(nil)), "input"},
		{plan.Run(y, b, a), "the plan is for float32 4"},
		{plan.Run(&ops.Tensor[int32]{Shape: a.Shape, Data: make([]int32, 4)}, a, b), "is int32 4"},
		{plan.Run(y, &ops.Tensor[float32]{Shape: a.Shape, Data: memory[:3]}, b), "input"},
		{plan.Run(vectorOver(memory[1:5]), a, b), "shares memory with input 0"},
		{plan.Run(vectorOver(memory[4:]), a, b), "shares memory with input 1"},
		{pad.Run(a, a), "shares memory with input 0"},
	} {
		if refusal := new(ops.ParamError); !errors.As(c.err, &refusal) || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want a ParamError with %q", c.err, c.want)
		}
	}
	if err := pad.Run(vectorOver(memory[4:]), a); err != nil {
		t.Errorf("tensors that only adjoin: %v", err)
	}
}

func TestNewPlanRefusesBadArguments(t *testing.T) {
	x := vectorOver(make([]float32, 4))
	for _, c := range []struct {
		op      ops.Operator
		options fast.Options
		want    string
	}{
		{nil, fast.Options{}, "op is nil"},
		{(*ops.Pad)(nil), fast.Options{}, "op is nil"},
		{&ops.Elemwise{Mode: ops.Sub}, fast.Options{}, "takes the operands"},
		{&ops.Pad{}, fast.Options{ISA: "mmx"}, `isa "mmx"`},
		{&ops.Pad{}, fast.Options{Algorithm: "fft"}, `algorithm "fft"`},
		{&ops.Pad{}, fast.Options{Threads: -1}, "threads -1"},
		{&ops.Pad{}, fast.Options{Threads: 257}, "threads 257"},
	} {
		_, planErr := fast.NewPlan(c.op, c.options, x.Spec())
		_, runErr := fast.Run(c.op, c.options, x)
		for _, err := range []error{planErr, runErr} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
		}
	}
}

func TestPlanUsesTheChosenISA(t *testing.T) {
	for _, isa := range fast.ISAs() {
		plan, _ := planAndOutput(t, &ops.Elemwise{Mode: ops.Neg}, fast.Options{ISA: isa}, vectorOver(make([]float32, 4)))
		want := "generic/"
		if strings.Contains(fmt.Sprint(kernel.Declared()), string(isa)+"/elemwise/neg-f32") {
			want = string(isa) + "/"
		}
		if names := plan.Kernels(); len(names) != 1 || !strings.HasPrefix(names[0], want) {
			t.Errorf("%s runs %v", isa, names)
		}
	}
}

func TestPlanKeepsItsOwnShapesAndParameters(t *testing.T) {
	op, x := &ops.Pad{Padding: [][2]int{{1, 0}}, Value: 7}, vectorOver([]float32{1, 2})
	plan, y := planAndOutput(t, op, fast.Options{}, x)
	op.Padding[0], op.Value, x.Shape[0], plan.Output().Shape[0] = [2]int{0, 5}, 9, 9, 9
	if err := plan.Run(y, vectorOver(x.Data)); err != nil || !slices.Equal(kernel.Data[float32](y), []float32{7, 1, 2}) {
		t.Errorf("got %v, %v", y, err)
	}
}

func TestPlanRunsFromManyGoroutines(t *testing.T) {
	op, inputs := &ops.Elemwise{Mode: ops.Mul}, elemwiseOperands(t, ops.Float32, []int{12_000, 3}, []int{3})
	shared, _ := planAndOutput(t, op, fast.Options{Threads: 2}, inputs...)
	var group sync.WaitGroup
	for i := range 4 {
		scale := vectorOver([]float32{float32(i), 2, 3})
		want, err := fast.Run(op, fast.Options{Threads: 1}, inputs[0], scale)
		if err != nil {
			t.Fatal(err)
		}
		group.Go(func() {
			got := want.Clone()
			for range 20 {
				clear(rawmem.Bytes(got))
				if err := shared.Run(got, inputs[0], scale); err != nil || !bytes.Equal(rawmem.Bytes(got), rawmem.Bytes(want)) {
					t.Errorf("goroutine %d got another output, or the error %v", i, err)
				}
			}
		})
	}
	group.Wait()
}
