package onnx

import (
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

func (r *reader) constantOf(t stored) value {
	err := t.element.check(t.name)
	if err == nil && !isShape(t.shape) {
		err = refusal{fmt.Errorf("the tensor %q has more than %d axes, or too many elements", t.name, maxRank)}
	}
	if err != nil {
		return r.unreadConstant(t.name, err)
	}
	return r.typed(graph.Constant(t.name, t.spec(), r.loader(t)), t.element)
}

// isShape is isStatic for a tensor that may be empty.
func isShape(shape ops.Shape) bool {
	filled := ops.Shape{}
	for _, length := range shape {
		if length == 0 {
			length = 1
		}
		filled = append(filled, length)
	}
	return isStatic(filled)
}

// generated returns a constant whose elements a function sets, when they are asked for.
func (c *call) generated(dtype ops.DType, shape ops.Shape, set func(ops.AnyTensor)) value {
	if !isShape(shape) {
		return c.fail("would have the unusable shape %v", shape)
	}
	spec, limits := ops.Spec{DType: dtype, Shape: shape}, c.options.Limits
	return graph.Constant("", spec, func() (ops.AnyTensor, error) {
		if err := limits.CheckShape(shape); err != nil {
			return nil, err
		}
		t, err := ops.New(spec)
		if err == nil {
			set(t)
		}
		return t, err
	})
}

// filled returns a constant that repeats one number.
func (c *call) filled(shape ops.Shape, number value) value {
	element := c.settings(number)
	if element == nil || number.Shape.Len() != 1 {
		return c.fail("has a value of shape %v; it must be one number", number.Shape)
	}
	return c.generated(number.DType, shape, func(t ops.AnyTensor) {
		memory := rawmem.Bytes(t)
		for done := copy(memory, rawmem.Bytes(element)); done < len(memory); done *= 2 {
			copy(memory[done:], memory[:done])
		}
	})
}

// sequence returns n integers.
func (c *call) sequence(n int, item func(i int) int) value {
	return c.generated(ops.Int64, ops.Shape{n}, func(t ops.AnyTensor) {
		for i := range n {
			t.SetInt(i, int64(item(i)))
		}
	})
}

func (c *call) list(numbers []int) value {
	return c.sequence(len(numbers), func(i int) int { return numbers[i] })
}

// tensor returns the attribute "value", or nil.
func (c *call) tensor() value {
	a, _ := c.attribute("value", holdsTensor)
	if a.tensor == nil {
		return nil
	}
	t := *a.tensor
	t.name, c.element = c.outputs[0], t.element
	v := c.constantOf(t)
	v.Name = ""
	return v
}

func constant(c *call) value {
	switch {
	case len(c.attributes) != 1:
		return c.fail("has %d attributes; it needs one", len(c.attributes))
	case c.has("value_int"):
		return view(c.list([]int{c.integer("value_int", 0)}))
	case c.has("value_ints"):
		return c.list(c.integers("value_ints"))
	case c.has("value_float"):
		return graph.Scalar(ops.Float32, c.float("value_float", 0))
	case c.has("value_floats"):
		numbers := c.floats("value_floats", 0)
		return c.generated(ops.Float32, ops.Shape{len(numbers)}, func(t ops.AnyTensor) {
			for i, number := range numbers {
				t.SetFloat(i, number)
			}
		})
	}
	if v := c.tensor(); v != nil {
		return v
	}
	return c.fail("holds strings or a sparse tensor, which are not read")
}

func constantOfShape(c *call) value {
	number := c.tensor()
	if number == nil {
		number = graph.Scalar(ops.Float32, 0)
	}
	return c.filled(append(ops.Shape{}, c.intsOf(c.in[0])...), number)
}

// rangeOf counts from a start, by a step, until before a limit.
func rangeOf(c *call) value {
	start, limit, step := c.number(c.in[0]), c.number(c.input(1)), c.number(c.input(2))
	count, dtype := max(math.Ceil((limit-start)/step), 0), c.in[0].DType
	if step == 0 || !(count <= math.MaxInt32) {
		return c.fail("cannot count from %v to %v by %v", start, limit, step)
	}
	return c.generated(dtype, ops.Shape{int(count)}, func(t ops.AnyTensor) {
		for i := range int(count) {
			t.SetFloat(i, start+float64(i)*step)
		}
	})
}

// clampIndex counts a negative index from the end, and keeps it within lo to hi.
func clampIndex(index, length, lo, hi int) int {
	if index < 0 {
		index += length
	}
	return min(max(index, lo), hi)
}

func shapeOf(c *call) value {
	shape := c.in[0].Shape
	rank := len(shape)
	start := clampIndex(c.integer("start", 0), rank, 0, rank)
	return c.list(slices.Clone(shape[start:clampIndex(c.integer("end", rank), rank, start, rank)]))
}

func sizeOf(c *call) value { return graph.Scalar(ops.Int64, float64(c.in[0].Shape.Len())) }
