package onnx

import (
	"cmp"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
)

const (
	mostInlined = 1 << 18 // the inputs, outputs and attributes of all inlined nodes
	mostNested  = 64
)

// inlining accounts for the calls of functions.
type inlining struct {
	inlined int
	open    []*function // those being inlined, outermost first
}

// inline translates a function's body in place of its call, which stays one layer.
func (c *call) inline(f *function) (results []value) {
	switch {
	case slices.Contains(c.open, f):
		c.fail("calls itself")
	case len(c.open) == mostNested:
		c.fail("is called from within %d other functions; no more are followed", mostNested)
	case len(c.in) > len(f.inputs):
		c.fail("has %d inputs, but its function takes %d", len(c.in), len(f.inputs))
	}
	if c.spend(len(f.inputs) + len(f.outputs)); c.err != nil {
		return nil
	}
	c.open = append(c.open, f)
	defer func() { c.open = c.open[:len(c.open)-1] }()
	values := scope{"": nil}
	for i, name := range f.inputs {
		values[name] = c.optional(i)
	}
	for _, n := range f.nodes {
		c.spend(len(n.inputs) + len(n.outputs) + len(n.attributes))
		for _, name := range n.inputs {
			if _, defined := values[name]; !defined {
				c.fail("has a function that reads %s before it is defined", words.Quote(name))
			}
		}
		if c.err != nil {
			return nil
		}
		for i, v := range c.translate(c.bind(f, n), cmp.Or(f.opset, c.opset), values).results {
			values[n.outputs[i]] = v
		}
		values[""] = nil
	}
	for i, name := range f.outputs {
		v := values[name]
		if v != nil && v.Err != nil && len(c.open) == 1 && i < len(c.outputs) && !c.causedByInput(v.Err) {
			v = graph.Unknown(c.errorf("calls a function in which %v", v.Err))
		}
		results = append(results, v)
	}
	return results
}

func (c *call) spend(amount int) {
	c.inlined += amount
	if c.inlined > mostInlined {
		c.fail("makes the model's functions expand to more than %s operands", words.Count(mostInlined))
	}
}

func (c *call) causedByInput(err error) bool {
	return slices.ContainsFunc(c.in, func(v value) bool { return v != nil && v.Err != nil && v.Err.Error() == err.Error() })
}

// bind returns a node of a function's body with the call's attributes in place of the references to them.
func (c *call) bind(f *function, n *node) *node {
	bound := *n
	bound.attributes = maps.Clone(n.attributes)
	for name, a := range n.attributes {
		if a.reference == "" {
			continue
		}
		if given, ok := c.attributes[a.reference]; ok {
			bound.attributes[name] = given
		} else if otherwise, ok := f.defaults[a.reference]; ok {
			bound.attributes[name] = otherwise
		} else {
			delete(bound.attributes, name)
		}
	}
	return &bound
}
