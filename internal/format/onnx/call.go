package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// rule translates a node, and returns its first output. It finds that the node has a first input, unless
// it is a Constant, and that every input is known. A setting that cannot be read counts as left out, and
// spoils the result afterwards.
type rule func(*call) value

// call is one node with its inputs.
type call struct {
	*reader
	*node
	frame
	in []value // nil where left out

	asked   []string // the attributes that the rule has looked for
	err     error    // the first reason why there is no translation
	others  []value  // the outputs after the first
	results []value  // one for each output, in the end
	// element is the first output's type in the file, if the rule knows better than the inputs.
	element element
	// pointwise describes the output of an opaque node that works cell by cell.
	pointwise *info
}

// refusal says why a node has no translation, and names it.
type refusal struct{ error }

func (r *reader) translate(n *node, around frame, values scope) *call {
	c := &call{reader: r, node: n, frame: around}
	for _, name := range n.inputs {
		c.in = append(c.in, values[name])
	}
	results := c.run()
	for i := range n.outputs {
		v := at(results, i)
		switch {
		case c.err != nil:
			v = graph.Unknown(c.err)
		case v == nil:
			v = graph.Unknown(c.errorf("has the output %s, which is not computed", words.Quote(n.outputs[i])))
		case v.Err != nil:
			v = graph.Unknown(c.named(v.Err))
		}
		c.results = append(c.results, v)
	}
	return c
}

func (c *call) run() []value {
	rule := ruleOf(c.domain, c.op)
	if f := c.functions[c.function()]; f != nil && (rule == nil || !isStandard(c.domain)) {
		return c.callFunction(f)
	}
	if c.op == "If" && isStandard(c.domain) {
		return c.takeBranch()
	}
	if rule == nil {
		c.err = refusal{fmt.Errorf("the operator %s of %q is not known", words.Plain(c.op), c.outputs[0])}
		return nil
	}
	c.checkInputs()
	if c.err != nil {
		return nil
	}
	results := append([]value{rule(c)}, c.others...)
	if results[0].Err == nil {
		c.checkAttributes()
	}
	for i, v := range results {
		if v != nil && !slices.Contains(c.in, v) {
			c.typed(v, c.elementOf(i, v))
		}
	}
	return results
}

func (c *call) checkInputs() {
	if c.optional(0) == nil && c.op != "Constant" {
		c.fail("has no input")
	}
	for _, v := range c.in {
		switch {
		case v == nil || c.err != nil:
		case v.Err != nil:
			c.err = v.Err
		case c.widened[v].isNarrowInteger() && !slices.Contains(takeNarrowIntegers, c.op):
			c.fail("reads %s, whose type %v is read only as codes", v.Label(), c.widened[v])
		}
	}
}

// checkAttributes keeps a setting under a name that is not read from passing for its default.
func (c *call) checkAttributes() {
	c.ignore("consumed_inputs") // a hint on memory in the first operator sets
	for _, name := range slices.Sorted(maps.Keys(c.attributes)) {
		if !slices.Contains(c.asked, name) {
			c.fail("has the attribute %s, which is not known", words.Quote(name))
		}
	}
}

// elementOf returns the type in the file of the i-th result, or 0. Floats keep that of the first float input.
func (c *call) elementOf(i int, result value) element {
	if i == 0 && c.element != 0 {
		return c.element
	}
	for _, v := range c.in {
		if v != nil && v.DType == ops.Float32 && result.DType == ops.Float32 {
			return c.widened[v]
		}
	}
	return 0
}

func (c *call) errorf(format string, args ...any) error {
	return refusal{fmt.Errorf("%s %q %s", words.Plain(c.op), c.outputs[0], fmt.Sprintf(format, args...))}
}

// named puts the node's name before an operator's complaint. The cause of an earlier node stays as it is.
func (c *call) named(err error) error {
	if _, ok := errors.AsType[*ops.ParamError](err); ok {
		return c.errorf("is refused by %v", err)
	}
	return err
}

// fail spoils all of the node's outputs, and returns an unknown value.
func (c *call) fail(format string, args ...any) value {
	if c.err == nil {
		c.err = c.errorf(format, args...)
	}
	return graph.Unknown(c.err)
}

// at returns list[i], or the zero value past the end.
func at[T any](list []T, i int) (item T) {
	if i < len(list) {
		item = list[i]
	}
	return item
}

// optional returns the i-th input, or nil.
func (c *call) optional(i int) value { return at(c.in, i) }

// input returns the i-th input, which is unknown if it is left out.
func (c *call) input(i int) value {
	if v := c.optional(i); v != nil {
		return v
	}
	return c.fail("lacks its input number %d", i+1)
}

// operands returns all inputs, of which none may be left out.
func (c *call) operands() (values []value) {
	for i := range c.in {
		values = append(values, c.input(i))
	}
	return values
}

// ignore accepts attributes that change no value.
func (c *call) ignore(names ...string) { c.asked = append(c.asked, names...) }

func (c *call) has(name string) bool {
	_, given := c.attributes[name]
	return given
}

// need checks that a setting without a default is given, as an attribute or else as the i-th input.
// Input 0 stands for a setting that is never an input.
func (c *call) need(name string, i int) {
	if !c.has(name) && (i == 0 || c.optional(i) == nil) {
		c.fail("lacks its %s, for which there is no default", name)
	}
}

// attribute returns one that holds data of a kind. One without any is a zero that its writer left out.
func (c *call) attribute(name, kind string) (a attribute, given bool) {
	c.asked = append(c.asked, name)
	a, given = c.attributes[name]
	if cmp.Or(a.kind(), kind) != kind {
		c.fail("has the attribute %q of the wrong type; it must hold %s", name, kind)
		return attribute{}, false
	}
	return a, given
}

func (c *call) integers(name string) []int {
	a, _ := c.attribute(name, holdsIntegers)
	return a.ints
}

func (c *call) integer(name string, otherwise int) int {
	if a, given := c.attribute(name, holdsIntegers); given {
		return at(a.ints, 0)
	}
	return otherwise
}

func (c *call) flag(name string) bool { return c.integer(name, 0) != 0 }

func (c *call) float(name string, otherwise float64) float64 {
	if a, given := c.attribute(name, holdsFloats); given {
		return at(a.floats, 0)
	}
	return otherwise
}

func (c *call) text(name, otherwise string) string {
	a, _ := c.attribute(name, holdsText)
	return cmp.Or(a.text, otherwise)
}

// choose returns the meaning of an attribute that is one of some words.
func choose[T any](c *call, name, otherwise string, meanings map[string]T) T {
	word := c.text(name, otherwise)
	meaning, ok := meanings[word]
	if !ok {
		c.fail("has the %s %s; those that are read are %v", name, words.Quote(word), slices.Sorted(maps.Keys(meanings)))
	}
	return meaning
}

// ints returns a setting that was an attribute in older operator sets, and is the i-th input in newer ones.
func (c *call) ints(name string, i int) []int {
	if a, given := c.attribute(name, holdsIntegers); given {
		return a.ints
	}
	return c.intsOf(c.optional(i))
}

// floats is ints for floats.
func (c *call) floats(name string, i int) []float64 {
	if a, given := c.attribute(name, holdsFloats); given {
		return a.floats
	}
	return c.floatsOf(c.optional(i))
}

// resolve counts negative axes from the end. If one is wrong it returns none.
func (c *call) resolve(rank int, axes ...int) (resolved []int) {
	for _, axis := range axes {
		if axis < -rank || axis >= rank || slices.Contains(resolved, dims.Resolve(axis, rank)) {
			c.fail("has the axes %v; each must be a different one of %d", axes, rank)
			return nil
		}
		resolved = append(resolved, dims.Resolve(axis, rank))
	}
	return resolved
}

// axis returns the attribute of that name as an axis of x. It is 0 if the call has failed.
func (c *call) axis(x value, otherwise int) int {
	return at(c.resolve(len(x.Shape), c.integer("axis", otherwise)), 0)
}

// axesOrAll resolves some axes of the first input. None stands for all.
func (c *call) axesOrAll(axes []int) []int {
	if len(axes) == 0 {
		return dims.Span(0, len(c.in[0].Shape))
	}
	return c.resolve(len(c.in[0].Shape), axes...)
}
