package elemwise

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/ops"
)

// longSum is the fewest outputs for which a sum in fixed point is worth the search for a cheaper one.
const longSum = 2048

var goCodesName = kernel.Declare(kernel.Generic, "elemwise/codes")

// newOnCodes looks up one operand in a table. Several have a loop of their own, or else go through floats.
func newOnCodes(op *ops.Elemwise, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	if len(inputs) == 1 {
		return tabulate(op, inputs[0], config.ISA).Program(inputs[0], config)
	}
	if l, ok := codeLoop(config.ISA, op, inputs, output.Shape.Len() >= longSum); ok {
		return newProgram(op.Mode, stages{loop: l}, inputs, output, config)
	}
	return convert.ThroughFloats(inputs, output, config, func(floats []ops.Spec, result ops.Spec) kernel.Program {
		return newProgram(op.Mode, chooseStages(config.ISA, op, floats), floats, result, config)
	})
}

// codeLoop returns the loop for two or three operands of codes, if there is one. RoundDouble always has one.
func codeLoop(isa *kernel.ISA, op *ops.Elemwise, inputs []ops.Spec, long bool) (loop, bool) {
	if op.Rounding == ops.RoundFloat {
		return assembledInFloat(isa, op, inputs)
	}
	f := newFixed(op, inputs)
	l, ok := assembledInFixedPoint(isa, op, inputs, f)
	if !ok {
		l = f.loop(op.Mode)
	}
	if long && (op.Mode == ops.Add || op.Mode == ops.Sub) {
		l = cheaperSum(isa, op, inputs, l)
	}
	return l, true
}

// outputCodes is the last step of every loop on codes.
type outputCodes struct{ zero, lo, hi int64 }

// outputOf narrows the type's range by the activation.
func outputOf(op *ops.Elemwise, dtype ops.DType) outputCodes {
	o := outputCodes{zero: int64(op.OutputZeroPoint)}
	o.lo, o.hi = dtype.Range()
	lo, hi := kernel.Limits(op.Activation)
	toEven := op.Rounding == ops.RoundFloat
	o.lo = max(o.lo, o.zero+convert.Round(lo/op.OutputScale, toEven))
	o.hi = min(o.hi, o.zero+convert.Round(hi/op.OutputScale, toEven))
	return o
}

// code takes the steps from the zero point.
func (o *outputCodes) code(steps int64) byte { return byte(min(max(steps+o.zero, o.lo), o.hi)) }

// centred returns how far the code in a byte is from an input's zero point.
func centred(input ops.Spec, code int) int64 {
	flip := convert.Flip(input.DType)
	return int64(byte(code)^flip) - int64(byte(input.Quantization.ZeroPointOf(0))^flip)
}

// tabulate computes an operator of one operand for every code.
func tabulate(op *ops.Elemwise, input ops.Spec, isa *kernel.ISA) *convert.Lookup {
	steps := fixedFunction(op, input.Quantization.ScaleOf(0))
	if steps == nil {
		steps = floatFunction(op, input.Quantization.ScaleOf(0))
	}
	codes, output := new([256]byte), outputOf(op, input.DType)
	for code := range codes {
		codes[code] = output.code(steps(centred(input, code)))
	}
	return convert.NewLookup(codes, isa)
}

// floatFunction takes a centred code through float32. The portable loops round only once, as most libraries nearly do.
func floatFunction(op *ops.Elemwise, scale float32) func(int64) int64 {
	plain := *op
	plain.Requantization = ops.Requantization{}
	row := NewRow(&plain, []ops.Spec{{DType: ops.Float32}}, kernel.Config{ISA: kernel.Generic, Log: new(kernel.Log)})
	value := make([]float32, 1)
	bytes := rawmem.Cast[byte](value)
	return func(x int64) int64 {
		value[0] = float32(x) * scale
		if op.Mode == ops.Sigmoid && op.Rounding == ops.RoundDouble {
			value[0] = 1 / (1 + float32(math.Exp(-float64(value[0])))) // TFLite rounds each step.
		} else {
			row(bytes, bytes, nil)
		}
		if op.Rounding == ops.RoundFloat {
			return convert.Round(value[0]/op.OutputScale, true)
		}
		return convert.Round(value[0]*(1/op.OutputScale), false)
	}
}
