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
	if r := table.For(config.ISA); r.dequantize != nil && rawmem.Is8Bit(input.DType) && c.run >= leastRun {
		portable := convert
		twin := func(y []float32, x []byte, first int) { portable(rawmem.Cast[byte](y), x, first) }
		convert, name = byRuns(c, Flip(input.DType), r.dequantize, twin), r.dequantizeName
	}
	return newProgram(name, convert, input, ops.Float32, config)
}

// dequantize goes through a run of one scale at a time or, along the last axis, through the scales.
func dequantize[T code](c channels) conversion {
	return typed(func(y []float32, x []T, first int) {
		for at := c.at(first); len(x) > 0; {
			n := min(at.left, len(x))
			if c.run == 1 {
				n = min(at.count-at.channel, len(x))
				values, scales, zeros := y[:n], c.scales[at.channel:][:n], c.zeros[at.channel:][:n]
				for i, code := range x[:n] {
					values[i] = float32(int64(code)-int64(zeros[i])) * scales[i]
				}
				at.channel = 0
			} else {
				values, scale, zero := y[:n], c.scales[at.channel], int64(c.zeros[at.channel])
				for i, code := range x[:n] {
					values[i] = float32(int64(code)-zero) * scale
				}
				at = at.next(n)
			}
			y, x = y[n:], x[n:]
		}
	})
}
