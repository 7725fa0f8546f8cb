package explain

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// mostReadings is the outputs and terms that are traced back at once, in a fraction of a second.
const mostReadings = 1 << 18

// Readers leads back from the cells of a case's tensors to the outputs that read them, for any operator.
type Readers struct {
	// Among are the outputs that were traced: all, or of a large case one plane. It is nil if even that is too large.
	Among Slab

	subject *Subject
	outputs map[element][]int // offsets, in ascending order
}

// element is a cell of the tensor that has a name, by its offset.
type element struct {
	name   string
	offset int
}

// Readers traces every output, or if they are too many those in the plane of one. It runs the operator.
func (s *Subject) Readers(at []int) *Readers {
	r := &Readers{subject: s, outputs: map[element][]int{}, Among: s.traceable(at)}
	shape := s.Result.Shape
	if r.Among == nil {
		return r
	}
	factors, _ := s.Factors()
	first := shape.Offset(r.Among.first()...)
	for i := range r.Among.Len(shape) {
		output := s.Result.Offset(shape.Index(first + i)...)
		trace, err := s.Definition.Explain(s.Result.Spec.Shape.Index(output)...)
		if err != nil {
			r.Among = nil
			return r
		}
		for _, term := range trace.Terms {
			if term.Source != nil {
				r.add(s.Input(term.Input), term.Source, output)
			}
			if term.Weight != nil {
				r.add(factors, term.Weight, output)
			}
		}
	}
	return r
}

// traceable returns all outputs, or the plane of one, or nil.
func (s *Subject) traceable(at []int) Slab {
	shape := s.Result.Shape
	trace, err := s.Definition.Explain(s.Result.Stored(at)...)
	if err != nil {
		return nil
	}
	each := 1 + float64(len(trace.Terms))
	for _, outputs := range []Slab{everyOf(shape), append(leading(at), everyOf(shape[len(leading(at)):])...)} {
		if each*float64(outputs.Len(shape)) <= mostReadings {
			return outputs
		}
	}
	return nil
}

func everyOf(shape ops.Shape) Slab { return append(Slab{}, slices.Repeat(Slab{Every}, len(shape))...) }

// first returns the slab's first index.
func (s Slab) first() []int {
	index := make([]int, len(s))
	for axis, i := range s {
		index[axis] = max(i, 0)
	}
	return index
}

func (r *Readers) add(t Tensor, at []int, output int) {
	e := element{t.Name, t.Spec.Shape.Offset(at...)}
	if earlier := r.outputs[e]; len(earlier) == 0 || earlier[len(earlier)-1] != output {
		r.outputs[e] = append(earlier, output)
	}
}

// Serves reports whether tracing again, for a subject and one of its outputs, would give the same.
func (r *Readers) Serves(s *Subject, at []int) bool {
	return r != nil && r.subject == s && (r.Among == nil || r.Among.Holds(at))
}

// IsPartial reports whether some outputs were not traced.
func (r *Readers) IsPartial() bool {
	shape := r.subject.Result.Shape
	return r.Among == nil || r.Among.Len(shape) < shape.Len()
}

// Of returns the offsets of the outputs that read a tensor at a logical index.
func (r *Readers) Of(t Tensor, index []int) []int {
	return r.outputs[element{t.Name, t.Offset(index...)}]
}
