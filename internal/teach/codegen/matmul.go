package codegen

import (
	"fmt"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register("matmul", matMul) }

func matMul(p *script) error {
	op, right := p.Op.(*ops.MatMul), p.tensors[1]
	switch {
	case op.OutputScale != 0:
		return fmt.Errorf("%s has no matrix product that requantizes by a chosen rounding rule; "+
			"set output_scale to none for the int32 sums, or take the Go code", p.name)
	case op.Dynamic != ops.DynamicNone:
		return fmt.Errorf("%s has no matrix product that quantizes its input by TFLite's rule; take the Go code", p.name)
	}
	b, rankA, rankB := right.variable(), len(p.Inputs[0].Spec().Shape), len(right.Spec().Shape)
	transpose := p.either("%s.mT", "tf.linalg.matrix_transpose(%s)")
	if op.TransposeA && rankA > 1 {
		p.update("a", transpose)
	}
	if op.TransposeB && rankB > 1 {
		p.update(b, transpose)
	}
	codes := p.dtype.Size() == 1
	if codes {
		p.line("# Codes less their zero points sum exactly in float64.")
		p.centreColumns("a", p.Inputs[0])
		p.centreColumns(b, right)
	}
	switch {
	case p.torch || min(rankA, rankB) > 1:
		p.line("y = a @ %s", b)
	case rankB == 1:
		p.line("y = tf.reduce_sum(a * %s, axis=-1)", b)
	default:
		p.line("y = tf.reduce_sum(a[:, None] * %s, axis=-2)", b)
	}
	if codes {
		p.update("y", p.cast, ops.Int32)
	}
	if op.Bias != nil && rankB == 1 {
		p.line("y = y + bias[0]")
	} else if op.Bias != nil {
		p.line("y = y + bias")
	}
	switch op.Activation {
	case ops.ActivationNone:
	case ops.ActivationReLUN1To1:
		p.update("y", p.either("F.hardtanh(%s)", "tf.clip_by_value(%s, -1, 1)"))
	default:
		p.update("y", p.either("F", "tf.nn")+".%[2]v(%[1]s)", op.Activation)
	}
	return nil
}

// centreColumns is centre for a matrix, which may have a zero point for each column.
func (p *script) centreColumns(v string, t ops.AnyTensor) {
	if zeros := t.Spec().Quantization.ZeroPoint; len(zeros) > 1 {
		p.update(v, p.cast+" - %s", ops.Float64, fmt.Sprintf(p.literal, "["+commas(zeros...)+"]", ops.Float64))
	} else {
		p.centre(v, t)
	}
}
