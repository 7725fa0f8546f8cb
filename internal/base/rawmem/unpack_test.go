package rawmem

import (
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func TestUnpackInPlace(t *testing.T) {
	for _, c := range []struct {
		dtype  ops.DType
		stored []byte
		want   []float64
	}{
		{ops.Int16, []byte{0xfe, 0xff, 3, 0}, []float64{-2, 3}},
		{ops.Int32, []byte{0xfe, 0xff, 3, 0}, []float64{65534, 3}},
		{ops.Float32, []byte{0, 0x3c, 0, 0xc1}, []float64{1, -2.5}},
		{ops.Bool, []byte{2, 0}, []float64{1, 0}},
	} {
		tensor := Over(ops.Spec{DType: c.dtype, Shape: ops.Shape{2}}, Aligned[byte](2*c.dtype.Size()))
		n := copy(Bytes(tensor), c.stored)
		Unpack(tensor, Bytes(tensor)[:n], n/2, Float16)
		if got := []float64{tensor.Float(0), tensor.Float(1)}; !slices.Equal(got, c.want) {
			t.Errorf("%v from % x: got %v, want %v", c.dtype, c.stored, got, c.want)
		}
	}
}
