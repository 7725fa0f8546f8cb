package field

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// Network is a stack or a model, as a list of levels. It never changes.
type Network struct {
	Name   string // safe to print
	Graph  *graph.Graph
	Stack  Stack   // zero for a model
	Levels []Level // the input, and then each layer

	edges    []edge // each after those that lead to its start
	tooLarge error  // to trace
}

// Level is the input, or a layer with its output.
type Level struct {
	Name, Op string    // safe to print
	Shape    ops.Shape // nil if it is unknown
	Size     ops.HW    // zero if there are no known rows and columns
	Field    Field
	Work     float64 // multiply-adds, taps on padding included
	// Parameters is NaN if the layer's operator is unknown.
	Parameters float64
	// Untraced, unless it is empty, says why Planes does not reach the level.
	Untraced string

	value *graph.Value
}

// OfModel lists a model's layers after its first input that has rows and columns.
func OfModel(name string, g *graph.Graph) *Network {
	fields := OfGraph(g)
	levelOf := func(v *graph.Value, op string) Level {
		return Level{
			Name: words.Plain(v.Name), Op: words.Plain(op), Shape: model.ShapeOf(v),
			Size: fields[v].Cells, Field: fields[v], value: v,
		}
	}
	none := graph.Unknown(errors.New("the model has no input"))
	input := Level{Op: "input", Field: Field{Why: none.Err.Error()}, value: none}
	for i, v := range g.Inputs {
		if i == 0 || input.Field.Why != "" && fields[v].Why == "" {
			input = levelOf(v, "input")
		}
	}
	n := &Network{Name: words.Plain(name), Graph: g, Levels: []Level{input}}
	for _, layer := range g.Layers {
		l := levelOf(layer.Outputs[0], layer.Op)
		l.Work, l.Parameters = model.Work(layer), model.Parameters(layer)
		n.Levels = append(n.Levels, l)
	}
	n.link(start(spatialAxes(g, input.value), input.value.Shape))
	return n
}

// IsModel reports whether the network was read from a model's file, and is no stack.
func (n *Network) IsModel() bool { return n.Graph.Format != stackFormat }

// Totals adds up the multiply-adds, and the parameters that are known.
func (n *Network) Totals() (work, parameters float64) {
	for _, l := range n.Levels {
		work += l.Work
		if !math.IsNaN(l.Parameters) {
			parameters += l.Parameters
		}
	}
	return work, parameters
}

// HasPhases reports whether the stride falls on the way to a level. Its cells may then differ in their fields.
func (n *Network) HasPhases(level int) bool {
	for i := 1; i <= level; i++ {
		if now, before := n.Levels[i].Field.Stride, n.Levels[i-1].Field.Stride; now[0] < before[0] || now[1] < before[1] {
			return true
		}
	}
	return false
}

// Deepest returns the last level that can be traced, short of a classifier, whose one cell sees everything,
// and of a stack's last activations, which change nothing.
func (n *Network) Deepest() int {
	for i := len(n.Levels) - 1; i > 0; i-- {
		if !n.IsModel() && !n.Stack.Layers[i-1].Op.movesCells() && !n.Stack.Layers[i-1].Op.joins() {
			continue
		}
		l := n.Levels[i]
		isPlane := l.Size != ops.HW{1, 1} && len(l.Shape) > 2
		if l.Untraced == "" && (isPlane || slices.ContainsFunc(n.Graph.Layers[i-1].Nodes, n.slides)) {
			return i
		}
	}
	return len(n.Levels) - 1
}

// slides reports whether a node with one output cell has a window of several taps. A model's pool is then global.
func (n *Network) slides(node *graph.Node) bool {
	if _, windowed := layoutOf(node.Op); !windowed || n.IsModel() && pools(node) {
		return false
	}
	axes, _ := spatial.Axes(node.Op, node.Inputs[0].Spec)
	return slices.ContainsFunc(axes, func(a window.Axis) bool { return a.Taps > 1 })
}

// Box returns the corners of a cell's field on an unbounded input.
func (l Level) Box(cell ops.HW) (first, last [2]float64) {
	for axis := range first {
		first[axis] = math.Floor(float64(cell[axis])*l.Field.Stride[axis] - l.Field.Padding[axis])
		last[axis] = first[axis] + l.Field.Size[axis] - 1
	}
	return first, last
}

// BoxPlanes stands in for the Planes of a trace that fails. It has only the Box of a cell, on the input.
func (n *Network) BoxPlanes(level int, cell ops.HW) ([]Paths, error) {
	l, size := n.Levels[level], n.Levels[0].Size
	switch {
	case l.Field.Why != "":
		return nil, fmt.Errorf("no field is known: %s", l.Field.Why)
	case min(size[0], size[1], l.Size[0], l.Size[1]) < 1:
		return nil, errors.New("no picture: the rows and columns of this layer or of the input are not known")
	case max(size[0], size[1]) > MostCells:
		return nil, fmt.Errorf("no picture: the input of %v is too large", size)
	}
	near := func(corner [2]float64) ops.HW {
		return ops.HW{int(min(max(corner[0], -1), MostCells)), int(min(max(corner[1], -1), MostCells))}
	}
	planes := make([]Paths, len(n.Levels))
	first, last := l.Box(cell)
	planes[0] = block(size, near(first), near(last))
	return planes, nil
}

// Find returns the level of a number, counted from the input's 0, or of a name.
func (n *Network) Find(layer string) (int, error) {
	names := make([]string, len(n.Levels))
	for i, l := range n.Levels {
		names[i] = l.Name
	}
	if !n.IsModel() {
		copy(names[1:], n.Stack.Names())
	}
	for i := range names {
		if fmt.Sprint(i) == layer && !slices.Contains(names, layer) || names[i] == layer {
			return i, nil
		}
	}
	return 0, fmt.Errorf("%s has no layer %s; give a number up to %d or a name; %s",
		cmp.Or(n.Name, "the stack"), words.Quote(layer), len(names)-1, words.Suggest(layer, names))
}
