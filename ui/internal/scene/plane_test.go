package scene

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// counted counts the reads of a tensor.
type counted struct {
	ops.AnyTensor
	reads int
}

func (c *counted) Float(offset int) float64 {
	c.reads++
	return c.AnyTensor.Float(offset)
}

func TestExtremesOfALargePlaneAreExactAndCheap(t *testing.T) {
	form := catalog.ImageForm("input", ops.Spec{}, ops.Shape{1, 2, 261, 303}, ops.NHWC)
	values, err := ops.New(form.Spec)
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for offset := range form.Shape.Len() {
		values.SetFloat(offset, r.NormFloat64())
	}
	data := &counted{AnyTensor: values}
	plane := newTensor(form, data).Plane([]int{0, 1, 0, 0})
	for _, side := range []int{1, 2, 3, 4, 6, 8, 12, 48, 256, 1024} {
		for range 20 {
			corner := image.Pt(r.IntN(302/side+1), r.IntN(260/side+1)).Mul(side)
			wantLo, wantHi := math.Inf(1), math.Inf(-1)
			for y := corner.Y; y < min(corner.Y+side, 261); y++ {
				for x := corner.X; x < min(corner.X+side, 303); x++ {
					v := values.Float(form.Offset(0, 1, y, x))
					wantLo, wantHi = min(wantLo, v), max(wantHi, v)
				}
			}
			data.reads = 0
			lo, hi := plane.Extremes(image.Rectangle{corner, corner.Add(image.Pt(side, side))})
			if lo != wantLo || hi != wantHi || data.reads > 36 {
				t.Fatalf("%d cells from %v: %v to %v in %d reads, want %v to %v", side, corner, lo, hi, data.reads, wantLo, wantHi)
			}
		}
	}
}
