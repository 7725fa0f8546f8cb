package ref

import (
	"math"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

// One input of 1 stamps the kernel itself, in a time that grows with the output alone.
func TestAHugeTransposedKernel(t *testing.T) {
	kernel := &ops.Tensor[float32]{Shape: ops.Shape{1, 1, 400, 400}, Data: make([]float32, 400*400)}
	for i := range kernel.Data {
		kernel.Data[i] = float32(i)
	}
	op, x := &ops.ConvTranspose2D{Kernel: kernel}, &ops.Tensor[float32]{Shape: ops.Shape{1, 1, 1, 1}, Data: []float32{1}}
	y, err := Run(op, x)
	if err != nil || !slices.Equal(y.(*ops.Tensor[float32]).Data, kernel.Data) {
		t.Errorf("the output is not the kernel; %v", err)
	}

	kernel.Data[5] = float32(math.Inf(1))
	d, _ := Define(op, x)
	if cell, _ := d.Cell(0, 0, 0, 0); !math.IsInf(cell.Bound, 1) {
		t.Errorf("an infinite weight beyond the border leaves the bound %v", cell.Bound)
	}
}

func TestLandingsFromInside(t *testing.T) {
	for i := range 4 * 4 * 4 * 4 * 4 {
		n := ops.Shape{4, 4, 4, 4, 4}.Index(i)
		a := Axis{In: n[0] + 1, Window: n[1] + 1, Stride: n[2] + 1, Dilation: n[3] + 1, Before: n[4] - 1}
		for o := range 30 {
			want := slices.DeleteFunc(a.landings(nil, o, false), func(l landing) bool { return !a.inside(l.input) })
			if got := a.landings(nil, o, true); !slices.Equal(got, want) || len(got) > a.mostLandings() {
				t.Fatalf("%+v at %d: got %v, want %v, at most %d", a, o, got, want, a.mostLandings())
			}
		}
	}
}
