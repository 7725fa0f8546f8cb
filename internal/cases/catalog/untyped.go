package catalog

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
)

// Untyped is numbers that came without a type, as from text or a picture. In a
// case they take the type that the other tensors call for, or else float32.
// Build, Complete, Replace, AsOutput and Convert all unwrap it.
type Untyped struct {
	ops.AnyTensor
	// Stencil marks a named kernel, which filters each channel by itself.
	Stencil bool
	Picture bool // the numbers are pixels
}

// unwrapped returns the plain tensor within an Untyped or an Unfilled.
func unwrapped(t ops.AnyTensor) ops.AnyTensor { return reshaped(t, t.Spec().Shape...) }

// Relabel is Reshape, except that an Untyped or an Unfilled tensor stays one.
func Relabel(t ops.AnyTensor, shape ops.Shape, q ops.Quantization) ops.AnyTensor {
	switch u := t.(type) {
	case Untyped:
		u.AnyTensor = u.Reshape(shape, q)
		return u
	case Unfilled:
		return Unfilled{u.Reshape(shape, q), u.untyped, u.fill}
	}
	return t.Reshape(shape, q)
}

// Convert returns t's values in another type, which must hold them all. The
// result shares t's data if that is its type.
func Convert(t ops.AnyTensor, dtype ops.DType) (ops.AnyTensor, error) {
	spec := t.Spec()
	spec.DType = dtype
	switch u, unfilled := t.(Unfilled); {
	case unfilled:
		return Unfilled{hollow(spec), false, u.fill}, nil
	case t.Spec().DType == dtype:
		return unwrapped(t), nil
	case isHollow(t):
		return hollow(spec), nil
	}
	if err := limit.CheckMemory(limit.Bytes(spec)); err != nil {
		return nil, fmt.Errorf("%v %w", spec, err)
	}
	converted, err := ops.New(spec)
	if err != nil {
		return nil, err
	}
	for offset := range spec.Shape.Len() {
		v := t.Float(offset)
		if !dtype.Holds(v) {
			var value any = v
			if !t.Spec().DType.IsFloat() {
				value = t.Int(offset)
			}
			return nil, fmt.Errorf("the value %v at %v does not fit %v", value, spec.Shape.Index(offset), dtype)
		}
		converted.SetFloat(offset, v)
	}
	return converted, nil
}

// firstThatHolds converts t to the first type that can hold it, or leaves its type.
func firstThatHolds(t ops.AnyTensor, dtypes ...ops.DType) ops.AnyTensor {
	for _, dtype := range dtypes {
		if converted, err := Convert(t, dtype); err == nil {
			return converted
		}
	}
	return unwrapped(t)
}

// floatFor returns float32, unless that would change a whole number of t or overflow.
func floatFor(t ops.AnyTensor) ops.DType {
	if t.Spec().DType.Size() < 4 || t.Spec().DType == ops.Float32 || isHollow(t) {
		return ops.Float32
	}
	if needsInt64(t) {
		return ops.Float64
	}
	for offset := range t.Spec().Shape.Len() {
		v := t.Float(offset)
		if !ops.Float32.Holds(v) || v == math.Trunc(v) && math.Abs(v) < 1<<53 && float64(float32(v)) != v {
			return ops.Float64
		}
	}
	return ops.Float32
}

// needsInt64 reports whether t has an integer of 2⁵³ or more, where float64 has gaps.
func needsInt64(t ops.AnyTensor) bool {
	wide, ok := unwrapped(t).(*ops.Tensor[int64])
	return ok && slices.ContainsFunc(wide.Data, func(v int64) bool { return v >= 1<<53 || v <= -1<<53 })
}

func anyNeedsInt64(tensors Tensors) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(tensors)), needsInt64)
}

func isUntyped(t ops.AnyTensor) bool {
	_, ok := t.(Untyped)
	u, _ := t.(Unfilled)
	return ok || u.untyped
}

func hasQuantization(t ops.AnyTensor) bool {
	q := t.Spec().Quantization
	return len(q.Scale)+len(q.ZeroPoint) > 0
}

// commonType returns the type that a user's operands call for: the widest
// float among them, or else int64 if only that holds them, or else the first
// integer type, or else a float.
func commonType(r recipe, operands Tensors, asFloats bool) ops.DType {
	var floats, integers, guesses []ops.DType
	for _, name := range slices.Sorted(maps.Keys(operands)) {
		switch t := operands[name]; {
		case isUntyped(t) && hasQuantization(t):
			integers = append(integers, ops.Uint8)
		case isUntyped(t) || asFloats && !t.Spec().DType.IsFloat():
			guesses = append(guesses, floatFor(t))
		case t.Spec().DType.IsFloat():
			floats = append(floats, t.Spec().DType)
		case r.role(name) != Bias:
			integers = append(integers, t.Spec().DType)
		}
	}
	if len(floats) > 0 {
		return slices.Max(floats)
	}
	if !asFloats && anyNeedsInt64(operands) {
		return ops.Int64
	}
	if len(integers) > 0 && !asFloats {
		return integers[0]
	}
	return slices.Max(append(guesses, ops.Float32))
}

// unify gives a user's tensors types that work together. Typed codes of 8 bits
// and bools are never taken for floats, unless asFloats is set and every other
// tensor is untyped: for those the operator must refuse a mix.
func unify(r recipe, given Tensors, asFloats bool) Tensors {
	tensors, operands := maps.Clone(given), Tensors{}
	for name, t := range given {
		switch role := r.role(name); {
		case role != Mask && role != Index:
			operands[name] = t
		case isUntyped(t) && role == Mask:
			tensors[name] = firstThatHolds(t, ops.Uint8, ops.Float32)
		case isUntyped(t):
			tensors[name] = firstThatHolds(t, ops.Int64)
		}
	}
	dtype := commonType(r, operands, asFloats)
	long := dtype == ops.Int64 && anyNeedsInt64(operands)
	sums := ops.Int32 // of integers
	if dtype == ops.Int64 {
		sums = dtype
	}
	for name, t := range operands {
		own := t.Spec().DType
		switch {
		case dtype.IsFloat() && (isUntyped(t) || !hasQuantization(t) && (own.Size() > 1 || asFloats)):
			tensors[name] = firstThatHolds(t, dtype)
		case r.role(name) == Bias && (isUntyped(t) || !own.IsFloat()):
			tensors[name] = firstThatHolds(t, sums)
		case isUntyped(t) || long && !hasQuantization(t):
			tensors[name] = firstThatHolds(t, dtype, ops.Int8, ops.Uint8, ops.Float32)
		}
	}
	return tensors
}

// mayBecomeFloats reports whether the tensors are plain numbers, not 8-bit codes.
// Those count as numbers beside untyped ones, or beside wider integers.
func mayBecomeFloats(r recipe, tensors Tensors) bool {
	typed, narrow, wide, floats := 0, false, false, false
	for name, t := range tensors {
		if hasQuantization(t) {
			return false
		}
		if isUntyped(t) || r.role(name) == Mask || r.role(name) == Index {
			continue
		}
		typed++
		switch dtype := t.Spec().DType; {
		case dtype.IsFloat():
			floats = true
		case dtype.Size() == 1:
			narrow = true
		case r.role(name) != Bias: // Codes have an int32 bias.
			wide = true
		}
	}
	return !narrow || wide && !floats || typed == 1 && len(tensors) > 1
}

// prepared returns a user's tensors as a recipe assembles them: in types that
// work together, and with a named kernel spread over the channels.
func prepared(r recipe, given Tensors, asFloats bool) Tensors {
	tensors := unify(r, given, asFloats)
	spreader, spreads := forwardOf(r).(interface {
		spread(stencil ops.AnyTensor) ops.AnyTensor
	})
	for name, t := range given {
		if u, _ := t.(Untyped); spreads && r.role(name) == Weights && u.Stencil && len(u.Spec().Shape) == 2 {
			tensors[name] = spreader.spread(tensors[name])
		}
	}
	return tensors
}

// fitted prepares a user's tensors for an attempt at a case. If that refuses
// their integer types, it tries them as floats.
func fitted(r recipe, given Tensors, attempt func(Tensors) (ops.Case, error)) (ops.Case, error) {
	c, err := attempt(prepared(r, given, false))
	if err != nil && mayBecomeFloats(r, given) {
		if floats, floatErr := attempt(prepared(r, given, true)); floatErr == nil {
			return floats, nil
		}
	}
	return c, err
}

// build assembles and checks a case of a user's tensors.
func build(r recipe, given Tensors) (ops.Case, error) {
	return fitted(r, given, func(tensors Tensors) (c ops.Case, err error) {
		c.Op, c.Inputs = r.assemble(tensors)
		return c, ops.Validate(c.Op, c.Inputs...)
	})
}

// diagonal returns a kernel in which the i-th filter of a group applies the
// stencil to the group's i-th channel, and nothing to the others.
func diagonal(stencil ops.AnyTensor, form Form) ops.AnyTensor {
	const most = 1 << 26 // Past this the plain stencil is left to be refused.
	if form.Shape.Len() > most {
		return stencil
	}
	if isHollow(stencil) {
		return hollow(form.Spec)
	}
	kernel, _ := ops.New(form.Spec)
	for _, i := range fill.Cells(form.Shape) {
		v := float64(form.Spec.Quantization.ZeroPointOf(0))
		if i[0]%form.Shape[1] == i[1] {
			v = stencil.Float(i[2]*form.Shape[3] + i[3])
		}
		kernel.SetFloat(form.Offset(i...), v)
	}
	return kernel
}
