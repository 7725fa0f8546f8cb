package diagnose

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func ceilMode(v *variant, _ ops.Shape, add variants) {
	if !v.isPool() {
		return
	}
	g, _ := catalog.Geometry(v.Case)
	fix := fmt.Sprintf("pass ceil_mode=False, for an output of %v", g.Out)
	if v.get("ceil_mode") == "true" {
		fix = fmt.Sprintf("pass ceil_mode=True, and drop a last window that starts past the input, for an output of %v", g.Out)
		add(v.set("ceil_mode", "false"), "the output's size is rounded down, not up", fix)
	} else {
		add(v.set("ceil_mode", "true"), "the output's size is rounded up, not down", fix)
	}
	var size ops.HW
	for axis, stride := range g.Stride {
		size[axis] = g.Out[axis] + (max(g.After[axis]-reach(g, axis), 0)+stride-1)/stride
	}
	// These are what implementations give for a window without taps.
	lowest, _ := v.output().DType.Range()
	fillers := []float64{0, float64(lowest)}
	if v.output().DType.IsFloat() {
		fillers = []float64{0, math.Inf(-1), math.NaN(), -math.MaxFloat32, -math.MaxFloat64}
	}
	for _, filler := range fillers {
		if kept := v.set("ceil_mode", "true").resized(size, filler); kept != nil && kept.shape != nil {
			add(kept, fmt.Sprintf("the size is rounded up to %v, keeping a window that starts past the input and gives %g", size, filler), fix)
		}
	}
}

func divisor(v *variant, _ ops.Shape, add variants) {
	own := v.get("count_include_pad")
	if own == "" {
		return
	}
	fix := "divide by the taps inside the input: count_include_pad=False in PyTorch, 0 in ONNX"
	if own == "true" {
		fix = "divide by the taps on input and padding, without overhang: count_include_pad=True in PyTorch, 1 in ONNX"
		add(v.set("count_include_pad", "false"), "the average's divisor leaves the padding out", fix)
	} else {
		add(v.set("count_include_pad", "true"), "the average's divisor counts the padding", fix)
	}
	const overhang = "the average's divisor counts the overhang, but not the padding"
	add(v.dividedBy(func(rows, cols taps) int { return rows.all * cols.all }), "the average's divisor is always the whole window, overhang included", fix)
	add(v.dividedBy(func(rows, cols taps) int {
		return rows.all*cols.all - (rows.padded*cols.padded - rows.inside*cols.inside)
	}), overhang, fix)
	add(v.dividedBy(func(rows, cols taps) int {
		return (rows.all - rows.padded + rows.inside) * (cols.all - cols.padded + cols.inside)
	}), overhang+", axis by axis", fix)
}

// taps counts a window's taps along one axis: those inside the input, those
// inside the padded input, and all.
type taps struct{ inside, padded, all int }

func tapsOf(axis ref.Axis, o int) taps {
	count := taps{all: axis.Window}
	for tap := range axis.Window {
		position := o*axis.Stride - axis.Before + tap*axis.Dilation
		if position >= 0 && position < axis.In {
			count.inside++
		}
		if position < axis.In+axis.After {
			count.padded++
		}
	}
	return count
}

// dividedBy returns an average with another divisor.
func (v *variant) dividedBy(divisor func(rows, cols taps) int) *variant {
	next := v.set("count_include_pad", "false")
	if next == nil {
		return nil
	}
	first := v.rowAxis()
	next.arithmetic = func(d *ref.Definition) evaluator {
		axes := d.Axes()
		return func(at []int) (ref.Cell, error) {
			rows, cols := tapsOf(axes[0], at[first]), tapsOf(axes[1], at[first+1])
			ratio := float64(rows.inside*cols.inside) / float64(divisor(rows, cols))
			cell, err := d.Cell(at...)
			cell.Float, cell.Magnitude, cell.Bound = cell.Float*ratio, cell.Magnitude*ratio, cell.Bound*ratio
			return cell, err
		}
	}
	return next
}
