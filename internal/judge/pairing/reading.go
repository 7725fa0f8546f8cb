package pairing

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// reading is one way to take a dumped tensor for one of the model's values.
type reading struct {
	tensor  *tensor
	value   *graph.Value
	shape   ops.Shape // in the model's layout
	layout  layout
	element dump.Element
	coding  coding
	scale   scale
	// misfit says that the shape is neither the model's nor what follows from the port's earlier tensors.
	misfit bool
	// cost says how far-fetched it is: about the logarithm of the odds against it, as are all costs.
	cost float64
}

// misfitCost is that of a wrong shape, before 1 is added for each axis that is wrong.
const misfitCost = 3

// readings lists the ways to take a tensor for a value that is expected in some shape.
func (s *search) readings(t *tensor, v *graph.Value, want ops.Shape, misfits bool) (all []reading) {
	for _, r := range s.types(t, v) {
		have := t.Shape
		if t.Raw {
			have = ops.Shape{t.Shape.Len() / r.element.Width}
		}
		if v.Err != nil { // Any shape will do.
			r.shape, r.cost = have, r.cost+1
			return []reading{r}
		}
		for i, layout := range layoutsOf(len(want), s.graph.Format) {
			r := r
			r.layout, r.shape = layout, want
			cost, fits := fit(have, layout.stored(want), t.Raw)
			if !fits && misfits {
				r.shape, cost = s.misshapen(have, want, layout, t.Raw)
				r.misfit = true
			}
			if fits || misfits && r.shape != nil {
				r.cost += cost + s.style.costOfLayout(len(want), layout, i)
				all = append(all, r)
			}
		}
	}
	return all
}

// fit allows a shape to lack or add axes of length 1, or to be a plain list.
func fit(have, want ops.Shape, raw bool) (cost float64, fits bool) {
	switch {
	case have.Len() != want.Len():
		return 0, false
	case raw || slices.Equal(have, want):
		return 0, true
	case slices.Equal(batched(have), want):
		return 0.2, true
	case len(have) != len(want) && slices.Equal(dims.Squeeze(have), dims.Squeeze(want)):
		return 0.6, true
	}
	return 1, len(have) == 1
}

// misshapen returns a wrong shape in the model's layout, or nil if it has not even the rank.
func (s *search) misshapen(have, want ops.Shape, layout layout, raw bool) (shape ops.Shape, cost float64) {
	switch {
	case raw:
		shape = resized(want, have.Len(), s.graph.Format)
	case len(have) == len(want):
		shape = layout.undone(have)
	case len(have) == len(want)-1:
		shape = layout.undone(batched(have))
	}
	cost = misfitCost
	for axis, length := range shape {
		if length != want[axis] {
			cost += 1 + math.Abs(math.Log(float64(length+1)/float64(want[axis]+1)))
		}
	}
	return shape, cost
}

// types lists the readings of a tensor's numbers, still without a shape.
func (s *search) types(t *tensor, v *graph.Value) (all []reading) {
	elements := []dump.Element{{DType: t.DType, Width: t.DType.Size(), Stored: t.Stored}}
	if t.Raw {
		elements = rawElements(v.DType, s.scales[v])
	}
	for i, e := range elements {
		if t.Raw && t.Shape.Len()%e.Width != 0 {
			continue
		}
		for _, c := range codings(e.DType, v.DType, s.scales[v], t.Raw) {
			r := reading{tensor: t, value: v, element: e, coding: c, scale: s.scales[v]}
			if i > 0 && !s.style.elements[e] {
				r.cost += 1.5 + float64(min(len(s.pairs), 3)) // Each pair without it makes it less likely.
			}
			if c != sameNumbers || e.DType.IsFloat() != v.DType.IsFloat() {
				r.cost++
			}
			// Floats with fractions are no codes, and whole ones most likely are.
			wholeOnly := c == sameNumbers && e.DType.IsFloat() && !v.DType.IsFloat()
			if !wholeOnly || !t.Raw && s.isWhole(t) {
				all = append(all, r)
			}
		}
	}
	return all
}

// rawElements lists what a raw file may hold, with the model's own type first.
func rawElements(dtype ops.DType, s scale) []dump.Element {
	elements := []dump.Element{dump.ElementOf(dtype)}
	var others []dump.Element
	if dtype.IsFloat() || s.step != 0 {
		others = append(others, dump.ElementOf(ops.Float32), dump.Float16, dump.BFloat16, dump.ElementOf(ops.Float64))
	}
	if s.step != 0 {
		others = append(others, dump.ElementOf(s.dtype))
	}
	if dtype == ops.Int64 {
		others = append(others, dump.ElementOf(ops.Int32))
	}
	return append(elements, slices.DeleteFunc(others, func(e dump.Element) bool { return e == elements[0] })...)
}

func codings(have, want ops.DType, s scale, raw bool) []coding {
	switch scaled := s.step != 0; {
	case scaled && have.IsFloat() && !want.IsFloat() && raw:
		return []coding{reals}
	case scaled && have.IsFloat() && !want.IsFloat():
		return []coding{sameNumbers, reals}
	case scaled && want.IsFloat() && have == s.dtype:
		return []coding{codes}
	case scaled && min(have, want) == ops.Int8 && max(have, want) == ops.Uint8:
		return []coding{otherSign}
	}
	return []coding{sameNumbers}
}

// numbers returns the elements of the file, in its order.
func (r reading) numbers(stored ops.AnyTensor) ops.AnyTensor {
	if r.tensor.Raw {
		return r.element.Decode(rawmem.Bytes(stored))
	}
	return stored
}

// sample leaves reals between the codes, which tells them from a quantizer's own output.
func (r reading) sample(stored ops.AnyTensor) sample {
	at, offsets := stored.Float, r.layout.offsets(r.shape)
	if r.tensor.Raw && r.element.Stored != "" { // Widening all would cost more than the whole search.
		at = func(i int) float64 { return r.element.Decode(rawmem.Bytes(stored)[2*i:][:2]).Float(0) }
	} else if r.tensor.Raw {
		at = r.numbers(stored).Float
	}
	return sampleOf(r.shape.Len(), func(offset int) float64 { return r.coding.apply(at(offsets(offset)), r.scale) })
}

// read returns the tensor in the model's layout, and in its type if the numbers allow that.
func (r reading) read(stored ops.AnyTensor) (t ops.AnyTensor, err error) {
	t = r.numbers(stored)
	if r.layout.moves(r.shape) {
		t = t.Reshape(r.layout.stored(r.shape), ops.Quantization{})
		if t, err = fast.Run(&ops.Transpose{Order: r.layout.order(len(r.shape))}, fast.Options{}, t); err != nil {
			return nil, err
		}
	}
	t = t.Reshape(r.shape, ops.Quantization{})
	if r.value.Err != nil {
		return t, nil
	}
	if r.coding != sameNumbers {
		return r.recode(t)
	}
	if converted, err := catalog.Convert(t, r.value.DType); err == nil {
		return converted, nil
	}
	return t, nil
}

// recode leaves a tensor with NaN as floats, since no code stands for that.
func (r reading) recode(t ops.AnyTensor) (ops.AnyTensor, error) {
	recoded, err := ops.New(ops.Spec{DType: r.value.DType, Shape: r.shape})
	if err != nil {
		return nil, err
	}
	for offset := range r.shape.Len() {
		x := r.coding.apply(t.Float(offset), r.scale)
		if math.IsNaN(x) {
			return t, nil
		}
		if r.coding == reals {
			x = math.RoundToEven(x)
		}
		recoded.SetFloat(offset, x)
	}
	return recoded, nil
}

// changes lists how the dumped tensor departs from the model's.
func (r reading) changes() (changes []string) {
	stored := r.layout.stored(r.shape)
	if r.layout != asInModel && (r.layout.moves(r.shape) || !r.tensor.Raw) {
		changes = append(changes, r.layout.String())
	}
	switch {
	case r.tensor.Raw && r.misfit:
		changes = append(changes, fmt.Sprintf("guessed to be %v", stored))
	case !r.tensor.Raw && slices.Equal(batched(r.tensor.Shape), stored):
		changes = append(changes, "no batch axis")
	}
	if r.value.Err == nil && r.element.String() != cmp.Or(r.value.Stored, r.value.DType.String()) {
		changes = append(changes, r.element.String())
	}
	if r.coding != sameNumbers {
		changes = append(changes, r.coding.String())
	}
	return changes
}
