package field

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func square(n int) ops.HW { return ops.HW{n, n} }

func figures(f Field, axis int) [3]float64 {
	return [3]float64{f.Size[axis], f.Stride[axis], f.Padding[axis]}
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
