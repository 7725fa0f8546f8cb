package field

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/prop"

	"github.com/opexplorer/opexplorer/ops"
)

func randomLayer(r *rand.Rand) Layer {
	upTo := func(n int) ops.HW { return ops.HW{1 + r.IntN(n), 1 + r.IntN(n)} }
	l := Layer{Op: Ops[r.IntN(len(Ops))], Window: upTo(4), Stride: upTo(3), Dilation: upTo(3)}
	l.Padding.Auto = ops.AutoPad(r.IntN(4))
	if l.Padding.Auto == ops.Explicit {
		l.Padding = ops.Padding{Top: r.IntN(3), Bottom: r.IntN(3), Left: r.IntN(3), Right: r.IntN(3)}
	}
	l.Ceil = l.Op.IsPool() && r.IntN(2) == 0
	if l.Op == ConvTranspose {
		l.OutputPadding = ops.HW{r.IntN(l.Stride[0]), r.IntN(l.Stride[1])}
	}
	return l
}

// branchingLayer may also upsample, pad, or join an earlier output.
func branchingLayer(r *rand.Rand) Layer {
	l, names := randomLayer(r), []string{"input", "a", "b"}
	switch r.IntN(8) {
	case 0:
		l = newDraft([]Op{upsample, resize}[r.IntN(2)]).Layer
		l.Window, l.Interpolation = ops.HW{1 + r.IntN(3), 1 + r.IntN(3)}, ops.Interpolation(r.IntN(3))
		l.AlignCorners = r.IntN(3) == 0
	case 1:
		l = newDraft(pad).Layer
		l.Padding = ops.Padding{Top: r.IntN(3), Bottom: r.IntN(3), Left: r.IntN(3), Right: r.IntN(3)}
	case 2, 3, 4:
		l = newDraft([]Op{add, concat}[r.IntN(2)]).Layer
		l.With, l.Crop = names[r.IntN(3)], true
	case 5:
		l.From = names[r.IntN(3)]
	}
	if l.Op.Has("padding_mode") {
		l.PadMode = []ops.PadMode{ops.PadConstant, ops.PadReflect, ops.PadEdge, ops.PadWrap}[r.IntN(4)]
	}
	l.As = []string{"", "a", "b"}[r.IntN(3)]
	return l
}

// forStacks checks a property on possible stacks of up to so many layers, with
// sides from least to least+5, and shrinks a failure by dropping layers.
func forStacks(t *testing.T, cases, least, layers int, layer func(*rand.Rand) Layer, holds func(*Network) string) {
	t.Helper()
	shrink := func(value any) gopter.Shrink {
		s, i := value.(Stack), -1
		return func() (any, bool) {
			if i++; i >= len(s.Layers) {
				return nil, false
			}
			return Stack{Input: s.Input, Layers: slices.Delete(slices.Clone(s.Layers), i, i+1)}, true
		}
	}
	stacks := func(p *gopter.GenParameters) *gopter.GenResult {
		r := rand.New(rand.NewPCG(p.NextUint64(), 0))
		s := Stack{Input: ops.HW{least + r.IntN(6), least + r.IntN(6)}}
		for length := 1 + r.IntN(layers); len(s.Layers) < length; {
			s.Layers = append(s.Layers, layer(r))
			if n, err := s.Network(); err != nil || n.Levels[len(s.Layers)].value.Shape.Len() > 200*least*least {
				s.Layers = s.Layers[:len(s.Layers)-1]
			}
		}
		return gopter.NewGenResult(s, shrink)
	}
	parameters := gopter.DefaultTestParametersWithSeed(1)
	parameters.MinSuccessfulTests = cases
	properties := gopter.NewProperties(parameters)
	properties.Property(t.Name(), prop.ForAll(func(s Stack) string {
		n, err := s.Network()
		if err != nil || len(s.Layers) == 0 {
			return "" // Shrinking has gone too far.
		}
		return holds(n)
	}, stacks))
	properties.TestingRun(t)
}

func planes(t *testing.T, n *Network, mode Mode, level int, cell ops.HW, painted map[ops.HW]bool) []Paths {
	t.Helper()
	all, err := n.Planes(mode, level, cell, painted)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// The input is so large that no border affects the outputs in the middle.
func TestFormulasEqualTraces(t *testing.T) {
	forStacks(t, 200, 400, 3, randomLayer, func(n *Network) string {
		level := len(n.Levels) - 1
		f, period := n.Levels[level].Field, ops.HW{1, 1}
		for _, l := range n.Stack.Layers {
			if l.Op == ConvTranspose {
				period = ops.HW{period[0] * l.Stride[0], period[1] * l.Stride[1]}
			}
		}
		for axis := range 2 {
			traced := func(o int) (first, size float64) {
				// A whole row or column, since a single cell may have no path along the other axis.
				all, b := n.Levels[level].Size, budget(mostAdditions)
				from, to := ops.HW{}, all
				from[axis], to[axis] = o, o
				from, to, found := n.back(n.Levels[level].value, block(all, from, to), &b)[n.Levels[0].value].Bounds()
				if !found {
					return 0, 0
				}
				return float64(from[axis]), float64(to[axis] - from[axis] + 1)
			}
			var size, padding float64
			for phase := range period[axis] {
				o := n.Levels[level].Size[axis]/2 + phase
				first, n := traced(o)
				if n == 0 {
					continue
				}
				if next, _ := traced(o + period[axis]); f.Why == "" &&
					math.Abs(next-first-f.Stride[axis]*float64(period[axis])) > 1e-9 {
					return fmt.Sprintf("axis %d moves by %v in %d outputs, but the formulas give %+v", axis, next-first,
						period[axis], f)
				}
				if p := float64(o)*f.Stride[axis] - first; n > size || n == size && p > padding {
					size, padding = n, p
				}
			}
			if size == 0 && f.Why != "" {
				return ""
			}
			if f.Why == "" && (size != f.Size[axis] || math.Abs(padding-f.Padding[axis]) > 1e-9) {
				return fmt.Sprintf("axis %d has size %v and padding %v, but the formulas give %+v", axis, size, padding, f)
			}
		}
		return f.Why
	})
}

func TestLinesRoundTrip(t *testing.T) {
	forStacks(t, 150, 20, 4, branchingLayer, func(n *Network) string {
		s := n.Stack
		if got, err := Parse(s.String()); err != nil || got.Input != s.Input || !slices.Equal(got.Layers, s.Layers) {
			return fmt.Sprint(got, err)
		}
		return ""
	})
}
