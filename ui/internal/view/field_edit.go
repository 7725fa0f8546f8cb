package view

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/network"
)

// fieldPreset is a stack, and the mode that shows its point.
type fieldPreset struct {
	network *network.Network
	mode    fieldMode
}

func fieldPresets() (presets []fieldPreset) {
	add := func(stack field.Stack, mode fieldMode) {
		n, _ := network.OfStack(stack) // A test opens each.
		presets = append(presets, fieldPreset{n, mode})
	}
	for _, lesson := range []struct {
		name, line string
		mode       fieldMode
	}{
		{"example", "10x10 conv3 same, pool2 s2, conv3", traceMode},
		{"gridding", "9x9 conv3 d2 same x2", traceMode},
		{"checkerboard", "4x4 tconv3 s2", overlapMode},
	} {
		stack, _ := field.Parse(lesson.line)
		stack.Name = lesson.name
		add(stack, lesson.mode)
	}
	for _, stack := range field.Presets() {
		add(stack, traceMode)
	}
	return presets
}

func (v *fieldView) Presets() (networks []*network.Network) {
	for _, preset := range v.presets {
		networks = append(networks, preset.network)
	}
	return networks
}

func (v *fieldView) nextPreset(step int) {
	v.OpenPreset((v.preset + step + len(v.presets)) % len(v.presets))
}

func (v *fieldView) OpenPreset(index int) {
	v.displace(func() {
		v.preset = index
		v.start(v.presets[v.preset].network)
		v.setMode(v.presets[v.preset].mode)
	})
}

// record makes n the network on screen, with the last one an undo away.
func (v *fieldView) record(n *network.Network) {
	if v.net != nil {
		v.past = append(v.past, v.net)
	}
	v.net, v.future = n, nil
}

// travel undoes (−1) or redoes (+1).
func (v *fieldView) travel(step int) {
	from, to, verb := &v.past, &v.future, "undo"
	if step > 0 {
		from, to, verb = to, from, "redo"
	}
	last := len(*from) - 1
	if last < 0 {
		v.host.Refuse("nothing to " + verb)
		return
	}
	*to, v.net, *from = append(*to, v.net), (*from)[last], (*from)[:last]
	v.refresh()
}

// change edits a copy of the stack and then chooses a level, unless the result is impossible.
func (v *fieldView) change(level int, edit func(*field.Stack) error) {
	stack := v.net.Stack
	stack.Name, stack.Layers = "", slices.Clone(stack.Layers)
	var n *network.Network
	err := edit(&stack)
	if err == nil {
		n, err = network.OfStack(stack)
	}
	if err != nil {
		v.host.Refuse(err.Error())
		return
	}
	if stack.String() == v.net.Stack.String() {
		return
	}
	// A trace from the last layer stays on the last, and a middle cell, selected or painted, in the middle.
	centred := v.cell == middle(v.net.Levels[v.origin].Size)
	if last := len(n.Levels) - 1; v.origin == len(v.net.Levels)-1 || v.origin > last {
		v.origin = last
	}
	if centred {
		v.cell = middle(n.Levels[v.origin].Size)
	}
	if was := middle(v.net.Stack.Input); len(v.painted) == 1 && v.painted[was] {
		v.painted = map[ops.HW]bool{middle(stack.Input): true}
	}
	v.record(n)
	v.edited[n], v.level = true, level
	v.refresh()
}

// changeLayer is change for an edit that needs a layer, whose index it gets.
func (v *fieldView) changeLayer(level int, edit func(s *field.Stack, i int)) {
	if v.level == 0 {
		v.host.Refuse("this is the input; choose a layer with ], or add one with a")
		return
	}
	v.change(level, func(s *field.Stack) error { edit(s, v.level-1); return nil })
}

// askLayer puts a typed layer in the place of those from one index up to another.
func (v *fieldView) askLayer(label, text string, from, to int) {
	v.host.Ask(label, text, func(text string) {
		v.change(from+1, func(s *field.Stack) error {
			layer, err := field.ParseLayer(text)
			s.Layers = slices.Replace(s.Layers, from, to, layer)
			return err
		})
	})
	v.host.Hint("conv3 s2 d2 same f8, dw3 p1, pool2 s2, tconv4 s2")
}

func (v *fieldView) typeLevel() {
	l := v.net.Levels[v.level]
	if v.level > 0 {
		v.askLayer(l.Name, l.Op, v.level-1, v.level)
		return
	}
	v.host.Ask("input", l.Shape.String(), func(text string) {
		v.change(0, func(s *field.Stack) error {
			typed, err := field.Parse("input=" + text)
			s.Input, s.Channels, s.Layers = typed.Input, typed.Channels, append(typed.Layers, s.Layers...)
			return err
		})
	})
	v.host.Hint("rows x columns x channels")
}

func (v *fieldView) typeStack() {
	v.host.Ask("stack", v.net.Stack.String(), func(text string) {
		v.change(field.MostLayers, func(s *field.Stack) (err error) {
			*s, err = field.Parse(text)
			return err
		})
	})
	v.host.Hint("32x32x3 conv3 same, pool2 s2; or vgg16")
}

func (v *fieldView) reorder(step int) {
	level := min(max(v.level+step, 1), len(v.net.Stack.Layers))
	v.changeLayer(level, func(s *field.Stack, i int) { s.Layers[i], s.Layers[level-1] = s.Layers[level-1], s.Layers[i] })
}

func stepped(p ops.HW, step int) ops.HW { return ops.HW{max(p[0]+step, 1), max(p[1]+step, 1)} }

// cycled returns a neighbour of a value in a ring, or the first if it is not there.
func cycled[T comparable](ring []T, value T, step int) T {
	if i := slices.Index(ring, value); i >= 0 {
		return ring[(i+step+len(ring))%len(ring)]
	}
	return ring[0]
}

var stackPaddings = []ops.Padding{
	{}, {Auto: ops.SameUpper}, {Auto: ops.Full}, {Top: 1, Bottom: 1, Left: 1, Right: 1},
	{Top: 2, Bottom: 2, Left: 2, Right: 2},
}

func (v *fieldView) editKeys() []keys.Binding {
	setting := func(letter, name string, do func(l *field.Layer, step int)) keys.Binding {
		return keys.Stepper(letter, name, func(step int) {
			v.changeLayer(v.level, func(s *field.Stack, i int) { do(&s.Layers[i], step) })
		})
	}
	paint := keys.Action("", "paint an input", v.paint, "x")
	if v.mode == maskMode {
		paint.Short = "paint"
	}
	return []keys.Binding{
		paint,
		keys.Action("add", "add a layer below", func() {
			v.askLayer(fmt.Sprint("new layer ", v.level+1), "conv3 same", v.level, v.level)
		}, "a"),
		keys.Action("edit", "type the layer", v.typeLevel, "e", "enter"),
		keys.Action("", "type the whole stack", v.typeStack, "="),
		keys.Action("", "remove the layer", func() {
			v.changeLayer(v.level, func(s *field.Stack, i int) { s.Layers = slices.Delete(s.Layers, i, i+1) })
		}, "r", "delete"),
		keys.Pair("<", ">", "", "move layer up, down", v.reorder),
		setting("n", "window", func(l *field.Layer, step int) { l.Window = stepped(l.Window, step) }),
		setting("s", "stride", func(l *field.Layer, step int) { l.Stride = stepped(l.Stride, step) }),
		setting("d", "dilation", func(l *field.Layer, step int) { l.Dilation = stepped(l.Dilation, step) }),
		setting("p", "padding", func(l *field.Layer, step int) { l.Padding = cycled(stackPaddings, l.Padding, step) }),
		setting("o", "operator", func(l *field.Layer, step int) { l.Op = cycled(field.Ops, l.Op, step) }),
		keys.Stepper("i", "input size", func(step int) {
			v.change(v.level, func(s *field.Stack) error { s.Input = stepped(s.Input, step); return nil })
		}),
	}
}
