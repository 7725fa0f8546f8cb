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
	add(v.countingOverhang(true), "the average's divisor is always the whole window, overhang included", fix)
	add(v.countingOverhang(false), "the average's divisor counts the overhang, but not the padding", fix)
}

// countingOverhang returns an average whose divisor counts the taps past the padding.
func (v *variant) countingOverhang(padding bool) *variant {
	next := v.set("count_include_pad", "false")
	if next == nil {
		return nil
	}
	rows := v.rowAxis()
	next.arithmetic = func(d *ref.Definition) evaluator {
		axes := d.Axes()
		return func(at []int) (ref.Cell, error) {
			ratio := 1.0
			for i, axis := range axes {
				var inside, counted float64
				for tap := range axis.Window {
					switch position := at[rows+i]*axis.Stride - axis.Before + tap*axis.Dilation; {
					case position >= 0 && position < axis.In:
						inside++
						counted++
					case padding || position >= axis.In+axis.After:
						counted++
					}
				}
				ratio *= inside / counted
			}
			cell, err := d.Cell(at...)
			cell.Float, cell.Magnitude, cell.Bound = cell.Float*ratio, cell.Magnitude*ratio, cell.Bound*ratio
			return cell, err
		}
	}
	return next
}
