package convert

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

type code interface{ int8 | uint8 | int16 | int32 }

var dequantizeName = kernel.Declare(kernel.Generic, "convert/dequantize")

// NewDequantize prepares a checked operator.
func NewDequantize(op *ops.Dequantize, inputs []ops.Spec, _ ops.Spec, config kernel.Config) kernel.Program {
	input := inputs[0]
	c, name := channelsOf(input, op.Axis), dequantizeName
	convert := [...]func(channels) conversion{
		ops.Int8: dequantize[int8], ops.Uint8: dequantize[uint8], ops.Int16: dequantize[int16], ops.Int32: dequantize[int32],
	}[input.DType](c)
	if r := table.For(config.ISA); r.dequantize != nil && is8Bit(input.DType) && c.run >= leastRun {
		portable := convert
		twin := func(y []float32, x []byte, first int) { portable(rawmem.Cast[byte](y), x, first) }
		convert, name = byRuns(c, Flip(input.DType), r.dequantize, twin), r.dequantizeName
	}
	return newProgram(name, convert, input, ops.Float32, config)
}

func dequantize[T code](c channels) conversion {
	return typed(func(y []float32, x []T, first int) {
		at, scales, zeros := c.at(first), c.scales, c.zeros
		for i, code := range x {
			y[i] = float32(int64(code)-int64(zeros[at.channel])) * scales[at.channel]
			at = at.next(1)
		}
	})
}
