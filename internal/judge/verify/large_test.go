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

// wrongFrom spoils the output from an index on, along a logical axis.
func wrongFrom(axis, first int) faulty {
	return func(l layer) ops.AnyTensor {
		stored := axis
		if l.is("layout=nhwc") {
			stored = []int{0, 3, 1, 2}[axis]
		}
		if []int{l.Batch, l.Filters, l.Out[0], l.Out[1]}[axis] <= first {
			return nil
		}
		return miswrites(func(_ ops.Shape, i []int, v float64) float64 {
			if i[stored] >= first {
				return 0
			}
			return v
		})(l)
	}
}

func (f faulty) run(_ context.Context, c ops.Case) (ops.AnyTensor, error) {
	g, _ := catalog.Geometry(c)
	if wrong := f(layer{c, g}); wrong != nil {
		return wrong, nil
	}
	return compute(c), nil
}

// firstFailure runs cases until one fails.
func firstFailure(t *testing.T, options verify.Options, cases int) *verify.Failure {
	t.Helper()
	v, err := verify.New(options)
	if err != nil {
		t.Fatal(err)
	}
	for number := range cases {
		if v.Run(t.Context(), number) != nil {
			return v.Failures()[0]
		}
	}
	t.Fatalf("%d cases passed with seed %d", cases, options.Seed)
	return nil
}

// The axes take turns, so a tenth of a default run is enough on any seed.
func TestFaultsFarAlongAnAxisAreFoundAndShrunkToIt(t *testing.T) {
	if testing.Short() {
		t.Skip("runs no kernel that the other tests do not")
	}
	for _, fault := range []struct {
		op, shrunk string
		faulty
	}{
		{"conv2d", "size=1x65 ", wrongFrom(3, 64)},
		{"conv2d", "size=1x129 ", wrongFrom(3, 128)},
		{"conv2d", "size=65x1 ", wrongFrom(2, 64)},
		{"conv2d", "filters=257 ", wrongFrom(1, 256)},
		{"conv2d", "batch=5 ", wrongFrom(0, 4)},
		{"conv2d", "channels=258 ", skips("kernel", func(_ layer, i []int) bool { return i[1] >= 257 })},
		{"depthwise_conv2d", "size=1x129 ", wrongFrom(3, 128)},
		{"conv_transpose2d", "size=65x1 ", wrongFrom(2, 64)},
		{"max_pool2d", "channels=257 ", wrongFrom(1, 256)},
	} {
		t.Run(fault.op+"/"+fault.shrunk, func(t *testing.T) {
			t.Parallel()
			for seed := range int64(2) {
				options := verify.Options{
					Seed: seed, Ops: []string{fault.op}, Set: []string{"dtype=float32"}, Kernel: fault.run, Quick: true,
				}
				if got := firstFailure(t, options, 200).String(); !strings.Contains(got, fault.shrunk) {
					t.Errorf("seed %d: %s", seed, got)
				}
			}
		})
	}
}

// No thin case is large on three axes at once.
func TestAFaultOfRealLayersIsFound(t *testing.T) {
	if testing.Short() {
		t.Skip("runs no kernel that the other tests do not")
	}
	large := func(l layer) bool { return l.In[0] > 100 && l.In[1] > 100 && l.Channels > 30 }
	kernel := func(ctx context.Context, c ops.Case) (ops.AnyTensor, error) {
		if verify.Shrinking(ctx) {
			return nil, verify.ErrUnsupported // to keep the test short
		}
		return when(large, wrongFrom(1, 16)).run(ctx, c)
	}
	options := verify.Options{Ops: []string{"max_pool2d"}, Set: []string{"dtype=float32"}, Kernel: kernel}
	// The first layer is the property's 42nd case, which may run at the end of its round.
	if f := firstFailure(t, options, 60); !strings.HasPrefix(f.Message, "in a sample, ") {
		t.Error(f)
	}
}

// forgetful is a convolution that keeps something from one case to the next.
type forgetful struct {
	keep    func(k *forgetful, c ops.Case) ops.AnyTensor
	weights map[string]ops.AnyTensor
	calls   int
}

func (k *forgetful) restart() { k.weights, k.calls = map[string]ops.AnyTensor{}, 0 }

func (k *forgetful) run(_ context.Context, c ops.Case) (ops.AnyTensor, error) {
	k.calls++
	return k.keep(k, c), nil
}

func keepsAllWeights(k *forgetful, c ops.Case) ops.AnyTensor {
	op := c.Op.(*ops.Conv2D)
	key := fmt.Sprint(op.Kernel.Spec())
	if k.weights[key] == nil {
		k.weights[key] = op.Kernel
	}
	op.Kernel = k.weights[key]
	return compute(c)
}

func keepsLastWeights(k *forgetful, c ops.Case) ops.AnyTensor {
	if k.weights[fmt.Sprint(c.Op.(*ops.Conv2D).Kernel.Spec())] == nil {
		clear(k.weights)
	}
	return keepsAllWeights(k, c)
}

// keepsLargerOutput is wrong after a case whose output was larger.
func keepsLargerOutput(k *forgetful, c ops.Case) ops.AnyTensor {
	y, last := compute(c), k.weights["output"]
	k.weights["output"] = y
	if last != nil && last.Spec().Shape.Len() > y.Spec().Shape.Len() {
		y.SetFloat(0, 1e30)
	}
	return y
}

func failsOnce(k *forgetful, c ops.Case) ops.AnyTensor {
	y := compute(c)
	if k.calls == 7 {
		y.SetFloat(0, 1e30)
	}
	return y
}

func TestFailuresThatNeedAnEarlierCaseReplay(t *testing.T) {
	for name, test := range map[string]struct {
		keep        func(*forgetful, ops.Case) ops.AnyTensor
		restartable bool
		want        string
	}{
		"last weights":    {keepsLastWeights, true, "right for the earlier case's kernel"},
		"without restart": {keepsLastWeights, false, "right for the earlier case's kernel"},
		"all weights":     {keepsAllWeights, true, "right for the earlier case's kernel"},
		"larger output":   {keepsLargerOutput, true, "only after another case"},
		"seventh call":    {failsOnce, true, "not on its own"},
	} {
		t.Run(name, func(t *testing.T) {
			k := &forgetful{keep: test.keep}
			k.restart()
			options := verify.Options{Seed: 3, Ops: []string{"conv2d"}, Set: []string{"dtype=float32"}, Kernel: k.run}
			if test.restartable {
				options.Restart = k.restart
			}
			f := firstFailure(t, options, 40)
			if !strings.Contains(f.String(), test.want) || (f.Earlier == nil) != (name == "seventh call") {
				t.Fatal(f)
			}
			if f.Earlier == nil {
				return
			}
			v, _ := verify.New(options)
			fails := func(cases ...ops.Case) (last bool) {
				k.restart()
				for _, c := range cases {
					failure, _ := v.Replay(t.Context(), c)
					last = failure != nil
				}
				return last
			}
			if fails(f.Case) || !fails(*f.Earlier, f.Case) {
				t.Errorf("fails alone: %v, after the earlier case: %v", fails(f.Case), fails(*f.Earlier, f.Case))
			}
		})
	}
}

// The repeat is case 10, and the case that it repeats falls to the other shard.
func TestAShardSendsTheCaseThatItRepeats(t *testing.T) {
	k := &forgetful{keep: func(_ *forgetful, c ops.Case) ops.AnyTensor { return compute(c) }}
	v, err := verify.New(verify.Options{Seed: 3, Ops: []string{"conv2d"}, Set: []string{"dtype=float32"}, Kernel: k.run})
	if err != nil {
		t.Fatal(err)
	}
	v.RunAll(t.Context(), 11, verify.Shard{Index: 2, Count: 2}, 1)
	if k.calls != 7 || v.Stats().Cases != 6 {
		t.Errorf("%d calls for %d cases", k.calls, v.Stats().Cases)
	}
}
