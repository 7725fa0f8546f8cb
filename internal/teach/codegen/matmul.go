package codegen

import (
	"fmt"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register("matmul", matMul) }

func matMul(p *script) error {
	op, right := p.Op.(*ops.MatMul), p.tensors[1]
	if err := p.refuseDynamic("matrix product"); err != nil {
		return err
	}
	if err := p.refuseCodes("matrix product", "set output_scale to none for the int32 sums"); err != nil {
		return err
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
	p.clampOutput(codes)
	return nil
}

// refuseDynamic says why a product that quantizes its input has no translation.
func (p *script) refuseDynamic(what string) error {
	if p.setting("dynamic") == "" {
		return nil
	}
	return fmt.Errorf("%s has no %s that quantizes its input by TFLite's rule; take the Go code", p.name, what)
}

// centreColumns is centre for a matrix, which may have a zero point for each column.
func (p *script) centreColumns(v string, t ops.AnyTensor) {
	if zeros := t.Spec().Quantization.ZeroPoint; len(zeros) > 1 {
		p.update(v, p.cast+" - %s", ops.Float64, fmt.Sprintf(p.literal, "["+commas(zeros...)+"]", ops.Float64))
	} else {
		p.centre(v, t)
	}
}
