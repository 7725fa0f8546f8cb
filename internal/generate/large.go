package generate

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/limit"
	"github.com/opexplorer/opexplorer/internal/param"
	"github.com/opexplorer/opexplorer/ops"
)

// Size is a kind of case, by its dimensions.
type Size uint8

// The sizes.
const (
	Small    Size = iota // a few dozen cells on each axis at most
	Long                 // near a power of two up to 1,024 on one axis
	VeryLong             // near a larger one, up to 65,536
	Layer                // of a real network
)

const (
	// longExponent is that of the largest power of two of a Long case.
	longExponent = 10
	// largeAttempts is how often a large case is tried before a small one stands in.
	largeAttempts = 40
	// A long case may have this many elements in a tensor and this much work, or
	// as much for each cell of its long axis.
	longElements, elementsPerCell = 1 << 15, 4
	longWork, workPerCell         = 1 << 20, 32
)

// layerLimits hold every layer, but not one that the constraints have inflated.
var layerLimits = limit.Limits{Elements: 1 << 21, Work: 1 << 27}

// large draws a case of any size but Small.
func (g *Generator) large(r *rand.Rand, size Size, model Model) (ops.Case, bool) {
	var long *stretch
	var layer []*constraint
	limits := layerLimits
	switch {
	case size != Layer:
		long = g.newStretch(r, size)
		length := int64(long.length)
		limits = limit.Limits{Elements: max(longElements, elementsPerCell*length), Work: max(longWork, workPerCell*length)}
	case len(g.Operator.Layers) == 0:
		return ops.Case{}, false
	default:
		layer = parseAll(g.Operator, strings.Fields(param.Pick(r, g.Operator.Layers...)))
	}
	for attempt := range largeAttempts {
		// Some paths of a kernel need several axes at once, so the others are not always thin.
		if long != nil && attempt == largeAttempts/8 {
			long.thin = true
		}
		d, err := g.draft(r, slices.Concat(g.aim(r, model), layer), long)
		tooLarge := func(form catalog.Form) bool { return limits.CheckShape(form.Spec.Shape) != nil }
		if err != nil || slices.ContainsFunc(d.Forms(), tooLarge) {
			continue
		}
		if c, err := g.fill(r, d, limits); err == nil {
			return c, true
		}
	}
	return ops.Case{}, false
}

// stretch makes one axis of a draft long.
type stretch struct {
	setting param.Param
	part    int // modulo the number of the setting's parts
	length  int
	thin    bool // the other lengths become 1 to 3
	// room also lengthens the input along a long window or step, so that all of it meets data.
	room bool
}

func (g *Generator) newStretch(r *rand.Rand, size Size) *stretch {
	var axes []param.Param
	for _, p := range g.Operator.Draft().Settings() {
		switch {
		case p.Length:
			axes = append(axes, slices.Repeat([]param.Param{p}, 3*len(p.Parts))...)
		case p.Longest > 0 && size == Long:
			axes = append(axes, p)
		}
	}
	s := &stretch{setting: param.Pick(r, axes...), part: r.IntN(1 << 30), room: r.IntN(3) > 0}
	s.thin = size == VeryLong || r.IntN(3) > 0
	least, most := longExponent+1, bits.Len(uint(s.setting.Longest))-1
	if size == Long {
		least, most = 2, min(most, longExponent)
	}
	// A long axis also passes the thresholds below its length, so the larger of two draws counts.
	power := 1 << (least + max(r.IntN(most-least+1), r.IntN(most-least+1)))
	s.length = power + param.Pick(r, -1, 0, 1, 1, 2+r.IntN(min(power, 64)))
	return s
}

// numbers returns what a setting's numbers should become, or nil to leave them.
func (s *stretch) numbers(r *rand.Rand, p param.Param) []int {
	if !p.Length && p.Name != s.setting.Name {
		return nil
	}
	numbers := p.Numbers()
	if len(numbers) == 0 {
		return nil
	}
	if p.Length && s.thin {
		for i := range numbers {
			numbers[i] = param.Pick(r, 1, 1, 2, min(numbers[i], 3))
		}
	}
	switch part := s.part % len(numbers); {
	case p.Name == s.setting.Name:
		numbers[part] = s.length
	case s.room && len(p.Parts) > 1 && slices.Equal(p.Parts, s.setting.Parts):
		numbers[part] += s.length
	}
	return numbers
}

// approach sets p as near to some numbers as the constraints allow.
func (g *Generator) approach(p param.Param, numbers []int) {
	if numbers == nil {
		return
	}
	for _, c := range g.constraints {
		if c.name != p.Name {
			continue
		}
		for i, part := range p.Parts[:min(len(p.Parts), len(numbers))] {
			numbers[i] = c.nearest(part, numbers[i])
		}
	}
	before := p.Get()
	if p.Set(p.Spell(numbers)) != nil || g.forbids(p) {
		_ = p.Set(before) // It took this value a moment ago.
	}
}
