package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "softmax", Summary: "Turn each line along an axis into shares that add up to 1",
		Tensors: []string{"input"},
		Usage:   "--input 3x4 --axis 1",
		Calls:   map[string]string{"torch": "torch.softmax(x, $axis)", "tf": "tf.nn.softmax(x, $axis)"},
		Layers:  []string{"shape=8x1000 axis=1", "shape=3x197x197 axis=2", "shape=1x21x64x64 axis=1"},
		Mixes:   func(c ops.Case) []int { return []int{softmaxAxis(c)} },
		recipe:  simple[ops.Softmax]{defaults: ops.Softmax{Axis: -1}, dtypes: floatTypes, params: softmaxParams}.recipe,
		values:  map[string][]float64{"input": {1, 2, 3, 4, 0, 0, 0, 0, 5, 0, 5, -2}},
		work:    softmaxWork,
	})
}

func softmaxParams(op *ops.Softmax, x ops.Spec) []param.Param {
	return []param.Param{param.Axis("axis", &op.Axis, len(x.Shape), "along which the shares add up; -1 is the last")}
}

func softmaxAxis(c ops.Case) int {
	rank := len(c.Inputs[0].Spec().Shape)
	return (c.Op.(*ops.Softmax).Axis + rank) % rank
}

// softmaxWork counts a line for each output, up to the length past which its definition sums a line only once.
func softmaxWork(c ops.Case) float64 {
	const shortLine = 32
	shape := c.Inputs[0].Spec().Shape
	return float64(shape.Len()) * float64(min(shape[softmaxAxis(c)], shortLine))
}
