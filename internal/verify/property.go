package verify

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/prop"

	"github.com/opexplorer/opexplorer/internal/catalog"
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
}

// breach is how a property fails on a case.
type breach struct {
	message string
	got     ops.AnyTensor // the case's own output, if there was one
	options fast.Options
}

// trial is the run of one case, and of those that it shrinks to.
type trial struct {
	ctx     context.Context
	options fast.Options
	kernels []string
}

func propertiesOf(o *catalog.Operator) []property {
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

// try draws a case and checks it with gopter, which shrinks a failure if asked to.
func (p *property) try(t *trial, r *rand.Rand, shrink bool) (*Failure, error) {
	c, err := p.generator.Case(r)
	if err != nil {
		return nil, err
	}
	stop := func() {}
	defer func() { stop() }()
	shrinker := func(value any) gopter.Shrink {
		stop()
		var next func() (ops.Case, bool)
		next, stop = iter.Pull(p.generator.Smaller(value.(*argument).Case))
		return func() (any, bool) {
			if !shrink || t.ctx.Err() != nil {
				return nil, false
			}
			smaller, ok := next()
			return &argument{smaller}, ok
		}
	}
	var last *breach
	var kernels []string
	result := prop.ForAll1(
		func(*gopter.GenParameters) *gopter.GenResult { return gopter.NewGenResult(&argument{c}, shrinker) },
		func(value any) (any, error) {
			b := p.holds(t, value.(*argument).Case)
			if last == nil {
				kernels = t.kernels // Those of the smaller cases do not count.
			}
			if b != nil {
				last = b
			}
			return b == nil, nil
		},
	)(&gopter.GenParameters{MaxShrinkCount: mostShrinks})
	t.kernels = kernels
	if result.Success() {
		return nil, nil
	}
	if result.Error != nil || len(result.Args) == 0 {
		return &Failure{Property: p.name, Message: fmt.Sprint(result.Error), Case: c}, nil
	}
	shrunk := result.Args[0].Arg.(*argument).Case
	shrunk.Note, shrunk.Got = last.message, last.got
	shrunk.Expect, _ = ref.Run(shrunk.Op, shrunk.Inputs...) // It stays nil where the right answer is an error.
	return &Failure{Property: p.name, Message: last.message, Shrinks: result.Args[0].Shrinks, Case: shrunk, Options: last.options}, nil
}
