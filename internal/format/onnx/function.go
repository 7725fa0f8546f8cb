package onnx

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
)

const (
	mostInlined = 1 << 17 // the inputs, outputs and attributes of all inlined nodes
	mostNested  = 32
)

// frame is what a node has from the graph or the function that it stands in.
type frame struct {
	opset int
	open  []*function // those being inlined, outermost first
	// arguments and defaults are the attributes that references stand for.
	arguments, defaults map[string]attribute
}

// callFunction translates a function's body in place of its call, which stays one layer.
func (c *call) callFunction(f *function) []value {
	if slices.Contains(c.open, f) {
		c.fail("calls itself")
	} else if len(c.in) > len(f.inputs) {
		c.fail("has %d inputs, but its function takes %d", len(c.in), len(f.inputs))
	}
	return c.inline(f, frame{cmp.Or(f.opset, c.opset), c.open, c.attributes, f.defaults}, c.in)
}

// takeBranch translates an If whose condition is known beforehand, as one about shapes is.
func (c *call) takeBranch() []value {
	name := "else_branch"
	if c.number(c.input(0)) != 0 {
		name = "then_branch"
	}
	branch := at(c.attributes[name].graphs, 0)
	if branch == nil {
		c.fail("lacks its %s", name)
		return nil
	}
	given := scope{}
	for i, name := range c.inputs {
		given[name] = c.in[i]
	}
	var outer []value
	for _, name := range branch.inputs {
		outer = append(outer, given[name])
	}
	return c.inline(branch, c.frame, outer)
}

func (c *call) inline(f *function, inner frame, inputs []value) (results []value) {
	if len(c.open) == mostNested {
		c.fail("lies within %d functions; no more are followed", mostNested)
	}
	c.spend(len(f.inputs) + len(f.outputs))
	if c.err != nil {
		return nil
	}
	inner.open = append(slices.Clip(c.open), f)
	values := scope{"": nil}
	for i, name := range f.inputs {
		values[name] = at(inputs, i)
	}
	for _, n := range f.nodes {
		c.spend(len(n.inputs) + len(n.outputs) + len(n.attributes))
		for _, name := range n.inputs {
			if _, defined := values[name]; !defined {
				c.fail("has a body that reads %s before it is defined", words.Quote(name))
			}
		}
		if c.err != nil {
			return nil
		}
		for i, v := range c.translate(inner.bind(n), inner, values).results {
			values[n.outputs[i]] = v
		}
		values[""] = nil
	}
	for _, name := range f.outputs {
		results = append(results, c.leave(values[name]))
	}
	return results
}

func (c *call) spend(amount int) {
	c.inlined += amount
	if c.inlined > mostInlined {
		c.fail("makes the model's functions expand to more than %s operands", words.Count(mostInlined))
	}
}

// leave has the outermost call named in a reason that arose inside it.
func (c *call) leave(v value) value {
	if v == nil || v.Err == nil || len(c.open) > 0 {
		return v
	}
	if slices.ContainsFunc(c.in, func(input value) bool { return input != nil && errors.Is(v.Err, input.Err) }) {
		return v
	}
	return graph.Unknown(c.errorf("has a body in which %v", v.Err))
}

// bind returns a node with the call's attributes in place of the references to them.
func (f frame) bind(n *node) *node {
	bound := *n
	bound.attributes = maps.Clone(n.attributes)
	for name, a := range n.attributes {
		if a.reference == "" {
			continue
		}
		if given, ok := f.arguments[a.reference]; ok {
			bound.attributes[name] = given
		} else if otherwise, ok := f.defaults[a.reference]; ok {
			bound.attributes[name] = otherwise
		} else {
			delete(bound.attributes, name)
		}
	}
	return &bound
}
