package diagnose

import (
	"context"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// rounded returns v with one more change: its numbers pass through a narrow format.
func (v *variant) rounded(format string) *variant {
	in := how{
		PyTorch: "call model.float(), outside torch.autocast", Keras: `set the dtype policy to "float32"`,
		TFLite: "convert without float16 among the supported types, and forbid the delegate to lose precision",
	}
	if format == "tf32" {
		in = how{
			PyTorch: "set torch.backends.cudnn.allow_tf32 and torch.backends.cuda.matmul.allow_tf32 to False",
			Keras:   "call tf.config.experimental.enable_tensor_float_32_execution(False)",
		}
	}
	fix := v.advise(fmt.Sprintf("if that is meant, compare with --precision %s; if not, compute in float32", format), in)
	next := *v
	next.narrow = true
	next.changes = append([]change{{Cause: Cause{"precision", "the numbers are rounded to " + format, fix}}}, v.changes...)
	return &next
}

// byPrecision explains got by the narrow format whose errors it has, if it matches under that.
func (s *search) byPrecision() []*variant {
	if format := s.suggested(); format != "" && format != "winograd" {
		return []*variant{s.origin.rounded(format)}
	}
	return nil
}

// byPrecisionAndAnother explains got by a single change, judged in the narrow format that got is stored in.
func (s *search) byPrecisionAndAnother(ctx context.Context) []*variant {
	format := compare.StoredIn(s.got)
	if format == "" || s.Tolerance.Narrow != (compare.Narrow{}) {
		return nil
	}
	options := s.Options
	narrow, _ := compare.ParseTolerance(format) // A format's name is a precision.
	options.Tolerance.Narrow = narrow.Narrow
	coarse := newSearch(ops.Case{Op: s.origin.Op, Inputs: s.origin.Inputs, Got: s.got}, s.origin.output(), options)
	report, _, err := coarse.judge(ctx, coarse.origin)
	if err != nil || report.OK() {
		return nil
	}
	coarse.chooseProbes(report)
	coarse.origin.nonzero, coarse.origin.goal = s.origin.nonzero, s.origin.goal
	var found []*variant
	try := coarse.collector(ctx, &found)
	for _, f := range familiesOf(catalog.Of(s.origin.Case)) {
		coarse.vary(ctx, coarse.origin, f, try)
	}
	if len(found) == 0 {
		found = coarse.byLoneChange(ctx)
	}
	for i, v := range found {
		// Exact arithmetic on small numbers gives few digits too, so the format must be needed.
		if !s.reproduces(ctx, v) {
			found[i] = v.rounded(format)
		}
	}
	return found
}
