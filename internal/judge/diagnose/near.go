package diagnose

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Neighbour is a case with one change. It may hold copies of the case's tensors.
type Neighbour struct {
	Cause
	// Key is equal for the same mistake in different layers. It starts with the id and a colon.
	Key string
	// Rank is lowest for the likeliest and most specific causes.
	Rank int

	v *variant
}

// Near lists the single changes of a valid case, the likeliest first: all of them, or those of some ids.
// It does not read c.Got, so it leaves out the changes that are solved for from an output. A change
// may leave the output as it is, or give it another shape.
func (o Options) Near(c ops.Case, ids ...string) iter.Seq[Neighbour] {
	return func(yield func(Neighbour) bool) {
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		s := &search{origin: &variant{Case: ops.Case{Op: c.Op, Inputs: c.Inputs}, port: o.Port, original: o.Original}}
		families := append(familiesOf(catalog.Of(c)), loneFamiliesOf(catalog.Of(c))...)
		slices.SortStableFunc(families, func(a, b family) int { return a.rank - b.rank })
		for _, f := range families {
			if len(ids) > 0 && !slices.Contains(ids, f.id) {
				continue
			}
			s.vary(ctx, s.origin, f, func(v *variant) {
				own := v.changes[0]
				if !yield(Neighbour{own.Cause, own.ID + ":" + cmp.Or(v.key, own.Text), own.rank, v}) {
					stop()
				}
			})
		}
	}
}

// Ranks lists the ids that Near may give for a case, each with its rank.
func Ranks(c ops.Case) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for _, f := range append(familiesOf(catalog.Of(c)), loneFamiliesOf(catalog.Of(c))...) {
			if !yield(f.id, f.rank) {
				return
			}
		}
	}
}

// Output describes what Run returns.
func (n Neighbour) Output() ops.Spec { return n.v.output() }

// Case returns the changed case, and whether that alone gives the output.
func (n Neighbour) Case() (c ops.Case, whole bool) { return n.v.Case, n.v.isCase() }

// Slow reports whether no fast kernel has the change's arithmetic, so that Run goes at the reference's pace.
func (n Neighbour) Slow() bool { return n.v.arithmetic != nil && n.v.finish == nil }

// Run computes the whole output.
func (n Neighbour) Run(options fast.Options) (ops.AnyTensor, error) { return n.v.run(options) }

func (v *variant) run(options fast.Options) (ops.AnyTensor, error) {
	if v.arithmetic != nil && v.finish == nil {
		return v.runReference()
	}
	own, err := fast.Run(v.Op, options, v.Inputs...)
	if err == nil && v.finish != nil {
		own = mapped(own, v.finish())
	}
	if err != nil || v.shape == nil && v.moves == nil && v.written == nil {
		return own, err
	}
	claim, shape := v.claim(own.Spec().DType), own.Spec().Shape
	output, err := ops.New(claim.Spec)
	if err != nil {
		return nil, err
	}
	to, from := rawmem.Bytes(output), rawmem.Bytes(own)
	size := len(from) / shape.Len()
	for offset, at := range fill.Cells(claim.Spec.Shape) {
		if source := claim.Source(at); source != nil {
			copy(to[offset*size:][:size], from[shape.Offset(source...)*size:])
		} else if within(at, v.written) {
			output.SetFloat(offset, v.filler)
		}
	}
	return output, nil
}

func (v *variant) runReference() (ops.AnyTensor, error) {
	d, err := ref.Define(v.Op, v.Inputs...)
	if err != nil {
		return nil, err
	}
	claim := v.claim(d.Output().DType)
	output, err := ops.New(claim.Spec)
	if err != nil {
		return nil, err
	}
	cellAt := claim.Cells(d)
	for offset, at := range fill.Cells(claim.Spec.Shape) {
		cell, err := cellAt(at...)
		switch {
		case err != nil:
			return nil, err
		case claim.Spec.DType.IsFloat():
			output.SetFloat(offset, cell.Float)
		default:
			output.SetInt(offset, cell.Int)
		}
	}
	return output, nil
}

// keyed names v's last change in words that hold for other layers too, where its text does not.
func (v *variant) keyed(key string) *variant {
	if v != nil {
		v.key = key
	}
	return v
}
