package diagnose

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// family makes the variants of one cause.
type family struct {
	id string
	// rank orders explanations that fit equally, the likeliest first.
	rank int
	// vary is told the least shape that holds all nonzero values of the output.
	vary func(v *variant, nonzero ops.Shape, add variants)
}

// families lists the causes in the order in which they act: on the tensors, the
// windows, the arithmetic and the output. A pair applies the earlier one first.
var families = []family{
	{"input_layout", 4, inputLayout},
	{"kernel_layout", 3, kernelLayout},
	{"kernel_flip", 0, kernelFlip},
	{"operand_order", 0, operandOrder},
	{"broadcast", 0, leftBroadcast},
	{"bias", 0, droppedBias},
	{"activation", 0, droppedActivation},
	{"channel_scale", 1, channelScale},
	{"rounding", 0, rounding},
	{"dilation", 1, dilation},
	{"padding_split", 2, paddingSplit},
	{"ceil_mode", 0, ceilMode},
	{"pad_mode", 2, padMode},
	{"pad_value", 1, padValue},
	{"divisor", 0, divisor},
	{"saturation", 1, saturation},
	{"channel_order", 1, channelOrder},
	{"unwritten", 1, unwritten},
	{"output_layout", 1, outputLayout},
}

const (
	// leastEvidence is how many nonzero values it takes to trust a pair of
	// causes, of which thousands are tried.
	leastEvidence = 4
	probesOfAKind = 16
)

// search holds what is known about one output.
type search struct {
	Options
	origin  *variant
	got     ops.AnyTensor
	dtype   ops.DType // in which outputs are judged
	nonzero ops.Shape
	want    *compare.Expected
	wrong   []int // offsets at which got is beyond the bound
	// probes are the offsets on which a variant is tried first. A cell that
	// rejects one moves to the front.
	probes  []int
	largest float64 // of want's magnitudes
}

func newSearch(c ops.Case, output ops.Spec, options Options) *search {
	s := &search{Options: options, origin: variant{}.withCase(ops.Case{Op: c.Op, Inputs: c.Inputs}), got: c.Got, dtype: output.DType}
	switch given := c.Got.Spec(); {
	case given.DType == output.DType:
	case given.DType == ops.Float32 && output.DType == ops.Float64:
		s.dtype = ops.Float32
	case given.DType == ops.Float64 && output.DType == ops.Float32:
		rounded := &ops.Tensor[float32]{Shape: given.Shape, Data: make([]float32, given.Shape.Len())}
		for i := range rounded.Data {
			rounded.Data[i] = float32(c.Got.Float(i))
		}
		s.got = rounded
	default:
		if same, err := catalog.Convert(c.Got, output.DType); err == nil {
			s.got = same
		}
	}
	return s
}

// chooseProbes takes the worst cell, some other wrong ones, and some from everywhere.
func (s *search) chooseProbes(report compare.Report) {
	for _, cell := range s.want.Cells {
		s.largest = max(s.largest, cell.Magnitude)
	}
	if report.SameKind() {
		for offset, bound := range s.want.Bounds(s.Tolerance) {
			cell := s.want.Cells[offset]
			if cell.Bound = bound; compare.Used(cell, s.dtype, s.got, offset) > 1 {
				s.wrong = append(s.wrong, offset)
			}
		}
		s.probes = []int{report.Worst}
	}
	r, count := rand.New(rand.NewPCG(1, 1)), s.got.Spec().Shape.Len()
	s.probes = append(s.probes, 0, count-1)
	for range probesOfAKind {
		if s.probes = append(s.probes, r.IntN(count)); len(s.wrong) > 0 {
			s.probes = append(s.probes, s.wrong[r.IntN(len(s.wrong))])
		}
	}
}

// evidence counts got's nonzero values.
func (s *search) evidence() (count int) {
	for offset := range s.got.Spec().Shape.Len() {
		if s.got.Float(offset) != 0 {
			count++
		}
	}
	return count
}

// explanations returns a variant for each smallest set of ids that gives got,
// the likeliest first. Zeros alone are what a kernel that never ran gives, and
// have no explanation.
func (s *search) explanations(ctx context.Context) []*variant {
	evidence := s.evidence()
	if evidence == 0 || s.got.Spec().DType != s.dtype {
		return nil
	}
	s.nonzero = nonzeroExtent(s.got)
	var found []*variant
	ranks, settled := map[*variant]int{}, map[[2]string]bool{}
	try := func(v *variant, first, second family) {
		if ids := [2]string{first.id, second.id}; !settled[ids] && s.reproduces(ctx, v) {
			found, settled[ids], ranks[v] = append(found, v), true, first.rank+second.rank
		}
	}
	singles := make([][]*variant, len(families))
	for i, f := range families {
		s.vary(ctx, s.origin, f, func(v *variant) {
			singles[i] = append(singles[i], v)
			try(v, f, family{})
		})
	}
	if len(found) == 0 && evidence >= leastEvidence {
		for i, first := range families {
			for _, single := range singles[i] {
				for _, second := range families[i+1:] {
					s.vary(ctx, single, second, func(v *variant) { try(v, first, second) })
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *variant) int { return ranks[a] - ranks[b] })
	return found
}

func (s *search) vary(ctx context.Context, from *variant, f family, visit func(*variant)) {
	if ctx.Err() != nil {
		return
	}
	f.vary(from, s.nonzero, func(v *variant, text, fix string) {
		if v != nil {
			v.causes = append(slices.Clone(from.causes), Cause{f.id, text, fix})
			visit(v)
		}
	})
}

// reproduces reports whether got is within the bounds of v's output.
func (s *search) reproduces(ctx context.Context, v *variant) bool {
	shape := v.output().Shape
	if !slices.Equal(shape, s.got.Spec().Shape) {
		return false
	}
	d, err := ref.Define(v.Op, v.Inputs...)
	if err != nil {
		return false
	}
	cellAt := s.judged(v, d, nil)
	for i, offset := range s.probes {
		cell, err := cellAt(shape.Index(offset))
		if s.Tolerance.Winograd {
			// That bound follows from the whole channel, so a probe has to be generous.
			cell.Magnitude = 8 * max(cell.Magnitude, s.largest)
		}
		if err != nil || !s.agrees(cell, offset) {
			copy(s.probes[1:], s.probes[:i])
			s.probes[0] = offset
			return false
		}
	}
	// A variant that leaves the wrong cells unspecified would explain anything.
	specified := func(offset int) bool {
		cell, err := cellAt(shape.Index(offset))
		return err == nil && !math.IsInf(cell.Bound, 1)
	}
	return (s.wrong == nil || slices.ContainsFunc(s.wrong, specified)) && s.confirm(ctx, v, d)
}
