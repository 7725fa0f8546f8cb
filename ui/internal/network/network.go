// Package network holds what the Field view shows: a stack or a model as a list
// of levels, and the planes that tracing it gives.
package network

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// Network is a stack or a model. It never changes.
type Network struct {
	Name   string
	Stack  field.Stack
	Model  *graph.Graph // nil for a stack
	Levels []Level      // the input, and then each layer

	tracer   *field.Tracer
	traceErr error
}

// Level is the input, or a layer with its output.
type Level struct {
	Name, Op string    // safe to print
	Shape    ops.Shape // nil if it is unknown
	Size     ops.HW    // zero if there are no known rows and columns
	Field    field.Field
	Work     float64 // multiply-adds
}

// Read opens a model or a stack file.
func Read(path string, shapes map[string]ops.Shape, limits limit.Limits) (*Network, error) {
	if modelfile.Is(path) {
		g, err := modelfile.Open(path, model.Options{InputShapes: shapes, Limits: limits, Snapshot: true})
		if err != nil {
			return nil, err
		}
		return OfModel(filepath.Base(path), g), nil
	}
	stack, err := field.ReadFile(path)
	if err != nil {
		return nil, err
	}
	stack.Name = cmp.Or(stack.Name, filepath.Base(path))
	return OfStack(stack)
}

// Parse reads a stack on one line, or the name of a preset.
func Parse(text string) (*Network, error) {
	stack, err := field.Parse(text)
	if err != nil {
		return nil, err
	}
	return OfStack(stack)
}

// OfStack fails if a layer does not fit its input.
func OfStack(s field.Stack) (*Network, error) {
	rows, err := s.Table()
	if err != nil {
		return nil, err
	}
	shape := ops.Shape{s.Input[0], s.Input[1], max(s.Channels, 1)}
	input := Level{Name: "input", Shape: shape, Size: s.Input, Field: field.Input(s.Input)}
	n := &Network{Name: words.Plain(s.Name), Stack: s, Levels: []Level{input}}
	for i, row := range rows {
		n.Levels = append(n.Levels, Level{
			fmt.Sprint("layer ", i+1), s.Layers[i].String(), row.Shape, row.Step.Out, row.Field, float64(row.MultiplyAdds),
		})
	}
	n.tracer, n.traceErr = s.Tracer()
	return n, nil
}

// OfModel lists a model's layers after its first input that has rows and columns.
func OfModel(name string, g *graph.Graph) *Network {
	fields := field.OfGraph(g)
	levelOf := func(v *graph.Value, op string, work float64) Level {
		return Level{words.Plain(v.Name), words.Plain(op), model.ShapeOf(v), fields[v].Cells, fields[v], work}
	}
	input := Level{Op: "input", Field: field.Field{Why: "the model has no input"}}
	for i, v := range g.Inputs {
		if i == 0 || input.Field.Why != "" && fields[v].Why == "" {
			input = levelOf(v, "input", 0)
		}
	}
	n := &Network{Name: words.Plain(name), Model: g, Levels: []Level{input}}
	for _, l := range g.Layers {
		n.Levels = append(n.Levels, levelOf(l.Outputs[0], l.Op, model.Work(l)))
	}
	return n
}

// Case returns a model's layer with its own weights, on a made-up input.
func (n *Network) Case(level int, limits limit.Limits) (ops.Case, error) {
	if level == 0 {
		return ops.Case{}, fmt.Errorf("%s is the input; choose a layer", n.Levels[0].Name)
	}
	name := n.Levels[level].Name
	c, whole, err := model.Case(n.Model.Layers[level-1], limits)
	if err == nil {
		err = catalog.Admit(c, limits)
	}
	if err != nil {
		return ops.Case{}, fmt.Errorf("%s does not open: %s", name, words.Plain(err.Error()))
	}
	c.Name, c.Note = name, "A layer of "+n.Name+", on a made-up input"
	if !whole {
		c.Note = "The main step of a layer of " + n.Name + ", on a made-up input"
	}
	return c, nil
}
