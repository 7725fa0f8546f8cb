package bench

import (
	"fmt"
	"math"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// enlarged returns a case with ten times the image area.
func enlarged(b *testing.B, c ops.Case, size ops.HW) ops.Case {
	d := catalog.Open(c)
	if err := d.Set("size", fmt.Sprint(math.Round(float64(size[0])*math.Sqrt(10)))); err != nil {
		b.Fatal(err)
	}
	large, err := d.Case(catalog.Readable)
	if err != nil {
		b.Fatal(err)
	}
	return large
}

// BenchmarkTenTimesTheArea reports the time per output of a layer with ten
// times the area, over that of the suite's layer. Flat is 1.
func BenchmarkTenTimesTheArea(b *testing.B) {
	cases, err := Cases(Suite)
	if err != nil {
		b.Fatal(err)
	}
	for _, nhwc := range cases {
		g, windowed := catalog.Geometry(nhwc)
		if !windowed || len(nhwc.Inputs) > 1 {
			continue
		}
		nchw, _ := InNCHW(nhwc)
		for i, c := range []ops.Case{nchw, nhwc} {
			b.Run(fmt.Sprintf("%s/%v", c.Name, ops.Layout(i)), func(b *testing.B) {
				large := enlarged(b, c, g.In)
				perOutput := [2]float64{math.Inf(1), math.Inf(1)}
				for b.Loop() {
					for size, c := range []ops.Case{c, large} {
						timing, err := Measure(c, fast.Options{Threads: 1}, 0)
						if err != nil {
							b.Fatal(err)
						}
						perOutput[size] = min(perOutput[size], float64(timing.Ns)/timing.Work)
					}
				}
				b.ReportMetric(perOutput[1]/perOutput[0], "growth")
			})
		}
	}
}
