package ref

import (
	"math"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func TestFunctionsAtKnownPoints(t *testing.T) {
	for _, c := range []struct {
		op   ops.Elemwise
		want [2]float64 // at −1 and at 2
	}{
		{ops.Elemwise{Mode: ops.ELU, Alpha: 2, Beta: 3}, [2]float64{-3.7927234, 6}},
		{ops.Elemwise{Mode: ops.CELU, Alpha: 2}, [2]float64{-0.7869387, 2}},
		{ops.Elemwise{Mode: ops.SiLU}, [2]float64{-0.2689414, 1.7615942}},
		{ops.Elemwise{Mode: ops.GELU}, [2]float64{-0.1586553, 1.9544997}},
		{ops.Elemwise{Mode: ops.GELUTanh}, [2]float64{-0.1588080, 1.9545977}},
		{ops.Elemwise{Mode: ops.Softplus}, [2]float64{0.3132617, 2.1269280}},
		{ops.Elemwise{Mode: ops.Mish}, [2]float64{-0.3034015, 1.9439590}},
		{ops.Elemwise{Mode: ops.Erf}, [2]float64{-0.8427008, 0.9953223}},
		{ops.Elemwise{Mode: ops.Sign}, [2]float64{-1, 1}},
	} {
		got, err := Run(&c.op, tensor[float64](ops.Shape{2}, -1, 2))
		if err != nil || !(math.Hypot(got.Float(0)-c.want[0], got.Float(1)-c.want[1]) < 1e-7) {
			t.Errorf("%v: got %v, %v; want %v", c.op.Mode, got, err, c.want)
		}
	}
}

func TestLargeIntegersCompareExactly(t *testing.T) {
	got, err := Run(&ops.Elemwise{Mode: ops.Less}, tensor[int64](nil, 1<<60), tensor[int64](nil, 1<<60+1))
	if err != nil || got.Int(0) != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestATraceThroughFloatsKeepsTheCodes(t *testing.T) {
	x := tensor[int8](ops.Shape{2}, 3, 5)
	x.Quantization = ops.Quantization{Scale: []float32{0.5}, ZeroPoint: []int32{3}}
	d, err := Define(&ops.Softmax{Requantization: ops.Requantization{OutputScale: 0.01, Rounding: ops.RoundFloat}}, x)
	if err != nil {
		t.Fatal(err)
	}
	trace, _ := d.Explain(1)
	if trace.Terms[1].X != 5 || trace.XFormula != "exp(0.5·(%s−3) − 1)" || trace.Steps[trace.Gather].Name != "sum" ||
		trace.Cell != intCell(73) {
		t.Errorf("got %+v", trace)
	}
}
