package diagnose

import (
	"context"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// byChangeAndFit explains got by one change that removes most of the error, and by other values for the rest.
// So it is when a port pads otherwise, and has another epsilon in a BatchNorm that the model has folded in.
func (s *search) byChangeAndFit(ctx context.Context, families []family) []*variant {
	changed := s.closestChange(ctx, families)
	if changed == nil {
		return nil
	}
	rest := newSearch(ops.Case{Op: changed.Op, Inputs: changed.Inputs, Got: s.got}, changed.output(), s.Options)
	report, _, err := rest.judge(ctx, rest.origin)
	if err != nil || report.OK() {
		return nil
	}
	rest.chooseProbes(report)
	fits := rest.newFitter(ctx)
	found := rest.fitted(ctx, fits, "bias")
	if found == nil {
		found = rest.fitted(ctx, fits, "weights")
	}
	for _, v := range found {
		v.changes = slices.Concat(changed.changes, v.changes)
	}
	return found
}

// closestChange returns the single change that comes closest to got, or nil if each leaves much of the error.
// A fit costs too much to be tried after every one.
func (s *search) closestChange(ctx context.Context, families []family) (closest *variant) {
	const mostLeft = 1.0 / 16 // of the squared errors
	if !s.dtype.IsFloat() {
		return nil
	}
	least := mostLeft * s.squaredErrors(s.origin)
	for _, f := range families {
		s.vary(ctx, s.origin, f, func(v *variant) {
			if !v.isCase() || !slices.Equal(v.output().Shape, s.got.Spec().Shape) {
				return
			}
			if left := s.squaredErrors(v); left < least {
				closest, least = v, left
			}
		})
	}
	return closest
}
