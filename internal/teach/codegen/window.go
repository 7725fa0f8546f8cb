package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// sizes are a window's, with a list for each of its lengths.
type sizes struct {
	spatial.Sizes
	stride, dilation, before, after []int
}

func sizesOf(c ops.Case) (s sizes) {
	s.Sizes, _ = catalog.Sizes(c)
	for _, a := range s.Axes {
		s.stride, s.dilation = append(s.stride, a.Stride), append(s.dilation, a.Dilation)
		s.before, s.after = append(s.before, a.Before), append(s.after, a.After)
	}
	return s
}

func (s sizes) dilated() bool { return slices.Max(s.dilation) > 1 }

// zeros has an entry for each axis.
func (s sizes) zeros() []int { return make([]int, len(s.Axes)) }

// call names the function for so many axes, as in conv3d. format has %s in place of the 3d.
func (s sizes) call(format string) string { return fmt.Sprintf(format, fmt.Sprint(len(s.Axes), "d")) }

// spell turns an order of two spatial axes, such as nhwc, into one of as many as there are.
func (s sizes) spell(order string) string {
	return strings.Replace(order, "hw", "dhw"[3-len(s.Axes):], 1)
}

// setting returns one of the case's parameters, or "" if it has no such one.
func (p *script) setting(name string) string {
	for _, s := range catalog.SettingsOf(p.Case) {
		if s.Name == name {
			return s.Value
		}
	}
	return ""
}

// toFramework and fromFramework move images between the case's layout and the framework's.
func (p *script) toFramework()   { p.reorder("x", p.spell(p.setting("layout")), p.spell(p.image)) }
func (p *script) fromFramework() { p.reorder("y", p.spell(p.image), p.spell(p.setting("layout"))) }

// inImageOrder lists one value for each axis of the framework's images.
func inImageOrder[T any](p *script, n, c T, size ...T) []T {
	if p.torch {
		return slices.Concat([]T{n, c}, size)
	}
	return slices.Concat([]T{n}, size, []T{c})
}

// border is the padding of an image.
func (p *script) border(before, after []int) [][2]int {
	var sides [][2]int
	for axis := range before {
		sides = append(sides, [2]int{before[axis], after[axis]})
	}
	return inImageOrder(p, [2]int{}, [2]int{}, sides...)
}

// perAxis spells a list as one number, if that is all that it holds.
func perAxis(v []int) string {
	if slices.Min(v) == slices.Max(v) {
		return fmt.Sprint(v[0])
	}
	return "(" + commas(v...) + ")"
}

// counters are the variables of a loop over each axis.
func (s sizes) counters() []string { return []string{"i", "j", "k"}[:len(s.Axes)] }

// defineTaps writes a function that lists, for each tap, what it reads at every output.
func (p *script) defineTaps(what string) {
	p.line("# %s's own %s cannot do this, so take a slice for each tap.", p.name, what)
	p.line("def taps(t):")
	indent, cuts := "    ", []string{}
	for axis, i := range p.counters() {
		a := p.Axes[axis]
		p.line("%sfor %s in range(0, %d, %d):", indent, i, a.Extent(), a.Dilation)
		indent += "    "
		cuts = append(cuts, fmt.Sprintf("%s : %[1]s + %d : %d", i, (a.Out-1)*a.Stride+1, a.Stride))
	}
	p.line("%syield t[%s]\n", indent, commas(inImageOrder(p, ":", ":", cuts...)...))
}

// some reports whether a condition holds on any axis.
func (s sizes) some(holds func(window.Axis) bool) bool { return slices.ContainsFunc(s.Axes, holds) }

// clampOutput applies a windowed operator's activation to y, which holds integers if whole is set.
func (p *script) clampOutput(whole bool) {
	a := param.Named(p.setting("activation"), ops.ActivationReLUN1To1)
	clamp := p.either("torch.clamp", "tf.clip_by_value") + "(%s, %d, %d)"
	switch {
	case a == ops.ActivationNone:
	case whole:
		lo, hi := kernel.CodeLimits(a, catalog.Output(p.Case))
		p.update("y", clamp+"  # %v", lo, hi, a)
	case a == ops.ActivationReLUN1To1 && p.backward:
		p.clampY(a, false)
	case a == ops.ActivationReLUN1To1:
		p.update("y", clamp, -1, 1)
	default:
		p.update("y", p.either("F", "tf.nn")+".%[2]v(%[1]s)", a)
	}
}

// refuseCodes is the error for an output that is requantized.
func (p *script) refuseCodes(what, instead string) error {
	if p.setting("output_scale") == "" {
		return nil
	}
	return fmt.Errorf("%s has no %s that requantizes by a chosen rounding rule; %s, or take the Go code",
		p.name, what, instead)
}
