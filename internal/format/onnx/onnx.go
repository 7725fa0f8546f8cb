// Package onnx translates ONNX models into graphs. It decodes only the small
// constants that decide shapes and settings.
package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

type value = *graph.Value

// scope has the values of a graph or of a function's body, by name.
type scope map[string]value

type reader struct {
	*document
	dir     string
	options model.Options
	graph   *graph.Graph
	values  scope
	used    map[string]bool   // the names that a node reads or the graph returns
	unread  map[value]bool    // the unknown values that depend on no input
	widened map[value]element // the values whose type in the file is narrower than their dtype
	// batches has the lengths that the inputs give to named batch axes.
	batches map[string]int
	// resized says that an input has another shape than the file declares.
	resized bool
	room    int64 // the bytes of external data that a snapshot may still take
	// firstOpaque is the reason of the first node that has no translation.
	firstOpaque error
	folding
	inlined int // counts towards mostInlined
}

// Read translates a model. Its constants read content, which must stay valid
// and unchanged, and any external data, which must be inside dir.
func Read(content []byte, dir string, options model.Options) (*graph.Graph, error) {
	d, err := parseModel(content)
	if err != nil {
		return nil, err
	}
	r := d.newReader(dir, options)
	if err := r.read(); err != nil {
		return nil, err
	}
	return r.graph, nil
}

func (d *document) newReader(dir string, options model.Options) *reader {
	return &reader{
		document: d, dir: dir, options: options, graph: &graph.Graph{Format: "ONNX"}, room: model.SnapshotBytes,
		values: scope{}, used: map[string]bool{}, unread: map[value]bool{}, widened: map[value]element{},
		batches: map[string]int{}, folding: folding{folded: map[value]bool{}},
	}
}

func (r *reader) read() error {
	if err := r.defineGiven(); err != nil {
		return err
	}
	nodes, err := sorted(r.nodes, r.values)
	if err != nil {
		return err
	}
	for _, n := range nodes {
		for _, name := range n.inputs {
			r.used[name] = true
		}
	}
	for _, output := range r.outputs {
		r.used[output.name] = true
	}
	for _, n := range nodes {
		r.add(r.translate(n, frame{opset: r.opset}, r.values))
	}
	for _, output := range r.outputs {
		v := r.values[output.name]
		if v == nil {
			v = graph.Unknown(fmt.Errorf("no input, initializer or node defines the output %q", output.name))
			v.Name = output.name
		}
		r.graph.Outputs = append(r.graph.Outputs, v)
	}
	return nil
}

// defineGiven defines the initializers and the inputs.
func (r *reader) defineGiven() error {
	for _, t := range r.initializers {
		if r.values[t.name] != nil {
			return duplicate(t.name)
		}
		r.values[t.name] = r.constantOf(t)
	}
	for _, name := range r.sparse {
		r.values[name] = r.unreadConstant(name, fmt.Errorf("%q is a sparse tensor, which is not read", name))
	}
	for _, declared := range r.inputs {
		if known := r.values[declared.name]; known != nil && !r.varies(known) {
			continue // Older files list their initializers as inputs too.
		} else if known != nil {
			return duplicate(declared.name)
		}
		input, err := r.newInput(declared)
		if err != nil {
			return err
		}
		r.values[input.Name], r.graph.Inputs = input, append(r.graph.Inputs, input)
	}
	return nil
}

func (r *reader) newInput(declared info) (value, error) {
	shape := declared.shape
	switch given := r.options.ShapeOf(len(r.graph.Inputs), declared.name); {
	case given != nil && (!isStatic(given) || shape != nil && len(given) != len(shape)):
		return nil, fmt.Errorf("the input %q has %d axes, each of length 1 or more, so it cannot have shape %v",
			declared.name, len(shape), given)
	case given != nil:
		fits := slices.EqualFunc(shape, given, func(was, is int) bool { return was < 1 || was == is })
		shape, r.resized = given, r.resized || !fits
	case len(shape) > 0 && shape[0] < 1:
		shape = append(ops.Shape{1}, shape[1:]...)
	}
	v := graph.Input(declared.name, ops.Spec{DType: declared.element.dtype(), Shape: shape})
	v.Err = declared.element.check(declared.name)
	if !isStatic(shape) {
		v.Shape, v.Err = nil, errors.New(model.DynamicInput(declared.name))
	} else if declared.batch != "" {
		r.batches[declared.batch] = shape[0]
	}
	return r.typed(v, declared.element), nil
}

func isStatic(shape ops.Shape) bool {
	const most = 1 << 40
	return shape != nil && len(shape) <= maxRank && shape.Len() <= most &&
		!slices.ContainsFunc(shape, func(length int) bool { return length < 1 })
}

// varies reports whether a value depends on an input.
func (r *reader) varies(v value) bool { return v != nil && !v.IsConstant() && !r.unread[v] }

// typed notes the type that a new value has in the file.
func (r *reader) typed(v value, e element) value {
	if e.isWidened() {
		r.widened[v], v.Stored = e, halfNames[e]
	}
	return v
}

// add puts a node's results into the graph. Those that are known make one layer, and those that are not another.
func (r *reader) add(c *call) {
	var names []string
	var known, opaque []value
	var why error
	for i, name := range c.outputs {
		switch v := c.results[i]; {
		case name == "" || i > 0 && !r.used[name] && c.results[0].Err == nil && (v.Err != nil || v.IsConstant()):
		case v.Err != nil && !slices.ContainsFunc(c.in, r.varies):
			r.values[name] = r.opaqueConstant(c.standIn(name, v.Err), v.Err)
		case v.Err != nil:
			why = cmp.Or(why, v.Err)
			r.values[name] = c.standIn(name, v.Err)
			opaque = append(opaque, r.values[name])
		case isEmpty(v):
			r.values[name] = r.typed(empty(v.Spec), r.widened[v])
			r.values[name].Name = name
		case v.IsConstant() && v.Node == nil && v.Name == "":
			r.values[name], v.Name = v, name
		case v.IsConstant():
			r.addLayer(c.op, []string{name}, []value{v})
		default:
			names, known = append(names, name), append(known, v)
		}
	}
	if len(known) > 0 {
		r.addLayer(c.op, names, known)
	}
	if len(opaque) > 0 {
		inputs := slices.DeleteFunc(slices.Clone(c.in), func(v value) bool { return !r.varies(v) })
		r.graph.AddOpaque(c.op, why, inputs, opaque).Pointwise = c.pointwise != nil
	}
}

func (r *reader) addLayer(op string, names []string, results []value) {
	for i, v := range r.graph.Add(op, names, results) {
		r.values[names[i]] = r.typed(v, r.widened[results[i]])
	}
}

// standIn returns an output that cannot be computed, with its type and shape if they can be told.
func (c *call) standIn(name string, why error) value {
	c.firstOpaque = cmp.Or(c.firstOpaque, why)
	declared := c.declared[name]
	if batch := c.batches[declared.batch]; batch > 0 {
		declared.shape = append(ops.Shape{batch}, declared.shape[1:]...)
	}
	if c.pointwise != nil {
		declared = *c.pointwise
	} else if c.resized || !isStatic(declared.shape) || declared.element.check(name) != nil {
		return &graph.Value{Name: name, Err: why}
	}
	spec := ops.Spec{DType: declared.element.dtype(), Shape: declared.shape}
	return c.typed(&graph.Value{Name: name, Spec: spec}, declared.element)
}

// opaqueConstant turns a stand-in into a constant that has no data.
func (r *reader) opaqueConstant(standIn value, why error) value {
	if standIn.Err != nil {
		return r.unreadConstant(standIn.Name, why)
	}
	v := graph.Constant(standIn.Name, standIn.Spec, func() (ops.AnyTensor, error) { return nil, why })
	return r.typed(v, r.widened[standIn])
}

func (r *reader) unreadConstant(name string, why error) value {
	v := &graph.Value{Name: name, Err: why}
	r.unread[v] = true
	return v
}
