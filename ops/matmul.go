package ops

import (
	"errors"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
)

// MatMul multiplies matrices, which are the last two axes of a and b:
//
//	y[…,i,j] = Bias[j] + Σ a[…,i,k] · b[…,k,j]
//
// The axes before them broadcast. As in NumPy, a vector a is one row and a vector b one
// column, and the output lacks that axis. The types are those of [Conv], with a
// column of b for a filter. Or a, b and Bias are all int32 or all int64, whose sums wrap around.
type MatMul struct {
	// Kernel, unless it is nil, is b and has two axes. The operator then takes
	// only a, as a dense layer does, and a plan packs b once.
	Kernel AnyTensor
	Bias   AnyTensor // one per column; nil means none
	// TransposeA and TransposeB say that an operand is stored with its last two axes exchanged.
	TransposeA, TransposeB bool
	Activation             Activation

	Requantization      // without it, codes give their int32 sums
	MultiplierPrecision MultiplierPrecision
	Dynamic             Dynamic // for a float32 input with an int8 kernel
}

// Name returns "matmul".
func (*MatMul) Name() string { return "matmul" }

func (*MatMul) inputNames() []string { return operandNames[:2] }

// Output implements [Operator].
func (op *MatMul) Output(inputs ...Spec) (Spec, error) {
	return checkedOutput(op, inputs, 1, func(c *checker) Spec {
		b := op.Kernel
		switch {
		case b == nil && c.inputs(inputs, 2):
			b = constructors[inputs[1].DType](Spec{}).Reshape(inputs[1].Shape, inputs[1].Quantization)
		case len(inputs) == 2:
			c.fail("b", "is given, and so is kernel; give one or the other")
		case c.ok() && c.tensor("kernel", b) && len(b.Spec().Shape) != 2:
			c.fail("kernel", "has shape %v; it needs 2 axes", b.Spec().Shape)
		}
		if !c.ok() {
			return Spec{}
		}
		a := inputs[0]
		shape, columns := op.shape(c, a.Shape, b.Spec().Shape)
		if !c.ok() {
			return Spec{}
		}
		output := op.types(c, a, b, columns)
		output.Shape = shape
		return output
	})
}

// types checks the mix of types and returns the output's, with its quantization.
func (op *MatMul) types(c *checker, a Spec, b AnyTensor, columns int) Spec {
	nameB := "b"
	if op.Kernel != nil {
		nameB = "kernel"
	}
	if a.DType != Int32 && a.DType != Int64 || b.Spec().DType != a.DType {
		product := op.asProduct(b, op.Bias, op.Activation, op.MultiplierPrecision)
		output := c.productTypes(product, op.Dynamic, a, columns)
		if problem, ok := errors.AsType[*ParamError](c.err); ok {
			// The rules are a convolution's, and name its tensors.
			problem.Field = strings.NewReplacer("input", "a", "kernel", nameB).Replace(problem.Field)
			problem.Reason = strings.NewReplacer("the input", "a", "and kernel", "and "+nameB,
				"filters", "columns", "output channels", "columns").Replace(problem.Reason)
		}
		return output
	}
	switch {
	case !a.Quantization.isZero() || !b.Spec().Quantization.isZero():
		c.fail("a", "and %s are %v, so neither may have a scale or zero_point; only 8-bit codes do", nameB, a.DType)
	case op.Requantization != Requantization{} || op.MultiplierPrecision != 0 || op.Dynamic != DynamicNone:
		c.fail("a", "is %v, so leave out output_scale, output_zero_point, rounding, multiplier_precision and dynamic",
			a.DType)
	case op.Activation != ActivationNone:
		c.fail("activation", "%v is only for floats and 8-bit codes, and a is %v", op.Activation, a.DType)
	}
	c.bias(op.Bias, a.DType, columns)
	return Spec{DType: a.DType}
}

// matrices returns the leading axes of an operand, the length along which it is summed, and its
// other length, if it is no vector.
func matrices(s Shape, summedLast bool) (batch Shape, summed int, kept Shape) {
	switch last := len(s) - 1; {
	case last == 0:
		return nil, s[0], nil
	case summedLast:
		return s[:last-1], s[last], s[last-1 : last]
	default:
		return s[:last-1], s[last-1], s[last:]
	}
}

func (op *MatMul) shape(c *checker, a, b Shape) (output Shape, columns int) {
	if len(a) == 0 || len(b) == 0 {
		c.fail("a", "is %v and b is %v; each needs an axis", a, b)
		return nil, 0
	}
	batchA, depthA, rows := matrices(a, !op.TransposeA)
	batchB, depthB, kept := matrices(b, op.TransposeB)
	batch, ok := broadcast.Join(batchA, batchB)
	if depthA != depthB {
		c.fail("a", "has rows of %d, but b has columns of %d (a is %v, b is %v)", depthA, depthB, a, b)
	} else if !ok {
		c.fail("a", "has shape %v and b has %v; the axes before the last two must match or be 1", a, b)
	}
	return slices.Concat(batch, rows, kept), kept.Len()
}
