// Package model holds a neural network as a list of layers, whatever file it
// came from.
package model

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// Model is a network whose layers each come after those that they read.
type Model struct {
	Format string // "ONNX" or "TFLite"
	Inputs []Value
	// Layers has the nodes that depend on an input. Those that only compute
	// constants, such as dequantized weights, are folded into their users.
	Layers []Layer
}

// Value is a tensor that flows between layers.
type Value struct {
	Name string
	// Spec has a nil Shape if the shape is unknown.
	ops.Spec
	// Layout says which of four axes are rows and columns.
	Layout ops.Layout
}

// Layer is one node.
type Layer struct {
	// Value is the first output, after which the layer is named.
	Value
	// Others are the remaining outputs, for which Step holds as well.
	Others []Value
	// Op is the file's own name for the operator.
	Op string
	// Inputs names the values that the layer reads, without the constants.
	Inputs []string
	Step   field.Step
	// Work counts the multiply-adds, or is 0.
	Work float64

	// Case returns the layer with its real weights and quantization, which are
	// decoded only now. It asks activation for each of its Inputs. Case is nil
	// if we have no such operator, and NoCase then says why.
	Case   func(activation Activations) (ops.Case, error)
	NoCase string
}

// Activations returns the data of a value, of that value's type, shape and quantization.
type Activations func(Value) (ops.AnyTensor, error)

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

// CheckNames refuses a shape that was given for an input that m lacks.
func (o Options) CheckNames(m *Model) error {
	var names []string
	for _, input := range m.Inputs {
		names = append(names, input.Name)
	}
	for name := range o.InputShapes {
		if name != "" && !slices.Contains(names, name) {
			return fmt.Errorf("has no input %s; %s", words.Quote(name), words.Suggest(name, names))
		}
	}
	return nil
}
