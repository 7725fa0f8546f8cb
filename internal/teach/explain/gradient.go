package explain

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Named returns the given tensor of a name.
func (s *Subject) Named(name string) (t Tensor, ok bool) {
	i := slices.IndexFunc(s.Given, func(t Tensor) bool { return t.Name == name })
	if i < 0 {
		return t, false
	}
	return s.Given[i], true
}

// Forward opens the case of which this one is the gradient.
func (s *Subject) Forward() (*Subject, error) { return Open(catalog.Forward(s.Case), s.notation) }

// Write spells a term of a gradient.
func (s *Subject) Write(term *ref.Term, link int) Line {
	c := Cell{Trace: &ref.Trace{}, subject: s}
	return c.write(Term{Term: term, Link: link})
}

// ResultName is "output", or for a gradient its tensor's name, as in "∂kernel".
func (s *Subject) ResultName() string {
	if op, ok := s.Case.Op.(*ops.Gradient); ok {
		return "∂" + op.Input
	}
	return "output"
}

// partners lists the tensors that may multiply one. A case has at most one of them.
var partners = map[string][]string{
	"input": {"kernel"}, "kernel": {"input", "a"}, "a": {"b", "kernel"}, "b": {"a"}, "c": {"d"}, "d": {"c"},
}

// partner returns the tensor whose cells may be the slopes of a gradient.
func (s *Subject) partner(op *ops.Gradient) (t Tensor, ok bool) {
	for _, name := range partners[op.Input] {
		if t, ok := s.Named(name); ok {
			return t, true
		}
	}
	return t, false
}
