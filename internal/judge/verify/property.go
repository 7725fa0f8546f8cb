package verify

import (
	"context"
	"fmt"
	"iter"
	oldrand "math/rand"
	"math/rand/v2"
	"slices"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/prop"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// mostShrinks is far more steps than any case takes to become minimal.
const mostShrinks = 10_000

// property is a claim about every case of one operator that meets some constraints.
type property struct {
	name, help string
	set        []string
	styles     []generate.Style
	weight     int
	// main marks an operator's comparison with ref. Only that gets the costly
	// sizes, and only its cases count as covered.
	main bool
	// holds returns nil, or how the claim fails.
	holds func(t *trial, c ops.Case) *violation

	generator *generate.Generator
	*findings
}

// violation is how a property fails on a case.
type violation struct {
	kind    Kind
	message string
	stderr  string
	got     ops.AnyTensor // the case's own output, if there was one
	options fast.Options
}

func (b *violation) is(kind Kind) bool { return b != nil && b.kind == kind }

// trial is the run of one case, and of those that it shrinks to.
type trial struct {
	ctx       context.Context
	options   fast.Options
	kernel    Kernel
	tolerance compare.Tolerance
	// earlier, if set, gives a case to run just before each case.
	earlier func(ops.Case) ops.Case
	// sampling lets a costly case be checked on a sample of its cells.
	sampling bool

	kernels    []string // of package fast, that have run
	skipReason error    // why a case that did not fail did not pass either
	sampled    bool     // the last case was checked on a sample
	cost       float64  // of the cases so far
}

// propertiesOf lists the main property first.
func propertiesOf(o *catalog.Operator, options Options) []property {
	agreement := property{
		name: titleOf(o) + " equals ref", help: "on every instruction set and thread count",
		weight: 2 + 2*len(o.Aims), main: true, holds: equalsRef,
	}
	if options.Kernel == nil && o.Is(catalog.Backward) {
		// Unless they are asked for, gradients get a small share of a run, and none of the costly sizes.
		if !slices.ContainsFunc(options.Set, asksForGradients) {
			agreement.weight, agreement.main = 1, false
		}
		return []property{agreement, differences(o, max(agreement.weight/2, 1))}
	}
	if options.Kernel == nil {
		return append([]property{agreement}, laws[o.Name]...)
	}
	agreement.help, agreement.holds = "for the kernel under test", kernelEqualsRef
	if !options.NonFinite {
		agreement.styles = []generate.Style{generate.Whole, generate.Real, generate.Extreme}
	}
	return []property{agreement}
}

// check is holds, with a panic as one more way to fail.
func (p *property) check(t *trial, c ops.Case) (b *violation) {
	defer func() {
		if r := recover(); r != nil {
			b = &violation{kind: Panic, message: fmt.Sprint("the check panicked: ", r)}
		}
	}()
	t.skipReason = nil
	t.cost += generate.Cost(c)
	return p.holds(t, c)
}

// argument is a case as gopter sees it.
type argument struct {
	ops.Case
	// step is the one of generate.Steps that led here. Shrinking goes on from it.
	step int
	// repeated is the case whose settings this one has, if it is a repeat.
	repeated *ops.Case
}

// String is only the operator's name, since gopter prints every argument.
func (a *argument) String() string { return a.Op.Name() }

// forAll is one run of a gopter property: a case is drawn from a stream, checked,
// and if it fails, made simpler. It returns the simplest case that fails, or nil.
func forAll(
	s stream, draw func(*rand.Rand) (*argument, error), holds func(*argument) bool, shrinker gopter.Shrinker,
) (simplest *argument, shrinks int, drawErr error) {
	generator := func(parameters *gopter.GenParameters) *gopter.GenResult {
		var drawn *argument
		if drawn, drawErr = draw(rand.New(parameters.Rng)); drawErr != nil {
			return gopter.NewEmptyResult(nil)
		}
		return gopter.NewGenResult(drawn, shrinker)
	}
	condition := func(value any) (any, error) { return holds(value.(*argument)), nil }
	result := prop.ForAll1(generator, condition)(&gopter.GenParameters{Rng: oldrand.New(s), MaxShrinkCount: mostShrinks})
	switch result.Status {
	case gopter.PropFalse:
		return result.Args[0].Arg.(*argument), result.Args[0].Shrinks, nil
	case gopter.PropError:
		panic(fmt.Sprintf("%v\n%s", result.Error, result.ErrorStack)) // not a kernel's, which check would have caught
	}
	return nil, 0, drawErr
}

// simpler yields every case that is one step simpler, starting with the kind of
// step that worked last, for as long as the trial can afford them.
func (p *property) simpler(t *trial, a *argument) iter.Seq[any] {
	return func(yield func(any) bool) {
		steps := p.generator.Steps(a.Case)
		for i := range steps {
			step := (a.step + i) % len(steps)
			for c := range steps[step] {
				if !t.affordable() || !yield(&argument{Case: c, step: step}) {
					return
				}
			}
		}
	}
}

// shrink simplifies a failing case for as long as it fails in the same way.
func (p *property) shrink(t *trial, c ops.Case, first *violation) *Failure {
	original, last := &argument{Case: c}, first
	holds := func(a *argument) bool {
		if a == original {
			return false
		}
		t.kernels = nil
		b := p.check(t, a.Case)
		if !b.is(first.kind) {
			return true
		}
		last = b
		return false
	}
	stop := func() {}
	defer func() { stop() }()
	shrinker := func(value any) gopter.Shrink {
		stop()
		var next func() (any, bool)
		next, stop = iter.Pull(p.simpler(t, value.(*argument)))
		return next
	}
	simplest, shrinks, _ := forAll(stream{}, func(*rand.Rand) (*argument, error) { return original, nil }, holds, shrinker)
	f := p.failure(simplest.Case, last)
	f.Shrinks = shrinks
	return f
}

// affordable reports whether the study of a failure may try one more case.
func (t *trial) affordable() bool { return t.ctx.Err() == nil && t.cost < studyCost }

func (p *property) failure(c ops.Case, b *violation) *Failure {
	c.Note, c.Got = b.message, b.got
	c.Expect, _ = ref.Run(c.Op, c.Inputs...) // It stays nil where the right answer is an error.
	return &Failure{Property: p.name, Kind: b.kind, Message: b.message, Stderr: b.stderr, Case: c, Options: b.options}
}
