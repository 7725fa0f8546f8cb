package generate

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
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

// The exponents of the powers of two that an axis is stretched to.
const (
	leastLong, mostLong         = 2, 10
	leastVeryLong, mostVeryLong = 11, 16
)

const (
	// largeAttempts is how often a large case is tried before a small one stands in.
	largeAttempts = 40
	// A long case may have this many elements in a tensor and this much work, or
	// as much for each cell of its long axis.
	longElements, elementsPerCell = 1 << 15, 3
	longWork, workPerCell         = 1 << 19, 16
)

// layerLimits hold every layer, but not one that the constraints have inflated.
var layerLimits = limit.Limits{Elements: 1 << 21, Work: 1 << 27}

// Draw draws a case of a size, or a small one if the constraints leave no such
// case. Successive turns go through the axes and their lengths, longest first, or
// through the layers, so that a short run leaves none of them to chance.
func (g *Generator) Draw(r *rand.Rand, size Size, turn int) (ops.Case, error) {
	var c ops.Case
	found := false
	switch layers := g.Operator.Layers; {
	case size == Long || size == VeryLong:
		long := g.newStretch(r, size, turn)
		c, found = g.large(r, nil, long, long.limits())
	case size == Layer && len(layers) > 0:
		layer := layers[(g.First+turn)%len(layers)]
		c, found = g.large(r, parseAll(g.Operator, strings.Fields(layer)), nil, layerLimits)
	}
	if found {
		return c, nil
	}
	return g.Case(r)
}

// large draws a layer, or a case with a long axis.
func (g *Generator) large(r *rand.Rand, layer []*constraint, long *stretch, limits limit.Limits) (ops.Case, bool) {
	for attempt := range largeAttempts {
		// Some paths of a kernel need several axes at once, so the others are not always thin.
		if long != nil && attempt == largeAttempts/8 {
			long.thin = true
		}
		d, err := g.draft(r, slices.Concat(g.aim(r), layer), long)
		tooLarge := func(form catalog.Form) bool { return limits.CheckShape(form.Spec.Shape) != nil }
		if err != nil || slices.ContainsFunc(d.Forms(), tooLarge) {
			continue
		}
		// A draft of fewer axes may lack the one whose turn it is. Another serves only if the constraints insist.
		if long != nil && long.missed && attempt < largeAttempts/2 {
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
	// name is that of the part if it is a spatial axis, and missed says that the last draft lacked it.
	name   string
	missed bool
}

func (g *Generator) newStretch(r *rand.Rand, size Size, turn int) *stretch {
	var lengths, others []stretch
	for _, p := range g.Operator.Draft().Settings() {
		switch {
		case p.Length:
			for part := range p.Parts {
				s := stretch{setting: p, part: part}
				if slices.Contains(p.Parts, "width") {
					s.name = p.Parts[part]
				}
				lengths = append(lengths, s)
			}
		case p.Longest > 0:
			others = append(others, stretch{setting: p, part: r.IntN(1 << 30)})
		}
	}
	axes, least, most := lengths, leastLong, mostLong
	switch {
	case size == VeryLong:
		least, most = leastVeryLong, mostVeryLong
	case len(others) > 0 && turn%3 == 2:
		axes, turn = others, turn/3
	case len(others) > 0:
		turn -= turn / 3
	}
	s, step := axes[(g.First+turn)%len(axes)], turn/len(axes)
	// A shape has as many parts as its rank, which is yet to be drawn.
	s.part += len(s.setting.Parts) * r.IntN(1<<16)
	s.room = r.IntN(3) > 0
	s.thin = size == VeryLong || r.IntN(3) > 0
	// The numbers of powers and of offsets share no factor, so every pair comes up.
	power := min(1<<(most-step%(most-least+1)), s.setting.Longest)
	offsets := []int{1, 0, -1, 2 + r.IntN(min(power, 64)), 1}
	s.length = power + offsets[step%len(offsets)]
	return &s
}

func (s *stretch) limits() limit.Limits {
	length := int64(s.length)
	return limit.Limits{Elements: max(longElements, elementsPerCell*length), Work: max(longWork, workPerCell*length)}
}

// numbers returns what a setting's numbers should become, or nil to leave them.
func (s *stretch) numbers(r *rand.Rand, p param.Param) []int {
	if !p.Length && p.Name != s.setting.Name {
		return nil
	}
	numbers := p.Numbers()
	if len(numbers) == 0 {
		s.missed = s.missed || p.Name == s.setting.Name // A scalar has no axis to stretch.
		return nil
	}
	if p.Length && s.thin {
		for i := range numbers {
			numbers[i] = param.Pick(r, 1, 1, 2, min(numbers[i], 3))
		}
	}
	switch part := s.part % len(numbers); {
	case p.Name == s.setting.Name:
		named := slices.Index(p.Parts, s.name)
		s.missed = s.name != "" && named < 0
		if s.name != "" && named >= 0 {
			part = named
		}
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
