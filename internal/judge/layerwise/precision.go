package layerwise

import (
	"context"
	"fmt"
	"maps"
	"math"

	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// A format's real errors are within this factor of the simulated ones. Neighbouring formats differ by 8.
const precisionFactor = 3

// narrowing is a way to compute a whole stretch in a narrow format.
type narrowing struct {
	format string
	// Every way rounds the weights of the products. These add their inputs, and then every tensor.
	inputs, stores bool
}

var narrowings = []narrowing{
	{"bfloat16", true, true}, {"float16", true, true},
	{"tf32", true, false}, {"bfloat16", true, false}, {"float16", false, false}, {"bfloat16", false, false},
}

// precision finds the narrow format in which the port computes. Where it stores its tensors, each sum rounds in
// its own way: got must hold only the format's numbers, with errors of the right size. Otherwise it is reproduced.
func (t *trial) precision(ctx context.Context) *verdict {
	if t.target.DType != ops.Float32 || !compare.SameKind(t.got.Spec(), t.target.Spec) {
		return nil
	}
	port := measure(t.want(), t.got)
	if !(port.typical < 4*mostSlack*port.want) || evidenceIn(t.want(), t.got, 0) < leastEvidence {
		return nil
	}
	for _, way := range narrowings {
		tolerance, _ := compare.ParseTolerance(way.format) // It is one of them.
		for _, round := range tolerance.Narrow.Roundings() {
			if way.stores && !compare.Identical(t.got, rounded(t.got, round)) {
				continue
			}
			output, err := t.outputWith(ctx, nil, t.narrowed(way, round))
			if err != nil {
				continue
			}
			simulated := measure(t.want(), output)
			similar := port.within(simulated.times(precisionFactor)) && simulated.typical <= precisionFactor*port.typical
			if way.stores && similar || precisionFactor*measure(output, t.got).typical < port.typical {
				return way.verdict()
			}
		}
	}
	return nil
}

func rounded(t ops.AnyTensor, round func(float64) float64) ops.AnyTensor {
	if t.Spec().DType != ops.Float32 {
		return t
	}
	return compare.Map(t, func(_ int, v float64) float64 {
		if math.Abs(v) < 0x1p-100 { // Hardware flushes or keeps these.
			return v
		}
		return round(v)
	})
}

func (t *trial) narrowed(way narrowing, round func(float64) float64) edits {
	compute := func(st *step, at state) (ops.AnyTensor, error) {
		at = maps.Clone(at)
		for _, v := range st.Operands() {
			if way.stores || v != st.Weights["Bias"] && (way.inputs || v.IsConstant()) {
				at[v] = rounded(at[v], round)
			}
		}
		c := st.bound(at)
		output, err := fast.Run(c.Op, t.Fast, c.Inputs...)
		if err == nil && way.stores {
			output = rounded(output, round)
		}
		return output, err
	}
	all := edits{}
	for _, st := range t.steps {
		if way.stores && !model.Moves(st.Node) || isProduct(st.bound(t.own)) {
			all[st] = compute
		}
	}
	return all
}

func (way narrowing) verdict() *verdict {
	what := "the weights are rounded to"
	if way.stores {
		what = "every tensor is kept in"
	} else if way.inputs {
		what = "the factors of convolutions and matrix products are rounded to"
	}
	return explained(nil, diagnose.Cause{
		ID: "precision", Text: what + " " + way.format,
		Fix: fmt.Sprintf("compute in float32 or, if %[1]s is meant, pass --precision %[1]s", way.format),
	})
}
