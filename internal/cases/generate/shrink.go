package generate

import (
	"iter"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// mostBlocks bounds the pieces into which a tensor is cut for zeroing, and the
// elements that are simplified one by one.
const mostBlocks = 256

// Steps yields the valid cases that are one step simpler than c: first those of the
// settings, and then those of each tensor's values. Following them again and again always ends.
func (g *Generator) Steps(c ops.Case) []iter.Seq[ops.Case] {
	steps := []iter.Seq[ops.Case]{g.simplerSettings(c)}
	for _, form := range catalog.Open(c).Forms() {
		steps = append(steps, simplerTensor(c, form.Name))
	}
	return steps
}

// simplerSettings tries the numbers twice, the second time keeping the far end of each axis, where the fault may lie.
func (g *Generator) simplerSettings(c ops.Case) iter.Seq[ops.Case] {
	return func(yield func(ops.Case) bool) {
		current := settingTexts(c)
		for _, fromEnd := range []bool{false, true} {
			for _, change := range simplifications(catalog.Open(c), fromEnd) {
				next, ok := g.edited(c, change, fromEnd)
				if ok && !slices.Equal(settingTexts(next), current) && !yield(next) {
					return
				}
			}
		}
	}
}

func simplerTensor(c ops.Case, name string) iter.Seq[ops.Case] {
	return func(yield func(ops.Case) bool) {
		t, _ := catalog.Open(c).Tensor(name)
		for simpler := range simplerValues(t) {
			d := catalog.Open(c)
			d.Put(name, simpler)
			if next, err := d.Case(catalog.Readable); err == nil && !yield(next) {
				return
			}
		}
	}
}

func settingTexts(c ops.Case) []string {
	var texts []string
	for _, p := range catalog.Open(c).Settings() {
		texts = append(texts, p.Get())
	}
	return texts
}

// simplifications change one setting, or take one shortcut. Those that cut a length to 1 go
// first, since the others are cheap once a large case has lost the axes that do not matter.
func simplifications(d *catalog.Draft, fromEnd bool) []edit {
	var cuts, others []edit
	for _, p := range d.Settings() {
		if p.Idle || fromEnd && p.Numbers == nil {
			continue
		}
		if p.Length && !fromEnd {
			for i, n := range p.Numbers() {
				if n > 1 {
					cuts = append(cuts, setting(p.Name, p.Spell(slices.Replace(p.Numbers(), i, i+1, 1))))
				}
			}
		}
		for _, text := range p.Simpler() {
			others = append(others, setting(p.Name, text))
		}
	}
	for i := range d.Shortcuts() {
		others = append(others, func(d *catalog.Draft) error {
			d.Shortcuts()[i]()
			return nil
		})
	}
	return append(cuts, others...)
}

// complexity orders values: 0, then 1, other whole numbers by size, fractions,
// and what is not finite.
func complexity(v float64) float64 {
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return math.Inf(1)
	case v != math.Trunc(v):
		return math.MaxFloat64
	case v < 0:
		return 0.5 - v
	}
	return v
}

// simplerValues sets ever smaller blocks of t to 0 or to 1, rounds them, and at
// last halves single elements. It changes only elements that become simpler.
func simplerValues(t ops.AnyTensor) iter.Seq[ops.AnyTensor] {
	changes := []func(float64) float64{
		func(float64) float64 { return 0 },
		func(float64) float64 { return 1 },
		math.Round,
		func(v float64) float64 { return math.Trunc(v / 2) },
		func(v float64) float64 { return math.Trunc(v * 7 / 8) },
	}
	return func(yield func(ops.AnyTensor) bool) {
		n := t.Spec().Shape.Len()
		for size := n; n/size <= mostBlocks; size = (size + 1) / 2 {
			for start := 0; start < n; start += size {
				for i, change := range changes {
					if i > 2 && size > 1 {
						break
					}
					if simpler := changeBlock(t, start, min(start+size, n), change); simpler != nil && !yield(simpler) {
						return
					}
				}
			}
			if size == 1 {
				return
			}
		}
	}
}

// changeBlock returns nil if no element becomes simpler.
func changeBlock(t ops.AnyTensor, start, end int, change func(float64) float64) (changed ops.AnyTensor) {
	for offset := start; offset < end; offset++ {
		if v := t.Float(offset); complexity(change(v)) < complexity(v) {
			if changed == nil {
				changed = t.Clone()
			}
			changed.SetFloat(offset, change(v))
		}
	}
	return changed
}
