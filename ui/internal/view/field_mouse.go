package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// placement is where a level's plane was drawn.
type placement struct {
	level        int
	frame, cells image.Rectangle // on the screen
	first        ops.HW
	// A block of pitch characters shows scale cells.
	pitch, scale image.Point
}

// fieldPointer is what the Field view knows of the screen and of a drag.
type fieldPointer struct {
	table      image.Rectangle // its rows
	placements []*placement
	dragged    int // the level in which the drag began, or −1
	ink        bool
}

func (v *Field) placementAt(at image.Point) *placement {
	i := slices.IndexFunc(v.placements, func(p *placement) bool { return at.In(p.frame) && p.level < len(v.net.Levels) })
	if i < 0 {
		return nil
	}
	return v.placements[i]
}

// pick chooses a plane's level, and reports whether it also selected a cell.
func (v *Field) pick(p *placement, at image.Point) bool {
	v.level, v.inTable = p.level, false
	if at.In(p.cells) {
		offset := at.Sub(p.cells.Min)
		v.origin = p.level
		v.cell = ops.HW{p.first[0] + offset.Y/p.pitch.Y*p.scale.Y, p.first[1] + offset.X/p.pitch.X*p.scale.X}
	}
	v.refresh()
	return at.In(p.cells)
}

func (v *Field) painting() bool { return v.mode == field.Mask && v.level == 0 }

// Click implements View.
func (v *Field) Click(at image.Point) {
	v.dragged = -1
	if at.In(v.table) {
		v.level, v.inTable = v.firstRow+at.Y-v.table.Min.Y, true
		v.refresh()
	} else if p := v.placementAt(at); p != nil && v.pick(p, at) {
		v.dragged, v.ink = p.level, !v.painted[v.cell]
		if v.painting() {
			v.paint()
		}
	}
}

// Drag implements View.
func (v *Field) Drag(at image.Point) {
	from := image.Pt(v.cell[1], v.cell[0])
	if p := v.placementAt(at); p != nil && p.level == v.dragged && v.pick(p, at) && v.painting() {
		for _, cell := range cellsAfter(from, image.Pt(v.cell[1], v.cell[0])) {
			v.painted[ops.HW{cell.Y, cell.X}] = v.ink
		}
		v.refresh()
	}
}

// Wheel moves through the cells of a plane, and elsewhere through the layers.
func (v *Field) Wheel(at, turn image.Point) {
	p := v.placementAt(at)
	v.inTable = p == nil
	if p != nil {
		v.level = p.level
		v.refresh()
	}
	v.move(turn.X, turn.Y)
}
