package alive

import (
	"errors"
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/pairing"
	"github.com/opexplorer/opexplorer/ops"
)

// Builtin names the network that needs no file, and BuiltinSummary describes it.
const (
	Builtin        = "edgenet"
	BuiltinSummary = "A small network that finds edges, then corners, in the sample picture"
)

// longestSide bounds a photo for the built-in network, whose 3×3 filters would see only grain in a larger one.
const longestSide = 128

// IsBuiltin reports whether a path is the built-in network's name, and no file's.
func IsBuiltin(path string) bool { return path == Builtin && !tensorio.Exists(path) }

// openBuiltin makes the network for the size of its input, which is the sample picture unless another is given.
func openBuiltin(r pairing.Request) (*graph.Graph, []ops.AnyTensor, error) {
	text := "sample"
	switch texts := r.Input.Texts; {
	case r.Got != "":
		return nil, nil, errors.New("--got: " + Builtin + " is built in, and has no port; give a model's file")
	case len(texts) > 1 || len(r.Options.InputShapes) > 0:
		return nil, nil, errors.New(Builtin + " takes one --input, which gives it its size")
	case len(texts) == 1:
		text = texts[0]
	}
	hint := catalog.Hint{Name: "input", Remark: r.Input.Remark}.About("the input")
	t, err := tensorio.Load(text, hint, r.Options.Limits)
	if err != nil {
		return nil, nil, fmt.Errorf("the input: %w", err)
	}
	shape := t.Spec().Shape
	size := ops.HW(append(ops.Shape{1, 1}, shape...)[len(shape):])
	if untyped, _ := t.(catalog.Untyped); untyped.Picture {
		scale := min(1, longestSide/float64(max(size[0], size[1])))
		for axis, length := range size {
			size[axis] = max(int(math.Round(scale*float64(length))), 1)
		}
	} else if shape.Len() != size[0]*size[1] {
		return nil, nil, fmt.Errorf("the input is %v, but %s takes a picture or one plane", shape, Builtin)
	}
	g := builtin(size)
	hint.Remark = nil // That it is made grey and small is no surprise, and there was no training.
	t, err = r.Input.Fit(t, g.Inputs[0], hint, r.Options.Limits)
	if err != nil {
		return nil, nil, fmt.Errorf("the input: %w", err)
	}
	return g, []ops.AnyTensor{t}, nil
}

// builtin is Moravec's detector: a corner is a place near which brightness changes in every direction.
func builtin(size ops.HW) *graph.Graph {
	directions := [][2]int{{1, 0}, {1, 1}, {0, 1}, {-1, 1}} // across, and down
	slope := func(filter, x, y int) float32 { return float32(x*directions[filter][0] + y*directions[filter][1]) }
	binomial := func(_, x, y int) float32 { return float32((2-x*x)*(2-y*y)) / 16 }

	x := graph.Input("input", ops.Spec{DType: ops.Float32, Shape: spatial.Join(ops.NCHW, 1, 1, size[:]...)})
	g := &graph.Graph{Inputs: []*graph.Value{x}}
	add := func(name, kind string, op ops.Operator, weights graph.Weights) {
		x = g.Add(kind, []string{name}, []*graph.Value{graph.Apply(op, weights, x)})[0]
	}
	border := [][2]int{{1, 1}, {1, 1}}
	add("edges", "Conv", &ops.Conv{Padding: border}, filters(len(directions), slope))
	add("strength", "Abs", &ops.Elemwise{Mode: ops.Abs}, nil)
	add("nearby", "Conv", &ops.Conv{Padding: border, Groups: len(directions)}, filters(len(directions), binomial))
	add("corners", "ReduceMin", &ops.Reduce{Mode: ops.ReduceMin, Axes: []int{1}, KeepDims: true}, nil)
	g.Outputs = []*graph.Value{x}
	return g
}

// filters makes 3×3 filters of one channel each. X and y count from the middle.
func filters(count int, weight func(filter, x, y int) float32) graph.Weights {
	kernel := &ops.Tensor[float32]{Shape: ops.Shape{count, 1, 3, 3}}
	for i := range kernel.Shape.Len() {
		kernel.Data = append(kernel.Data, weight(i/9, i%3-1, i/3%3-1))
	}
	return graph.Weights{"Kernel": graph.Literal(kernel)}
}
