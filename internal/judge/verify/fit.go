package verify

import (
	"context"
	"errors"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// mostFitLosses is how often a Kernel may crash or hang before it is asked no more about what it takes.
const mostFitLosses = 3

// Fit is options under which a Kernel takes most cases of some operators.
type Fit struct {
	Ops []string
	Set []string // with those of the run that still matter
}

// NearlyAllDeclined reports whether four cases in five were declined, or more.
// The rest are then too few to reach the long axes.
func (s Stats) NearlyAllDeclined() bool { return s.Declined > 0 && s.Declined >= 4*s.Cases }

// Fits asks the Kernel about small cases, within the run's own options, to find
// out which it takes. Operators that need the same settings share a Fit.
func (v *Verifier) Fits(ctx context.Context) (fits []Fit) {
	losses := 0
	ask := func(c ops.Case) (reason string, taken bool) {
		if losses >= mostFitLosses || ctx.Err() != nil {
			return "", false
		}
		_, err := callKernel(ctx, v.options.Kernel, c)
		if errors.Is(err, ErrUnsupported) {
			return err.Error(), false
		}
		if fault, ok := errors.AsType[*Fault](err); ok && fault.Kind != Panic || errors.Is(err, ErrCannotStart) {
			losses++
		}
		return "", true // A case that fails is one to run.
	}
	for _, p := range v.properties {
		set, ok := p.generator.Fit(ask, p.taken...)
		if !ok || ctx.Err() != nil {
			continue
		}
		i := slices.IndexFunc(fits, func(f Fit) bool { return slices.Equal(f.Set, set) })
		if i < 0 {
			i, fits = len(fits), append(fits, Fit{Set: set})
		}
		fits[i].Ops = append(fits[i].Ops, p.generator.Operator.Name)
	}
	return fits
}

// Narrow starts the run again, on the operators and settings of some Fits. The
// counts go on. It does nothing, and reports false, if the run has failed or was stopped.
func (v *Verifier) Narrow(fits []Fit) bool {
	failed := slices.ContainsFunc(v.properties, func(p *property) bool { return len(p.distinct) > 0 })
	if len(fits) == 0 || failed || v.stopped.Load() {
		return false
	}
	v.schedule = nil
	v.lastChecked.Store(-1)
	v.lastSettled.Store(-1)
	for i, p := range v.properties {
		for _, fit := range fits {
			if o := p.generator.Operator; slices.Contains(fit.Ops, o.Name) {
				_ = v.prepare(p, i, o, fit.Set) // Fits has drawn cases from these settings.
			}
		}
	}
	return true
}
