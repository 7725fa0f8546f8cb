package catalog

import (
	"reflect"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func example(t *testing.T, name string, settings ...string) (ops.Case, error) {
	t.Helper()
	o, err := Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	d := Open(o.Example())
	for _, s := range settings {
		name, value, _ := strings.Cut(s, "=")
		if err := d.Set(name, value); err != nil {
			return ops.Case{}, err
		}
	}
	return d.Case(Readable)
}

func TestBuildingFromSettingsRestoresTheCase(t *testing.T) {
	for _, o := range All() {
		c := o.Example()
		rebuilt, err := o.Build(TensorsOf(c), SettingsOf(c))
		if err != nil {
			t.Fatal(err)
		}
		want, _ := ref.Run(c.Op, c.Inputs...)
		got, _ := ref.Run(rebuilt.Op, rebuilt.Inputs...)
		if want == nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", o.Name, got, want)
		}
	}
}

// Every step either gives a valid case that shows the new value, or an error.
func TestEverySettingSteps(t *testing.T) {
	for _, o := range All() {
		c := o.Example()
		for round := range 3 {
			for i := range Open(c).Settings() {
				d := Open(c)
				p := d.Settings()[i]
				text, ok := p.Step(1 + round)
				if p.Idle || !ok {
					continue
				}
				if err := p.Set(text); err != nil {
					t.Fatalf("%s: %s refuses its own step: %v", o.Name, p.Name, err)
				}
				next, err := d.Case(Readable)
				if err != nil {
					continue
				}
				if _, err := ref.Run(next.Op, next.Inputs...); err != nil && !strings.Contains(err.Error(), "zero") {
					t.Fatalf("%s: %s=%s: %v", o.Name, p.Name, text, err)
				}
				if got := Open(next).Settings()[i].Get(); got != text && p.Name != "shape" {
					t.Errorf("%s: %s=%s reads back as %s", o.Name, p.Name, text, got)
				}
				if Work(next) < 2e4 { // The steps add up, and would multiply along three axes.
					c = next
				}
			}
		}
	}
}

func TestLayoutsKeepTheLogicalValues(t *testing.T) {
	for _, name := range []string{"conv2d", "depthwise_conv2d"} {
		before, err := example(t, name, "channels=3")
		if err != nil {
			t.Fatal(err)
		}
		d := Open(before)
		if err := d.Set("layout", "NHWC"); err != nil {
			t.Fatal(err)
		}
		after, err := d.Case(Readable)
		if err != nil {
			t.Fatal(err)
		}
		a, _ := ref.Define(before.Op, before.Inputs...)
		b, _ := ref.Define(after.Op, after.Inputs...)
		last := a.Output().Shape[1] - 1
		want, _ := a.Cell(0, last, 1, 2)
		if got, _ := b.Cell(0, 1, 2, last); got != want || want.Products == 0 {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestImpossibleSettingsSayWhy(t *testing.T) {
	for _, c := range []struct{ op, setting, want string }{
		{"conv2d", "stride=0", "stride 0 must be at least 1"},
		{"conv2d", "strid=2", `did you mean "stride"?`},
		{"conv2d", "groups=2", "groups 2 must divide the 1 input channels"},
		{"conv2d", "padding=1,2,3,4", "[[1,3],[2,4]] for ONNX's"},
		{"conv2d", "size=100000", "--max-elements"},
		{"pad", "padding=-2", "crops away all 3 cells of axis 0"},
		{"pad", "pad_mode=sideways", "is not one of constant, reflect"},
		{"elemwise", "b_shape=5", "does not broadcast with 2x3x4"},
	} {
		if _, err := example(t, c.op, c.setting); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.op, c.setting, err, c.want)
		}
	}
}

func TestReplaceResizesTheOtherTensors(t *testing.T) {
	for _, o := range All() {
		name := o.Tensors[0]
		shape := ops.Shape{9, 11}
		if len(TensorsOf(o.Example())[name].Spec().Shape) == 4 {
			shape = ops.Shape{2, 9, 11}
		}
		given := Untyped{AnyTensor: &ops.Tensor[float64]{Shape: shape, Data: make([]float64, shape.Len())}}
		c, err := Replace(o.Example(), name, given, limit.Limits{})
		if err != nil || TensorsOf(c)[name].Spec().Shape.Len() != shape.Len() || isUntyped(TensorsOf(c)[name]) {
			t.Errorf("%s: %v", o.Name, err)
		}
	}
}

func TestAPlanHasRoomForItsPackedMatrix(t *testing.T) {
	a, kernel := hollow(ops.Spec{Shape: ops.Shape{1, 3000}}), hollow(ops.Spec{Shape: ops.Shape{3000, 2000}})
	dense := ops.Case{Op: &ops.MatMul{Kernel: kernel}, Inputs: []ops.AnyTensor{a}}
	product := ops.Case{Op: &ops.MatMul{}, Inputs: []ops.AnyTensor{a, kernel}}
	output, size := ops.Spec{Shape: ops.Shape{1, 2000}}, limit.Bytes(kernel.Spec())
	if packed, unpacked := planBytes(dense, output), planBytes(product, output); packed < 2*size || unpacked > size {
		t.Errorf("a matrix of %v bytes is given %v as a kernel, and %v as an input", size, packed, unpacked)
	}
}
