package catalog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// registerSpatial enters an operator of one to three axes, and its variants NAME1d and NAME3d.
// Its own usage and example have one axis.
func registerSpatial(o *Operator, usage3d string, example3d []Setting) {
	o.example = slices.Insert(o.example, 0, Setting{"axes", "1"})
	register(o)
	for _, axes := range []int{1, 3} {
		v := *o
		v.Name, v.axes = fmt.Sprintf("%s%dd", o.Name, axes), axes
		v.Summary, _, _ = strings.Cut(o.Summary, ",")
		otherAxes := func(set string) bool {
			return strings.Contains(set, "axes=") && !strings.Contains(set, fmt.Sprint("axes=", axes))
		}
		v.Aims = slices.DeleteFunc(slices.Clone(o.Aims), otherAxes)
		v.Layers = slices.DeleteFunc(slices.Clone(o.Layers), otherAxes)
		if axes == 3 {
			v.Usage, v.example, v.values = usage3d, example3d, nil
		}
		v.recipe = func() recipe {
			r := o.recipe()
			latticeOf(r).settle(axes)
			return r
		}
		v.deriveGradient()
		variants[v.Name] = &v
	}
}

// lattice is the window of an operator of one to three axes. Its recipes embed it
// beside that of the two-dimensional operator, whose pairs then go unused.
type lattice struct {
	param.Spatial
	named                         bool // the operator's name or its window gives the axes
	cells, taps, stride, dilation [param.MostAxes]int
	padding                       [param.MostAxes][2]int
	rule                          ops.AutoPad
}

func newLattice(taps int) *lattice {
	return &lattice{
		Spatial: param.Spatial{Axes: param.MostAxes}, cells: [...]int{5, 5, 5}, taps: [...]int{taps, taps, taps},
	}
}

func (l *lattice) self() *lattice { return l }

// latticeOf returns nil for the recipe of any other operator.
func latticeOf(r recipe) *lattice {
	if r, ok := forwardOf(r).(interface{ self() *lattice }); ok {
		return r.self()
	}
	return nil
}

// settle gives the number of axes that a variant's name says.
func (l *lattice) settle(axes int) { l.Axes, l.Fixed, l.named = axes, true, true }

// list returns a copy of the entries that count.
func list[T any](l *lattice, v *[param.MostAxes]T) []T { return slices.Clone(param.Used(l.Spatial, v)) }

// amounts is the padding as an operator takes it.
func (l *lattice) amounts() [][2]int {
	if slices.ContainsFunc(list(l, &l.padding), func(p [2]int) bool { return p != [2]int{} }) {
		return list(l, &l.padding)
	}
	return nil
}

// steps is a stride or a dilation as an operator takes it.
func (l *lattice) steps(v *[param.MostAxes]int) []int {
	if slices.Max(list(l, v)) <= 1 {
		return nil
	}
	steps := list(l, v)
	for i := range steps {
		steps[i] = max(steps[i], 1)
	}
	return steps
}

// overlay replaces the settings of a two-dimensional recipe that have an entry for each axis.
func (l *lattice) overlay(params []param.Param) []param.Param {
	small := param.Range{Least: 1, Usual: 2, Rare: 4}
	for i, p := range params {
		switch p.Name {
		case "size":
			span := [...]param.Range{1: {Usual: 24, Rare: 140}, 2: {Usual: 9, Rare: 36}, 3: {Usual: 5, Rare: 12}}[l.Axes]
			span.Least = 1
			params[i] = l.Each(p.Name, &l.cells, span, "lengths of the input's spatial axes").AsLength()
		case "window", "kernel_size":
			params[i] = l.Each(p.Name, &l.taps, param.Range{Least: 1, Usual: 3, Rare: 9 - l.Axes}, p.Help).AsAxis()
		case "stride":
			params[i] = l.Each(p.Name, &l.stride, small, p.Help).AsAxis()
		case "dilation":
			params[i] = l.Each(p.Name, &l.dilation, small, p.Help).AsAxis()
		case "padding":
			help := strings.Replace(p.Help, "[[top,bottom],[left,right]]", "[[before,after],…] with a pair for each axis", 1)
			params[i] = l.Padding(p.Name, &l.rule, &l.padding, ops.AutoPad(len(p.Choices)-1), help)
		}
	}
	return params
}

// dimsOver is overlay for dimensions, of which the number of axes comes first.
func (l *lattice) dimsOver(dims []param.Param) []param.Param {
	before := l.Axes
	axes := param.Int("axes", &l.Axes, param.Range{Least: 1, Usual: param.MostAxes}, "number of spatial axes")
	set := axes.Set
	axes.Set = func(text string) error {
		err := set(text)
		if err == nil && (l.Axes > param.MostAxes || l.named && l.Axes != before) {
			err = fmt.Errorf("%d must be from 1 to %d, and what the operator's name says", l.Axes, param.MostAxes)
			l.Axes = before
		}
		return err
	}
	axes.Step = func(n int) (string, bool) { return fmt.Sprint(l.Axes + n), l.Axes+n >= 1 && l.Axes+n <= param.MostAxes }
	if l.named {
		axes.Draw = func(*rand.Rand) string { return fmt.Sprint(before) }
	}
	return append([]param.Param{axes}, l.overlay(dims)...)
}

// asSet returns the window's axes, which may break any rule.
func (l *lattice) asSet() []window.Axis {
	axes := window.Over(list(l, &l.cells), list(l, &l.taps), l.steps(&l.stride), l.steps(&l.dilation), l.amounts(), 0).Axes
	for i, a := range axes {
		axes[i].Stride, axes[i].Dilation = max(a.Stride, 1), max(a.Dilation, 1)
	}
	return axes
}

// grow lengthens an input that the window does not fit, and keeps the surplus random.
func (l *lattice) grow() {
	for i, a := range l.asSet() {
		if l.rule == ops.Explicit && a.Padded() < a.Extent() {
			param.Used(l.Spatial, &l.cells)[i] += a.Extent() - a.Before - a.After - 1
		}
	}
}

// narrowings shrink the input together with the window or a step.
func (l *lattice) narrowings() (moves []func()) {
	for axis := param.MostAxes - l.Axes; axis < param.MostAxes; axis++ {
		for _, setting := range []*[param.MostAxes]int{&l.taps, &l.stride, &l.dilation} {
			if setting[axis] > 1 && l.cells[axis] > 1 {
				moves = append(moves, func() { setting[axis]--; l.cells[axis]-- })
			}
		}
	}
	return moves
}

// take reads the settings of a valid operator.
func (l *lattice) take(c ops.Case, rule ops.AutoPad) spatial.Sizes {
	s, _ := Sizes(c)
	l.Axes, l.rule = len(s.Axes), rule
	for i, a := range s.Axes {
		i += param.MostAxes - l.Axes
		l.cells[i], l.taps[i], l.stride[i], l.dilation[i] = a.In, a.Taps, a.Stride, a.Dilation
		if rule == ops.Explicit {
			l.padding[i] = [2]int{a.Before, a.After}
		}
	}
	// An axis that is added does as the first does, on a short input.
	for i := param.MostAxes - l.Axes - 1; i >= 0; i-- {
		l.taps[i], l.stride[i], l.dilation[i], l.padding[i] = l.taps[i+1], l.stride[i+1], l.dilation[i+1], l.padding[i+1]
		l.cells[i] = min(l.cells[i+1], (l.taps[i]-1)*l.dilation[i]+1+2*l.stride[i])
	}
	return s
}

// count settles the number of axes by a user's tensors, of which either may be nil.
// A kernel's rank tells it if that has filters and channels. Fewer than three axes are all spatial.
func (l *lattice) count(input, kernel ops.AnyTensor) {
	x, w := rankOf(input), rankOf(kernel)
	switch {
	case l.named || x == 0 && w == 0:
		return
	case w > 2:
		l.Axes = w - 2
	case w == 2 && x < 5:
		l.Axes = 2
	case x > 2:
		l.Axes = x - 2
	default:
		l.Axes = max(x, w)
	}
	l.Axes, l.Fixed = min(l.Axes, param.MostAxes), true
}

func rankOf(t ops.AnyTensor) int {
	if t == nil {
		return 0
	}
	return len(t.Spec().Shape)
}

// followWindow lets a pool's window of several lengths say how many of the input's axes are spatial, as a kernel does.
func (l *lattice) followWindow(settings []Setting, input ops.AnyTensor) {
	for _, s := range settings {
		lengths, _ := param.Ints(s.Value) // Setting it reports a bad one.
		if n := len(lengths); s.Name == "window" && !l.named && n > 1 && n <= param.MostAxes && rankOf(input) <= n+2 {
			l.settle(n)
		}
	}
}

// checkRank refuses an input that has more axes than a variant's name says.
func (l *lattice) checkRank(op string, input ops.AnyTensor) error {
	if !l.named || rankOf(input) <= l.Axes+2 {
		return nil
	}
	reason := fmt.Sprintf("has shape %v; it may have at most %d axes: %s", input.Spec().Shape, l.Axes+2,
		strings.Join(append([]string{"batch", "channels"}, l.Each("", &l.cells, param.Range{}, "").Parts...), ", "))
	return &ops.ParamError{Op: op, Field: "input", Reason: reason}
}

// letters names the axes of a layout, such as nchw or oihw, for so many spatial ones.
func letters(layout string, axes int) string {
	return strings.Replace(layout, "hw", "dhw"[param.MostAxes-axes:], 1)
}

// spatialForm stores a shape, whose axes are in the order of logical, in the order of stored. Both
// are named as for two spatial axes. The logical shape of one spatial axis has a row, as if there were two.
func spatialForm(name string, role Role, spec ops.Spec, shape ops.Shape, logical, stored string) Form {
	axes := len(shape) - 2
	if axes > 1 {
		return permutedForm(name, role, spec, shape, letters(logical, axes), letters(stored, axes))
	}
	form := permutedForm(name, role, spec, slices.Insert(slices.Clone(shape), 2, 1), logical, stored)
	row := strings.Index(stored, "h")
	form.Spec.Shape, form.Axes = slices.Delete(form.Spec.Shape, row, row+1), letters(stored, 1)
	return form
}

// inputForm describes the images of a recipe.
func (l *lattice) inputForm(m *images, layout ops.Layout) Form {
	return spatialForm("input", Data, m.input, append(ops.Shape{m.batch, m.channels}, list(l, &l.cells)...),
		"nchw", layout.String())
}

// asImages reads a tensor of only spatial axes as one channel, and one with channels too as one image.
func (l *lattice) asImages(t ops.AnyTensor, layout ops.Layout) ops.AnyTensor {
	if !hasFewAxes(t, l.Axes+1) {
		return t
	}
	shape := lastOf(t.Spec().Shape, l.Axes+2, 1)
	if hasFewAxes(t, l.Axes) {
		shape = spatial.Join(layout, 1, 1, shape[2:]...)
	}
	return reshaped(t, shape...)
}

// asFilters reads a tensor of only spatial axes as one filter of one channel.
// With one spatial axis, a matrix is one filter with a row for each channel.
func (l *lattice) asFilters(t ops.AnyTensor, layout string) ops.AnyTensor {
	switch {
	case hasFewAxes(t, l.Axes):
		return reshaped(t, reorder(lastOf(t.Spec().Shape, l.Axes+2, 1), letters("oihw", l.Axes), letters(layout, l.Axes))...)
	case hasFewAxes(t, 2):
		return reshaped(t, slices.Insert(slices.Clone(t.Spec().Shape), strings.Index(letters(layout, 1), "o"), 1)...)
	}
	return t
}

// measureImages takes the dimensions of a user's tensor, if it can be read as images.
func (l *lattice) measureImages(m *images, t ops.AnyTensor, layout ops.Layout) bool {
	s := logicalShape(l.asImages(t, layout), letters(layout.String(), l.Axes), letters("nchw", l.Axes))
	if s != nil {
		m.batch, m.channels, m.input = s[0], s[1], t.Spec()
		copy(param.Used(l.Spatial, &l.cells), s[2:])
	}
	return s != nil
}
