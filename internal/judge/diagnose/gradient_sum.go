package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// unfolded tries an input gradient whose border is cut off, as only one of constants may be.
func unfolded(v *variant, add variants) {
	mode := v.padMode()
	if mode == ops.PadConstant || v.grad() != "input" {
		return
	}
	add(v.set("pad_mode", ops.PadConstant.String()),
		fmt.Sprintf("the border is not folded back: what reaches the %v padding is cut off, as if that held constants", mode),
		"take the gradient of the padded input, and add each cell of its border into the cell that it copies")
}

// summedAxes returns the axes of upstream along which a gradient's tensor is used again and again.
func (v *variant) summedAxes() (axes []int) {
	f, shape, own := v.forward(), v.upstream().Spec().Shape, v.output().Shape
	last := len(shape) - 1
	aligned := slices.Concat(dims.Ones(len(shape)-len(own)), own)
	for axis, length := range shape {
		summed := false
		switch {
		case f.is(catalog.Convolution):
			summed = v.grad() != "input" && f.axes()[axis] != 'c'
		case f.is(catalog.Elementwise):
			summed = aligned[axis] == 1
		case f.is(catalog.Matrix) && v.grad() == "bias":
			summed = axis < last
		case f.is(catalog.Matrix) && len(own) > 1: // The rows of a are a dense layer's batch.
			summed = axis < last-1 && aligned[axis] == 1 || axis == last-1 && v.grad() != "a"
		}
		if summed && length > 1 {
			axes = append(axes, axis)
		}
	}
	return axes
}

// unsummed tries, for each of those axes and for runs of them, one index or the mean in place of the sum.
func unsummed(v *variant, add variants) {
	all, shape := v.summedAxes(), v.upstream().Spec().Shape
	if all == nil {
		return
	}
	fix := fmt.Sprintf("start from zeros and add over upstream's %s: the gradient sums every use of %s",
		v.upstreamAxes(all), v.grad())
	groups := [][]int{all}
	if len(all) > 2 {
		groups = append(groups, all[1:])
	}
	if len(all) > 1 {
		groups = slices.AppendSeq(groups, slices.Chunk(all, 1))
	}
	for _, axes := range groups {
		names, count := v.upstreamAxes(axes), dims.Pick(shape, axes).Len()
		for end, which := range []string{"first", "last"} {
			add(v.withUpstream(func(at []int, old float64) float64 {
				if slices.ContainsFunc(axes, func(axis int) bool { return at[axis] != end*(shape[axis]-1) }) {
					return 0
				}
				return old
			}), fmt.Sprintf("there is no sum over upstream's %s: only the %s index counts", names, which), fix)
		}
		add(v.withUpstream(func(_ []int, old float64) float64 { return old / float64(count) }),
			fmt.Sprintf("the mean over upstream's %s takes the place of the sum, and is %d times too small", names, count),
			"add and do not divide: a mean belongs to the loss, and is then in upstream already")
	}
	add(v.expanded(), fmt.Sprintf("the broadcast axes are not summed: the gradient is %v, and %s is %v",
		v.goal, v.grad(), v.output().Shape), fix)
}

// upstreamAxes names some axes of upstream.
func (v *variant) upstreamAxes(axes []int) string {
	f := v.forward()
	switch {
	case f.axes() != "":
		var names []string
		for _, axis := range axes {
			names = append(names, f.axisName(axis)+"s")
		}
		return strings.Join(names, " and ")
	case len(axes) == 1:
		return fmt.Sprint("axis ", axes[0])
	}
	return "axes " + words.List(axes)
}

// expanded returns the gradient of an operand that is first broadcast to the shape to explain, or nil.
func (v *variant) expanded() *variant {
	x, own := catalog.TensorsOf(v.Case)[v.grad()], v.output().Shape
	joined, ok := broadcast.Join(own, v.goal)
	if !ok || v.goal.Len() <= own.Len() || !slices.Equal(joined, v.goal) {
		return nil
	}
	aligned, repeats := slices.Concat(dims.Ones(len(v.goal)-len(own)), own), slices.Clone(v.goal)
	for axis, length := range aligned {
		repeats[axis] /= length
	}
	tiled, err := fast.Run(&ops.Tile{Repeats: repeats}, fast.Options{}, x.Reshape(aligned, ops.Quantization{}))
	if err != nil {
		return nil
	}
	return v.with(catalog.Tensors{v.grad(): tiled})
}

// overwritten tries an input gradient that is assigned where it should be added to, so that one
// output's share is left in each cell. A convolution's filters are summed before that.
func overwritten(v *variant, add variants) {
	if v.grad() != "input" || v.arithmetic != nil {
		return
	}
	channels := strings.Index(v.forward().axes(), "c")
	byPlace := func(a, b ref.Term) int {
		for axis := range a.At {
			if axis != channels && a.At[axis] != b.At[axis] {
				return a.At[axis] - b.At[axis]
			}
		}
		return 0
	}
	offer := func(which string, pick func([]ref.Term, func(a, b ref.Term) int) ref.Term) {
		next := *v
		next.arithmetic = func(d *ref.Definition) compare.Evaluator {
			return func(at ...int) (ref.Cell, error) {
				trace, err := d.Explain(at...)
				if err != nil {
					return ref.Cell{}, err
				}
				cell := trace.Cell // The whole sum's bound holds for a part of it.
				if len(trace.Terms) == 0 {
					return cell, nil
				}
				kept := pick(trace.Terms, byPlace)
				cell.Float = 0
				for _, term := range trace.Terms {
					if byPlace(term, kept) == 0 {
						cell.Float += term.Value
					}
				}
				return cell, nil
			}
		}
		add(&next, "a cell that several outputs read keeps only the share of the "+which+" one",
			"start from zeros, and add into each cell (+=) where the code assigns (=); in NumPy, np.add.at")
	}
	offer("last", slices.MaxFunc)
	offer("first", slices.MinFunc)
}

// sumOf returns a cell that adds some terms, each of which may have been rounded once.
func sumOf(dtype ops.DType, terms []float64) (cell ref.Cell) {
	for _, term := range terms {
		cell.Float += term
		cell.Magnitude += math.Abs(term)
		cell.Norm = math.Hypot(cell.Norm, term)
	}
	cell.Terms = len(terms)
	if compare.IsFinite(cell.Magnitude) {
		cell.Bound = float64(cell.Terms+1) * unitOf(dtype) * cell.Magnitude
	}
	return cell
}
