package diagnose

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// family makes the variants of one cause.
type family struct {
	id string
	// rank orders explanations that fit equally, the likeliest first.
	rank int
	vary func(v *variant, add variants)
}

// families lists the causes in the order in which they act: on the tensors, the
// windows, the arithmetic and the output. A pair applies the earlier one first.
var families = []family{
	{"input_layout", 4, inputLayout},
	{"kernel_layout", 3, kernelLayout},
	{"kernel_flip", 0, kernelFlip},
	{"operand_order", 0, operandOrder},
	{"broadcast", 0, leftBroadcast},
	{"bias", 0, otherBias},
	{"activation", 0, droppedActivation},
	{"epsilon", 0, epsilon},
	{"statistics", 1, statistics},
	{"channel_scale", 1, channelScale},
	{"rounding", 0, rounding},
	{"dilation", 1, dilation},
	{"padding_split", 2, paddingSplit},
	{"window", 1, unclampedSame},
	{"ceil_mode", 0, ceilMode},
	{"pad_mode", 2, padMode},
	{"pad_value", 1, padValue},
	{"divisor", 0, divisor},
	{"pool_kind", 1, poolKind},
	{"saturation", 1, saturation},
	{"channel_order", 1, channelOrder},
	{"unwritten", 1, unwritten},
	{"output_layout", 1, outputLayout},
	{"weights", 5, func(*variant, variants) {}}, // They are solved for.
}

// familiesOf returns the causes that an operator declares, and the one that fits all.
func familiesOf(o *catalog.Operator) []family {
	if o.Is(catalog.Backward) {
		return slices.Clone(gradientFamilies)
	}
	ids := append(strings.Fields(o.Causes), "unwritten")
	return slices.DeleteFunc(slices.Clone(families), func(f family) bool { return !slices.Contains(ids, f.id) })
}

// leastEvidence is how many nonzero values it takes to trust a pair of causes,
// of which thousands are tried.
const leastEvidence = 4

// search holds what is known about one output.
type search struct {
	Options
	origin   *variant
	got      ops.AnyTensor
	dtype    ops.DType      // in which outputs are judged
	evidence int            // got's nonzero values, counted up to leastEvidence
	largest  func() float64 // no cell's magnitude is above this
	// suggested names the precision under which got would match, if its errors are of that kind.
	suggested func() string
	trials
}

func newSearch(c ops.Case, output ops.Spec, options Options) *search {
	origin := &variant{Case: ops.Case{Op: c.Op, Inputs: c.Inputs}, port: options.Port, original: options.Original}
	s := &search{Options: options, origin: origin, got: c.Got, dtype: output.DType}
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
	s.evidence, s.largest = evidenceIn(s.got), sync.OnceValue(origin.largestMagnitude)
	return s
}

func evidenceIn(t ops.AnyTensor) (count int) {
	for offset := range t.Spec().Shape.Len() {
		if t.Float(offset) != 0 {
			count++
		}
		if count == leastEvidence {
			break
		}
	}
	return count
}

// explanations returns a variant for each smallest set of ids that gives got,
// the likeliest first. Zeros alone are what a kernel that never ran gives, and
// have no explanation. Variants may hold copies of the tensors, so only those
// that fit are kept.
func (s *search) explanations(ctx context.Context) []*variant {
	if s.evidence == 0 || s.got.Spec().DType != s.dtype {
		return nil
	}
	s.origin.nonzero, s.origin.goal = nonzeroExtent(s.got), s.got.Spec().Shape
	families := familiesOf(catalog.Of(s.origin.Case))
	var found []*variant
	try := s.collector(ctx, &found)
	for i, f := range families {
		progress.Report(ctx, "trying single causes", i, len(families))
		s.vary(ctx, s.origin, f, try)
	}
	if len(found) == 0 {
		found = s.byLoneChange(ctx)
	}
	var fits *fitter
	if len(found) == 0 {
		fits = s.newFitter(ctx)
		found = s.fitted(ctx, fits, "bias")
	}
	if len(found) == 0 {
		found = s.byPrecision()
	}
	if len(found) == 0 {
		found = s.byFoldedLayout(ctx, fits)
	}
	var weights []*variant
	if len(found) == 0 {
		weights = s.fitted(ctx, fits, "weights")
	}
	if weights != nil {
		families = slices.DeleteFunc(families, func(f family) bool { return !slices.Contains(likeWeights, f.id) })
	}
	if len(found) == 0 && s.evidence >= leastEvidence {
		for i, first := range families {
			s.vary(ctx, s.origin, first, func(single *variant) {
				progress.Report(ctx, "trying pairs of causes", i, len(families))
				for _, second := range families[i+1:] {
					if second.id != first.id {
						s.vary(ctx, single, second, try)
					}
				}
			})
		}
	}
	if len(found) == 0 {
		found = s.byPrecisionAndAnother(ctx)
	}
	if len(found) == 0 {
		found = weights
	}
	if len(found) == 0 && fits != nil {
		found = s.byChangeAndFit(ctx, families)
	}
	slices.SortStableFunc(found, func(a, b *variant) int { return a.rank() - b.rank() })
	return found
}

// collector returns a function that keeps the first variant of each set of ids that gives got.
func (s *search) collector(ctx context.Context, found *[]*variant) func(*variant) {
	return func(v *variant) {
		v = s.inShapeOfGot(v)
		if i := slices.IndexFunc(*found, v.hasSameIDs); i >= 0 {
			(*found)[i].addRival(v, func() bool { return s.reproduces(ctx, v) })
		} else if s.reproduces(ctx, v) {
			*found = append(*found, v)
		}
	}
}

func (s *search) vary(ctx context.Context, from *variant, f family, visit func(*variant)) {
	if ctx.Err() != nil {
		return
	}
	f.vary(from, func(v *variant, text, fix string, among ...choice) {
		if v != nil && ctx.Err() == nil {
			v.changes = append(slices.Clone(from.changes), change{Cause{f.id, text, fix}, f.rank, among})
			visit(v)
		}
	})
}
