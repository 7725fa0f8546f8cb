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
	"github.com/opexplorer/opexplorer/ops/ref"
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

// forStacks checks a property on possible stacks of up to three layers, with
// sides from least to least+5, and shrinks a failure by dropping layers.
func forStacks(t *testing.T, cases, least int, holds func(Stack, []Row, *Tracer) string) {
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
		for {
			s := Stack{Input: ops.HW{least + r.IntN(6), least + r.IntN(6)}}
			for range 1 + r.IntN(3) {
				s.Layers = append(s.Layers, randomLayer(r))
			}
			if _, err := s.Table(); err == nil {
				return gopter.NewGenResult(s, shrink)
			}
		}
	}
	parameters := gopter.DefaultTestParametersWithSeed(1)
	parameters.MinSuccessfulTests = cases
	properties := gopter.NewProperties(parameters)
	properties.Property(t.Name(), prop.ForAll(func(s Stack) string {
		rows, err := s.Table()
		if err != nil || len(rows) == 0 {
			return "" // Shrinking has gone too far.
		}
		tracer, err := s.Tracer()
		if err != nil {
			return err.Error()
		}
		return holds(s, rows, tracer)
	}, stacks))
	properties.TestingRun(t)
}

// The input is so large that no border affects the outputs in the middle.
func TestFormulasEqualTraces(t *testing.T) {
	forStacks(t, 500, 400, func(_ Stack, rows []Row, tracer *Tracer) string {
		level, f, period := len(rows), rows[len(rows)-1].Field, ops.HW{1, 1}
		for _, row := range rows {
			if row.Step.Transposed {
				period = ops.HW{period[0] * row.Step.Stride[0], period[1] * row.Step.Stride[1]}
			}
		}
		for axis := range 2 {
			traced := func(o int) (first, size float64) {
				var cell ops.HW
				cell[axis] = o
				line := tracer.Back(level, cell)[0][axis]
				from, to, found := Paths{line, line}.Bounds()
				if !found {
					return 0, 0
				}
				return float64(from[0]), float64(to[0] - from[0] + 1)
			}
			var size, padding float64
			for phase := range period[axis] {
				o := tracer.Size(level)[axis]/2 + phase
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

// explained lists, for each output of a layer, the offsets of the inputs in
// ref's terms, and whether it has fewer of them than a window has taps.
func explained(l Layer, in ops.HW) (sources [][]int, padded []bool, err error) {
	ones := func(size ops.HW) ops.AnyTensor {
		return &ops.Tensor[float32]{Shape: ops.Shape{1, 1, size[0], size[1]},
			Data: slices.Repeat([]float32{1}, size[0]*size[1])}
	}
	conv := ops.Conv2D{Kernel: ones(l.Window), Stride: l.Stride, Dilation: l.Dilation, Padding: l.Padding}
	d, err := ref.Define(map[Op]ops.Operator{
		Conv:      &conv,
		Depthwise: (*ops.DepthwiseConv2D)(&conv),
		MaxPool: &ops.MaxPool2D{Window: l.Window, Stride: l.Stride, Dilation: l.Dilation, Padding: l.Padding,
			CeilMode: l.Ceil},
		AvgPool: &ops.AvgPool2D{Window: l.Window, Stride: l.Stride, Dilation: l.Dilation, Padding: l.Padding,
			CeilMode: l.Ceil},
		ConvTranspose: &ops.ConvTranspose2D{
			Kernel: conv.Kernel, Stride: l.Stride, Dilation: l.Dilation, Padding: l.Padding, OutputPadding: l.OutputPadding,
		},
	}[l.Op], ones(in))
	if err != nil {
		return nil, nil, err
	}
	shape := d.Output().Shape
	for o := range shape.Len() {
		trace, err := d.Explain(shape.Index(o)...)
		if err != nil {
			return nil, nil, err
		}
		var offsets []int
		for _, term := range trace.Terms {
			if term.Source != nil {
				offsets = append(offsets, term.Source[2]*in[1]+term.Source[3])
			}
		}
		sources = append(sources, offsets)
		padded = append(padded, l.Op != ConvTranspose && len(offsets) < l.Window[0]*l.Window[1])
	}
	return sources, padded, nil
}

// Every input is pushed through ref's terms in two dimensions, so nothing here
// assumes that paths are separable.
func TestTracesEqualRef(t *testing.T) {
	forStacks(t, 200, 2, func(s Stack, _ []Row, tracer *Tracer) string {
		inputs := s.Input[0] * s.Input[1]
		cell := func(level, offset int) ops.HW {
			return ops.HW{offset / tracer.Size(level)[1], offset % tracer.Size(level)[1]}
		}
		paths, touched, forward := make([][]float64, inputs), make([]bool, inputs), make([][]Paths, inputs)
		for i := range paths {
			paths[i], forward[i] = make([]float64, inputs), tracer.Forward(0, cell(0, i))
			paths[i][i] = 1
		}
		masks, err := tracer.Spread(0, func(row, column int) bool { return (row*s.Input[1]+column)%7 == 0 })
		if err != nil {
			return err.Error()
		}
		for n, layer := range s.Layers {
			level := n + 1
			sources, padded, err := explained(layer, tracer.Size(n))
			if size := tracer.Size(level); err != nil || len(sources) != size[0]*size[1] {
				return fmt.Sprintf("level %d is %v, but ref has %d cells and the error %v", level, size, len(sources), err)
			}
			next, uses, gotPadded := make([][]float64, len(sources)), make([]float64, inputs), tracer.Padded()[level]
			for o := range next {
				next[o] = make([]float64, inputs)
				for _, source := range sources[o] {
					padded[o] = padded[o] || touched[source]
					for i, count := range paths[source] {
						next[o][i] += count
					}
				}
				at, masked := cell(level, o), false
				back := tracer.Back(level, at)[0]
				for i, want := range next[o] {
					from := cell(0, i)
					if b, f := back.At(from[0], from[1]), forward[i][level].At(at[0], at[1]); b != want || f != want {
						return fmt.Sprintf("%v to %v of level %d: %v paths back, %v forward, %v in ref", from, at, level, b, f, want)
					}
					uses[i] += want
					masked = masked || want > 0 && i%7 == 0
				}
				if gotPadded.At(at[0], at[1]) != padded[o] || masks[level].At(at[0], at[1]) != masked {
					return fmt.Sprintf("%v of level %d: ref has padded %v and masked %v", at, level, padded[o], masked)
				}
			}
			gotUses := tracer.Uses(level)[0]
			for i, want := range uses {
				if at := cell(0, i); gotUses.At(at[0], at[1]) != want {
					return fmt.Sprintf("level %d uses %v %v times in ref", level, at, want)
				}
			}
			paths, touched = next, padded
		}
		return ""
	})
}

func TestLinesRoundTrip(t *testing.T) {
	forStacks(t, 300, 20, func(s Stack, _ []Row, _ *Tracer) string {
		if got, err := Parse(s.String()); err != nil || got.Input != s.Input || !slices.Equal(got.Layers, s.Layers) {
			return fmt.Sprint(got, err)
		}
		return ""
	})
}
