// Package graph holds a network as a graph of our own operators, whatever file it came from.
//
// A reader translates each of a file's layers with Apply, which takes its shapes from the operator's
// Output, and then names the results with Graph.Add. Nothing is computed or decoded on the way: a value
// that depends on no input is a constant, and is worked out when somebody asks for its Data.
package graph

import (
	"fmt"
	"sync/atomic"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// Value is a tensor of a network: an input, a stored constant, or the output of a node.
type Value struct {
	// Name is the file's. A value that a translation makes on the way has none.
	Name string
	// Spec's quantization is a label: it counts, whatever that of the node's own output would be.
	ops.Spec
	// Err, unless it is nil, says why the Spec is not known.
	Err error
	// Stored is "float16" or "bfloat16" if the file has that type, which is widened to float32.
	Stored string
	// Node computes the value. An input and a stored constant have none.
	Node *Node

	constant bool
	load     func() (ops.AnyTensor, error) // of a stored constant
	small    atomic.Pointer[ops.AnyTensor] // its data, once known, if it has at most SmallElements
}

// SmallElements is the size up to which a constant's data is remembered, as that of a list of settings is.
const SmallElements = 1 << 12

// Input returns a value that is given when the network runs.
func Input(name string, spec ops.Spec) *Value { return &Value{Name: name, Spec: spec} }

// Constant returns a stored value. Each call of load decodes it anew.
func Constant(name string, spec ops.Spec, load func() (ops.AnyTensor, error)) *Value {
	return &Value{Name: name, Spec: spec, constant: true, load: load}
}

// Literal returns a constant that is already in memory.
func Literal(t ops.AnyTensor) *Value {
	return Constant("", t.Spec(), func() (ops.AnyTensor, error) { return t, nil })
}

// Scalar returns a constant of no axes.
func Scalar(dtype ops.DType, v float64) *Value {
	t, err := ops.New(ops.Spec{DType: dtype, Shape: ops.Shape{}})
	if err != nil {
		return Unknown(err)
	}
	t.SetFloat(0, v)
	return Literal(t)
}

// Unknown returns a value of which nothing is known, and so of nothing that is made from it.
func Unknown(why error) *Value { return &Value{Err: why} }

// IsConstant reports whether the value is known before the network runs.
func (v *Value) IsConstant() bool { return v.constant }

// Bytes returns the memory of its elements.
func (v *Value) Bytes() float64 { return limit.Bytes(v.Spec) }

// Label names the value in a message. One without a name goes by its layer's.
func (v *Value) Label() string {
	if v.Name == "" && v.Node != nil && v.Node.Layer != nil {
		return words.Quote(v.Node.Layer.Name())
	}
	return words.Quote(v.Name)
}

// View returns the same elements under another shape and quantization.
func (v *Value) View(shape ops.Shape, q ops.Quantization) *Value {
	view := Apply(&ops.Reshape{Shape: shape}, nil, v)
	view.Quantization = q
	return view
}

// Settings returns the data of a small constant that decides a shape or a parameter.
func (v *Value) Settings() (ops.AnyTensor, error) {
	if v.Err != nil {
		return nil, v.Err
	}
	if !v.constant {
		return nil, fmt.Errorf("depends on the values of %s, which are known only when the model runs", v.Label())
	}
	// Scales may be as many as a layer has channels.
	return Evaluator{Limits: limit.Limits{Elements: 1 << 20}}.Data(v)
}

// Placeholder returns a tensor that describes the value, and has no elements.
func (v *Value) Placeholder() ops.AnyTensor { return rawmem.Placeholder(v.Spec) }
