package onnx

import (
	"slices"
	"sync"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func (r *reader) constantOf(t stored) *value {
	return &value{info: t.info, constant: true, peak: t.shape.Len(), load: r.loader(t)}
}

// finishConstant says how to compute a node whose inputs are all constant.
// Results are kept, since a value may be read along many paths.
func (c *call) finishConstant() {
	if c.out.load != nil {
		return
	}
	_, cellwise := elementwise[c.op]
	err := c.haveData()
	if c.fold == nil && (!cellwise || c.build == nil) {
		err = c.errorf("is a constant whose values are not computed")
		if c.out.shape == nil {
			err = c.noCase
		}
	}
	if err == nil {
		err = c.out.element.check(c.outputs[0])
	}
	if err != nil {
		c.out.why = err.Error()
		return
	}
	c.out.load = sync.OnceValues(c.evaluate)
}

// evaluate folds the node, or else runs its case.
func (c *call) evaluate() (ops.AnyTensor, error) {
	if c.fold != nil {
		in, err := c.data(nil)
		if err != nil {
			return nil, err
		}
		return c.fold(in)
	}
	built, err := c.newCase(nil)
	if err != nil {
		return nil, err
	}
	return ref.Run(built.Op, built.Inputs...)
}

// fill returns the output, with each element set by the function.
func (c *call) fill(set func(out ops.AnyTensor, offset int)) (ops.AnyTensor, error) {
	if err := c.options.Limits.CheckShape(c.out.shape); err != nil {
		return nil, c.errorf("is too large: %v", err)
	}
	out, err := ops.New(c.out.export().Spec)
	if err != nil {
		return nil, c.errorf("gives no usable output: %v", err)
	}
	for offset := range c.out.shape.Len() {
		set(out, offset)
	}
	return out, nil
}

// move copies one element, converting it as a Cast does.
func move(to ops.AnyTensor, i int, from ops.AnyTensor, j int) {
	if from.Spec().DType.IsFloat() {
		to.SetFloat(i, from.Float(j))
	} else {
		to.SetInt(i, from.Int(j))
	}
}

// rearrange folds a node whose output at each index is an element of its first input.
func (c *call) rearrange(source func(index []int) []int) {
	c.fold = func(in []ops.AnyTensor) (ops.AnyTensor, error) {
		return c.fill(func(out ops.AnyTensor, i int) {
			move(out, i, in[0], c.in[0].shape.Offset(source(c.out.shape.Index(i))...))
		})
	}
}

// keepOrder folds a node that changes only the shape or the type.
func (c *call) keepOrder() {
	c.fold = func(in []ops.AnyTensor) (ops.AnyTensor, error) {
		return c.fill(func(out ops.AnyTensor, i int) { move(out, i, in[0], i) })
	}
}

// literal makes the output a constant list.
func (c *call) literal(e element, n int, set func(ops.AnyTensor, int)) {
	c.out = value{info: info{element: e, shape: ops.Shape{n}}, constant: true}
	c.out.load = func() (ops.AnyTensor, error) { return c.fill(set) }
}

func (c *call) literalInts(list []int) {
	c.literal(int64Element, len(list), func(t ops.AnyTensor, i int) { t.SetInt(i, int64(list[i])) })
}

func constant(c *call) error {
	if len(c.attributes) != 1 {
		return c.errorf("has %d attributes; it needs one", len(c.attributes))
	}
	for name, a := range c.attributes {
		switch {
		case a.tensor != nil:
			c.out = *c.constantOf(*a.tensor)
		case a.floats != nil:
			c.literal(float32Element, len(a.floats), func(t ops.AnyTensor, i int) { t.SetFloat(i, a.floats[i]) })
		case a.ints != nil:
			c.literalInts(a.ints)
		default:
			return c.errorf("holds a %s, which is not read", name)
		}
		if (name == "value_int" || name == "value_float") && c.out.shape.Len() == 1 {
			c.out.shape = ops.Shape{}
		}
	}
	return nil
}

func constantOfShape(c *call) error {
	c.out.shape = append(ops.Shape{}, c.ints("", 0)...)
	if !isStatic(c.out.shape) {
		return c.errorf("has the unusable shape %v", c.out.shape)
	}
	var filler *value
	c.out.element = float32Element
	if t := c.attributes["value"].tensor; t != nil {
		filler, c.out.element = c.constantOf(*t), t.element
	}
	c.fold = func([]ops.AnyTensor) (ops.AnyTensor, error) {
		if filler == nil {
			return c.fill(func(ops.AnyTensor, int) {})
		}
		t, err := filler.load()
		if err != nil {
			return nil, err
		}
		return c.fill(func(out ops.AnyTensor, i int) { move(out, i, t, 0) })
	}
	return nil
}

// clampIndex counts a negative index from the end, and keeps it within lo to hi.
func clampIndex(index, length, lo, hi int) int {
	if index < 0 {
		index += length
	}
	return min(max(index, lo), hi)
}

func shapeOf(c *call) error {
	shape := c.in[0].shape
	rank := len(shape)
	start := clampIndex(c.integer("start", 0), rank, 0, rank)
	c.literalInts(slices.Clone(shape[start:clampIndex(c.integer("end", rank), rank, start, rank)]))
	return nil
}
