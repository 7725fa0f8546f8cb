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
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	v := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		v = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		v = math.Inf(1)
	case exponent == 31:
		v = math.NaN()
	}
	if bits>>15 == 1 {
		return -v
	}
	return v
}
