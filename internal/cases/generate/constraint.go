package generate

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
)

// constraint narrows one setting, or one number of it, to some values.
type constraint struct {
	name, part string
	values     []string // whole values, spelled as Get does
	spans      []span   // values for each of the setting's numbers
	open       bool     // the setting is only named, and takes any value
}

type span struct{ lo, hi int }

var spanSyntax = regexp.MustCompile(`^(-?\d{1,9})(?:(?:\.\.|:|-)(-?\d{1,9}))?$`)

// items splits a list at the commas outside brackets.
func items(list string) []string {
	var all []string
	start, depth := 0, 0
	for i, r := range list + "," {
		switch {
		case r == '[' || r == '(':
			depth++
		case r == ']' || r == ')':
			depth--
		case (r == ',' || r == '|') && depth <= 0 || i == len(list):
			all, start = append(all, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return all
}

// resolve finds the setting that a key names: "stride", "stride.width", or
// "width" for the first dimension that has such a part.
func resolve(d *catalog.Draft, key string) (p param.Param, part string, ok bool) {
	name, part, _ := strings.Cut(param.Word(key), ".")
	if p, err := param.Find(d.Settings(), name); err == nil {
		return p, part, part == "" || slices.Contains(p.Parts, part)
	}
	for _, p := range d.Dims() {
		if part == "" && name != "" && slices.Contains(p.Parts, name) {
			return p, name, true
		}
	}
	return p, "", false
}

// parse reads KEY=ITEM,ITEM… for one operator. It returns nil if the operator
// has no such setting, and otherwise an error for each item that it refuses.
func parse(o *catalog.Operator, text string) (c *constraint, refused map[string]error) {
	key, list, _ := strings.Cut(text, "=")
	if _, _, ok := resolve(o.Draft(), key); !ok {
		return nil, nil
	}
	c, refused = &constraint{}, map[string]error{}
	for _, item := range items(list) {
		p, part, _ := resolve(o.Draft(), key)
		c.name, c.part = p.Name, part
		if err := c.add(p, item); err != nil {
			refused[item] = err
		}
	}
	return c, refused
}

func (c *constraint) add(p param.Param, item string) error {
	if param.Word(item) == "any" {
		c.open = true
		return nil
	}
	match := spanSyntax.FindStringSubmatch(item)
	if match == nil || p.Numbers == nil {
		if c.part != "" {
			return fmt.Errorf("%s must be a number, or a range such as 1..8", words.Quote(item))
		}
		if err := p.Set(item); err != nil {
			return err
		}
		c.values = append(c.values, p.Get())
		return nil
	}
	lo, _ := strconv.Atoi(match[1]) // The syntax allows only short numbers.
	hi, err := strconv.Atoi(match[2])
	if err != nil {
		hi = lo
	}
	if hi < lo {
		return fmt.Errorf("the range %s is empty; put the smaller number first", item)
	}
	if err := p.Set(match[1]); err != nil {
		return err
	}
	c.spans = append(c.spans, span{lo, hi})
	return nil
}

// String spells the constraint as --set takes it.
func (c *constraint) String() string {
	list := slices.Clone(c.values)
	for _, s := range c.spans {
		if s.lo == s.hi {
			list = append(list, strconv.Itoa(s.lo))
		} else {
			list = append(list, fmt.Sprintf("%d..%d", s.lo, s.hi))
		}
	}
	return strings.TrimSuffix(c.name+"."+c.part, ".") + "=" + strings.Join(list, ",")
}

// draw sets p to one of the values.
func (c *constraint) draw(p param.Param, r *rand.Rand) error {
	if i := r.IntN(len(c.values) + len(c.spans)); i < len(c.values) {
		return p.Set(c.values[i])
	}
	numbers, s, alike := p.Numbers(), param.Pick(r, c.spans...), r.IntN(2) == 0
	for i := range numbers {
		if !alike {
			s = param.Pick(r, c.spans...)
		}
		if c.part == "" || p.Parts[i] == c.part {
			numbers[i] = s.lo + r.IntN(s.hi-s.lo+1)
		}
	}
	return p.Set(p.Spell(numbers))
}

// allows reports whether p has one of the values, or no effect.
func (c *constraint) allows(p param.Param) bool {
	if p.Idle || slices.Contains(c.values, p.Get()) {
		return true
	}
	// Of a numeric setting's named values, only the first is its numbers.
	if len(c.spans) == 0 || slices.Index(p.Choices, p.Get()) > 0 {
		return false
	}
	for i, v := range p.Numbers() {
		inside := slices.ContainsFunc(c.spans, func(s span) bool { return s.lo <= v && v <= s.hi })
		if !inside && (c.part == "" || p.Parts[i] == c.part) {
			return false
		}
	}
	return true
}

// nearest returns the number closest to v that the spans allow for a part.
func (c *constraint) nearest(part string, v int) int {
	if len(c.spans) == 0 || c.part != "" && c.part != part {
		return v
	}
	distance := func(s span) int { return max(s.lo-v, v-s.hi, 0) }
	s := slices.MinFunc(c.spans, func(a, b span) int { return distance(a) - distance(b) })
	return min(max(v, s.lo), s.hi)
}

// CheckSet reports a KEY=VALUES that none of the operators can take.
func CheckSet(operators []*catalog.Operator, text string) error {
	key, list, ok := strings.Cut(text, "=")
	if !ok {
		return fmt.Errorf("--set %s must be NAME=VALUES, as in stride=1,2 or channels=1..64", words.Quote(text))
	}
	var known []string
	var refusals []map[string]error
	for _, o := range operators {
		known = append(known, param.Names(o.Draft().Settings())...)
		if c, refused := parse(o, text); c != nil {
			refusals = append(refusals, refused)
		}
	}
	if len(refusals) == 0 {
		slices.Sort(known)
		return fmt.Errorf("--set: unknown setting %s; %s", words.Quote(key), words.Suggest(key, slices.Compact(known)))
	}
	for _, item := range items(list) {
		if !slices.ContainsFunc(refusals, func(refused map[string]error) bool { return refused[item] == nil }) {
			return fmt.Errorf("--set %s: %w", key, refusals[0][item])
		}
	}
	return nil
}
