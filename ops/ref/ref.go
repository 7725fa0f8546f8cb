// Package ref defines every operator of package ops by one plain function per
// output cell. It is slow, and meant to be read: the same function computes a
// cell, bounds its rounding error and explains it.
//
// [Run] computes a whole output. [Define] gives a [Definition], which computes one
// [Cell] with its error bound, or explains it in a [Trace].
//
// It takes only data and validation from ops. Sizes, padding, broadcasting and
// rounding are derived here again, so that a mistake in package fast cannot
// hide behind the same mistake here.
//
// Nothing here changes its arguments, and no output shares memory with an
// input. A bad operator or tensor, an integer division by zero and an 8-bit sum
// that overflows int32 are each an [*ops.ParamError]. The names and formulas in
// a [Trace] are for people to read, and their wording may change.
package ref

import (
	"errors"
	"fmt"

	"github.com/opexplorer/opexplorer/ops"
)

// Definition is an operator applied to its inputs, of which any output cell
// can be computed alone. It reads the operator and the tensors on every call,
// and may be used from several goroutines while they do not change.
//
// Softmax, Normalize, Gradient and a dynamic Conv or ConvTranspose remember what
// many cells share, such as a mean. Define them anew once an input has changed.
type Definition struct {
	output ops.Spec
	axes   []Axis
	terms  float64 // the most that a window gives one trace
	// cell computes the output at an index, and records how unless t is nil.
	cell func(at []int, t *Trace) (Cell, error)
	// adjoint leads back from the tensor of a name, if the operator has a gradient.
	adjoint func(name string) adjoint
	// live, unless it is nil, reports whether the output at an offset is computed at all.
	live func(offset int) bool
}

// mostTerms keeps a trace within some 200 MB.
const mostTerms = 1 << 20

// definitions has an entry from each operator's file.
var definitions = map[string]func(ops.Operator, []ops.AnyTensor) *Definition{}

func register[Op ops.Operator](define func(Op, []ops.AnyTensor) *Definition) {
	var op Op
	definitions[op.Name()] = func(op ops.Operator, inputs []ops.AnyTensor) *Definition {
		return define(op.(Op), inputs)
	}
}

// Define checks op against its inputs. It computes no cell yet.
func Define(op ops.Operator, inputs ...ops.AnyTensor) (*Definition, error) {
	if err := ops.Validate(op, inputs...); err != nil {
		return nil, err
	}
	return definitions[op.Name()](op, inputs), nil
}

// Run computes all of op's output.
func Run(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
	d, err := Define(op, inputs...)
	if err != nil {
		return nil, err
	}
	output, err := ops.New(d.output)
	if err != nil {
		return nil, err
	}
	at := make([]int, len(d.output.Shape))
	for offset := range d.output.Shape.Len() {
		cell, err := d.cell(at, nil)
		if err != nil {
			return nil, err
		}
		if d.output.DType.IsFloat() {
			output.SetFloat(offset, cell.Float)
		} else {
			output.SetInt(offset, cell.Int)
		}
		advance(at, d.output.Shape)
	}
	return output, nil
}

// advance moves an index to the next cell in row-major order.
func advance(at []int, shape ops.Shape) {
	for axis := len(at) - 1; axis >= 0; axis-- {
		at[axis]++
		if at[axis] < shape[axis] {
			return
		}
		at[axis] = 0
	}
}

// Output describes the result.
func (d *Definition) Output() ops.Spec { return d.output }

// Axes says how the output's lengths come about: for each spatial axis if the
// operator has a window, for every logical axis of a Pad, and otherwise for none.
func (d *Definition) Axes() []Axis { return append([]Axis(nil), d.axes...) }

// Cell computes the output at an index, given in the output's own axis order.
func (d *Definition) Cell(at ...int) (Cell, error) {
	if err := d.checkIndex(at); err != nil {
		return Cell{}, err
	}
	return d.cell(at, nil)
}

// Explain computes a cell as Cell does, and records every term and step. It
// refuses a cell of more than 2²⁰ terms, padding included.
func (d *Definition) Explain(at ...int) (*Trace, error) {
	if err := d.checkIndex(at); err != nil {
		return nil, err
	}
	if d.terms > mostTerms {
		return nil, fmt.Errorf("a cell has %.0f terms, and at most %d can be listed; "+
			"use a smaller window or fewer channels", d.terms, mostTerms)
	}
	t := &Trace{At: append([]int{}, at...)}
	cell, err := d.cell(at, t)
	if err != nil {
		return nil, err
	}
	t.Cell = cell
	return t, nil
}

func (d *Definition) checkIndex(at []int) error {
	if d == nil || d.cell == nil {
		return errors.New("the Definition is nil or empty; make one with Define")
	}
	shape := d.output.Shape
	if len(at) != len(shape) {
		return fmt.Errorf("index %v has %d entries, but the output %v has %d axes", at, len(at), shape, len(shape))
	}
	for axis, i := range at {
		if i < 0 || i >= shape[axis] {
			return fmt.Errorf("index %v is outside the output %v: axis %d runs from 0 to %d",
				at, shape, axis, shape[axis]-1)
		}
	}
	return nil
}
