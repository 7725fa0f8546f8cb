// Package network opens what the Field view shows: a stack or a model.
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
type Network struct{ *field.Network }

// Read opens a model, a stack file or a printout.
func Read(path string, shapes map[string]ops.Shape, limits limit.Limits) (*Network, error) {
	if modelfile.Is(path) {
		g, err := modelfile.Open(path, model.Options{InputShapes: shapes, Limits: limits, Snapshot: true})
		if err != nil {
			return nil, err
		}
		return OfModel(filepath.Base(path), g), nil
	}
	stack, err := field.ReadFile(path, shapes[""])
	if err != nil {
		return nil, err
	}
	stack.Name = cmp.Or(stack.Name, filepath.Base(path))
	return OfStack(stack)
}

// Parse reads a stack on one line, the name of a preset, or a printout.
func Parse(text string) (*Network, error) {
	stack, err := field.Parse(text)
	if err != nil {
		return nil, err
	}
	return OfStack(stack)
}

// OfStack fails if a layer does not fit its input.
func OfStack(s field.Stack) (*Network, error) {
	n, err := s.Network()
	if err != nil {
		return nil, err
	}
	return &Network{n}, nil
}

// OfModel lists a model's layers.
func OfModel(name string, g *graph.Graph) *Network { return &Network{field.OfModel(name, g)} }

// Case returns a model's layer with its own weights, on a made-up input.
func (n *Network) Case(level int, limits limit.Limits) (ops.Case, error) {
	if level == 0 {
		return ops.Case{}, fmt.Errorf("%s is the input; choose a layer", n.Levels[0].Name)
	}
	name := n.Levels[level].Name
	c, whole, err := model.Case(n.Graph.Layers[level-1], limits)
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
