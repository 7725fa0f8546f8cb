package layerwise

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// networkRank puts the changes that belong to a network before any of an operator that they equal.
const networkRank = -1

// flattenings lists the flattenings in the other layout. One that ends before the stretch
// counts too: the port's dense layer may have its weights in the other order.
func (t *trial) flattenings() (changes []*change) {
	for _, st := range t.steps {
		for _, order := range otherLayouts(st.Node) {
			flatten := func(st *step, at state) (ops.AnyTensor, error) {
				return t.reordered(at[st.Inputs[0]], order, st.Output.Spec)
			}
			changes = append(changes, &change{
				Cause: t.flattenCause(st.Node, order), rank: networkRank, blamed: st, edits: edits{st: flatten},
			})
		}
	}
	last := t.steps[len(t.steps)-1]
	for _, v := range t.sources {
		for _, order := range otherLayouts(v.Node) {
			image := t.own[v].Reshape(v.Node.Inputs[0].Shape, v.Quantization)
			reader := t.steps[slices.IndexFunc(t.steps, func(st *step) bool { return slices.Contains(st.Operands(), v) })]
			_, dense := reader.Op.(*ops.MatMul)
			if flat, err := t.reordered(image, order, v.Spec); err == nil && (dense || reader != last) {
				changes = append(changes, &change{
					Cause: t.flattenCause(v.Node, order), rank: networkRank, blamed: reader, sources: state{v: flat},
				})
			}
		}
	}
	return changes
}

// otherLayouts returns, for a node that flattens images, the orders of axes that move the channels last and first.
func otherLayouts(n *graph.Node) [][]int {
	if n == nil || !n.IsView() || len(n.Inputs[0].Shape) < 3 || len(n.Output.Shape) >= len(n.Inputs[0].Shape) {
		return nil
	}
	last := len(n.Inputs[0].Shape) - 1
	between := dims.Span(2, last)
	return [][]int{slices.Concat([]int{0}, between, []int{last, 1}), slices.Concat([]int{0, last, 1}, between)}
}

func (t *trial) reordered(image ops.AnyTensor, order []int, flat ops.Spec) (ops.AnyTensor, error) {
	moved, err := fast.Run(&ops.Transpose{Order: order}, t.Fast, image)
	if err != nil {
		return nil, err
	}
	return moved.Reshape(flat.Shape, flat.Quantization), nil
}

func (t *trial) flattenCause(n *graph.Node, order []int) diagnose.Cause {
	port, model := "first", "last"
	if order[len(order)-1] == 1 {
		port, model = model, port
	}
	inverse := dims.Inverse(order)
	fix := fmt.Sprintf("move the channels %s before flattening, or reorder the next layer's weights to suit", model)
	switch t.Port {
	case diagnose.PyTorch:
		fix += fmt.Sprintf("; in PyTorch, x.permute(%s).flatten(1)", commas(inverse))
	case diagnose.Keras:
		fix += fmt.Sprintf("; in Keras, Permute((%s)) before Flatten()", commas(inverse[1:]))
	}
	return diagnose.Cause{ID: "flatten_order", Fix: fix, Text: fmt.Sprintf(
		"the %v tensor is flattened with its channels %s, but the model has them %s", n.Inputs[0].Shape, port, model)}
}

func commas[T any](values []T) (text string) {
	for i, v := range values {
		if i > 0 {
			text += ", "
		}
		text += fmt.Sprint(v)
	}
	return text
}
