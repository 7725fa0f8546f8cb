package codegen

import (
	"errors"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// differentiate writes the forward case, and has autograd take its gradient.
func (p *script) differentiate() error {
	if !p.torch {
		return errors.New("gradients are written for PyTorch, whose rules for kinks and ties they follow; " +
			"take that code or the Go code, or turn the case forward")
	}
	p.line("leaf = %s.requires_grad_()", named{name: p.Op.(*ops.Gradient).Input}.variable())
	p.Case, p.tensors, p.backward = catalog.Forward(p.Case), p.tensors[:len(p.tensors)-1], true
	if err := p.translate(); err != nil {
		return err
	}
	p.line("(grad,) = torch.autograd.grad(y, leaf, upstream)")
	return nil
}

// differentiableFormulas are PyTorch's own functions for the modes whose formulas have
// other slopes on a kink, or none where a branch that is not taken overflows.
var differentiableFormulas = map[ops.ElemwiseMode]string{
	ops.HSwish: "F.hardswish(a)", ops.HardSigmoid: "F.hardtanh(α * a + β, 0, 1)",
	ops.ELU: "β * F.elu(a, α)", ops.CELU: "F.celu(a, α)",
	ops.PReLU: "torch.where(a > 0, a, a.masked_fill(a > 0, 0) * b)",
	ops.Clip:  "torch.clamp(*torch.broadcast_tensors(a, b, c))", // Its own backward pass fails on some shapes.
}

// differentiableFormula returns "" if the mode's usual formula serves.
func differentiableFormula(mode ops.ElemwiseMode, operands []string) string {
	if (mode == ops.Min || mode == ops.Max) && len(operands) > 2 { // Pair by pair, ties would get unequal shares.
		return fmt.Sprintf("torch.stack(torch.broadcast_tensors(%s)).a%v(0)", commas(operands...), mode)
	}
	return differentiableFormulas[mode]
}
