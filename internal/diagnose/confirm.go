package diagnose

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

const (
	unit32     = 0x1p-24 // the relative error of one rounding to float32
	chunkCells = 128
	// largeWork is the number of multiply-adds from which fast saves time.
	largeWork = 1e7
)

var errDiffers = errors.New("the outputs differ")

// judged returns v's output, with the bounds of the type in which it is judged.
func (s *search) judged(v *variant, d *ref.Definition, own evaluator) evaluator {
	cellAt := v.evaluator(d, own)
	if s.dtype == d.Output().DType {
		return cellAt
	}
	return func(at []int) (ref.Cell, error) {
		cell, err := cellAt(at)
		if magnitude := max(cell.Magnitude, math.Abs(cell.Float)); magnitude <= math.MaxFloat64 {
			// The same roundings in float32, and those of the inputs.
			cell.Bound = max(cell.Bound*0x1p28, float64(cell.Products)*unit32*magnitude) + 2*unit32*magnitude + 0x1p-126
		}
		return cell, err
	}
}

func (s *search) agrees(cell ref.Cell, offset int) bool {
	if s.Tolerance != (compare.Tolerance{}) {
		cell.Bound = (&compare.Expected{Cells: []ref.Cell{cell}}).Bounds(s.Tolerance)[0]
	}
	return compare.Used(cell, s.dtype, s.got, offset) <= 1
}

// eachCell visits every index of a shape, in parallel, up to the first error.
// Each goroutine gets a visitor of its own.
func eachCell(ctx context.Context, shape ops.Shape, visitor func() func(offset int, at []int) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var next atomic.Int64
	var group sync.WaitGroup
	count := shape.Len()
	for range min(runtime.GOMAXPROCS(0), count/chunkCells+1) {
		group.Go(func() {
			visit := visitor()
			for ctx.Err() == nil {
				start := int(next.Add(chunkCells)) - chunkCells
				if start >= count {
					return
				}
				for offset := start; offset < min(start+chunkCells, count); offset++ {
					if err := visit(offset, shape.Index(offset)); err != nil {
						stop(err)
						return
					}
				}
			}
		})
	}
	group.Wait()
	return context.Cause(ctx)
}

// baseline computes the output of the case as it is. An estimate will do if the
// reference bears out its worst cell, since then got is wrong in any event.
func (s *search) baseline(ctx context.Context, d *ref.Definition) (*compare.Expected, error) {
	if estimate := s.estimate(s.origin, 1); estimate != nil {
		e, err := s.expect(ctx, s.origin, estimate)
		if err != nil {
			return nil, err
		}
		report := e.Compare(s.got, s.Tolerance)
		cell, err := s.judged(s.origin, d, nil)(e.Spec.Shape.Index(report.Worst))
		sound := err == nil && math.Abs(cell.Float-e.Cells[report.Worst].Float) <= cell.Bound
		if !report.SameKind() || sound && report.Used > 2 && !s.agrees(cell, report.Worst) {
			e.Cells[report.Worst] = cell
			return e, nil
		}
	}
	return s.expect(ctx, s.origin, nil)
}

// expect computes all of v's output, by the reference unless own is given.
func (s *search) expect(ctx context.Context, v *variant, own evaluator) (*compare.Expected, error) {
	d, err := ref.Define(v.Op, v.Inputs...)
	if err != nil {
		return nil, err
	}
	e := &compare.Expected{Spec: v.output()}
	e.Spec.DType, e.Cells = s.dtype, make([]ref.Cell, e.Spec.Shape.Len())
	return e, eachCell(ctx, e.Spec.Shape, func() func(int, []int) error {
		cellAt := s.judged(v, d, own)
		return func(offset int, at []int) (err error) {
			e.Cells[offset], err = cellAt(at)
			return err
		}
	})
}

// confirm checks every cell. One that fails becomes the first probe.
func (s *search) confirm(ctx context.Context, v *variant, d *ref.Definition) bool {
	if s.Tolerance.Winograd {
		e, err := s.expect(ctx, v, nil)
		if err != nil {
			return false
		}
		report := e.Compare(s.got, s.Tolerance)
		s.probes = slices.Insert(s.probes, 0, report.Worst)
		return report.OK()
	}
	// A value this close to the estimate need not be put to the reference.
	estimate := s.estimate(v, 1.0/8)
	var failed atomic.Int64
	err := eachCell(ctx, s.got.Spec().Shape, func() func(int, []int) error {
		judges := []evaluator{s.judged(v, d, nil)}
		if estimate != nil {
			judges = slices.Insert(judges, 0, s.judged(v, d, estimate))
		}
		return func(offset int, at []int) error {
			for _, cellAt := range judges {
				if cell, err := cellAt(at); err == nil && s.agrees(cell, offset) {
					return nil
				}
			}
			failed.Store(int64(offset))
			return errDiffers
		}
	})
	if err != nil {
		s.probes = slices.Insert(s.probes, 0, int(failed.Load()))
	}
	return err == nil
}

// estimate returns a large convolution's cells as fast computes them, or nil.
// Their bounds are about the given share of the reference's.
func (s *search) estimate(v *variant, share float64) evaluator {
	if v.arithmetic != nil || v.tensors["kernel"] == nil || catalog.Work(v.Case) < largeWork {
		return nil
	}
	options := s.Fast
	options.Algorithm = fast.Direct
	values, err := fast.Run(v.Op, options, v.Inputs...)
	if err != nil {
		return nil
	}
	spec := values.Spec()
	if !spec.DType.IsFloat() {
		return func(at []int) (ref.Cell, error) {
			code := values.Int(spec.Shape.Offset(at...))
			return ref.Cell{Float: float64(code), Int: code}, nil
		}
	}
	tensors, whole := absolute(v.tensors)
	positive := v.with(tensors, "activation", "")
	if positive == nil {
		return nil
	}
	magnitudes, err := fast.Run(positive.Op, options, positive.Inputs...)
	if err != nil {
		return nil
	}
	products, channel := int(catalog.Work(v.Case))/spec.Shape.Len(), strings.Index(v.axes(), "c")
	share *= float64(products+1) * unit32
	if whole {
		share = 0
	} else if spec.DType == ops.Float64 {
		share *= 0x1p-29
	}
	return func(at []int) (ref.Cell, error) {
		offset := spec.Shape.Offset(at...)
		cell := ref.Cell{Float: values.Float(offset), Products: products, Channel: at[channel]}
		if magnitude := magnitudes.Float(offset); magnitude <= math.MaxFloat64 {
			cell.Magnitude, cell.Bound = magnitude, share*magnitude
		}
		return cell, nil
	}
}

// absolute returns the absolute values of tensors, and whether all are whole numbers.
func absolute(tensors catalog.Tensors) (result catalog.Tensors, whole bool) {
	result, whole = catalog.Tensors{}, true
	for name, t := range tensors {
		clone := t.Clone()
		for offset := range t.Spec().Shape.Len() {
			x := math.Abs(t.Float(offset))
			clone.SetFloat(offset, x)
			whole = whole && x == math.Trunc(x)
		}
		result[name] = clone
	}
	return result, whole
}
