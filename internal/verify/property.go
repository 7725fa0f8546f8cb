package verify

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/prop"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/compare"
	"github.com/opexplorer/opexplorer/internal/generate"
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
	// holds returns nil, or how the claim fails.
	holds func(t *trial, c ops.Case) *breach

	generator *generate.Generator
	*findings
}

// breach is how a property fails on a case.
type breach struct {
	kind    Kind
	message string
	stderr  string
	got     ops.AnyTensor // the case's own output, if there was one
	options fast.Options
}

// trial is the run of one case, and of those that it shrinks to.
type trial struct {
	ctx       context.Context
	options   fast.Options
	kernel    Kernel
	tolerance compare.Tolerance

	kernels []string // of package fast, that have run
	excuse  error    // why a case that did not fail did not pass either
}

func propertiesOf(o *catalog.Operator, options Options) []property {
	if options.Kernel != nil {
		return []property{foreignProperty(o, options)}
	}
	agreement := property{
		name: o.Name + " equals ref", help: "on every instruction set and thread count",
		weight: 2 + 2*len(o.Aims), holds: equalsRef,
	}
	return append([]property{agreement}, laws[o.Name]...)
}

func caseRandom(seed int64, number int) *rand.Rand {
	// Neighbouring numbers must not give related streams, hence the odd multiplier.
	return rand.New(rand.NewPCG(uint64(seed), uint64(number)*0x9e3779b97f4a7c15+1))
}

// argument is a case as gopter sees it. gopter prints every argument, so it
// prints only its name.
type argument struct{ ops.Case }

func (a *argument) String() string { return a.Op.Name() }

// check is holds, with a panic as one more way to fail.
func (p *property) check(t *trial, c ops.Case) (b *breach) {
	defer func() {
		if r := recover(); r != nil {
			b = &breach{kind: Panic, message: fmt.Sprint("the check panicked: ", r)}
		}
	}()
	return p.holds(t, c)
}

// shrink has gopter simplify a failing case for as long as it fails in the same way.
func (p *property) shrink(t *trial, c ops.Case, first *breach) *Failure {
	stop := func() {}
	defer func() { stop() }()
	shrinker := func(value any) gopter.Shrink {
		stop()
		var next func() (ops.Case, bool)
		next, stop = iter.Pull(p.generator.Smaller(value.(*argument).Case))
		return func() (any, bool) {
			if t.ctx.Err() != nil {
				return nil, false
			}
			smaller, ok := next()
			return &argument{smaller}, ok
		}
	}
	original, last := &argument{c}, first
	result := prop.ForAll1(
		func(*gopter.GenParameters) *gopter.GenResult { return gopter.NewGenResult(original, shrinker) },
		func(value any) (any, error) {
			if value == any(original) {
				return false, nil
			}
			t.kernels = nil
			b := p.check(t, value.(*argument).Case)
			if b == nil || b.kind != first.kind {
				return true, nil
			}
			last = b
			return false, nil
		},
	)(&gopter.GenParameters{MaxShrinkCount: mostShrinks})
	f := p.failure(result.Args[0].Arg.(*argument).Case, last)
	f.Shrinks = result.Args[0].Shrinks
	return f
}

func (p *property) failure(c ops.Case, b *breach) *Failure {
	c.Note, c.Got = b.message, b.got
	c.Expect, _ = ref.Run(c.Op, c.Inputs...) // It stays nil where the right answer is an error.
	return &Failure{Property: p.name, Kind: b.kind, Message: b.message, Stderr: b.stderr, Case: c, Options: b.options}
}
