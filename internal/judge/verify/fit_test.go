package verify_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ops"
)

// needing returns a kernel that names the first of its needs that a case lacks.
func needing(op string, needs ...func(layer) bool) verify.Kernel {
	return func(_ context.Context, c ops.Case) (ops.AnyTensor, error) {
		if c.Op.Name() != op {
			return nil, verify.ErrUnsupported
		}
		g, _ := catalog.Geometry(c)
		for i, met := range needs {
			if !met(layer{c, g}) {
				return nil, fmt.Errorf("%w: need %d", verify.ErrUnsupported, i)
			}
		}
		return compute(c), nil
	}
}

func is(setting string) func(layer) bool { return func(l layer) bool { return l.is(setting) } }

func TestFitsKeepARunToWhatAKernelTakes(t *testing.T) {
	for _, test := range []struct {
		op, set, want string
		needs         []func(layer) bool
	}{
		{
			"conv2d", "", "channels=8,16,24,32,40,48,56,64,72 dtype=float32 stride=1x1,2x2 groups=1 layout=nhwc",
			[]func(layer) bool{
				is("dtype=float32"), is("layout=nhwc"), is("groups=1"),
				func(l layer) bool { return l.Channels%8 == 0 },
				func(l layer) bool { return l.Stride[0] == l.Stride[1] && l.Stride[0] <= 2 },
			},
		},
		{
			"depthwise_conv2d", "size=3..9",
			"size=3..9 dtype=int8 kernel_dtype=int8 kernel_zero_point=0 output_scale=0.4 rounding=single",
			[]func(layer) bool{is("dtype=int8"), is("kernel_zero_point=0"), is("rounding=single")},
		},
		{
			"elemwise", "", "mode=add,mul",
			[]func(layer) bool{func(l layer) bool { return l.is("mode=add") || l.is("mode=mul") }},
		},
	} {
		t.Run(test.op, func(t *testing.T) {
			t.Parallel()
			v, err := verify.New(verify.Options{
				Ops: []string{test.op, "pad"}, Set: strings.Fields(test.set), Kernel: needing(test.op, test.needs...), Quick: true,
			})
			if err != nil {
				t.Fatal(err)
			}
			v.RunAll(t.Context(), 40, verify.Shard{}, 1)
			before, fits := v.Stats(), v.Fits(t.Context())
			if got, want := fmt.Sprint(fits), fmt.Sprintf("[{[%s] [%s]}]", test.op, test.want); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
			if !before.NearlyAllDeclined() || !v.Narrow(fits) {
				t.Fatalf("no second round after %+v", before)
			}
			v.RunAll(t.Context(), 40, verify.Shard{}, 1)
			if taken := v.Stats().Cases - before.Cases; taken < 30 {
				t.Errorf("the second round had %d cases of 40 taken", taken)
			}
		})
	}
}

func TestFitsSendNothingOutsideTheRun(t *testing.T) {
	kernel := func(_ context.Context, c ops.Case) (ops.AnyTensor, error) {
		if dtype := c.Inputs[0].Spec().DType; dtype != ops.Float64 {
			t.Errorf("got a case of %v", dtype)
		}
		return nil, verify.ErrUnsupported
	}
	v, err := verify.New(verify.Options{Ops: []string{"max_pool2d"}, Set: []string{"dtype=float64"}, Kernel: kernel})
	if err != nil {
		t.Fatal(err)
	}
	if fits := v.Fits(t.Context()); fits != nil || v.Narrow(fits) {
		t.Error(fits)
	}
}
