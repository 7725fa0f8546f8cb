package tflite

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

// dense multiplies rows of its input by weights of shape [units, depth].
func dense(n *node) *graph.Value {
	x, weights := n.input(0), n.ranked(1, 2)
	if n.options.int8(denseFormat) != 0 {
		return n.fail("shuffled weights are not supported")
	}
	if !n.options.bool(denseKeepDims) {
		depth := weights.Shape[1]
		if x.Shape.Len()%depth != 0 {
			return n.fail("its weights %v do not fit its input %v", weights.Shape, x.Shape)
		}
		x = lower.Reshape(x, x.Shape.Len()/depth, depth)
	}
	op := &ops.MatMul{TransposeB: true, Activation: n.activation(denseActivation)}
	return n.product(op, x, weights, n.bias(2), denseAsymmetric)
}

func batchMatMul(n *node) *graph.Value {
	op := &ops.MatMul{TransposeA: n.options.bool(matMulAdjointX), TransposeB: n.options.bool(matMulAdjointY)}
	return n.product(op, n.input(0), n.input(1), nil, matMulAsymmetric)
}

// product completes a matrix product.
func (n *node) product(op *ops.MatMul, a, b, bias *graph.Value, asymmetricSlot int) *graph.Value {
	op.Requantization = n.productOutput(a)
	if rawmem.Is8Bit(a.DType) && len(b.Quantization.Scale) == 1 {
		op.MultiplierPrecision = ops.PrecisionFloat32Product
	}
	if isDynamicRange(a, b) {
		op.Dynamic = dynamic(n.options.bool(asymmetricSlot))
	}
	return lower.MatMul(op, a, b, bias)
}

// productOutput is the requantization of a convolution or a matrix product, which codes must have.
func (n *node) productOutput(x *graph.Value) ops.Requantization {
	r := n.requantization()
	if rawmem.Is8Bit(x.DType) && r.OutputScale == 0 {
		n.fail("its input is %v codes, so its output needs a scale", x.DType)
	}
	return r
}

// bias returns an input as a vector, or nil if it is left out.
func (n *node) bias(i int) *graph.Value {
	if v := n.optional(i); v != nil && !n.inputs[i].empty {
		return lower.Reshape(v, v.Shape.Len())
	}
	return nil
}

// isDynamicRange reports whether TFLite quantizes an input on each run, to meet int8 weights.
func isDynamicRange(x, weights *graph.Value) bool {
	return x.DType == ops.Float32 && weights.DType == ops.Int8 && hasScale(weights.Spec)
}

func dynamic(asymmetric bool) ops.Dynamic {
	if asymmetric {
		return ops.DynamicAsymmetric
	}
	return ops.DynamicSymmetric
}
