package view

import (
	"image"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// magnification says whether a board's panes show numbers or heat maps. Until the user
// zooms, large planes are heat maps that fit, and the others are numbers.
type magnification struct {
	chosen, numbers bool
	scale           widget.Scale // no pane shrinks further than it takes to fit

	// The choice holds for one case, while its output stays large or small.
	name  string
	large bool
}

// heatState is how a pane was last drawn.
type heatState struct {
	shown      bool
	scale, fit widget.Scale
}

const (
	largePlane                = 512 // cells
	nearestScale widget.Scale = -1  // the step before numbers
	wholeScale   widget.Scale = math.MaxInt16
)

func (p *pane) large() bool { return p.Size.X*p.Size.Y >= largePlane }

// shareMagnification hands the magnification to the panes that are about to be drawn.
func (b *board) shareMagnification() {
	if name, large := b.scene.Case.Name, b.output.large(); name != b.magnification.name || large != b.magnification.large {
		b.magnification = magnification{name: name, large: large}
	}
	aimed := b.magnification
	if !aimed.chosen && b.comparing() && b.pin == nil && b.scene.Differs() {
		aimed.numbers = true // A wrong output opens on the values of its worst cell.
	}
	for _, p := range b.shown() {
		p.magnification, p.Lane = aimed, widget.Lane{}
	}
}

func (b *board) zoomKey() keys.Binding {
	short := ""
	if b.magnification.chosen || slices.ContainsFunc(b.shown(), (*pane).large) {
		short = "zoom"
	}
	return keys.Pair("K", "J", short, "zoom out, in", b.zoom).Labelled("J K").Named("zoom in", "zoom out")
}

// zoom steps out (+1) toward the whole plane, or in (−1) toward its numbers.
func (b *board) zoom(step int) {
	scale, fit, pictures := -wholeScale, -wholeScale, false
	for _, p := range b.shown() {
		if p.picture.shown {
			scale, fit, pictures = max(scale, p.picture.scale), max(fit, p.picture.fit), true
		}
	}
	l := &b.magnification
	if l.chosen { // Keys may come faster than frames.
		pictures = !l.numbers
		if l.scale != wholeScale {
			scale = l.scale
		} else {
			scale = fit
		}
	}
	switch next := scale + widget.Scale(step); {
	case !pictures && step > 0:
		l.numbers, l.scale = false, nearestScale
	case step < 0 && (!pictures || next < nearestScale):
		l.numbers = true
	case step > 0 && next >= fit:
		l.scale = wholeScale
	default:
		l.scale = next
	}
	l.chosen = true
}

// drawPicture draws p as a heat map, if its magnification calls for one.
func (p *pane) drawPicture(c canvas.Canvas, t *theme.Theme, focused bool) bool {
	p.picture = heatState{}
	room, scale := image.Pt(c.Width()-2, c.Height()-2), p.magnification.scale
	if p.magnification.numbers || p.list || p.tensor == nil || p.RowStep != 0 || room.X < 1 || room.Y < 1 {
		return false
	}
	numbers := p.Wants(0)
	legible := !p.large() || numbers.X <= room.X && numbers.Y <= room.Y+1
	if legible && (!p.magnification.chosen || p.tensor.Role == catalog.Weights) {
		return false
	}
	if !p.magnification.chosen {
		scale = wholeScale
	}
	extremes := p.extremes()
	if extremes == nil {
		return false
	}
	fit := p.Fit(room)
	p.picture = heatState{true, min(scale, fit), fit}
	legend := p.DrawHeat(c.Sub(1, 1, room.X, room.Y), t, p.picture.scale, extremes, focused)
	panel := p.panel(focused)
	panel.Corner = widget.Text(t.Muted, "%v", p.picture.scale)
	if len(p.foot) > 0 {
		legend = append(legend.Add(t.Text, "  "), p.foot...)
	}
	if legend.Width()+2 <= room.X && p.tensor.Data != nil {
		panel.Foot = legend
	}
	panel.Draw(c, t)
	return true
}

// extremes reads the plane in sight, or is nil if the tensor lacks it.
func (p *pane) extremes() widget.Extremes {
	// An empty picture holds the place of one being computed, or of a slice of padding.
	if p.tensor.Data == nil || p.plane.Data != nil && p.plane.IsPadding() {
		return func(image.Rectangle) (lo, hi float64) { return 1, 0 }
	}
	plane := p.tensor.Plane(p.index(image.Point{}.Sub(p.Origin)))
	if plane == nil {
		return nil
	}
	// A broadcast operand repeats its only row or column, where others have padding.
	repeats := p.Origin == image.Point{} && p.index(p.Size.Sub(image.Pt(1, 1))) != nil
	return func(block image.Rectangle) (lo, hi float64) {
		if repeats && plane.Size.X == 1 {
			block.Min.X, block.Max.X = 0, 1
		}
		if repeats && plane.Size.Y == 1 {
			block.Min.Y, block.Max.Y = 0, 1
		}
		return plane.Extremes(block)
	}
}
