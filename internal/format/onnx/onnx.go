// Package onnx reads ONNX models. It infers shapes itself, and decodes weights
// only when a layer's case is asked for.
package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// value is what is known of a tensor before the model runs.
type value struct {
	info // a nil shape is unknown
	// plane lists the axes of the rows and columns: one for a signal, none if flat.
	plane    []int
	constant bool
	// load returns a constant's data, which callers must not change. It may be nil.
	load func() (ops.AnyTensor, error)
	// peak is the size of the largest tensor that load decodes on its way.
	peak int
	// why says why there is no shape, no plane or no load.
	why string
}

func (v *value) export() model.Value {
	exported := model.Value{Name: v.name, Spec: ops.Spec{DType: encodings[v.element].dtype, Shape: v.shape}}
	if len(v.shape) == 4 && slices.Equal(v.plane, []int{1, 2}) {
		exported.Layout = ops.NHWC
	}
	return exported
}

// pair spreads one number per plane axis over rows and columns. A signal is one row.
func pair(numbers []int, missing int) ops.HW {
	hw := ops.HW{missing, missing}
	copy(hw[2-len(numbers):], numbers)
	return hw
}

func pick(list, indices []int) []int {
	picked := make([]int, len(indices))
	for i, index := range indices {
		picked[i] = list[index]
	}
	return picked
}

func (v *value) size() ops.HW { return pair(pick(v.shape, v.plane), 1) }

// usualPlane returns the axes after batch and channel, of an image or a signal.
func usualPlane(rank int) []int {
	return map[int][]int{3: {2}, 4: {2, 3}}[rank]
}

func isStatic(shape ops.Shape) bool {
	const most = 1 << 40
	return shape != nil && len(shape) <= maxRank && shape.Len() <= most &&
		!slices.ContainsFunc(shape, func(length int) bool { return length < 1 })
}

type reader struct {
	*graph
	dir     string
	options model.Options
	values  map[string]*value
	room    int64 // the bytes of external data that a snapshot may still take
}

// Read lists a model's layers. Their cases read content, which must stay valid
// and unchanged, and any external data, which must be inside dir.
func Read(content []byte, dir string, options model.Options) (*model.Model, error) {
	g, err := parseModel(content)
	if err != nil {
		return nil, err
	}
	return g.read(dir, options)
}

func (g *graph) read(dir string, options model.Options) (*model.Model, error) {
	r := &reader{g, dir, options, map[string]*value{}, model.SnapshotBytes}
	for _, t := range g.initializers {
		if r.values[t.name] != nil {
			return nil, duplicate(t.name)
		}
		r.values[t.name] = r.constantOf(t)
	}
	for _, name := range g.sparse {
		r.values[name] = &value{info: info{name: name}, constant: true, why: fmt.Sprintf("%q is a sparse tensor", name)}
	}
	m := &model.Model{Format: "ONNX"}
	var inputs []*value
	for _, declared := range g.inputs {
		if known := r.values[declared.name]; known != nil && known.constant {
			continue // older files list their initializers as inputs too
		} else if known != nil {
			return nil, duplicate(declared.name)
		}
		input, err := newInput(declared, options.ShapeOf(len(inputs), declared.name))
		if err != nil {
			return nil, err
		}
		r.values[input.name], inputs = input, append(inputs, input)
	}
	nodes, err := sorted(g.nodes, r.values)
	if err != nil {
		return nil, err
	}
	last := channelsLast(nodes)
	for _, input := range inputs {
		if last[input.name] && len(input.plane) > 0 {
			input.plane = []int{1, 2}[:len(input.plane)]
		}
		m.Inputs = append(m.Inputs, input.export())
	}
	for _, n := range nodes {
		if c := r.visit(n); !c.out.constant {
			m.Layers = append(m.Layers, c.layer())
		}
	}
	return m, nil
}

func newInput(declared info, given ops.Shape) (*value, error) {
	v := &value{info: declared}
	switch {
	case given != nil && (!isStatic(given) || declared.shape != nil && len(given) != len(declared.shape)):
		return nil, fmt.Errorf("the input %q has %d axes, each of length 1 or more, so it cannot have shape %v",
			v.name, len(v.shape), given)
	case given != nil:
		v.shape = given
	case len(v.shape) > 0 && v.shape[0] < 1:
		v.shape = append(ops.Shape{1}, v.shape[1:]...)
	}
	v.why = fmt.Sprintf("the input %q has no rows and columns", v.name)
	if !isStatic(v.shape) {
		v.shape, v.why = nil, model.DynamicInput(v.name)
	}
	v.plane = usualPlane(len(v.shape))
	return v, nil
}

// channelsLast finds the values whose last axis is made the channels before any
// window slides over them, which is how converters from TensorFlow begin.
func channelsLast(nodes []*node) map[string]bool {
	last := map[string]bool{}
	for _, n := range slices.Backward(nodes) {
		perm := n.attributes["perm"].ints
		moves := n.op == "Transpose" && (slices.Equal(perm, []int{0, 3, 1, 2}) || slices.Equal(perm, []int{0, 2, 1}))
		_, passes := elementwise[n.op]
		if moves || (passes || n.op == "Pad") && last[n.outputs[0]] {
			for _, name := range n.inputs {
				last[name] = true
			}
		}
	}
	return last
}

// secondOutputs has the types of a pool's indices and a dropout's mask.
var secondOutputs = map[string]element{"MaxPool": int64Element, "Dropout": boolElement}

// visit works out one node, and defines its outputs.
func (r *reader) visit(n *node) *call {
	c := &call{reader: r, node: n}
	c.out.constant = !n.subgraph
	for _, name := range n.inputs {
		var v *value
		if name != "" {
			v = r.values[name]
			c.out.constant = c.out.constant && v.constant
			c.out.peak = max(c.out.peak, v.peak)
		}
		c.in = append(c.in, v)
	}
	err := c.infer()
	if err == nil && !isStatic(c.out.shape) && !c.out.constant {
		err = fmt.Errorf("%s %q would have the unusable shape %v", n.op, n.outputs[0], c.out.shape)
	}
	if err != nil {
		c.out = value{constant: c.out.constant}
		c.build, c.fold, c.shapes = nil, nil, nil
		c.step, c.noCase = field.Step{Why: err.Error()}, err
	}
	c.out.why = c.step.Why
	c.out.peak = max(c.out.peak, c.out.shape.Len())
	if c.out.constant {
		c.finishConstant()
	}
	for i, name := range n.outputs {
		v := c.out
		v.name = name
		if i < len(c.shapes) {
			v.shape = c.shapes[i]
		}
		if e, ok := secondOutputs[n.op]; ok && i == 1 {
			v.element = e
		}
		if i > 0 && v.load != nil {
			v.load, v.why = nil, fmt.Sprintf("only the first output of a constant %s is computed", n.op)
		}
		// What the file declares holds only for the input shapes that it declares.
		if declared := r.declared[name]; v.shape == nil && len(r.options.InputShapes) == 0 && isStatic(declared.shape) {
			v.info, v.plane = declared, usualPlane(len(declared.shape))
		}
		r.values[name] = &v
	}
	return c
}

func (c *call) layer() model.Layer {
	l := model.Layer{Value: c.values[c.outputs[0]].export(), Op: c.op, Step: c.step, Work: c.work}
	for _, name := range c.outputs[1:] {
		if name != "" {
			l.Others = append(l.Others, c.values[name].export())
		}
	}
	for _, v := range c.activations() {
		l.Inputs = append(l.Inputs, v.name)
	}
	err := c.haveData()
	if c.build == nil {
		err = cmp.Or(c.noCase, fmt.Errorf("there is no case for %s", c.op))
	}
	if err != nil {
		l.NoCase = err.Error()
	} else {
		l.Case = c.newCase
	}
	return l
}

func (c *call) haveData() error {
	for _, v := range c.in {
		if v == nil || v.shape.Len() == 0 {
			continue
		}
		if v.constant && v.load == nil {
			return errors.New(v.why)
		}
		if err := v.element.check(v.name); err != nil {
			return err
		}
	}
	return nil
}
