package diagnose

import (
	"cmp"
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func ceilMode(v *variant, add variants) {
	g := v.sizes()
	fix := fmt.Sprintf("pass ceil_mode=False, for an output of %v", g.Out())
	if v.get("ceil_mode") == "true" {
		fix = fmt.Sprintf("pass ceil_mode=True, and drop a last window that starts past the input, for an output of %v",
			g.Out())
		add(v.set("ceil_mode", "false"), "the output's size is rounded down, not up", fix)
	} else {
		add(v.set("ceil_mode", "true"), "the output's size is rounded up, not down", fix)
	}
	size := g.Each(func(a window.Axis) int { return a.Out + intmath.CeilDiv(max(a.After-a.Reach(), 0), a.Stride) })
	// These are what implementations give for a window without taps.
	lowest, _ := v.output().DType.Range()
	fillers := []float64{0, float64(lowest)}
	if v.output().DType.IsFloat() {
		fillers = []float64{0, math.Inf(-1), math.NaN(), -math.MaxFloat32, -math.MaxFloat64}
	}
	for _, filler := range fillers {
		if kept := v.set("ceil_mode", "true").resized(size, filler); kept != nil && kept.shape != nil {
			add(kept, fmt.Sprintf("the size is rounded up to %v, keeping a window that starts past the input and gives %g",
				size, filler), fix)
		}
	}
}

func divisor(v *variant, add variants) {
	const (
		whole    = "the average's divisor is always the whole window, overhang included"
		overhang = "the average's divisor counts the overhang, but not the padding"
		// Without padding of its own, every version of ONNX Runtime divides rightly.
		inRuntime = "; for ONNX Runtime, pad with zeros first, and pool with no padding and count_include_pad=0"
	)
	wholeWindow := func(w []taps) int { return over(w, taps.all) }
	var fix string
	if v.get("count_include_pad") == "false" {
		fix = "divide by the taps inside the input: count_include_pad=False in PyTorch, 0 in ONNX"
		add(v.set("count_include_pad", "true"), "the average's divisor counts the padding", fix)
		add(v.dividedBy(wholeWindow), whole, fix)
	} else {
		fix = "divide by the taps on input and padding, without overhang"
		add(v.set("count_include_pad", "false"), "the average's divisor leaves the padding out",
			fix+": count_include_pad=True in PyTorch, 1 in ONNX", choice{key: "inside"})
		add(v.dividedBy(wholeWindow), whole+", as in ONNX Runtime up to opset 18",
			fix+inRuntime, choice{"whole", "the whole window"})
		g, _ := catalog.Geometry(v.Case)
		if left := g.Before[1]; len(v.sizes().Axes) == 2 && left != g.After[0] {
			const slip = "takes the bottom padding to be the left one"
			add(v.dividedBy(func(w []taps) int { return w[0].reaching(left) * w[1].padded() }),
				fmt.Sprintf("the average's divisor %s, %d and not %d, as in ONNX Runtime from opset 19", slip, left, g.After[0]),
				fix+inRuntime, choice{"left", "ONNX Runtime's divisor from opset 19, which " + slip + ","})
		}
	}
	add(v.dividedBy(func(w []taps) int {
		return over(w, taps.all) - (over(w, taps.padded) - over(w, taps.inside))
	}), overhang, fix)
	add(v.dividedBy(func(w []taps) int {
		return over(w, func(t taps) int { return t.Taps - t.padded() + t.inside() })
	}), overhang+", axis by axis", fix)
}

// taps is window number o along one axis.
type taps struct {
	window.Axis
	o int
}

// reaching counts the taps that lie before the end of the input and so much padding.
func (t taps) reaching(after int) int { return t.TapsBelow(t.o, t.In+after) }

func (t taps) all() int    { return t.Taps }
func (t taps) inside() int { return t.reaching(0) - t.TapsBelow(t.o, 0) }
func (t taps) padded() int { return t.reaching(t.After) }

// over multiplies a count over the axes of a window.
func over(axes []taps, count func(taps) int) int {
	total := 1
	for _, t := range axes {
		total *= count(t)
	}
	return total
}

// dividedBy returns an average with another divisor, unless it is then rounded to a code or clamped.
func (v *variant) dividedBy(divisor func([]taps) int) *variant {
	next := v.set("count_include_pad", "false")
	if next == nil || !v.output().DType.IsFloat() || cmp.Or(v.get("activation"), "none") != "none" {
		return nil
	}
	first, axes := v.rowAxis(), v.sizes().Axes
	next.gain = func(at []int) float64 {
		w := make([]taps, len(axes))
		for i, a := range axes {
			w[i] = taps{a, at[first+i]}
		}
		return float64(over(w, taps.inside)) / float64(divisor(w))
	}
	next.arithmetic = func(d *ref.Definition) compare.Evaluator {
		return func(at ...int) (ref.Cell, error) {
			ratio := next.gain(at)
			cell, err := d.Cell(at...)
			cell.Float, cell.Bound = cell.Float*ratio, cell.Bound*ratio
			cell.Magnitude, cell.Norm = cell.Magnitude*ratio, cell.Norm*ratio
			return cell, err
		}
	}
	return next
}
