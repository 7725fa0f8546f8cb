package alive

import (
	"context"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// Case returns a level's layer with its real numbers, and the offset in the case's output of the level's cell at an
// offset. A layer of several operators gives its main one. The report may be nil.
func (n *Network) Case(ctx context.Context, level int, side Side, offset int, r *Report) (ops.Case, int, error) {
	l := n.Levels[level]
	if l.value.Node == nil {
		return ops.Case{}, 0, fmt.Errorf("%s is an input; choose a layer", l.Name)
	}
	main := model.Principal(l.value.Node.Layer)
	offset, follows := offsetIn(main, l.value, offset)
	var c ops.Case
	var err error
	if side == Port && r != nil && r.Verdicts[level].open != nil {
		c, err = r.Verdicts[level].open()
		c.Note = "with the port's own data"
	} else {
		c, err = n.caseOf(ctx, l.value, main, side)
	}
	if err == nil {
		err = catalog.Admit(c, n.limits)
	}
	if err != nil {
		return ops.Case{}, 0, fmt.Errorf("%s does not open: %s", l.Name, words.Plain(err.Error()))
	}
	c.Name, c.Note = l.Name, "layer of "+n.Name+", "+c.Note
	if slices.ContainsFunc(main.Layer.Nodes, func(other *graph.Node) bool { return other != main && !other.IsView() }) {
		c.Note = "The main step of a " + c.Note
	} else {
		c.Note = "A " + c.Note
	}
	if !follows {
		c.Note += ", at its first cell"
	}
	return c, offset, nil
}

// caseOf returns a node of the layer that gives v. Its note says whose input it has.
func (n *Network) caseOf(ctx context.Context, v *graph.Value, main *graph.Node, side Side) (c ops.Case, err error) {
	if main.Layer.Err != nil {
		return c, main.Layer.Err
	}
	twins, given, fromPort := n.twins[side], map[*graph.Value]ops.AnyTensor{}, side == Port
	for _, input := range main.Layer.Inputs {
		fromPort = fromPort && n.fitting(input) != nil
	}
	for _, input := range main.Layer.Inputs {
		if fromPort {
			given[input] = n.fitting(input)
		} else if given[twins.of(input)], err = n.store.data(ctx, twins.of(input)); err != nil {
			return c, err
		}
	}
	e := n.store.evaluator(ctx)
	e.Given = given
	if c, err = model.NodeCase(e, twins.of(main.Output).Node); err != nil {
		return c, err
	}
	switch {
	case fromPort:
		c.Note = "with the port's own data"
		if got := n.fitting(v); got != nil && main.Output == v {
			c.Got = catalog.AsOutput(c, got.Clone())
		}
	case side == Port:
		c.Note = "on the model's own input, since the dump lacks the port's"
	case side == Own:
		c.Note = "on its real input"
	default:
		c.Note = "on its real input, with " + side.Label() + " in every convolution"
	}
	return c, nil
}

// offsetIn follows a cell of v back to the output of an earlier node of its layer, if no node between mixes cells.
func offsetIn(earlier *graph.Node, v *graph.Value, offset int) (_ int, follows bool) {
	for v != earlier.Output {
		n := v.Node
		if n == nil || n.Layer != earlier.Layer {
			return 0, false
		}
		i := slices.IndexFunc(n.Inputs, func(x *graph.Value) bool {
			return !x.IsConstant() && x.Shape.Len() == v.Shape.Len()
		})
		if i < 0 || model.Moves(n) && !keepsValues(n) {
			return 0, false
		}
		if turn, is := n.Op.(*ops.Transpose); is {
			back := dims.Inverse(dims.Order(turn.Order, len(v.Shape)))
			offset = n.Inputs[0].Shape.Offset(dims.Pick(v.Shape.Index(offset), back)...)
		}
		v = n.Inputs[i]
	}
	return offset, true
}
