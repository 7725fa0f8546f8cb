package catalog

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "concat", Summary: "Join tensors end to end along an axis",
		Traits:  Moving,
		Tensors: operandNames,
		Causes:  "operand_order axis pitch",
		Usage:   "--a 2x3 --b 2x2 --axis 1",
		Aims:    []string{"has_b=true", "has_b=true axis=-1"},
		Layers: []string{
			"shape=1x28x28x58 axis=3 has_b=true b_length=58 has_c=false",
			"shape=1x64x56x56 axis=1 has_b=true b_length=32 has_c=false",
			"shape=1x22x22x1 axis=3 has_b=true b_length=4 has_c=true c_length=80 has_d=false",
		},
		recipe:  simple[ops.Concat]{name: "a", dtypes: movedTypes, params: concatParams, further: laterOperands()}.recipe,
		example: []Setting{{"shape", "2x3"}, {"axis", "1"}, {"has_b", "true"}, {"b_length", "2"}},
		values:  map[string][]float64{"a": {1, 2, 3, 4, 5, 6}, "b": {10, 20, 30, 40}},
	})
}

func concatParams(op *ops.Concat, x ops.Spec) []param.Param {
	return []param.Param{param.Axis("axis", &op.Axis, len(x.Shape), "along which the inputs are joined")}
}

// laterOperands describes b to f. Each is like a, but for its length along the axis.
func laterOperands() (operands []further[ops.Concat]) {
	previous := ""
	for _, name := range operandNames[1:] {
		operands = append(operands, further[ops.Concat]{
			name: name, optional: true, needs: previous, own: ops.Spec{Shape: ops.Shape{2}},
			spec: func(op *ops.Concat, x, own ops.Spec) ops.Spec {
				x.Shape = slices.Clone(x.Shape)
				x.Shape[axisOf(op.Axis, x.Shape)] = lengthOf(op.Axis, own.Shape)
				return x
			},
			dims: func(op *ops.Concat, _ ops.Spec, own *ops.Spec) []param.Param {
				length := lengthOf(op.Axis, own.Shape)
				p := param.Int(name+"_length", &length, param.Range{Least: 1, Usual: 6, Rare: 70}, "of "+name+", along the axis")
				return []param.Param{p.Then(func() { own.Shape = ops.Shape{length} })}
			},
		})
		previous = name
	}
	return operands
}
