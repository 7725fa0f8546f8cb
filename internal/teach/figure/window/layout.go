package figure

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
)

// Lengths on the slide.
const (
	margin      = 60
	lineWidth   = slideWidth - 2*margin
	gridsTop    = 240
	gridGap     = 70
	leastSlot   = 140
	largestCell = 110
	leastDigits = 12
	sumLeading  = 42
)

// arrange gives the sum the lines that its longest frame needs, and the grids the largest cells that then fit.
func (f *Figure) arrange() {
	lines := len(f.sum(f.subject.Cell(f.still.Trace)))
	for _, s := range f.steps {
		lines = max(lines, len(f.sum(f.subject.Cell(s.Trace))))
	}
	f.sumTop = slideHeight - 50 - lines*sumLeading
	room := f.sumTop - 20 - gridsTop
	var size image.Point
	for side := largestCell; side > 0; side-- {
		if size = f.sizeGrids(side); size.X <= lineWidth && size.Y <= room {
			break
		}
	}
	x := (slideWidth - size.X) / 2
	for _, g := range f.grids {
		g.origin = image.Pt(x+(g.slot-g.view.Dx()*g.side)/2, gridsTop+(room-g.view.Dy()*g.side)/2)
		x += g.slot + gridGap
		digits := style{g.side * 52 / 100, true}
		for _, c := range g.cells {
			digits = f.fonts.fit(digits, g.side*82/100, run{words: c.label})
		}
		if digits.size >= leastDigits {
			g.digits = digits.size
		}
	}
}

// sizeGrids gives cells a side, and returns the size of the row of grids.
func (f *Figure) sizeGrids(side int) (size image.Point) {
	enlarged := 180
	if f.subject.Deep != nil { // The row may have seven grids.
		enlarged = leastSlot
	}
	for _, g := range f.grids {
		g.side = side
		if g.enlarge {
			g.side = max(side, min(50, enlarged/max(g.view.Dx(), g.view.Dy())))
		}
		g.slot = max(g.view.Dx()*g.side, leastSlot)
		size = image.Pt(size.X+g.slot+gridGap, max(size.Y, g.view.Dy()*g.side))
	}
	return size.Sub(image.Pt(gridGap, 0))
}

func (f *Figure) draw(s step) drawing {
	t, c := f.theme, f.subject.Cell(s.Trace)
	d := drawing{boxes: []box{{Rectangle: image.Rect(0, 0, slideWidth, slideHeight), fill: t.paper}}}
	line := func(y int, s style, runs ...run) {
		d.texts = append(d.texts, text{image.Pt(margin, y), f.fonts.fit(s, lineWidth, runs...), false, runs})
	}
	line(72, style{44, true}, run{f.subject.Operator.Name, t.ink})
	line(114, style{size: 26}, run{f.describeSettings(), t.ink})
	line(150, style{size: 24}, run{f.describeSize(), t.muted})
	for i, g := range f.grids {
		f.drawGrid(&d, g, g.marks(c), s.unfinished)
		r := g.place(g.view)
		label := func(above int, s style, words run) {
			at := image.Pt((r.Min.X+r.Max.X)/2, r.Min.Y-above)
			d.texts = append(d.texts, text{at, f.fonts.fit(s, g.slot+gridGap-10, words), true, []run{words}})
		}
		label(42, style{28, true}, run{g.plane.Name, g.ink})
		label(15, style{size: 20}, run{g.caption, t.muted})
		if i > 0 && g.sign != "" {
			before := f.grids[i-1]
			at := image.Pt((before.place(before.view).Max.X+r.Min.X)/2, (r.Min.Y+r.Max.Y)/2+12)
			d.texts = append(d.texts, text{at, style{size: 44}, true, []run{{g.sign, t.muted}}})
		}
	}
	for i, runs := range f.sum(c) {
		line(f.sumTop+(i+1)*sumLeading-8, sumStyle, runs...)
	}
	notes := append(f.legend(), f.Omissions(s.unfinished)...)
	line(slideHeight-22, style{size: 20}, run{strings.Join(notes, ";  "), t.muted})
	return d
}

func (f *Figure) legend() []string {
	for _, g := range f.grids {
		for _, c := range g.cells {
			if c.padding {
				return []string{"dashed cells are padding"}
			}
		}
	}
	return nil
}

// telling are the settings without which a figure cannot be read.
var telling = strings.Fields("window stride padding mode kind axis interpolation coordinates to")

// describeSettings lists the types, and the settings that are telling or not at their defaults.
// An operator with only one or two shows them always.
func (f *Figure) describeSettings() string {
	s, quiet := f.subject, map[string]string{}
	params := catalog.DefaultsFor(s.Case).Params()
	for _, p := range params {
		if len(params) > 2 && !slices.Contains(telling, p.Name) {
			quiet[p.Name] = p.Get()
		}
	}
	var parts []string
	for _, setting := range catalog.SettingsOf(s.Case) {
		if quiet[setting.Name] != setting.Value {
			parts = append(parts, strings.ReplaceAll(setting.Name, "_", " ")+" "+setting.Value)
		}
	}
	types := s.Result.Spec.DType.String()
	if kernel, ok := s.Find(catalog.Weights); ok && !kernel.Spec.DType.IsFloat() {
		types = fmt.Sprintf("%v × %v → %s", s.Input(0).Spec.DType, kernel.Spec.DType, types)
	} else if first := s.Input(0); first.Role == catalog.Data && first.Spec.DType != s.Result.Spec.DType {
		types = fmt.Sprintf("%v → %s", first.Spec.DType, types)
	}
	return strings.Join(append(parts, types), "   ·   ")
}

// describeSize gives the formula of each of the output's lengths, once if all agree, or else the shapes.
func (f *Figure) describeSize() string {
	s := f.subject
	parts := s.Sizes()
	if (len(parts) == 2 || s.Deep != nil) && len(slices.Compact(slices.Clone(parts))) == 1 {
		parts = parts[:1]
	}
	if len(parts) > 0 {
		return "output size:  " + typeset(strings.Join(parts, "   by   "))
	}
	for _, t := range s.Case.Inputs {
		parts = append(parts, words.List([]int(t.Spec().Shape)))
	}
	return "output shape:  " + strings.Join(parts, " with ") + " → " + words.List([]int(s.Result.Spec.Shape))
}
