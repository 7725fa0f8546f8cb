package pairing

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// scale gives codes of a type their meaning: real = step·(code − zero).
type scale struct {
	dtype      ops.DType
	step, zero float64
}

func (s scale) real(code float64) float64 { return s.step * (code - s.zero) }

// position is the code of a real number, before it is rounded and clamped.
func (s scale) position(x float64) float64 { return x/s.step + s.zero }

func (s scale) clamp(position float64) float64 {
	lo, hi := s.dtype.Range()
	return min(max(position, float64(lo)), float64(hi))
}

// scalesOf finds the one scale of each value that holds codes, or floats that were just made of codes.
// ONNX leaves the codes themselves bare, and labels the nodes that make or use them.
func scalesOf(g *graph.Graph) map[*graph.Value]scale {
	scales := map[*graph.Value]scale{}
	for _, v := range valuesOf(g) {
		labelOwn(scales, v)
	}
	nodes := graph.Sorted((*graph.Value).IsConstant, g.Activations()...)
	for _, n := range nodes {
		labelOwn(scales, n.Output)
	}
	// A scale passes both ways through whatever only selects codes.
	pass := func(from, to *graph.Value) {
		if s, known := scales[from]; known && scales[to].step == 0 {
			scales[to] = s
		}
	}
	for i := range nodes {
		if n := nodes[len(nodes)-1-i]; keepsCodes(n) {
			pass(n.Output, n.Inputs[0])
		}
	}
	for _, n := range nodes {
		if _, dequantizes := n.Op.(*ops.Dequantize); dequantizes || keepsCodes(n) {
			pass(n.Inputs[0], n.Output)
		}
	}
	return scales
}

func labelOwn(scales map[*graph.Value]scale, v *graph.Value) {
	if q := v.Quantization; len(q.Scale) == 1 && q.Scale[0] > 0 {
		scales[v] = scale{v.DType, float64(q.Scale[0]), float64(q.ZeroPointOf(0))}
	}
}

func keepsCodes(n *graph.Node) bool {
	switch n.Op.(type) {
	case *ops.Reshape, *ops.Transpose, *ops.Slice, *ops.MaxPool:
		return !n.Output.DType.IsFloat() && n.Output.DType == n.Inputs[0].DType
	}
	return false
}

// coding is how the numbers of a dumped tensor relate to the model's.
type coding uint8

const (
	sameNumbers coding = iota
	reals              // the model has codes
	codes              // the model has reals
	otherSign          // the model has int8 for uint8, or the reverse
)

func (c coding) String() string {
	return [...]string{"", "real values for codes", "codes for real values", "codes shifted by 128"}[c]
}

// apply returns the model's number for a dumped one. A code is not rounded yet.
func (c coding) apply(x float64, s scale) float64 {
	switch c {
	case reals:
		return s.clamp(s.position(x))
	case codes:
		return s.real(x)
	case otherSign:
		lo, _ := s.dtype.Range()
		return x - math.Copysign(128, -float64(lo)-1)
	}
	return x
}

// realsOf returns what codes stand for, and any other tensor as it is.
func realsOf(t ops.AnyTensor, s scale) ops.AnyTensor {
	spec := t.Spec()
	if s.step == 0 || spec.DType.IsFloat() {
		return t
	}
	values := &ops.Tensor[float32]{Shape: spec.Shape, Data: make([]float32, spec.Shape.Len())}
	for offset := range values.Data {
		values.Data[offset] = float32(s.real(t.Float(offset)))
	}
	return values
}
