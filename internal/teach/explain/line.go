package explain

import (
	"cmp"
	"fmt"
	"image"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Meaning is what a run of text is, from which a renderer chooses its look.
type Meaning uint8

// The meanings. Input, Times and Weight make up a term, and have its link.
const (
	Plain   Meaning = iota
	Remark          // words about the arithmetic
	Sign            // between terms, or before a result
	Name            // of a step
	Result          // of a step
	Input           // a term's first factor
	Times           // between its factors
	Weight          // its second factor
	Current         // the term that the user has stepped to
	Later           // a term after that one
)

// Run is a stretch of text with one meaning.
type Run struct {
	Text    string
	Meaning Meaning
	Link    int
}

// Line is runs that belong together.
type Line []Run

func (l Line) add(meaning Meaning, format string, args ...any) Line {
	return append(l, Run{Text: fmt.Sprintf(format, args...), Meaning: meaning})
}

func (l Line) String() string {
	var b strings.Builder
	for _, run := range l {
		b.WriteString(run.Text)
	}
	return b.String()
}

// Notation is how a medium writes arithmetic.
type Notation struct {
	FactorDigits, ResultDigits int
	Plus, Times                string
	// Annotated names padding and an accumulator, and brackets the largest term.
	// Otherwise padding is its value where weights multiply it, and is left out elsewhere.
	Annotated bool
}

// Terminal is the notation of the explorer and the explain command.
var Terminal = Notation{FactorDigits: 4, ResultDigits: 7, Plus: "+ ", Times: "·", Annotated: true}

// CurrentMark stands around the current term, in the sum and in the planes.
var CurrentMark = [2]rune{'>', '<'}

func (s *Subject) number(v float64) string { return Number(v, s.notation.ResultDigits) }

// Step is a step of a trace, written out.
type Step struct{ Name, Formula Line }

// Steps writes each step with its result.
func (s *Subject) Steps(steps ...ref.Step) (written []Step) {
	for _, step := range steps {
		formula := Line{}.add(Plain, "%s", step.Formula).add(Sign, " → ").add(Result, "%s", s.number(step.Value))
		written = append(written, Step{Line{}.add(Name, "%s", step.Name), formula})
	}
	return written
}

// write spells a term as its factors, each within the trace's formula for it.
func (c *Cell) write(term Term) Line {
	n := c.subject.notation
	factor := func(v float64, formula string) string {
		if formula == "" && v < 0 {
			formula = "(%s)"
		}
		return strings.ReplaceAll(cmp.Or(formula, "%s"), "%s", Number(v, n.FactorDigits))
	}
	line := Line{{factor(term.X, c.XFormula), Input, term.Link}}
	if term.Source == nil && n.Annotated {
		line[0].Text = "pad"
		if c.subject.Overhangs(term.Point) || term.plane != nil && c.subject.overhangs(term.plane) {
			line[0].Text = "overhang"
		}
	}
	if !c.subject.IsProduct(term.Term) {
		return line
	}
	return append(line, Run{n.Times, Times, term.Link}, Run{factor(term.W, c.WFormula), Weight, term.Link})
}

// IsProduct reports whether a term has a second factor, from a tensor or computed.
func (s *Subject) IsProduct(t *ref.Term) bool {
	if s.Operator.Is(catalog.Backward) {
		return t.Weight != nil || t.W != 1
	}
	return t.Weight != nil || t.W != 0
}

// reads is a step that names the cells of a copy or a formula, whose terms are not written out.
func (c *Cell) reads() []Step {
	s := c.subject
	if len(c.Ordered) == 0 || !s.isGeneric() {
		return nil
	}
	var cells Line
	for i, term := range c.Ordered {
		if i > 0 {
			cells = cells.add(Plain, ", ")
		}
		t := s.Input(term.Input)
		value := Element(t.Data, t.Spec.Shape.Offset(term.Source...), s.notation.ResultDigits)
		cells = append(cells, Run{t.Name + words.List(term.Source) + " = " + value, Input, term.Link})
	}
	return []Step{{Line{}.add(Name, "reads"), cells}}
}

// Product writes the term that a tap makes of a position, for any output of the cell's channel.
func (c *Cell) Product(input, kernel Plane, at, tap image.Point) Line {
	weight := c.subject.Facing(tap)
	term := ref.Term{Source: input.Source(at), Weight: kernel.Source(weight)}
	term.X, _ = input.Value(at, Exact)
	term.W, _ = kernel.Value(weight, Exact)
	return c.write(Term{Term: &term, Link: c.subject.Link(tap)})
}

// HasFormulas reports whether something is done to a term's stored values, such as subtracting a zero point.
func (c *Cell) HasFormulas() bool { return c.XFormula != "" || c.WFormula != "" }

// Worth writes a term, and what it comes to unless that is plain.
func (c *Cell) Worth(term Term) Line {
	if !c.subject.IsProduct(term.Term) && !c.HasFormulas() {
		return c.write(term)
	}
	return c.write(term).add(Plain, " = %s", c.subject.number(term.Value))
}

// Progress says what the term at a place in Ordered does to the total.
func (c *Cell) Progress(place int) Line {
	s, term := c.subject, c.Ordered[place]
	line := append(Line{}.add(Name, "term %d of %d", place+1, len(c.Ordered)).add(Plain, "  "), c.Worth(term)...)
	switch c.Combine {
	case ref.CombineSum:
		before, sign := 0.0, "+"
		if place > 0 {
			before = c.Ordered[place-1].total
		}
		size, negative := strings.CutPrefix(s.number(term.Value), "-")
		if negative {
			sign = "−"
		}
		line = line.add(Remark, "  running total ").add(Plain, "%s %s %s = ", s.number(before), sign, size)
	case ref.CombineMax:
		line = line.add(Remark, "  largest so far ")
	case ref.CombineMin:
		line = line.add(Remark, "  least so far ")
	case ref.CombineProduct:
		line = line.add(Remark, "  product so far ")
	case ref.CombineAny:
		line = line.add(Remark, "  any so far ")
	default:
		return line
	}
	return line.add(Result, "%s", s.number(term.total))
}
