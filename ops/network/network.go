// Package network runs a convolutional network from an ONNX or TFLite file, on
// the kernels of package fast and without cgo.
//
// [Load] reads a model, [Network.Inputs] says what tensors it takes, and [Network.Run]
// fills those that [Network.NewOutputs] has made. They have the file's own layout
// and types, except that float16 and bfloat16 become float32.
//
// Loading plans the network for inputs of one shape; load it again for another. It
// folds normalization into the weights, fuses activations and residual sums, computes
// ONNX's QDQ form on 8-bit codes, keeps images channels-last, and lays out all memory.
//
// The last bits of a float result may differ between machines and versions, but
// never with the number of threads.
//
// # Aliasing and concurrency
//
// A Network keeps its own copy of the weights, keeps no tensor after a run, and
// needs no closing. It may be used from several goroutines, whose runs take turns.
//
// # Errors
//
// A damaged file, a node that is unknown or inconsistent, and a network beyond
// [Options.MaxMemory] are refused with an error that names the node, never by a
// panic. A node that no wanted output depends on may be unknown.
package network

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/graph/plan"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Options says how to plan a network. The zero value takes the shapes and the outputs
// from the file, and uses all processors.
type Options struct {
	// InputShapes replaces the shapes of inputs, by name; the empty name stands for the first.
	// Without it a dynamic batch is 1, and any other dynamic length is an error.
	InputShapes map[string]ops.Shape
	// Outputs names the tensors to compute, which may be any layer's. Empty means the file's outputs.
	Outputs []string
	// MaxMemory limits the bytes of the weights, the tensors and the scratch memory. Zero means 4 GiB.
	MaxMemory int64
	// Fast chooses the instruction set, the algorithm and the threads.
	Fast fast.Options
}

// Network is a model that is ready to run.
type Network struct{ plan *plan.Plan }

// Value describes an input or an output. [ops.New] makes a tensor from its Spec.
type Value struct {
	Name string
	Spec ops.Spec
}

// Load reads and plans the model in a file. ONNX's external data must lie in the same folder, or below it.
func Load(path string, options Options) (*Network, error) {
	g, err := modelfile.Open(path, options.forReading())
	if err != nil {
		return nil, optionError{err}
	}
	n, err := newNetwork(g, options)
	return n, files.Named(path, err)
}

// LoadBytes is Load for a file's content, such as an embedded one. It does not keep the bytes.
// A model whose weights are in other files needs Load.
func LoadBytes(content []byte, options Options) (*Network, error) {
	g, err := modelfile.Read(content, options.forReading())
	if err != nil {
		return nil, optionError{err}
	}
	return newNetwork(g, options)
}

func (o Options) limits() limit.Limits {
	return limit.Limits{Memory: o.MaxMemory, Elements: max(o.MaxMemory, limit.DefaultMemory)}
}

func (o Options) forReading() model.Options {
	return model.Options{InputShapes: o.InputShapes, Limits: o.limits()}
}

func newNetwork(g *graph.Graph, options Options) (*Network, error) {
	if options.MaxMemory < 0 {
		return nil, fmt.Errorf("MaxMemory %d must not be negative", options.MaxMemory)
	}
	outputs := g.Outputs
	if len(options.Outputs) > 0 {
		outputs = nil
	}
	for _, name := range options.Outputs {
		v, err := g.Find(name)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, v)
	}
	p, err := plan.New(context.Background(), g.Inputs, outputs, plan.Options{Fast: options.Fast, Limits: options.limits()})
	if err != nil {
		return nil, optionError{err}
	}
	g.LetGoOfFile()
	return &Network{p}, nil
}

// optionError names the fields of Options where an error names the command's flags.
type optionError struct{ error }

func (e optionError) Unwrap() error { return e.error }

func (e optionError) Error() string {
	fields := strings.NewReplacer(
		"--max-memory", "Options.MaxMemory", "--max-elements", "Options.MaxMemory", "--input-shape", "Options.InputShapes")
	return fields.Replace(e.error.Error())
}

func (n *Network) isEmpty() bool { return n == nil || n.plan == nil }

// Inputs describes the tensors that Run takes, in their order.
func (n *Network) Inputs() []Value {
	if n.isEmpty() {
		return nil
	}
	return describe(n.plan.Inputs)
}

// Outputs describes the tensors that Run fills, in their order.
func (n *Network) Outputs() []Value {
	if n.isEmpty() {
		return nil
	}
	return describe(n.plan.Outputs)
}

func describe(values []*graph.Value) (described []Value) {
	for _, v := range values {
		q := ops.Quantization{Scale: slices.Clone(v.Quantization.Scale), ZeroPoint: slices.Clone(v.Quantization.ZeroPoint)}
		described = append(described, Value{v.Name, ops.Spec{DType: v.DType, Shape: slices.Clone(v.Shape), Quantization: q}})
	}
	return described
}

// NewOutputs returns a tensor for each of Outputs, for Run to fill again and again.
func (n *Network) NewOutputs() []ops.AnyTensor {
	if n.isEmpty() {
		return nil
	}
	return n.plan.NewOutputs()
}

// Run computes the outputs, which may share no memory with each other or with an input. The tensors
// must have the planned types and shapes; their Quantization is not read.
//
// It allocates nothing, unless the network computes a layer's kernel, bias or statistics from its input.
// After an error from the data, such as an index out of range, the outputs are unspecified.
func (n *Network) Run(outputs []ops.AnyTensor, inputs ...ops.AnyTensor) error {
	if n.isEmpty() {
		return errors.New("the Network is nil or empty; make one with Load")
	}
	return n.plan.Run(outputs, inputs, nil)
}
