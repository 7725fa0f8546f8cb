package convert

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

type number interface {
	float32 | float64 | int64 | code
}

var castName = kernel.Declare(kernel.Generic, "convert/cast")

// NewCast prepares a checked operator.
func NewCast(op *ops.Cast, inputs []ops.Spec, _ ops.Spec, config kernel.Config) kernel.Program {
	convert := [...]func(*ops.Cast) conversion{
		ops.Float32: castFrom[float32], ops.Float64: castFrom[float64],
		ops.Int8: castFrom[int8], ops.Uint8: castFrom[uint8], ops.Bool: castFrom[uint8],
		ops.Int16: castFrom[int16], ops.Int32: castFrom[int32], ops.Int64: castFrom[int64],
	}[inputs[0].DType](op)
	return newProgram(castName, convert, inputs[0], op.To, config)
}

func castFrom[From number](op *ops.Cast) conversion {
	if op.Half {
		return [...]conversion{ops.Float32: typed(halve[float32, From]), ops.Float64: typed(halve[float64, From])}[op.To]
	}
	return [...]conversion{
		ops.Float32: typed(cast[float32, From]), ops.Float64: typed(cast[float64, From]),
		ops.Int8: typed(cast[int8, From]), ops.Uint8: typed(cast[uint8, From]), ops.Bool: typed(nonzero[From]),
		ops.Int16: typed(cast[int16, From]), ops.Int32: typed(cast[int32, From]), ops.Int64: typed(cast[int64, From]),
	}[op.To]
}

func cast[To, From number](y []To, x []From, _ int) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] = To(v)
	}
}

func nonzero[From number](y []bool, x []From, _ int) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] = v != 0
	}
}

// halve rounds to float16. It adds and subtracts a power of two, beside which
// the last bit of a float64 is the last bit of the float16.
func halve[To float32 | float64, From number](y []To, x []From, _ int) {
	const (
		overflow     = 65520             // the tie between the largest float16 and 2¹⁶
		leastNormal  = (1023 - 14) << 52 // the bits of 2⁻¹⁴
		exponentMask = 0x7ff << 52
		spareBits    = (52 - 10) << 52
	)
	y = y[:len(x)]
	for i, v := range x {
		size := math.Abs(float64(v))
		if size >= overflow {
			size = math.Inf(1)
		} else if size < overflow { // not a NaN
			power := math.Float64frombits(max(math.Float64bits(size)&exponentMask, leastNormal) + spareBits)
			size = size + power - power
		}
		y[i] = To(math.Copysign(size, float64(v)))
	}
}
