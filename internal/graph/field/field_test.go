package field

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func square(n int) ops.HW { return ops.HW{n, n} }

func windowStep(size, stride, before, out int) Step {
	return Step{Kind: Window, Geometry: ops.Geometry{
		Window: square(size), Stride: square(stride), Dilation: square(1), Before: square(before), Out: square(out),
	}}
}

func resize(in, out, taps int, alignCorners, halfPixel bool) Step {
	g := ops.Geometry{In: square(in), Out: square(out), Window: square(taps)}
	return Step{Kind: Resize, Geometry: g, AlignCorners: alignCorners, HalfPixel: halfPixel}
}

func figures(f Field, axis int) [3]float64 {
	return [3]float64{f.Size[axis], f.Stride[axis], f.Padding[axis]}
}

func TestNext(t *testing.T) {
	add := Step{Kind: Pointwise, Geometry: ops.Geometry{Out: square(8)}}
	conv, half := Next(windowStep(3, 1, 1, 8), Input()), Next(windowStep(2, 2, 0, 4), Input())
	pooled, nearest := Next(windowStep(8, 1, 0, 1), conv), resize(4, 8, 1, false, false)
	for name, c := range map[string]struct {
		got  Field
		want [3]float64
		why  string
	}{
		"residual":       {got: Next(add, Input(), conv), want: [3]float64{3, 1, 1}},
		"offset union":   {got: Next(add, Next(windowStep(3, 1, 0, 8), Input()), conv), want: [3]float64{4, 1, 1}},
		"nearest":        {got: Next(nearest, Input()), want: [3]float64{1, 0.5, 0.5}},
		"after nearest":  {got: Next(windowStep(3, 1, 1, 8), Next(nearest, Input())), want: [3]float64{2, 0.5, 1}},
		"half pixel":     {got: Next(resize(4, 8, 2, false, true), Input()), want: [3]float64{2, 0.5, 1}},
		"corners":        {got: Next(resize(3, 9, 2, true, false), Input()), want: [3]float64{2, 0.25, 0.75}},
		"skip":           {got: Next(add, conv, Next(nearest, half)), want: [3]float64{3, 1, 1}},
		"strides":        {got: Next(add, conv, half), why: "different strides"},
		"excite":         {got: Next(add, conv, pooled), why: "broadcast"},
		"resized cell":   {got: Next(resize(1, 8, 2, true, false), pooled), why: "broadcast"},
		"after unknown":  {got: Next(add, conv, Next(Step{Why: "Einsum"}, conv)), why: "Einsum"},
		"flat":           {got: Next(Step{Kind: Flat}, conv), why: "no rows"},
		"no input":       {got: Next(add), why: "does not depend"},
		"unresolved":     {got: Next(Step{Kind: Window}, conv), why: "positive"},
		"endless phases": {got: Next(resize(2, 100_001, 1, false, false), conv), why: "phases"},
	} {
		if figures(c.got, 0) != c.want || figures(c.got, 1) != c.want || !strings.Contains(c.got.Why, c.why) {
			t.Errorf("%s: got %+v, want %v %q", name, c.got, c.want, c.why)
		}
	}
}

func TestPresets(t *testing.T) {
	published := map[string][3]float64{"alexnet": {195, 32, 64}, "vgg16": {212, 32, 90}, "mobilenet_v1": {315, 32, 126}}
	work := map[string]int64{"vgg16": 15_346_630_656, "mobilenet_v1": 567_716_352}
	for _, s := range Presets() {
		rows, err := s.Table()
		if err != nil {
			t.Fatal(err)
		}
		if f := rows[len(rows)-1].Field; figures(f, 0) != published[s.Name] || figures(f, 1) != published[s.Name] {
			t.Errorf("%s: got %+v, want %v", s.Name, f, published[s.Name])
		}
		var total int64
		for _, row := range rows {
			total += row.MultiplyAdds
		}
		if want, known := work[s.Name]; known && total != want {
			t.Errorf("%s: %d multiply-adds, want %d", s.Name, total, want)
		}
	}
}

func TestHugeStacksAreRefused(t *testing.T) {
	s, _ := Parse("1000000 conv9 same")
	if _, err := s.Tracer(); err == nil || !strings.Contains(err.Error(), "smaller input") {
		t.Errorf("tracing: %v", err)
	}
	s.Input = square(100_000)
	tracer, err := s.Tracer()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := tracer.Spread(0, func(int, int) bool { return true }); err == nil {
		t.Error("a mask of 10^10 cells was spread")
	}
}

func BenchmarkTraceVGG16(b *testing.B) {
	s, _ := Parse("vgg16")
	tracer, err := s.Tracer()
	if err != nil {
		b.Fatal(err)
	}
	b.Run("back", func(b *testing.B) {
		for b.Loop() {
			tracer.Back(len(s.Layers), square(3))
		}
	})
	b.Run("spread", func(b *testing.B) {
		for b.Loop() {
			if _, err := tracer.Spread(0, func(row, column int) bool { return row == column }); err != nil {
				b.Fatal(err)
			}
		}
	})
}
