package spatial_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func TestAxesAndPlanarFormsAgreeWithRef(t *testing.T) {
	r, planars := rand.New(rand.NewPCG(1, 1)), map[string]bool{}
	for _, name := range []string{"conv", "conv_transpose", "max_pool", "avg_pool"} {
		o, _ := catalog.Lookup(name)
		g, _ := generate.New(o, "size=1..5", "channels=1..3", "filters=1..3")
		for range 60 {
			c, _ := g.Case(r)
			x := c.Inputs[0]
			d, _ := ref.Define(c.Op, x)
			axes, _ := spatial.Axes(c.Op, x.Spec())
			if !slices.EqualFunc(axes, d.Axes(), func(a window.Axis, b ref.Axis) bool {
				return a == window.Axis{
					In: b.In, Out: b.Out, Taps: b.Window, Stride: b.Stride, Dilation: b.Dilation, Before: b.Before, After: b.After,
				}
			}) {
				t.Fatalf("%s %v: %+v, but ref has %+v", name, catalog.SettingsOf(c), axes, d.Axes())
			}
			planar, shape, ok := spatial.Planar(c.Op, x.Spec())
			want, err := ref.Run(c.Op, x)
			if !ok || err != nil {
				continue
			}
			planars[planar.Name()] = true
			got, err := ref.Run(planar, x.Reshape(shape, x.Spec().Quantization))
			if err != nil || !slices.Equal(rawmem.Bytes(got), rawmem.Bytes(want)) {
				t.Fatalf("%s %v: %s differs: %v", name, catalog.SettingsOf(c), planar.Name(), err)
			}
		}
	}
	if len(planars) != 5 {
		t.Errorf("only %v came up", planars)
	}
}

func TestPlanarTakesPlaceholders(t *testing.T) {
	op := &ops.Conv{Kernel: rawmem.Placeholder(ops.Spec{Shape: ops.Shape{5, 1, 6}}), Layout: ops.NHWC, Groups: 3}
	input := ops.Spec{Shape: ops.Shape{2, 9, 3}}
	planar, shape, _ := spatial.Planar(op, input)
	output, err := planar.Output(ops.Spec{Shape: shape})
	if planar.Name() != "depthwise_conv2d" || err != nil || !slices.Equal(output.Shape, ops.Shape{2, 1, 5, 6}) {
		t.Errorf("%s gives %v, %v", planar.Name(), output, err)
	}
	for _, other := range []ops.Operator{nil, (*ops.Conv)(nil), &ops.Conv{}, &ops.Softmax{}} {
		if _, _, ok := spatial.Planar(other, input); ok {
			t.Errorf("%#v has a planar form", other)
		}
	}
}
