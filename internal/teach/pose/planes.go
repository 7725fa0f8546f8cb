package pose

import (
	"fmt"
	"image"
	"iter"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// planes is the usual picture of a case: what the selected output reads of each tensor, and its own plane.
type planes struct{ *subject }

const (
	mostPlanes = 64   // of one tensor
	mostAcross = 12   // planes in a row
	mostWhole  = 2048 // cells of a plane that may be drawn whole
)

// partNote is on a picture that has cropped a grid.
const partNote = "Large grids are drawn in part."

func (v planes) facts() []string { return v.settings() }

func (v planes) lines(at diagram.Cursor) []explain.Line {
	if asksCount(v.step) {
		return v.counting()
	}
	return v.frame(v.selected(at)).arithmetic()
}

// shown is the planes that a draft has of each tensor.
type shown struct {
	needs   [][]need // in the order of the case's tensors
	omitted int      // the most planes that are left out of any
}

func (v planes) drafts(on diagram.Frame, _ image.Point) iter.Seq[draft] {
	f := v.frame(v.selected(on.Cursor))
	if asksCount(v.step) {
		return f.shapeDrafts()
	}
	return func(yield func(draft) bool) {
		for _, planes := range f.choices() {
			for _, cropped := range [...]struct{ given, output bool }{{}, {output: true}, {given: true}, {true, true}} {
				if !cropped.given && planes.largest() > mostWhole ||
					!cropped.output && diagram.Area(planeBounds(f.Result)) > mostWhole {
					continue
				}
				d := draft{partial: planes.omitted > 0}
				if d.partial {
					d.notes = []string{fmt.Sprintf("The output reads %s, not drawn.", words.Plural(planes.omitted, "more plane"))}
				}
				if cropped.given || cropped.output {
					d.notes = append(d.notes, partNote)
				}
				output := f.outputGrid(cropped.output, on.Unfinished)
				for _, d.body = range f.arrangements(planes, cropped.given, output) {
					if !yield(d) {
						return
					}
				}
			}
		}
	}
}

func (s shown) largest() (cells int) {
	for _, n := range slices.Concat(s.needs...) {
		cells = max(cells, diagram.Area(n.Bounds))
	}
	return cells
}

// choices has all planes if they are few, and then those that are needed. Only a step that asks nothing has fewer.
func (f *frame) choices() (choices []shown) {
	const few = 8
	var all, needed shown
	count := 0
	for _, t := range f.Given {
		needs := f.needs(t)
		needed.needs = append(needed.needs, needs)
		if needs != nil && (!f.isWindowed() || t.Role == catalog.Data) {
			count += outer(t.Shape).Len()
			if count <= few {
				needs = f.withUnread(t, needs)
			}
		}
		all.needs = append(all.needs, needs)
	}
	if count <= few && len(slices.Concat(all.needs...)) > len(slices.Concat(needed.needs...)) {
		choices = append(choices, all)
	}
	choices = append(choices, needed.first(mostPlanes))
	for most := 4; most > 0 && f.step.Question == nil; most /= 2 {
		if fewer := needed.first(most); fewer.omitted > 0 {
			choices = append(choices, fewer)
		}
	}
	return choices
}

// withUnread adds the planes of a tensor that the selected output does not read. Under a window,
// those are the other channels of its image.
func (f *frame) withUnread(t explain.Tensor, needs []need) (all []need) {
	if f.Deep != nil {
		return needs
	}
	for _, n := range f.wholeTensor(t) {
		i := slices.IndexFunc(needs, func(read need) bool { return slices.Equal(corner(read.Index), corner(n.Index)) })
		switch {
		case i >= 0:
			all = append(all, needs[i])
		case !f.isWindowed() || n.Index[0] == f.at[0]:
			all = append(all, need{Plane: n.Plane})
		}
	}
	return all
}

// first keeps at most some planes of each tensor.
func (s shown) first(most int) (fewer shown) {
	for _, needs := range s.needs {
		fewer.needs = append(fewer.needs, needs[:min(len(needs), most)])
		fewer.omitted = max(fewer.omitted, len(needs)-most)
	}
	return fewer
}

// arrangements sets the given planes before the output or over it, in ever shorter rows.
func (f *frame) arrangements(s shown, cropped bool, output diagram.Part) (bodies []diagram.Part) {
	grids := make([][]diagram.Part, len(s.needs))
	for i, needs := range s.needs {
		for _, n := range needs {
			grids[i] = append(grids[i], f.givenGrid(n, cropped, len(needs) > 1))
		}
	}
	var givens []diagram.Part
	var rest []diagram.Part
	if f.isWindowed() && len(grids[0]) > 1 {
		givens, rest = f.byChannel(s, grids)
	} else {
		givens = inRows(f.withSigns(grids, 0))
	}
	rest = append(rest, diagram.Sign("→"), output)
	for _, given := range givens {
		bodies = append(bodies, diagram.Row(append([]diagram.Part{given}, rest...)...))
	}
	for _, given := range givens {
		bodies = append(bodies, diagram.Column(given, diagram.Row(rest...)))
	}
	return bodies
}

// withSigns lists the grids of the tensors from one on, with the sign that stands before each tensor.
func (f *frame) withSigns(grids [][]diagram.Part, first int) (parts []diagram.Part) {
	for i := first; i < len(grids); i++ {
		if sign := f.signBefore(f.Given[i]); sign != "" && i > 0 && len(grids[i]) > 0 {
			parts = append(parts, sign)
		}
		parts = append(parts, grids[i]...)
	}
	return parts
}

var modeSigns = map[string]diagram.Sign{"add": "+", "sub": "−", "mul": "×", "div": "/"}

func (c *subject) signBefore(t explain.Tensor) diagram.Sign {
	switch factors, _ := c.Factors(); {
	case c.isGradient():
	case c.Operator.Is(catalog.Elementwise):
		return modeSigns[c.setting("mode")]
	case !c.Operator.Is(catalog.Convolution | catalog.Matrix):
	case t.Role == catalog.Bias:
		return "+"
	case t.Name == factors.Name:
		return "×"
	}
	return ""
}

// inRows returns the ways to set some parts in rows of equal length, from the longest.
func inRows(parts []diagram.Part) (tables []diagram.Part) {
	for across := min(len(parts), mostAcross); across > 0; across-- {
		tables = append(tables, diagram.Table(slices.Collect(slices.Chunk(parts, across))))
	}
	return tables
}

// byChannel returns the ways to set each channel over its kernel, or beside it, and then the other tensors.
func (f *frame) byChannel(s shown, grids [][]diagram.Part) (givens, rest []diagram.Part) {
	at := slices.IndexFunc(f.Given, func(t explain.Tensor) bool { return t.Role == catalog.Weights })
	if at < 0 {
		return inRows(grids[0]), nil
	}
	kernels := grids[at]
	var over, beside []diagram.Part
	for i, input := range grids[0] {
		var kernel diagram.Part
		if f.reads(s.needs[0][i].Plane) && len(kernels) > 0 {
			kernel, kernels = kernels[0], kernels[1:]
		}
		over, beside = append(over, kernel), append(beside, diagram.Row(input, diagram.Sign("×"), kernel))
	}
	for across := min(len(over), mostAcross); across > 0; across-- {
		var bands diagram.Table
		for first := 0; first < len(over); first += across {
			end := min(first+across, len(over))
			bands = append(bands, grids[0][first:end], over[first:end])
		}
		givens = append(givens, bands)
	}
	grids = slices.Clone(grids)
	grids[at] = nil
	return append(givens, inRows(beside)...), f.withSigns(grids, 1)
}

// reads is false only for a plane of a window's input that the selected output does not read.
func (f *frame) reads(p explain.Plane) bool {
	if !f.isWindowed() || p.Role != catalog.Data || len(p.Index) < 4 {
		return true
	}
	first, count := f.Reads(f.at)
	return p.Index[0] == f.at[0] && p.Index[1] >= first && p.Index[1] < first+count
}
