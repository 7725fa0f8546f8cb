package exam

import (
	"errors"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/graph/field"
)

// growth is what one layer does to a field along one axis.
type growth struct {
	axis
	field, stride       float64 // so far
	newField, newStride float64
}

// growths returns a layer's along the rows and the columns, if it follows the textbook's rule:
//
//	field += (extent − 1)·stride so far;  stride so far ·= stride
func growths(n *field.Network, i, source int) (along []growth) {
	l, before, after := n.Stack.Layers[i], n.Levels[source].Field, n.Levels[i+1].Field
	if !l.Op.Has("window") || l.Op == field.ConvTranspose || n.HasPhases(i+1) || before.Why != "" {
		return nil
	}
	for j, a := range axesIn(l, n.Levels[source].Size) {
		along = append(along, growth{a, before.Size[j], before.Stride[j], after.Size[j], after.Stride[j]})
	}
	return along
}

// fieldWorking has a line for each layer that changes a figure, and reports whether they all follow the rule.
func fieldWorking(
	n *field.Network, noun string, figure func(field.Level) []float64, line func(growth) []string,
) (lines []string, byRule bool) {
	names, byRule := n.Stack.Names(), true
	for i, source := range sourcesOf(n.Stack) {
		before, after := n.Levels[source], n.Levels[i+1]
		byRule = byRule && source == i && n.Stack.Layers[i].With == ""
		if along := growths(n, i, source); along != nil {
			lines = append(lines, alongAxes(names[i], along, line)...)
		} else if before.Field.Size != after.Field.Size || before.Field.Stride != after.Field.Stride {
			byRule = false
			lines = append(lines, alongAxes(names[i], figure(after), func(v float64) []string {
				return []string{"the " + noun + " becomes " + Spell(v)}
			})...)
		}
	}
	return lines, byRule
}

func fieldOf(l field.Level) []float64 { return known(l, l.Field.Size) }

func strideOf(l field.Level) []float64 { return known(l, l.Field.Stride) }

func known(l field.Level, figure [2]float64) []float64 {
	if l.Field.Why != "" {
		return nil
	}
	return figure[:]
}

// tryField adds a figure of the stack with changed windows. Same padding has them fit, and changes no figure.
func (w *wrongs) tryField(
	n *field.Network, figure func(field.Level) []float64, id, text string, change func(field.Layer, *axis),
) {
	last, ok := changed(n, 0, func(l field.Layer, a *axis) {
		change(l, a)
		a.rule, a.ceil = window.SameUpper, false
	})
	if ok {
		w.add(id, text, figure(last)...)
	}
}

func withoutPools(l field.Layer, a *axis) {
	if l.Op.IsPool() {
		a.Taps, a.Stride = 1, 1
	}
}

// lastWindow returns a figure of the last window's rows and columns, or nil unless there are several.
func lastWindow(n *field.Network, figure func(axis) int) []float64 {
	layers := windows(n.Stack)
	if len(layers) < 2 {
		return nil
	}
	final := layers[len(layers)-1]
	axes := axesIn(n.Stack.Layers[final], n.Levels[sourcesOf(n.Stack)[final]].Size)
	return floats([]int{figure(axes[0]), figure(axes[1])})
}

// overWindows adds up a figure of every window's rows and columns.
func overWindows(n *field.Network, figure func(axis) int) []float64 {
	sums := make([]float64, 2)
	for _, i := range windows(n.Stack) {
		for j, a := range axesIn(n.Stack.Layers[i], n.Levels[i].Size) {
			sums[j] += float64(figure(a))
		}
	}
	return sums
}

// Field asks how many inputs a side one cell of a stack's last layer depends on.
func Field(n *field.Network) (Problem, error) {
	right := fieldOf(lastLevel(n))
	if right == nil {
		return Problem{}, errors.New(lastLevel(n).Field.Why)
	}
	working, byRule := fieldWorking(n, "field", fieldOf, func(g growth) []string {
		return []string{g.spanWorking(), fmt.Sprintf("field %s + (%s %d − 1) · stride so far %s = %s",
			Spell(g.field), g.extentName(), g.Extent(), Spell(g.stride), Spell(g.newField))}
	})
	return Problem{right, working, func() []Wrong {
		var all wrongs
		try := func(id, text string, change func(field.Layer, *axis)) { all.tryField(n, fieldOf, id, text, change) }
		if byRule {
			try("no_stride", "without the strides", func(_ field.Layer, a *axis) { a.Stride = 1 })
			try("no_dilation", "without the dilation", func(_ field.Layer, a *axis) { a.Dilation = 1 })
			all.add("windows_added", "by adding up the windows, as if they did not overlap", overWindows(n, axis.Extent)...)
			all.tryInStack(n, Mistake{"no_minus_one", "without taking 1 from the window"}, func(a *axis) {
				a.span(a.Extent() + 1)
				a.rule, a.ceil = window.SameUpper, false
			}, fieldOf)
			try("own_stride", "if a layer's own stride counts in the stride so far", func(_ field.Layer, a *axis) {
				a.Dilation *= a.Stride
			})
			try("windows_multiplied", "by multiplying the windows", func(_ field.Layer, a *axis) { a.Stride = a.Extent() })
			try("no_pools", "without the pools", withoutPools)
			all.add("no_plus_one", "by starting from a field of 0, not 1", right[0]-1, right[1]-1)
		}
		all.add("one_layer", "from the last window alone", lastWindow(n, axis.Extent)...)
		all.addEarlier(n, fieldOf)
		all.add("other_figure", "for the output's size, not its field", floats(n.Levels[len(n.Levels)-1].Size[:])...)
		all.addExchanged(right)
		all.addArea(right)
		return all
	}}, nil
}

// Stride asks how far the field of a stack's last layer moves from cell to cell.
func Stride(n *field.Network) (Problem, error) {
	right := strideOf(lastLevel(n))
	if right == nil {
		return Problem{}, errors.New(lastLevel(n).Field.Why)
	}
	working, byRule := fieldWorking(n, "stride", strideOf, func(g growth) []string {
		return []string{fmt.Sprintf("stride so far %s · its own %d = %s", Spell(g.stride), g.Stride, Spell(g.newStride))}
	})
	return Problem{right, working, func() []Wrong {
		var all wrongs
		all.add("one_layer", "from the last stride alone", lastWindow(n, func(a axis) int { return a.Stride })...)
		if byRule {
			all.add("strides_added", "by adding the strides", overWindows(n, func(a axis) int { return a.Stride })...)
			all.tryField(n, strideOf, "no_pools", "without the pools", withoutPools)
		}
		all.addEarlier(n, strideOf)
		all.add("other_figure", "for the field's size, not its stride", fieldOf(lastLevel(n))...)
		all.addExchanged(right)
		return all
	}}, nil
}
