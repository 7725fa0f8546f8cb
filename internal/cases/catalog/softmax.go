package catalog

import (
	"math/rand/v2"
	"strconv"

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
		recipe:  simple(ops.Softmax{Axis: -1}, floatTypes, softmaxParams),
		values:  map[string][]float64{"input": {1, 2, 3, 4, 0, 0, 0, 0, 5, 0, 5, -2}},
		work:    softmaxWork,
	})
}

func softmaxParams(op *ops.Softmax, input ops.Shape) []param.Param {
	const mostAxes = 8
	axis := param.Int("axis", &op.Axis, param.Range{Least: -mostAxes}, "along which the shares add up; -1 is the last")
	return []param.Param{axis.Drawn(func(r *rand.Rand) string { return strconv.Itoa(r.IntN(2*len(input)) - len(input)) })}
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
