package verify_test

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// layer is a case with what a planted fault may ask about it.
type layer struct {
	ops.Case
	ops.Geometry
}

func (l layer) is(setting string) bool {
	name, value, _ := strings.Cut(setting, "=")
	for _, p := range catalog.Open(l.Case).Settings() {
		if p.Name == name {
			return !p.Idle && p.Get() == value
		}
	}
	return false
}

// A faulty kernel gives a wrong output, or nil where it happens to be right.
type faulty func(l layer) ops.AnyTensor

func compute(c ops.Case) ops.AnyTensor {
	output, _ := fast.Run(c.Op, fast.Options{Threads: 1, Algorithm: fast.Direct}, c.Inputs...)
	return output
}

func when(condition func(layer) bool, kernel faulty) faulty {
	return func(l layer) ops.AnyTensor {
		if !condition(l) {
			return nil
		}
		return kernel(l)
	}
}

// confuses computes one setting in place of another.
func confuses(setting, other string) faulty {
	return when(func(l layer) bool { return l.is(setting) }, func(l layer) ops.AnyTensor {
		name, _, _ := strings.Cut(setting, "=")
		d := catalog.Open(l.Case)
		if d.Set(name, other) != nil {
			return nil
		}
		c, err := d.Case(catalog.Readable)
		if err != nil {
			return nil
		}
		return compute(c)
	})
}

// misreads changes the elements of a tensor, given by logical index, before computing.
func misreads(name string, change func(l layer, i []int, v float64) float64) faulty {
	return func(l layer) ops.AnyTensor {
		d := catalog.Open(l.Case)
		t, form := d.Tensor(name)
		if t == nil {
			return nil
		}
		t = t.Clone()
		for _, i := range fill.Cells(form.Shape) {
			if v := t.Float(form.Offset(i...)); change(l, i, v) != v {
				t.SetFloat(form.Offset(i...), change(l, i, v))
			}
		}
		d.Put(name, t)
		c, _ := d.Case(catalog.Readable)
		return compute(c)
	}
}

func skips(name string, where func(l layer, i []int) bool) faulty {
	return misreads(name, func(l layer, i []int, v float64) float64 {
		if where(l, i) {
			return 0
		}
		return v
	})
}

// miswrites changes the output's elements, given by their index as stored.
func miswrites(change func(shape ops.Shape, i []int, v float64) float64) faulty {
	return func(l layer) ops.AnyTensor {
		y := compute(l.Case)
		if y == nil || len(y.Spec().Shape) == 0 {
			return nil
		}
		for offset, i := range fill.Cells(y.Spec().Shape) {
			if v := y.Float(offset); change(y.Spec().Shape, i, v) != v {
				y.SetFloat(offset, change(y.Spec().Shape, i, v))
			}
		}
		return y
	}
}

// losesTail leaves out what follows the last whole vector of the innermost axis.
func losesTail(lanes int) faulty {
	return miswrites(func(shape ops.Shape, i []int, v float64) float64 {
		if n := shape[len(i)-1]; n > lanes && i[len(i)-1] >= n-n%lanes {
			return 0
		}
		return v
	})
}

func roundedTo(bits int) func(layer, []int, float64) float64 {
	return func(_ layer, _ []int, v float64) float64 {
		fraction, exponent := math.Frexp(v)
		return math.Ldexp(math.Round(math.Ldexp(fraction, bits)), exponent-bits)
	}
}

var plantedFaults = []struct {
	op, name string
	kernel   faulty
}{
	{"conv2d", "vector tail of 8", losesTail(8)},
	{"conv2d", "vector tail of 16", losesTail(16)},
	{"conv2d", "channels past 16", skips("kernel", func(_ layer, i []int) bool { return i[1] >= 16 })},
	{"conv2d", "channels past 64", skips("kernel", func(_ layer, i []int) bool { return i[1] >= 64 })},
	{"conv2d", "odd last channel",
		skips("kernel", func(l layer, i []int) bool { return l.Channels > 4 && l.Channels%2 == 1 && i[1] == l.Channels-1 })},
	{"conv2d", "bias past 32 filters", skips("bias", func(_ layer, i []int) bool { return i[0] >= 32 })},
	{"conv2d", "last tap at stride 2 and dilation 3", skips("kernel", func(l layer, i []int) bool {
		return l.Stride[1] == 2 && l.Dilation[1] == 3 && i[3] == l.Window[1]-1
	})},
	{"conv2d", "last tap at stride 3 and dilation 2", skips("kernel", func(l layer, i []int) bool {
		return l.Stride == ops.HW{3, 3} && l.Dilation == ops.HW{2, 2} && i[2] == l.Window[0]-1
	})},
	{"conv2d", "seventh tap", skips("kernel", func(_ layer, i []int) bool { return i[3] == 6 })},
	{"conv2d", "third image", skips("input", func(_ layer, i []int) bool { return i[0] == 2 })},
	{"conv2d", "columns past 32", skips("input", func(_ layer, i []int) bool { return i[3] >= 32 })},
	{"conv2d", "last group", skips("kernel", func(l layer, i []int) bool { return l.Groups > 2 && i[0] == l.Filters-1 })},
	{"conv2d", "odd padding cell first", confuses("padding=same_upper", "same_lower")},
	{"conv2d", "reflect as symmetric", confuses("pad_mode=reflect", "symmetric")},
	{"conv2d", "no flip", confuses("flip=true", "false")},
	{"conv2d", "relu6 as relu", confuses("activation=relu6", "relu")},
	{"conv2d", "weights in half precision",
		when(func(l layer) bool { return l.is("dtype=float32") }, misreads("kernel", roundedTo(11)))},
	{"conv2d", "float64 through float32",
		when(func(l layer) bool { return l.is("dtype=float64") }, misreads("input", roundedTo(24)))},
	{"conv2d", "weight −128 as −127",
		misreads("kernel", func(_ layer, _ []int, v float64) float64 { return max(v, -127) })},
	{"depthwise_conv2d", "negative ties up", confuses("rounding=double", "double_up")},
	{"depthwise_conv2d", "rounds once", confuses("rounding=double", "single")},
	{"depthwise_conv2d", "float ties up", confuses("rounding=float", "single")},
	{"depthwise_conv2d", "code 255 as 254",
		misreads("input", func(_ layer, _ []int, v float64) float64 { return min(v, 254) })},
	{"depthwise_conv2d", "multiplier past 2",
		skips("kernel", func(l layer, i []int) bool { return i[0]%(l.Filters/l.Channels) >= 2 })},
	{"depthwise_conv2d", "5x5 at stride 2 past 16 channels", skips("kernel", func(l layer, i []int) bool {
		return l.Window == ops.HW{5, 5} && l.Stride == ops.HW{2, 2} && i[0] >= 16
	})},
	{"mask_conv", "mask read as one byte",
		misreads("mask", func(_ layer, _ []int, v float64) float64 { return math.Mod(v, 256) })},
	{"mask_propagate", "negative is dead",
		misreads("mask", func(_ layer, _ []int, v float64) float64 { return max(v, 0) })},
	{"conv_transpose2d", "stamp's first row at stride 3",
		skips("kernel", func(l layer, i []int) bool { return l.Stride[0] == 3 && i[2] == 0 })},
	{"max_pool2d", "starts from zero", miswrites(func(_ ops.Shape, _ []int, v float64) float64 { return max(v, 0) })},
	{"max_pool2d", "no ceil mode", confuses("ceil_mode=true", "false")},
	{"avg_pool2d", "counts padding", confuses("count_include_pad=false", "true")},
	{"pad", "wrap as edge", confuses("pad_mode=wrap", "edge")},
	{"pad", "packed constant is zero",
		when(func(l layer) bool { return l.is("layout=nc4hw4") }, confuses("value=7", "0"))},
	{"pad", "vector tail of 32", losesTail(32)},
	{"elemwise", "vector tail of 64", losesTail(64)},
	{"elemwise", "sixth operand", skips("f", func(layer, []int) bool { return true })},
}

// plantedGradientFaults are verified under some settings.
var plantedGradientFaults = []struct {
	op, set, name string
	kernel        faulty
}{
	{"conv2d", "grad=input", "border not folded back", confuses("pad_mode=reflect", "constant")},
	{"conv2d", "grad=input", "no flip", confuses("flip=true", "false")},
	{"conv2d", "grad=kernel", "third image", skips("upstream", func(_ layer, i []int) bool { return i[0] == 2 })},
	{"conv2d", "grad=bias", "relu6 as relu", confuses("activation=relu6", "relu")},
	{"depthwise_conv2d", "grad=kernel", "columns past 8",
		skips("upstream", func(_ layer, i []int) bool { return i[3] >= 8 })},
	{"conv_transpose2d", "grad=any", "vector tail of 8", losesTail(8)},
	{"max_pool2d", "grad=any", "last of a tie", misreads("input", func(_ layer, i []int, v float64) float64 {
		return v + math.Abs(v)*float64(i[3])*1e-6
	})},
	{"avg_pool2d", "grad=any", "counts padding", confuses("count_include_pad=false", "true")},
	{"pad", "grad=any", "wrap as edge", confuses("pad_mode=wrap", "edge")},
	{"matmul", "grad=any", "upstream in half precision", misreads("upstream", roundedTo(11))},
	{"resize", "grad=any", "corners not aligned", confuses("coordinates=align_corners", "half_pixel")},
	{"elemwise", "grad=a mode=relu,relu6", "relu6 as relu", confuses("mode=relu6", "relu")},
}

func TestPlantedFaultsInGradientsAreCaughtAndShrunk(t *testing.T) {
	if testing.Short() {
		t.Skip("runs no kernel that the other tests do not")
	}
	for _, fault := range plantedGradientFaults {
		t.Run(fault.op+"/"+fault.name, func(t *testing.T) {
			t.Parallel()
			requireCaught(t, fault.op, fault.kernel, strings.Fields(fault.set)...)
		})
	}
}

func TestPlantedFaultsAreCaughtAndShrunk(t *testing.T) {
	if testing.Short() {
		t.Skip("runs no kernel that the other tests do not")
	}
	for _, fault := range plantedFaults {
		t.Run(fault.op+"/"+fault.name, func(t *testing.T) {
			t.Parallel()
			requireCaught(t, fault.op, fault.kernel)
		})
	}
}

func requireCaught(t *testing.T, op string, kernel faulty, set ...string) {
	v, err := verify.New(verify.Options{Seed: 6, Ops: []string{op}, Set: set, Kernel: kernel.run, Quick: true})
	if err != nil {
		t.Fatal(err)
	}
	for number := range 2000 {
		if failure := v.Run(t.Context(), number); failure != nil {
			t.Logf("case %d", number)
			requireMinimal(t, failure.Case, kernel.run)
			return
		}
	}
	t.Error("2,000 cases passed")
}

func requireMinimal(t *testing.T, shrunk ops.Case, kernel func(context.Context, ops.Case) (ops.AnyTensor, error)) {
	fails := func(c ops.Case) bool {
		want, err := compare.Expect(t.Context(), c.Op, c.Inputs...)
		if err != nil {
			return false
		}
		got, _ := kernel(t.Context(), c)
		return !want.Compare(got, compare.Tolerance{}).OK()
	}
	if !fails(shrunk) {
		t.Fatal("the shrunk case passes")
	}
	g, err := generate.New(catalog.Of(shrunk))
	if err != nil {
		t.Fatal(err)
	}
	for _, steps := range g.Steps(shrunk) {
		for smaller := range steps {
			if fails(smaller) {
				t.Fatalf("%v fails too, and is smaller than %v", ops.Specs(smaller.Inputs...), ops.Specs(shrunk.Inputs...))
			}
		}
	}
}
