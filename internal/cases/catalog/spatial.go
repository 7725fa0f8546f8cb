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
			anyWindowOf(r).settle(axes)
			return r
		}
		v.deriveGradient()
		variants[v.Name] = &v
	}
}

// anyWindow is the window of an operator of one to three axes. Its recipes embed it
// beside that of the two-dimensional operator, whose pairs then go unused.
type anyWindow struct {
	param.Spatial
	named                         bool // the operator's name or its window gives the axes
	cells, taps, stride, dilation [param.MostAxes]int
	padding                       [param.MostAxes][2]int
	rule                          ops.AutoPad
}

func newAnyWindow(taps int) *anyWindow {
	return &anyWindow{
		Spatial: param.Spatial{Axes: param.MostAxes}, cells: [...]int{5, 5, 5}, taps: [...]int{taps, taps, taps},
	}
}

func (w *anyWindow) self() *anyWindow { return w }

// anyWindowOf returns nil for the recipe of any other operator.
func anyWindowOf(r recipe) *anyWindow {
	if r, ok := forwardOf(r).(interface{ self() *anyWindow }); ok {
		return r.self()
	}
	return nil
}

// settle gives the number of axes that a variant's name says.
func (w *anyWindow) settle(axes int) { w.Axes, w.Fixed, w.named = axes, true, true }

// list returns a copy of the entries that count.
func list[T any](w *anyWindow, v *[param.MostAxes]T) []T {
	return slices.Clone(param.Used(w.Spatial, v))
}

// amounts is the padding as an operator takes it.
func (w *anyWindow) amounts() [][2]int {
	if slices.ContainsFunc(list(w, &w.padding), func(p [2]int) bool { return p != [2]int{} }) {
		return list(w, &w.padding)
	}
	return nil
}

// steps is a stride or a dilation as an operator takes it.
func (w *anyWindow) steps(v *[param.MostAxes]int) []int {
	if slices.Max(list(w, v)) <= 1 {
		return nil
	}
	steps := list(w, v)
	for i := range steps {
		steps[i] = max(steps[i], 1)
	}
	return steps
}

// overlay replaces the settings of a two-dimensional recipe that have an entry for each axis.
func (w *anyWindow) overlay(params []param.Param) []param.Param {
	small := param.Range{Least: 1, Usual: 2, Rare: 4}
	for i, p := range params {
		switch p.Name {
		case "size":
			span := [...]param.Range{1: {Usual: 24, Rare: 140}, 2: {Usual: 9, Rare: 36}, 3: {Usual: 5, Rare: 12}}[w.Axes]
			span.Least = 1
			params[i] = w.Each(p.Name, &w.cells, span, "lengths of the input's spatial axes").AsLength()
		case "window", "kernel_size":
			params[i] = w.Each(p.Name, &w.taps, param.Range{Least: 1, Usual: 3, Rare: 9 - w.Axes}, p.Help).AsAxis()
		case "stride":
			params[i] = w.Each(p.Name, &w.stride, small, p.Help).AsAxis()
		case "dilation":
			params[i] = w.Each(p.Name, &w.dilation, small, p.Help).AsAxis()
		case "padding":
			help := strings.Replace(p.Help, "[[top,bottom],[left,right]]", "[[before,after],…] with a pair for each axis", 1)
			params[i] = w.Padding(p.Name, &w.rule, &w.padding, ops.AutoPad(len(p.Choices)-1), help)
		}
	}
	return params
}

// dimsOver is overlay for dimensions, of which the number of axes comes first.
func (w *anyWindow) dimsOver(dims []param.Param) []param.Param {
	before := w.Axes
	axes := param.Int("axes", &w.Axes, param.Range{Least: 1, Usual: param.MostAxes}, "number of spatial axes")
	set := axes.Set
	axes.Set = func(text string) error {
		err := set(text)
		if err == nil && (w.Axes > param.MostAxes || w.named && w.Axes != before) {
			err = fmt.Errorf("%d must be from 1 to %d, and what the operator's name says", w.Axes, param.MostAxes)
			w.Axes = before
		}
		return err
	}
	axes.Step = func(n int) (string, bool) { return fmt.Sprint(w.Axes + n), w.Axes+n >= 1 && w.Axes+n <= param.MostAxes }
	if w.named {
		axes.Draw = func(*rand.Rand) string { return fmt.Sprint(before) }
	}
	return append([]param.Param{axes}, w.overlay(dims)...)
}

// asSet returns the window's axes, which may break any rule.
func (w *anyWindow) asSet() []window.Axis {
	cells, taps := list(w, &w.cells), list(w, &w.taps)
	axes := window.Over(cells, taps, w.steps(&w.stride), w.steps(&w.dilation), w.amounts(), window.Explicit).Axes
	for i, a := range axes {
		axes[i].Stride, axes[i].Dilation = max(a.Stride, 1), max(a.Dilation, 1)
	}
	return axes
}

// grow lengthens an input that the window does not fit, and keeps the surplus random.
func (w *anyWindow) grow() {
	for i, a := range w.asSet() {
		if w.rule == ops.Explicit && a.Padded() < a.Extent() {
			param.Used(w.Spatial, &w.cells)[i] += a.Extent() - a.Before - a.After - 1
		}
	}
}

// narrowings shrink the input together with the window or a step.
func (w *anyWindow) narrowings() (moves []func()) {
	for axis := param.MostAxes - w.Axes; axis < param.MostAxes; axis++ {
		for _, setting := range []*[param.MostAxes]int{&w.taps, &w.stride, &w.dilation} {
			if setting[axis] > 1 && w.cells[axis] > 1 {
				moves = append(moves, func() { setting[axis]--; w.cells[axis]-- })
			}
		}
	}
	return moves
}

// take reads the settings of a valid operator.
func (w *anyWindow) take(c ops.Case, rule ops.AutoPad) spatial.Sizes {
	s, _ := Sizes(c)
	w.Axes, w.rule = len(s.Axes), rule
	for i, a := range s.Axes {
		i += param.MostAxes - w.Axes
		w.cells[i], w.taps[i], w.stride[i], w.dilation[i] = a.In, a.Taps, a.Stride, a.Dilation
		if rule == ops.Explicit {
			w.padding[i] = [2]int{a.Before, a.After}
		}
	}
	// An axis that is added does as the first does, on a short input.
	for i := param.MostAxes - w.Axes - 1; i >= 0; i-- {
		w.taps[i], w.stride[i], w.dilation[i], w.padding[i] = w.taps[i+1], w.stride[i+1], w.dilation[i+1], w.padding[i+1]
		w.cells[i] = min(w.cells[i+1], (w.taps[i]-1)*w.dilation[i]+1+2*w.stride[i])
	}
	return s
}

// count settles the number of axes by a user's tensors, of which either may be nil.
// A kernel's rank tells it if that has filters and channels. Fewer than three axes are all spatial.
func (w *anyWindow) count(input, kernel ops.AnyTensor) {
	inputRank, kernelRank := rankOf(input), rankOf(kernel)
	switch {
	case w.named || inputRank == 0 && kernelRank == 0:
		return
	case kernelRank > 2:
		w.Axes = kernelRank - 2
	case kernelRank == 2 && inputRank < 5:
		w.Axes = 2
	case inputRank > 2:
		w.Axes = inputRank - 2
	default:
		w.Axes = max(inputRank, kernelRank)
	}
	w.Axes, w.Fixed = min(w.Axes, param.MostAxes), true
}

func rankOf(t ops.AnyTensor) int {
	if t == nil {
		return 0
	}
	return len(t.Spec().Shape)
}

// followWindow lets a pool's window of several lengths say how many of the input's axes are spatial, as a kernel does.
func (w *anyWindow) followWindow(settings []Setting, input ops.AnyTensor) {
	for _, s := range settings {
		lengths, _ := param.Ints(s.Value) // Setting it reports a bad one.
		if n := len(lengths); s.Name == "window" && !w.named && n > 1 && n <= param.MostAxes && rankOf(input) <= n+2 {
			w.settle(n)
		}
	}
}

// checkRank refuses an input that has more axes than a variant's name says.
func (w *anyWindow) checkRank(op string, input ops.AnyTensor) error {
	if !w.named || rankOf(input) <= w.Axes+2 {
		return nil
	}
	reason := fmt.Sprintf("has shape %v; it may have at most %d axes: %s", input.Spec().Shape, w.Axes+2,
		strings.Join(append([]string{"batch", "channels"}, w.Each("", &w.cells, param.Range{}, "").Parts...), ", "))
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
func (w *anyWindow) inputForm(m *images, layout ops.Layout) Form {
	return spatialForm("input", Data, m.input, append(ops.Shape{m.batch, m.channels}, list(w, &w.cells)...),
		"nchw", layout.String())
}

// asImages reads a tensor of only spatial axes as one channel, and one with channels too as one image.
func (w *anyWindow) asImages(t ops.AnyTensor, layout ops.Layout) ops.AnyTensor {
	if !hasFewAxes(t, w.Axes+1) {
		return t
	}
	shape := lastOf(t.Spec().Shape, w.Axes+2, 1)
	if hasFewAxes(t, w.Axes) {
		shape = spatial.Join(layout, 1, 1, shape[2:]...)
	}
	return reshaped(t, shape...)
}

// asFilters reads a tensor of only spatial axes as one filter of one channel.
// With one spatial axis, a matrix is one filter with a row for each channel.
func (w *anyWindow) asFilters(t ops.AnyTensor, layout string) ops.AnyTensor {
	switch {
	case hasFewAxes(t, w.Axes):
		return reshaped(t, reorder(lastOf(t.Spec().Shape, w.Axes+2, 1), letters("oihw", w.Axes), letters(layout, w.Axes))...)
	case hasFewAxes(t, 2):
		return reshaped(t, slices.Insert(slices.Clone(t.Spec().Shape), strings.Index(letters(layout, 1), "o"), 1)...)
	}
	return t
}

// measureImages takes the dimensions of a user's tensor, if it can be read as images.
func (w *anyWindow) measureImages(m *images, t ops.AnyTensor, layout ops.Layout) bool {
	s := logicalShape(w.asImages(t, layout), letters(layout.String(), w.Axes), letters("nchw", w.Axes))
	if s != nil {
		m.batch, m.channels, m.input = s[0], s[1], t.Spec()
		copy(param.Used(w.Spatial, &w.cells), s[2:])
	}
	return s != nil
}
