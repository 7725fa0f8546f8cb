package pairing

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// sizedFor reads a model again if a dump has its inputs in other sizes. An input is the
// tensor of its name, or else the one at its place. Of the shapes that this may stand for, in either
// layout and with a batch axis or without, those win with which most of the model can be computed.
func sizedFor(tensors []*dump.Tensor, corrections corrections, g *graph.Graph, r Request) (*graph.Graph, error) {
	var choices [][]ops.Shape // for each input
	most, named := 0, false
	for i, v := range g.Inputs {
		at := slices.IndexFunc(tensors, func(t *dump.Tensor) bool {
			value, corrected := corrections[t.Name]
			return value == v.Name || !corrected && t.Name == v.Name
		})
		var shapes []ops.Shape
		switch {
		case at >= 0:
			shapes = inputShapes(tensors[at], v, g.Format)
			named = named || len(shapes) > 0
		case i < len(tensors) && !slices.ContainsFunc(tensors, func(t *dump.Tensor) bool { return hasSize(t, v) }):
			shapes = inputShapes(tensors[i], v, g.Format)
		}
		choices, most = append(choices, shapes), max(most, len(shapes))
	}
	best, fewest := g, blocked(g)
	for choice := range most {
		options := r.Options
		options.InputShapes = map[string]ops.Shape{}
		for i, shapes := range choices {
			if len(shapes) > 0 {
				options.InputShapes[g.Inputs[i].Name] = shapes[min(choice, len(shapes)-1)]
			}
		}
		sized, err := modelfile.Open(r.Model, options)
		if err != nil {
			return nil, err
		}
		if count := blocked(sized); count < fewest || best == g && (named || count == fewest) {
			best, fewest = sized, count
		}
		if best != g && fewest == 0 {
			break
		}
	}
	return best, nil
}

func hasSize(t *dump.Tensor, v *graph.Value) bool {
	return v.Err == nil && t.Err == nil && t.Shape.Len() == v.Shape.Len()
}

// inputShapes lists the shapes that a dumped input may stand for, if the model's own is not among them.
func inputShapes(t *dump.Tensor, v *graph.Value, format string) (shapes []ops.Shape) {
	if t.Raw || t.Err != nil || hasSize(t, v) {
		return nil
	}
	for _, stored := range []ops.Shape{t.Shape, batched(t.Shape)} {
		for _, layout := range layoutsOf(len(stored), format) {
			if v.Err != nil || len(stored) == len(v.Shape) {
				shapes = append(shapes, layout.undone(stored))
			}
		}
	}
	return shapes
}

// blocked counts the values whose shapes are not known.
func blocked(g *graph.Graph) int {
	return len(slices.DeleteFunc(valuesOf(g), func(v *graph.Value) bool { return v.Err == nil }))
}
