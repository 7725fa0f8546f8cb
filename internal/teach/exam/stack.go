package exam

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// changed returns the last level of a stack in which the windows of the layers from first on are changed.
func changed(n *field.Network, first int, change func(l field.Layer, a *axis)) (last field.Level, ok bool) {
	s := n.Stack
	s.Layers = slices.Clone(s.Layers)
	for i, source := range sourcesOf(s) {
		if l := s.Layers[i]; i >= first && l.Op.Has("window") {
			axes := axesIn(l, n.Levels[source].Size)
			change(l, &axes[0])
			change(l, &axes[1])
			s.Layers[i] = withAxes(l, axes[0], axes[1])
		}
	}
	other, err := s.Network()
	if err != nil {
		return last, false
	}
	return other.Levels[len(s.Layers)], true
}

// withAxes is the inverse of axesIn.
func withAxes(l field.Layer, rows, columns axis) field.Layer {
	l.Window, l.Stride = ops.HW{rows.Taps, columns.Taps}, ops.HW{rows.Stride, columns.Stride}
	l.Dilation, l.OutputPadding = ops.HW{rows.Dilation, columns.Dilation}, ops.HW{rows.extra, columns.extra}
	l.Ceil, l.Padding = rows.ceil, ops.Padding{Auto: ops.AutoPad(rows.rule)}
	if rows.rule == window.Explicit || columns.rule == window.Explicit {
		l.Padding = ops.Padding{Top: rows.Before, Bottom: rows.After, Left: columns.Before, Right: columns.After}
	}
	switch {
	case l.Op.IsPool() && !l.Ceil: // It reads the same cells, and takes any padding.
		l.Op = field.Depthwise
	case l.Op == field.ConvTranspose && !rows.transposed:
		l.Op = field.Conv
	}
	return l
}

// windows lists a stack's layers that have one.
func windows(s field.Stack) (layers []int) {
	for i, l := range s.Layers {
		if l.Op.Has("window") {
			layers = append(layers, i)
		}
	}
	return layers
}

// tryInStack adds what a mistake gives in every window of a stack, and in the last one alone.
func (w *wrongs) tryInStack(n *field.Network, m Mistake, change func(*axis), answer func(field.Level) []float64) {
	each := func(_ field.Layer, a *axis) { change(a) }
	var everywhere []float64
	if last, ok := changed(n, 0, each); ok {
		everywhere = answer(last)
		w.add(m.ID, m.Text, everywhere...)
	}
	layers := windows(n.Stack)
	if len(layers) < 2 {
		return
	}
	final := layers[len(layers)-1]
	if last, ok := changed(n, final, each); ok && !slices.Equal(answer(last), everywhere) {
		w.add(m.ID, "in "+n.Stack.Names()[final]+" "+m.Text, answer(last)...)
	}
}

// addEarlier adds the answer for the level before the last window.
func (w *wrongs) addEarlier(n *field.Network, answer func(field.Level) []float64) {
	if layers := windows(n.Stack); len(layers) > 0 {
		final := layers[len(layers)-1]
		w.add("last_forgotten", "before "+n.Stack.Names()[final], answer(n.Levels[final])...)
	}
}

func lastLevel(n *field.Network) field.Level { return n.Levels[len(n.Levels)-1] }

// StackSize asks for the rows and columns of a stack's last layer.
func StackSize(n *field.Network) (Problem, error) {
	size := func(l field.Level) []float64 { return floats(l.Size[:]) }
	right, names := size(lastLevel(n)), n.Stack.Names()
	var working []string
	for i, source := range sourcesOf(n.Stack) {
		l, in, out := n.Stack.Layers[i], n.Levels[source].Size, n.Levels[i+1].Size
		if l.Op.Has("window") {
			working = append(working, alongAxes(names[i], axesIn(l, in), axis.sizeWorking)...)
		} else if in != out || len(names) == 1 {
			working = append(working, fmt.Sprintf("%s: makes %v of %v", names[i], ops.Shape(out[:]), ops.Shape(in[:])))
		}
	}
	return Problem{right, working, func() []Wrong {
		var all wrongs
		for _, m := range sizeMistakes {
			all.tryInStack(n, Mistake{m.id, m.text}, m.change, size)
		}
		all.addEarlier(n, size)
		all.add("unchanged", "if the size stays as it was", size(n.Levels[0])...)
		all.addExchanged(right)
		all.addArea(right)
		return all
	}}, nil
}
