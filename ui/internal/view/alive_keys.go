package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/alive"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
)

// Keys implements View.
func (v *Alive) Keys() keys.Table {
	const page, far = 10, 1 << 28
	var bindings keys.Table
	other := "layers"
	if v.inList || !v.onSheet() {
		other = "cells"
		bindings = keys.Table{
			keys.Arrows("layer, map", "move", func(dx, dy int) {
				v.chooseMap(dx)
				if dy != 0 {
					v.choose(dy)
				}
			}),
			keys.Pair("pgup", "pgdown", "", "ten layers up, down", func(step int) { v.choose(step * page) }).
				Labelled("pgup pgdn"),
			keys.Pair("home", "end", "", "first, last layer", func(step int) { v.choose(step * far) }),
		}
	} else {
		for _, b := range v.display.Keys() {
			do := b.Do
			b.Do = func(key string) { v.onDisplay(func() { do(key) }) }
			bindings = append(bindings, b)
		}
	}
	bindings = append(bindings, keys.Action("open", "open the layer at this cell", v.openLayer, "enter"))
	if views := v.views(); views != nil {
		next := views[keys.Around(slices.Index(views, v.wanted.view), 1, len(views))]
		bindings = append(bindings, keys.Action(string(next), "next view: "+string(next), func() {
			v.wanted.view = next
			v.load()
		}, "V"))
	}
	if v.report != nil {
		bindings = append(bindings, keys.Action("wrong", "next wrong layer", v.nextWrong, "W"))
	}
	return append(bindings,
		keys.Pair("M", "m", "padding", "next padding mode", v.nextPadding).
			Labelled("m").Named("previous padding mode", "next padding mode"),
		keys.Action(other, "layers or cells", func() { v.inList = !v.inList }, "tab", "shift+tab"),
		keys.Pair("[", "]", "", "previous, next layer", v.choose),
		keys.Pair("{", "}", "", "previous, next map", v.chooseMap))
}

// Click implements View.
func (v *Alive) Click(at image.Point) {
	v.inList = at.In(v.rows)
	if v.inList {
		v.choose(v.firstRow + at.Y - v.rows.Min.Y - v.wanted.level)
	} else {
		v.Drag(at)
	}
}

// Drag implements View.
func (v *Alive) Drag(at image.Point) { v.onDisplay(func() { v.display.Click(at) }) }

// Wheel moves through the layers over their list, and elsewhere through the maps.
func (v *Alive) Wheel(at, turn image.Point) {
	if at.In(v.rows) {
		v.choose(turn.Y)
	} else {
		v.chooseMap(turn.X + turn.Y)
	}
}

// onDisplay runs an action of the display, and notes where that leaves the cursor.
func (v *Alive) onDisplay(act func()) {
	if v.source == nil {
		return
	}
	act()
	if v.onSheet() {
		v.cell = v.display.Cursor()
	}
}

func (v *Alive) choose(step int) {
	v.wanted.level, v.moved = min(max(v.wanted.level+step, 0), len(v.net.Levels)-1), true
	v.load()
}

func (v *Alive) chooseMap(step int) {
	if v.onSheet() {
		v.cell = v.sheet.Next(v.cell, step)
		v.display.MoveTo(v.cell)
	}
}

func (v *Alive) nextWrong() {
	for step := range v.report.Verdicts {
		if level := keys.Around(v.wanted.level, step+1, len(v.net.Levels)); v.report.Verdicts[level].Wrong {
			v.goToWrong(level)
			return
		}
	}
	v.host.Tell(v.report.Summary)
}

// nextPadding steps through the modes, and back to the model's own.
func (v *Alive) nextPadding(step int) {
	if len(v.net.Paddings) == 0 {
		v.host.Refuse(alive.ErrNoPadding.Error())
		return
	}
	usual, _ := v.net.SideFor(alive.MapsView) // Every network has that view.
	sides := append([]alive.Side{usual}, v.net.Paddings...)
	side, view := sides[keys.Around(slices.Index(sides, v.wanted.side), step, len(sides))], v.wanted.view
	if side == usual {
		view = alive.MapsView
	} else if !v.repadded() {
		view = alive.PaddingView
	}
	v.moved = true
	v.setSide(side, view)
}

// views lists the ways to show the wanted side.
func (v *Alive) views() []alive.View {
	switch v.wanted.side {
	case alive.Own:
		return nil
	case alive.Port:
		return []alive.View{alive.MapsView, alive.DifferenceView, modelView}
	}
	return []alive.View{alive.PaddingView, alive.MapsView, alive.DifferenceView}
}
