package view

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/network"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

func newField(host Host) View {
	v := &Field{host: host, edited: map[*network.Network]bool{}, theme: host.Theme(), Presets: fieldPresets()}
	v.start(v.Presets[0].Network)
	return v
}

// Field shows the receptive fields of a stack or a model. It keeps its own history.
type Field struct {
	host         Host
	theme        *theme.Theme
	net          *network.Network
	past, future []*network.Network
	edited       map[*network.Network]bool // the versions that no file holds
	Presets      []FieldPreset
	preset       int

	// The trace starts at cell of level origin, and stays while another level is chosen.
	level, origin int
	cell          ops.HW
	mode          field.Mode
	painted       map[ops.HW]bool // inputs
	inTable       bool            // the arrows choose a layer
	magnified     bool            // large planes scroll, and are not scaled
	firstRow      int             // of the table

	planes []field.Paths // of every level, unless err says why not
	err    error
	boxed  bool // a model's layer could not be traced, and the input has the box around its field

	fieldPointer
}

// Network returns the one on screen.
func (v *Field) Network() *network.Network { return v.net }

// Unsaved reports whether the stack on screen has edits that no file holds.
func (v *Field) Unsaved() bool { return v.edited[v.net] }

// Saved records that a file holds n.
func (v *Field) Saved(n *network.Network) { delete(v.edited, n) }

// Open shows another network, as Displace allows.
func (v *Field) Open(n *network.Network) { v.Displace(func() { v.start(n) }) }

// Displace asks before open takes the place of an edited stack.
func (v *Field) Displace(open func()) {
	if v.Unsaved() {
		v.host.Confirm("The edited stack is not saved. Replace it?", "replace", open)
	} else {
		open()
	}
}

// start shows a network from the middle of a stack's last plane, or of a model's first.
func (v *Field) start(n *network.Network) {
	v.record(n)
	v.mode, v.magnified, v.inTable = field.Trace, false, n.IsModel()
	v.painted = map[ops.HW]bool{middle(n.Levels[0].Size): true}
	v.level = n.Deepest()
	if n.IsModel() {
		v.level = min(v.level, 1)
	}
	v.origin, v.cell = v.level, middle(n.Levels[v.level].Size)
	v.refresh()
}

// Pose shows a stack in a mode, and selects a cell of its last layer.
func (v *Field) Pose(n *network.Network, cell ops.HW, mode field.Mode) {
	v.start(n)
	last := len(n.Levels) - 1
	v.level, v.origin, v.cell = last, last, cell
	v.setMode(mode)
}

func middle(size ops.HW) ops.HW { return ops.HW{size[0] / 2, size[1] / 2} }

func within(cell, size ops.HW) ops.HW {
	return ops.HW{max(min(cell[0], size[0]-1), 0), max(min(cell[1], size[1]-1), 0)}
}

// refresh keeps the selection inside the network, and traces it.
func (v *Field) refresh() {
	last := len(v.net.Levels) - 1
	v.level, v.origin = min(max(v.level, 0), last), min(v.origin, last)
	if v.net.IsModel() && v.mode == field.Trace && v.origin != v.level {
		v.origin, v.cell = v.level, middle(v.net.Levels[v.level].Size)
	}
	v.cell = within(v.cell, v.net.Levels[v.origin].Size)
	start := v.origin
	if v.mode == field.Uses {
		start = v.net.Deepest()
	}
	v.planes, v.err = v.net.Planes(v.mode, start, v.cell, v.painted)
	v.boxed = v.err != nil && v.mode == field.Trace && v.net.IsModel()
	if v.boxed {
		v.planes, v.err = v.net.BoxPlanes(v.origin, v.cell)
	} else if l := v.net.Levels[v.level]; v.err == nil && l.Untraced != "" {
		v.err = fmt.Errorf("it cannot be traced: %s", l.Untraced)
	}
}

// cursor returns the cell of a level that lies over the selected one.
func (v *Field) cursor(level int) ops.HW {
	if level == v.origin {
		return v.cell
	}
	if v.mode == field.Trace && v.err == nil {
		if first, last, found := v.planes[level].Bounds(); found {
			return ops.HW{(first[0] + last[0]) / 2, (first[1] + last[1]) / 2}
		}
	}
	from, to := v.net.Levels[v.origin].Size, v.net.Levels[level].Size
	return ops.HW{(2*v.cell[0] + 1) * to[0] / max(2*from[0], 1), (2*v.cell[1] + 1) * to[1] / max(2*from[1], 1)}
}

func (v *Field) choose(step int) {
	v.level += step
	v.refresh()
}

// move selects a cell of the chosen level, or in the table chooses a level.
func (v *Field) move(dx, dy int) {
	if v.inTable {
		v.choose(dx + dy)
		return
	}
	at := v.cursor(v.level)
	v.origin, v.cell = v.level, within(ops.HW{at[0] + dy, at[1] + dx}, v.net.Levels[v.level].Size)
	if v.mode == field.Trace {
		v.refresh()
	}
}

// setMode chooses the level that says most in a mode. Counts differ from one
// cell to the next, which scaling would hide.
func (v *Field) setMode(mode field.Mode) {
	v.mode, v.magnified, v.level = mode, mode.Counts(), v.net.Deepest()
	if mode == field.Uses || mode == field.Mask {
		v.level = 0
	}
	if mode == field.Trace {
		v.level = v.origin
	}
	v.refresh()
}

func (v *Field) paint() {
	v.origin, v.cell, v.inTable = 0, v.cursor(0), false
	if v.painting() {
		v.painted[v.cell] = !v.painted[v.cell]
		v.refresh()
	} else {
		v.setMode(field.Mask)
	}
}

func (v *Field) openLayer() {
	n, level := v.net, v.level
	v.host.Compute(func(limits limit.Limits) func() {
		c, err := n.Case(level, limits)
		return func() {
			switch {
			case v.net != n || v.level != level:
			case err != nil:
				v.host.Refuse(err.Error())
			default:
				v.host.OpenCase(c)
			}
		}
	})
}

// Keys implements View.
func (v *Field) Keys() keys.Table {
	const page, far = 10, 1 << 28
	arrows, other, zoom := "cell", "table", "zoom"
	if v.inTable {
		arrows, other = "layer", "cells"
	}
	if !v.net.IsModel() {
		other, zoom = "", ""
	}
	bindings := keys.Table{keys.Arrows(arrows, "move", v.move)}
	if v.net.IsModel() {
		bindings = append(bindings, keys.Action("open layer", "open the layer as a case", v.openLayer, "enter"),
			keys.Pair("[", "]", "", "previous, next layer", v.choose))
	} else {
		bindings = append(bindings, keys.Pair("[", "]", "layer", "step back, forward", v.choose))
	}
	paint := keys.Action("", "paint an input", v.paint, "x")
	if v.mode == field.Mask {
		paint.Short = "paint"
	}
	bindings = append(bindings, keys.Pair("M", "m", "mode", "next mode", func(step int) {
		v.setMode(keys.Around(v.mode, step, len(field.Modes)))
	}).Labelled("m").Named("previous mode", "next mode"), paint)
	if !v.net.IsModel() {
		bindings = append(bindings, v.editKeys()...)
	}
	return append(bindings,
		keys.Action(other, "table or cells", func() { v.inTable = !v.inTable }, "tab", "shift+tab"),
		keys.Action(zoom, "scale or scroll", func() { v.magnified = !v.magnified }, "z"),
		keys.Pair("T", "t", "preset", "next preset", v.nextPreset).Labelled("t").Named("previous stack", "next stack"),
		keys.Pair("u", "U", "undo", "undo, redo", v.travel),
		keys.Pair("pgup", "pgdown", "", "ten up, down", func(step int) { v.move(0, step*page) }).Labelled("pgup pgdn"),
		keys.Pair("home", "end", "", "first, last cell", func(step int) { v.move(step*far, step*far) }),
	)
}

// Introduction implements View.
func (v *Field) Introduction() string {
	return "Field is how many inputs a side one cell can see, stride how far that field moves from cell to cell, " +
		"and pad how far before the input the first field starts."
}
