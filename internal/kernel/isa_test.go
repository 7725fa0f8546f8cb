package kernel_test

import (
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

func TestTableTakesTheNearestEntry(t *testing.T) {
	near, _ := kernel.AddISA(t, "near")
	far, _ := kernel.AddISA(t, "far")
	table := kernel.Table[string]{kernel.Generic: "generic", near: "near"}
	if got := slices.Collect(table.Usable(far)); !slices.Equal(got, []string{"near", "generic"}) {
		t.Errorf("the usable entries are %v", got)
	}
	for isa, want := range map[*kernel.ISA]string{far: "near", near: "near", kernel.NEON: "generic"} {
		if got := table.For(isa); got != want {
			t.Errorf("%s gets %q, want %q", isa.Name, got, want)
		}
	}
}

// families has a case for each family of kernels.
func families(t *testing.T) map[string]ops.Case {
	floats := func(shape ...int) ops.AnyTensor { return kerneltest.Random(t, "x", ops.Float32, shape...) }
	codes := func(shape ...int) ops.AnyTensor {
		return kerneltest.Random(t, "x", ops.Int8, shape...).Reshape(shape, ops.Quantization{Scale: []float32{0.02}})
	}
	on := func(op ops.Operator, inputs ...ops.AnyTensor) ops.Case { return ops.Case{Op: op, Inputs: inputs} }
	x, same := floats(1, 24, 13, 14), ops.Padding{Auto: ops.SameUpper}
	return map[string]ops.Case{
		"direct":     on(&ops.Conv2D{Kernel: floats(70, 24, 2, 2), Padding: same, Stride: ops.HW{1, 3}}, x),
		"8-bit":      on(&ops.Conv2D{Kernel: codes(40, 24, 2, 2), OutputScale: 0.5}, codes(1, 24, 9, 10)),
		"winograd":   on(&ops.Conv2D{Kernel: floats(44, 24, 3, 3), Padding: same}, x),
		"depthwise":  on(&ops.DepthwiseConv2D{Kernel: floats(24, 1, 3, 3)}, x),
		"transposed": on(&ops.ConvTranspose2D{Kernel: floats(24, 9, 3, 3), Stride: ops.HW{2, 2}}, x),
		"elemwise":   on(&ops.Elemwise{Mode: ops.Add}, x, x),
		"pad":        on(&ops.Pad{Padding: [][2]int{{}, {}, {1, 1}, {2, 2}}}, x),
		"pool":       on(&ops.MaxPool2D{Window: ops.HW{2, 2}}, x),
	}
}

// kernelsOf runs a case, and returns the kernels that ran.
func kernelsOf(t *testing.T, c ops.Case, isa *kernel.ISA) (names []string, winograd bool) {
	plan, err := fast.NewPlan(c.Op, fast.Options{ISA: fast.ISA(isa.Name), Threads: 1}, ops.Specs(c.Inputs...)...)
	if err != nil {
		t.Fatal(err)
	}
	output, _ := ops.New(plan.Output())
	if err := plan.Run(output, c.Inputs...); err != nil {
		t.Fatal(err)
	}
	return plan.Kernels(), plan.Winograd()
}

func TestANewSetRunsTheKernelsOfTheNextBest(t *testing.T) {
	isa, fallback := kernel.AddISA(t, "new")
	for family, c := range families(t) {
		got, winograd := kernelsOf(t, c, isa)
		want, _ := kernelsOf(t, c, fallback)
		if !slices.Equal(got, want) || winograd != (family == "winograd") {
			t.Errorf("%s ran %v with Winograd %v, and on %s ran %v", family, got, winograd, fallback.Name, want)
		}
	}
}

// tiled returns a kernel that does the whole of its last tile, as assembly may.
func tiled[X gemm.Operand, S gemm.Sum](isa *kernel.ISA, name string, rows, width int) gemm.Kernel[X, S] {
	tile := gemm.Tile{Rows: rows, Width: width, Step: 1, Groups: 1}
	multiply := func(p *gemm.Product[X, S]) {
		for n := range p.Batch * intmath.RoundUp(p.Count, rows) {
			b, i := n%p.Batch, n/p.Batch
			sums := p.Out[b*p.OutPitch+p.Targets[i]:][:width]
			copy(sums, p.Bias)
			for r, run := range p.Runs {
				weights := p.Weights[(b*len(p.Runs)+r)*tile.RunSize(p.Depth):]
				for k, x := range p.In[b*p.InPitch+p.Starts[i]+run:][:p.Depth] {
					for f := range sums {
						sums[f] += S(x) * S(weights[tile.Place(k, f)])
					}
				}
			}
		}
	}
	return gemm.Kernel[X, S]{Name: kernel.Declare(isa, name), Tile: tile, Multiply: multiply, Cycles: 1}
}

// The product alone is ported, with tiles that no real set has. Winograd must
// join it with the transforms of another set.
func TestDriversTakeTheirTilesFromTheEntry(t *testing.T) {
	isa, _ := kernel.AddISA(t, "new")
	gemm.Float32[isa] = []gemm.Kernel[float32, float32]{
		tiled[float32, float32](isa, "wide", 11, 48), tiled[float32, float32](isa, "narrow", 7, 8),
	}
	cases := families(t)
	for family, wanted := range map[string][]string{
		"direct":   {"new/wide", "new/narrow"},
		"winograd": {"new/wide"},
	} {
		c := cases[family]
		kerneltest.Check(t, c.Op, c.Inputs...)
		ran, winograd := kernelsOf(t, c, isa)
		if winograd != (family == "winograd") {
			t.Errorf("%s ran %v", family, ran)
		}
		for _, name := range wanted {
			if !slices.Contains(ran, name) {
				t.Errorf("%s ran %v, without %s", family, ran, name)
			}
		}
	}
}
