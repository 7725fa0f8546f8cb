package diagnose

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// variant is a guess at what the other side computes: a case, and what no case
// can express. Its output is made by these steps, of which each may be absent.
type variant struct {
	ops.Case
	// arithmetic replaces the case's own.
	arithmetic func(*ref.Definition) compare.Evaluator
	// finish, if set, is all that arithmetic adds to the case's: a function of each output.
	finish curve
	// gain, if set, is all that it adds: a factor for each output.
	gain func(at []int) float64
	// narrow is set if the output is rounded in a way that only a wider tolerance describes.
	narrow bool
	// shape crops the output, or extends it with filler.
	shape  ops.Shape
	filler float64
	// moves lead from an output's index to that of the cell which lands there,
	// the last one first, or to nil where filler does.
	moves []func(at []int) []int
	// written is the part of the output that is not left at zero.
	written ops.Shape
	// inexact is set if the other side has weights that the case does not hold.
	inexact bool
	// nonzero is the least shape that holds all nonzero values of the output to explain.
	nonzero ops.Shape
	// goal is the shape of the output to explain, or nil if there is none.
	goal ops.Shape

	// port and original are the frameworks of the two sides.
	port, original Framework

	changes []change
	// key, if set, stands for the text of a single change in [Neighbour.Key].
	key string
}

// variants receives the variants that a family makes. It ignores nil. A variant
// given with its choice is named even if another of the family fits too.
type variants func(v *variant, text, fix string, among ...choice)

func (v variant) withCase(c ops.Case) *variant {
	v.Case = c
	return &v
}

func (v *variant) isCase() bool {
	return v.arithmetic == nil && v.shape == nil && v.moves == nil && v.written == nil && !v.inexact && !v.narrow
}

// get returns a parameter, or "" if the case has none that takes effect.
func (v *variant) get(name string) string {
	for _, s := range catalog.SettingsOf(v.Case) {
		if s.Name == name {
			return s.Value
		}
	}
	return ""
}

// with returns v with other tensors, and with parameters given as name and value
// in turn. A nil tensor or an empty value is dropped. It is nil if that is no valid case.
func (v *variant) with(tensors catalog.Tensors, settings ...string) *variant {
	all := catalog.TensorsOf(v.Case)
	maps.Copy(all, tensors)
	maps.DeleteFunc(all, func(_ string, t ops.AnyTensor) bool { return t == nil })
	changed := catalog.SettingsOf(v.Case)
	for pair := range slices.Chunk(settings, 2) {
		changed = slices.DeleteFunc(changed, func(s catalog.Setting) bool { return s.Name == pair[0] })
		if pair[1] != "" {
			changed = append(changed, catalog.Setting{Name: pair[0], Value: pair[1]})
		}
	}
	c, err := catalog.Of(v.Case).Build(all, changed)
	if err != nil {
		return nil
	}
	return v.withCase(c)
}

// set is a quicker with, for parameters that leave the tensors' forms alone. It is
// nil if they need inputs of other shapes.
func (v *variant) set(settings ...string) *variant {
	d := catalog.Open(v.Case)
	for pair := range slices.Chunk(settings, 2) {
		if d.Set(pair[0], pair[1]) != nil {
			return nil
		}
	}
	d.Limits = limit.Limits{Elements: math.MaxInt64, Work: math.MaxInt64} // No output is allocated yet.
	c, err := d.Case(catalog.Readable)
	if err != nil || !slices.EqualFunc(ops.Specs(c.Inputs...), ops.Specs(v.Inputs...), compare.SameKind) {
		return nil
	}
	return v.withCase(c)
}

// moved returns v with its output rearranged.
func (v *variant) moved(source func(at []int) []int) *variant {
	if v == nil {
		return nil
	}
	next := *v
	next.moves = append(slices.Clone(v.moves), source)
	return &next
}

// resized returns v with the given spatial lengths of output.
func (v *variant) resized(size ops.Shape, filler float64) *variant {
	if v == nil {
		return nil
	}
	next, shape := *v, slices.Clone(v.output().Shape)
	copy(shape[v.rowAxis():], size)
	if !slices.Equal(shape, v.output().Shape) {
		next.shape, next.filler = shape, filler
	}
	return &next
}

func (v *variant) output() ops.Spec {
	spec := catalog.Output(v.Case)
	if v.shape != nil {
		spec.Shape = v.shape
	}
	return spec
}

func (v *variant) is(traits catalog.Trait) bool { return catalog.Is(v.Case, traits) }

func (v *variant) input() catalog.Form { return withoutRow(catalog.Open(v.Case).Forms()[0]) }

func (v *variant) kernel() catalog.Form {
	_, form := catalog.TensorOf(v.Case, catalog.Weights)
	return withoutRow(form)
}

// withoutRow drops the row that the logical shape of a signal has, so that every logical axis is a stored one.
func withoutRow(form catalog.Form) catalog.Form {
	if form.IsSignal() {
		offset := form.Offset
		form.Shape = slices.Delete(slices.Clone(form.Shape), 2, 3)
		form.Offset = func(i ...int) int { return offset(i[0], i[1], 0, i[2]) }
	}
	return form
}

// sizes are those of a windowed operator. Any other has no axes.
func (v *variant) sizes() spatial.Sizes {
	sizes, _ := catalog.Sizes(v.Case)
	return sizes
}

// spell turns an order of two spatial axes, such as hwio, into one of as many as v has.
func (v *variant) spell(order string) string {
	return strings.Replace(order, "h", [...]string{"h", "", "h", "dh"}[len(v.sizes().Axes)], 1)
}

// axes names the axes of a windowed operator's images by letter. It is empty for other operators.
func (v *variant) axes() string {
	if !v.is(catalog.Windowed) {
		return ""
	}
	return v.input().Axes
}

// rowAxis returns the first of the spatial axes.
func (v *variant) rowAxis() int { return strings.IndexAny(v.axes(), "dhw") }

// axisName returns what one step along an axis of the output is called.
func (v *variant) axisName(axis int) string {
	letters := v.axes()
	if v.is(catalog.Backward) && v.forward().is(catalog.Windowed) {
		letters = catalog.OutputForm(v.Case).Axes
	}
	if len(letters) == len(v.output().Shape) {
		return map[byte]string{
			'n': "image", 'c': "channel", 'd': "slice", 'h': "row", 'w': "column", 'o': "filter", 'i': "input channel",
		}[letters[axis]]
	}
	return fmt.Sprintf("axis-%d slice", axis)
}

// claim describes v's output, as judged in a type.
func (v *variant) claim(dtype ops.DType) compare.Claim {
	own := catalog.Output(v.Case)
	claim := compare.Claim{Case: v.Case, Spec: v.output()}
	claim.Spec.DType = dtype
	claim.Source = func(at []int) []int {
		if !within(at, v.written) {
			return nil
		}
		for _, source := range slices.Backward(v.moves) {
			at = source(at)
			if at == nil {
				return nil
			}
		}
		if !within(at, own.Shape) {
			return nil
		}
		return at
	}
	claim.Cells = func(d *ref.Definition) compare.Evaluator {
		cell := d.Cell
		if v.arithmetic != nil {
			cell = v.arithmetic(d)
		}
		return func(at ...int) (ref.Cell, error) {
			if source := claim.Source(at); source != nil {
				return cell(source...)
			}
			if !within(at, v.written) {
				return ref.Cell{}, nil
			}
			return ref.Cell{Float: v.filler, Int: int64(v.filler)}, nil
		}
	}
	return claim
}

// within reports whether an index lies inside a shape. All lie inside nil.
func within(at []int, shape ops.Shape) bool {
	for axis, length := range shape {
		if at[axis] >= length {
			return false
		}
	}
	return true
}
