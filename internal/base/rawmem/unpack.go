package rawmem

import (
	"encoding/binary"
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

// Unpack fills t from little-endian elements of width bytes, which may lie at
// the start of t's own memory. Those narrower than t's are unsigned integers,
// or floats that half decodes.
func Unpack(t ops.AnyTensor, stored []byte, width int, half func(bits uint16) float64) {
	spec := t.Spec()
	if width == spec.DType.Size() && spec.DType != ops.Bool {
		copy(Bytes(t), stored) // Every supported machine is little-endian.
		return
	}
	// Going backwards, a widened element overwrites only those already read.
	if floats, is := t.(*ops.Tensor[float32]); is {
		for offset := len(floats.Data) - 1; offset >= 0; offset-- {
			floats.Data[offset] = float32(half(binary.LittleEndian.Uint16(stored[2*offset:])))
		}
		return
	}
	for offset := spec.Shape.Len() - 1; offset >= 0; offset-- {
		var element [8]byte
		copy(element[:], stored[offset*width:][:width])
		if bits := binary.LittleEndian.Uint64(element[:]); spec.DType.IsFloat() {
			t.SetFloat(offset, half(uint16(bits)))
		} else {
			t.SetInt(offset, int64(bits))
		}
	}
}

// Float16 returns the value of an IEEE half: 1 sign, 5 exponent and 10 fraction bits.
func Float16(bits uint16) float64 {
	sign, exponent, fraction := uint64(bits>>15)<<63, uint64(bits>>10&31), uint64(bits&1023)
	switch exponent {
	case 0:
		return math.Float64frombits(sign | math.Float64bits(float64(fraction)*0x1p-24))
	case 31:
		return math.Float64frombits(sign | 2047<<52 | fraction<<42)
	}
	return math.Float64frombits(sign | (exponent-15+1023)<<52 | fraction<<42)
}

// BFloat16 returns the value of a bfloat16, which is the upper half of a float32.
func BFloat16(bits uint16) float64 { return float64(math.Float32frombits(uint32(bits) << 16)) }
