package codegen

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register("quantize", quantize)
	register("dequantize", dequantize)
	register("cast", cast)
}

func quantize(p *script) error {
	op, input := p.Op.(*ops.Quantize), p.Inputs[0].Spec()
	if input.DType != ops.Float32 {
		if op.Rounding != ops.RoundFloat {
			return p.noFixedPoint()
		}
		p.dequantizeTo("x", "x", input, 0)
	}
	p.quantizeToY("x", ops.Spec{DType: op.To, Shape: input.Shape, Quantization: op.Quantization}, op.Axis, op.Rounding)
	return nil
}

func dequantize(p *script) error {
	p.dequantizeTo("y", "x", p.Inputs[0].Spec(), p.Op.(*ops.Dequantize).Axis)
	return nil
}

func cast(p *script) error {
	op, x := p.Op.(*ops.Cast), "x"
	if op.Half {
		x = fmt.Sprintf(p.cast, x, "float16")
	}
	p.line("y = "+p.cast, x, op.To)
	return nil
}

func (p *script) noFixedPoint() error {
	return fmt.Errorf("%s has no %s that requantizes as TFLite does; set rounding to float, or take the Go code",
		p.name, p.Op.Name())
}

// inFloats writes an operator that may be on codes, given what writes it for floats.
func (p *script) inFloats(r ops.Requantization, compute func() error) error {
	if r.OutputScale == 0 {
		return compute()
	}
	if r.Rounding != ops.RoundFloat {
		return p.noFixedPoint()
	}
	for _, t := range p.tensors {
		p.dequantizeTo(t.variable(), t.variable(), t.Spec(), 0)
	}
	codes := ops.Quantization{Scale: []float32{r.OutputScale}, ZeroPoint: []int32{r.OutputZeroPoint}}
	output := ops.Spec{DType: p.dtype, Quantization: codes}
	p.dtype = ops.Float32
	if err := compute(); err != nil {
		return err
	}
	p.quantizeToY("y", output, 0, r.Rounding)
	return nil
}

// alongAxis spells one number, or a tensor that has one for each index along an axis.
func alongAxis[T float32 | int32](p *script, values []T, dtype ops.DType, rank, axis int) string {
	if len(values) <= 1 {
		return fmt.Sprint(append(slices.Clone(values), 0)[0])
	}
	shape := slices.Repeat([]int{1}, rank-dims.Resolve(axis, rank))
	shape[0] = len(values)
	return fmt.Sprintf(p.reshape, fmt.Sprintf(p.literal, "["+commas(values...)+"]", dtype), commas(shape...))
}

func (p *script) dequantizeTo(y, x string, codes ops.Spec, axis int) {
	q, rank := codes.Quantization, len(codes.Shape)
	steps := fmt.Sprintf("(%s - %s)", fmt.Sprintf(p.cast, x, ops.Int64), alongAxis(p, q.ZeroPoint, ops.Int64, rank, axis))
	p.line("%s = %s * %s", y, fmt.Sprintf(p.cast, steps, ops.Float32), alongAxis(p, q.Scale, ops.Float32, rank, axis))
}

// quantizeToY divides in float32, and does the rest in float64, which holds every code.
func (p *script) quantizeToY(x string, codes ops.Spec, axis int, rounding ops.Rounding) {
	q, rank := codes.Quantization, len(codes.Shape)
	p.line("y = "+p.cast, fmt.Sprintf("(%s / %s)", x, alongAxis(p, q.Scale, ops.Float32, rank, axis)), ops.Float64)
	if rounding == ops.RoundFloat {
		p.line("y = %s.round(y)  # ties to even", p.module)
	} else {
		p.line("y = %s.sign(y) * %[1]s.floor(abs(y) + 0.5)  # ties away from zero", p.module)
	}
	lo, hi := codes.DType.Range()
	p.line("y = "+p.cast, p.clamp("y + "+alongAxis(p, q.ZeroPoint, ops.Float64, rank, axis), lo, hi), codes.DType)
}

func (p *script) clamp(x string, lo, hi any) string {
	return fmt.Sprintf("%s(%s, %v, %v)", p.either("torch.clamp", "tf.clip_by_value"), x, lo, hi)
}
