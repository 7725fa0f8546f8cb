// Package model has what is needed around a network's graph: the options for reading
// one, and each layer's work and case.
package model

import (
	"fmt"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// Options says how to read a model.
type Options struct {
	// InputShapes replaces the shapes of inputs, by name. The empty name stands
	// for the first input.
	InputShapes map[string]ops.Shape
	Limits      limit.Limits
	// Snapshot holds the weights in memory, up to SnapshotBytes, so that the model
	// stays the same whatever happens to its files. Otherwise they stay on disk.
	Snapshot bool
}

// ShapeOf returns the shape given for the i-th input, or nil.
func (o Options) ShapeOf(i int, name string) ops.Shape {
	if shape := o.InputShapes[name]; shape != nil || i > 0 {
		return shape
	}
	return o.InputShapes[""]
}

// DynamicInput says why a layer is unknown when an input's size is left open.
func DynamicInput(name string) string {
	return fmt.Sprintf("the input %q has dynamic dimensions; give them with --input-shape", name)
}

// CheckNames refuses a shape that was given for an input that g lacks.
func (o Options) CheckNames(g *graph.Graph) error {
	var names []string
	for _, input := range g.Inputs {
		names = append(names, input.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(o.InputShapes)) {
		if name != "" && !slices.Contains(names, name) {
			return fmt.Errorf("has no input %s; %s", words.Quote(name), words.Suggest(name, names))
		}
	}
	return nil
}
