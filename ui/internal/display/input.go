package display

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
)

// Keys returns the keys that move and zoom.
func (d *Display) Keys() keys.Table {
	const far = 1 << 20
	zoom := ""
	if d.Detail != Fitting || !d.current().whole {
		zoom = "zoom"
	}
	return keys.Table{
		keys.Arrows("move", "move", d.move),
		keys.Pair("K", "J", zoom, "zoom out, in", d.zoom).Labelled("J K").Named("zoom in", "zoom out"),
		keys.Pair("pgup", "pgdown", "", "text up, down", func(step int) {
			d.textTop = max(d.textTop+step*max(d.current().textHeight-1, 1), 0)
		}).Labelled("pgup pgdn"),
		keys.Pair("home", "end", "", "first, last cell", func(step int) { d.move(step*far, step*far) }),
	}
}

// zoom steps in (−1) toward numbers, or out (+1) toward heat maps.
func (d *Display) zoom(step int) {
	order := []Detail{Numbers, Fitting, Shades}
	d.Detail = order[min(max(slices.Index(order, d.Detail)+step, 0), len(order)-1)]
	// With no heat map in it, Fitting looks like Numbers, and the key would seem to do nothing.
	d.page = nil
	if d.Detail == Fitting && step > 0 && !slices.ContainsFunc(d.current().grids, func(g *grid) bool { return g.shaded }) {
		d.Detail, d.page = Shades, nil
	}
}

// move goes by cells, or in a heat map by pixels. It may pass the grid's edge, since the source may have more.
func (d *Display) move(dx, dy int) {
	if g := d.current().find(d.cursor.Grid); g != nil {
		d.MoveTo(diagram.Cursor{Grid: g.ID, At: d.cursor.At.Add(image.Pt(dx, dy).Mul(g.stride()))})
	}
}

// ring lists the grids that take the cursor, from the one in which it starts.
func (d *Display) ring() []*grid {
	ring := slices.DeleteFunc(slices.Clone(d.current().grids), func(g *grid) bool { return g.ID == "" })
	first := max(slices.Index(ring, d.page.find(d.source.Start().Grid)), 0)
	return slices.Concat(ring[first:], ring[:first])
}

// enter puts the cursor on the cell of a grid that has most to do with the selection.
func (d *Display) enter(g *grid) { d.MoveTo(diagram.Cursor{Grid: g.ID, At: g.entry()}) }

// NextGrid moves the cursor by +1 or −1 grids. It reports false on passing either end.
func (d *Display) NextGrid(step int) bool {
	ring := d.ring()
	next := slices.Index(ring, d.page.find(d.cursor.Grid)) + step
	if next < 0 || next >= len(ring) {
		return false
	}
	d.enter(ring[next])
	return true
}

// EnterGrids puts the cursor in the first grid (+1) or the last (−1).
func (d *Display) EnterGrids(step int) {
	if ring := d.ring(); len(ring) > 0 {
		d.enter(ring[keys.Around(0, min(step, 0), len(ring))])
	}
}

// Play takes one step of the source's animation, forwards (+1) or back (−1).
// It goes on from the cursor if that is a step.
func (d *Display) Play(step int) {
	const searched = 1 << 14
	count := d.source.Steps()
	if count == 0 {
		return
	}
	d.step = min(d.step, count-1)
	for i := range min(count, searched) {
		if place := (d.step + i) % count; d.source.Step(place) == d.cursor {
			d.step = place
			break
		}
	}
	d.step = keys.Around(d.step, step, count)
	d.MoveTo(d.source.Step(d.step))
}

// gridAt returns the grid that takes the cursor at a point of the screen, or nil, and that point in the layout.
func (d *Display) gridAt(screen image.Point) (*grid, image.Point) {
	at := screen.Sub(d.body.Min).Add(d.offset)
	for _, g := range d.ring() {
		if screen.In(d.body) && at.In(g.place) {
			return g, at
		}
	}
	return nil, at
}

// Click puts the cursor on the cell at a point of the screen, and reports whether there is one.
func (d *Display) Click(screen image.Point) bool {
	g, at := d.gridAt(screen)
	if g != nil {
		d.MoveTo(diagram.Cursor{Grid: g.ID, At: g.cellAt(at, d.scrolled[g.key])})
	}
	return g != nil
}

// Wheel moves the cursor in the grid under a point, or else scrolls the text.
func (d *Display) Wheel(screen, turn image.Point) {
	switch g, _ := d.gridAt(screen); {
	case g == nil:
		d.textTop = max(d.textTop+turn.Y, 0)
	case g.ID != d.cursor.Grid:
		d.enter(g)
	default:
		d.move(turn.X, turn.Y)
	}
}
