package onnx

import (
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

func matMul(c *call) value { return lower.MatMul(&ops.MatMul{}, c.in[0], c.input(1), nil) }

// transposed reads which operands are. They must be matrices.
func (c *call) transposed(a, b value) *ops.MatMul {
	if len(a.Shape) != 2 || len(b.Shape) != 2 {
		c.fail("multiplies %v by %v; both need 2 axes", a.Shape, b.Shape)
	}
	return &ops.MatMul{TransposeA: c.flag("transA"), TransposeB: c.flag("transB")}
}

// asBias returns a constant term as a list for the product's columns, or nil if it is anything else.
func (c *call) asBias(term, product value) value {
	if term == nil || !term.IsConstant() || len(product.Shape) != 2 || len(term.Shape) > 2 ||
		len(term.Shape) == 2 && term.Shape[0] != 1 {
		return nil
	}
	return c.stretch(view(term, term.Shape.Len()), product.Shape[1:])
}

// gemm is α·a·b + β·term.
func gemm(c *call) value {
	c.ignore("broadcast")
	a, b, term := c.in[0], c.input(1), c.optional(2)
	op, alpha, beta := c.transposed(a, b), c.float("alpha", 1), c.float("beta", 1)
	if !a.DType.Holds(alpha) || !a.DType.Holds(beta) {
		return c.fail("has alpha %v and beta %v, which must fit %v", alpha, beta, a.DType)
	}
	if term == nil || beta == 0 || isEmpty(term) {
		term = nil
	} else {
		term = times(term, beta)
	}
	if b.IsConstant() {
		b, alpha = times(b, alpha), 1
	}
	product := times(lower.MatMul(op, a, b, nil), alpha)
	if term == nil || product.Err != nil {
		return product
	}
	if bias := c.asBias(term, product); bias != nil && alpha == 1 && a.DType.IsFloat() {
		return lower.MatMul(op, a, b, bias)
	}
	c.stretch(term, product.Shape) // The term may not make the output larger.
	return add(product, term)
}

// fusedGemm is ONNX Runtime's.
func fusedGemm(c *call) value {
	return c.activate(gemm(c), c.text("activation", ""), c.float("activation_alpha", 0), c.float("activation_beta", 0))
}

// fusedMatMul is ONNX Runtime's.
func fusedMatMul(c *call) value {
	if c.flag("transBatchA") || c.flag("transBatchB") {
		return c.fail("transposes its batch, which is not read")
	}
	op := &ops.MatMul{TransposeA: c.flag("transA"), TransposeB: c.flag("transB")}
	return times(lower.MatMul(op, c.in[0], c.input(1), nil), c.float("alpha", 1))
}
