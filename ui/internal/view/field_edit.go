package view

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/network"
)

// FieldPreset is a ready-made stack, and the mode that shows its point.
type FieldPreset struct {
	*network.Network
	mode field.Mode
}

// fieldPresets are shared, since a network never changes.
var fieldPresets = sync.OnceValue(newFieldPresets)

func newFieldPresets() (presets []FieldPreset) {
	add := func(stack field.Stack, mode field.Mode) {
		n, _ := network.OfStack(stack) // A test opens each.
		presets = append(presets, FieldPreset{n, mode})
	}
	write := func(name, line string) field.Stack {
		stack, _ := field.Parse(line)
		stack.Name = name
		return stack
	}
	add(write("example", "10x10 conv3 same, pool2 s2, conv3"), field.Trace)
	add(write("gridding", "9x9 conv3 d2 same x2"), field.Trace)
	add(write("checkerboard", "4x4 tconv3 s2"), field.Overlap)
	for _, stack := range field.Presets() {
		add(stack, field.Trace)
	}
	return presets
}

func (v *Field) nextPreset(step int) { v.OpenPreset(keys.Around(v.preset, step, len(v.Presets))) }

// OpenPreset opens one of Presets, as Open does.
func (v *Field) OpenPreset(index int) {
	v.Displace(func() {
		v.preset = index
		v.start(v.Presets[v.preset].Network)
		v.setMode(v.Presets[v.preset].mode)
	})
}

// record makes n the network on screen, with the last one an undo away.
func (v *Field) record(n *network.Network) {
	if v.net != nil {
		v.past = append(v.past, v.net)
	}
	v.net, v.future = n, nil
}

// travel undoes (−1) or redoes (+1).
func (v *Field) travel(step int) {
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
func (v *Field) change(level int, edit func(*field.Stack) error) {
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
func (v *Field) changeLayer(level int, edit func(s *field.Stack, i int)) {
	if v.level == 0 {
		v.host.Refuse("this is the input; choose a layer with ], or add one with a")
		return
	}
	v.change(level, func(s *field.Stack) error { edit(s, v.level-1); return nil })
}

// askLayer puts a typed layer in the place of those from one index up to another.
func (v *Field) askLayer(label, text string, from, to int) {
	v.host.Ask(label, text, "conv3 s2 same f8, pool2 s2, relu as a, up2, add a", func(text string) {
		v.change(from+1, func(s *field.Stack) error {
			layer, err := field.ParseLayer(text)
			s.Layers = slices.Replace(s.Layers, from, to, layer)
			return err
		})
	})
}

func (v *Field) typeLevel() {
	l := v.net.Levels[v.level]
	if v.level > 0 {
		v.askLayer(l.Name, l.Op, v.level-1, v.level)
		return
	}
	v.host.Ask("input", l.Shape.String(), "rows x columns x channels", func(text string) {
		v.change(0, func(s *field.Stack) error {
			typed, err := field.Parse("input=" + text)
			s.Input, s.Channels, s.Layers = typed.Input, typed.Channels, append(typed.Layers, s.Layers...)
			return err
		})
	})
}

func (v *Field) typeStack() {
	v.host.Ask("stack", v.net.Stack.String(), "32x32x3 conv3 same, pool2 s2; or vgg16", func(text string) {
		v.change(field.MostLayers, func(s *field.Stack) (err error) {
			*s, err = field.Parse(text)
			return err
		})
	})
}

func (v *Field) reorder(step int) {
	level := min(max(v.level+step, 1), len(v.net.Stack.Layers))
	v.changeLayer(level, func(s *field.Stack, i int) { s.Layers[i], s.Layers[level-1] = s.Layers[level-1], s.Layers[i] })
}

func stepped(p ops.HW, step int) ops.HW { return ops.HW{max(p[0]+step, 1), max(p[1]+step, 1)} }

// cycled returns a neighbour of a value in a ring, or the first if it is not there.
func cycled[T comparable](ring []T, value T, step int) T {
	if i := slices.Index(ring, value); i >= 0 {
		return ring[keys.Around(i, step, len(ring))]
	}
	return ring[0]
}

var stackPaddings = []ops.Padding{
	{}, {Auto: ops.SameUpper}, {Auto: ops.Full}, {Top: 1, Bottom: 1, Left: 1, Right: 1},
	{Top: 2, Bottom: 2, Left: 2, Right: 2},
}

func (v *Field) editKeys() keys.Table {
	setting := func(letter, name string, do func(l *field.Layer, step int)) keys.Binding {
		return keys.Stepper(letter, name, func(step int) {
			// The operator steps among those that have a window.
			needed := strings.Replace(name, "operator", "window", 1)
			if v.level > 0 && !v.net.Stack.Layers[v.level-1].Op.Has(needed) {
				v.host.Refuse(fmt.Sprintf("this layer has no %s; type it with e", needed))
				return
			}
			v.changeLayer(v.level, func(s *field.Stack, i int) { do(&s.Layers[i], step) })
		})
	}
	return keys.Table{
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
