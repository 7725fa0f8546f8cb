package ops

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/sealed"
)

// Operator is a pointer to one of this package's operator structs. A struct
// that embeds one is refused with an error.
type Operator interface {
	// Name returns the operator's name in case files and commands.
	Name() string
	// Output checks the operator against inputs of the given kinds and
	// describes its result. The error is a [*ParamError].
	Output(inputs ...Spec) (Spec, error)

	// inputNames lists the most inputs that the operator takes.
	inputNames() []string
}

// Case is an operator with its inputs: the unit that the explorer edits, the
// verifier shrinks and a case file holds.
type Case struct {
	Name, Note string
	Op         Operator
	Inputs     []AnyTensor
	Expect     AnyTensor // the right output; may be nil
	Got        AnyTensor // somebody else's output; may be nil
}

// ParamError reports a parameter or tensor that an operator cannot take.
type ParamError struct {
	Op     string // the operator's name
	Field  string // the parameter or input, named as in case files
	Reason string // the value and the rule that it breaks
}

// Error returns the three fields as one sentence.
func (e *ParamError) Error() string { return e.Op + ": " + e.Field + " " + e.Reason }

// Specs returns the Spec of each tensor. For nil, or a struct that embeds a
// tensor, it gives a Spec that every operator refuses.
func Specs(tensors ...AnyTensor) []Spec {
	specs := make([]Spec, len(tensors))
	for i, t := range tensors {
		specs[i] = Spec{DType: noTensor}
		if sealed.Check(t) == nil {
			specs[i] = t.Spec()
		}
	}
	return specs
}

// Validate reports whether op can run on the inputs. The error is a [*ParamError].
func Validate(op Operator, inputs ...AnyTensor) error {
	if err := sealed.Check(op); errors.Is(err, sealed.ErrNil) {
		return errNilOperator()
	} else if err != nil {
		return &ParamError{Op: "ops", Field: "op", Reason: err.Error()}
	}
	if gradient, ok := op.(*Gradient); ok {
		return gradient.validate(inputs)
	}
	c, names := checker{op: op}, op.inputNames()
	c.count(len(inputs), 0)
	for i, t := range inputs {
		if c.ok() {
			c.tensor(names[i], t)
		}
	}
	if !c.ok() {
		return c.err
	}
	_, err := op.Output(Specs(inputs...)...)
	return err
}

func errNilOperator() error { return &ParamError{Op: "ops", Field: "op", Reason: "is nil"} }

// checker keeps the first rule that an operator breaks.
type checker struct {
	op  Operator
	err error
}

func (c *checker) ok() bool { return c.err == nil }

func (c *checker) fail(field, format string, args ...any) {
	if c.ok() {
		c.err = &ParamError{Op: c.op.Name(), Field: field, Reason: fmt.Sprintf(format, args...)}
	}
}

func (c *checker) count(given, least int) {
	names := c.op.inputNames()
	if given < least {
		c.fail(names[given], "%v", errMissing)
	} else if given > len(names) {
		c.fail("inputs", "number %d, but it takes only %s", given, strings.Join(names, ", "))
	}
}

// inputs checks that there are enough specs, and that each is well formed.
func (c *checker) inputs(specs []Spec, least int) bool {
	c.count(len(specs), least)
	for i, spec := range specs {
		if err := spec.check(); err != nil && c.ok() {
			c.fail(c.op.inputNames()[i], "%v", err)
		}
	}
	return c.ok()
}

func (c *checker) tensor(field string, t AnyTensor) bool {
	if err := sealed.Check(t); err != nil {
		c.fail(field, "%v", err)
	} else if err := t.Check(); err != nil {
		c.fail(field, "%v", err)
	}
	return c.ok()
}

func (c *checker) enum(field string, value uint8, names []string) {
	if int(value) >= len(names) {
		c.fail(field, "%d is not one of %s", value, strings.Join(names, ", "))
	}
}

// axis returns an axis of a shape as counted from 0. A negative one counts from the end.
func (c *checker) axis(field string, axis int, shape Shape) int {
	switch rank := len(shape); {
	case rank == 0:
		c.fail(c.op.inputNames()[0], "is a scalar; it needs an axis")
	case axis < -rank || axis >= rank:
		c.fail(field, "%d must be from %d to %d, for an input of shape %v", axis, -rank, rank-1, shape)
	default:
		return (axis + rank) % rank
	}
	return 0
}

// axes is axis for a list, in which none may stand twice.
func (c *checker) axes(field string, axes []int, shape Shape) (resolved []int) {
	for _, axis := range axes {
		axis = c.axis(field, axis, shape)
		if slices.Contains(resolved, axis) {
			c.fail(field, "%v names axis %d twice", axes, axis)
		}
		resolved = append(resolved, axis)
	}
	return resolved
}

// entries checks that a list is empty, or has an entry for each of some axes.
func (c *checker) entries(field string, given, axes int) {
	if given != 0 && given != axes {
		c.fail(field, "has %d entries; it needs %d, one for each axis", given, axes)
	}
}

// pointer is a pointer to an operator struct.
type pointer interface {
	comparable
	Operator
}

// checkedOutput is the Output of an operator that takes at least some inputs. It calls size only if they are
// well formed, and what size returns counts only if it has told c of no broken rule.
func checkedOutput[Op pointer](op Op, inputs []Spec, least int, size func(c *checker) Spec) (Spec, error) {
	var none Op
	if op == none {
		return Spec{}, errNilOperator()
	}
	c := checker{op: op}
	if !c.inputs(inputs, least) {
		return Spec{}, c.err
	}
	return c.result(size(&c))
}

// unaryOutput is checkedOutput for one input.
func unaryOutput[Op pointer](op Op, inputs []Spec, size func(c *checker, x Spec) Spec) (Spec, error) {
	return checkedOutput(op, inputs, 1, func(c *checker) Spec { return size(c, inputs[0]) })
}

// result returns the output's spec, or the first broken rule.
func (c *checker) result(output Spec) (Spec, error) {
	if err := output.check(); err != nil {
		c.fail("output", "%v", err)
	}
	if !c.ok() {
		return Spec{}, c.err
	}
	return output, nil
}
