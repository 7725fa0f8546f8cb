package explain

import (
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Sum is a cell, written out. Its parts are read in order.
type Sum struct {
	Before  []Step  // all of the steps, if there are no Blocks
	Name    Line    // of the step that the terms stand for, where that is not plain
	Opening Line    // such as "max("
	Blocks  []Block // the terms
	Total   Line    // a count of the terms left out, and the result
	After   []Step
}

// Terms sets those of all blocks on one line.
func (s Sum) Terms() (line Line) {
	for _, block := range s.Blocks {
		for _, term := range slices.Concat(block.Rows...) {
			if line != nil && !strings.HasPrefix(term[0].Text, " ") {
				line = line.add(Plain, " ")
			}
			line = append(line, term...)
		}
	}
	return line
}

// Block is the terms of one plane, in the rows of the window. Each has its sign, or its comma.
type Block struct {
	Label Line // nil if the cell reads no other plane
	Rows  [][]Line
}

// Selection says which terms a Sum writes out.
type Selection struct {
	Depth   int // of the one channel of a window; Every for all
	Most    int // terms of a channel
	Current int // the place in Ordered that the user has stepped to, or None
}

// The special values of a Selection.
const (
	Every = -1
	None  = -1
)

// extremes has the ways to combine terms in which one wins, by the name of their function.
var extremes = map[ref.Combine]string{ref.CombineMax: "max", ref.CombineMin: "min"}

// sign stands between the terms of a sum or a product.
func (c *Cell) sign() string {
	n := c.subject.notation
	if c.Combine == ref.CombineProduct {
		return strings.Replace(n.Plus, "+", n.Times, 1)
	}
	return n.Plus
}

// Sum writes a sum, a product or an extreme term by term, in place of the step that gathers it.
func (c *Cell) Sum(sel Selection) Sum {
	s, extreme := c.subject, extremes[c.Combine]
	var sum Sum
	var more int
	if extreme != "" || c.Combine == ref.CombineSum || c.Combine == ref.CombineProduct {
		sum.Blocks, more = c.blocks(sel)
	}
	if sum.Blocks == nil {
		return Sum{Before: append(c.reads(), s.Steps(c.Steps...)...)}
	}
	// A window's plain terms owe nothing to earlier steps, such as the test of a mask.
	if c.Gather > 0 && (c.HasFormulas() || !s.windowed()) {
		sum.Before, sum.Name = s.Steps(c.Steps[:c.Gather]...), Line{}.add(Name, "%s", c.Steps[c.Gather].Name)
	}
	if s.isGeneric() && len(c.Steps) > 1 && extreme == "" {
		sum.Name = Line{}.add(Name, "%s", c.Steps[c.Gather].Name)
	}
	sum.After = s.Steps(c.Steps[c.Gather+1:]...)
	separator, closing := " "+c.sign(), ""
	if extreme != "" {
		sum.Opening, separator, closing = Line{}.add(Plain, "%s(", extreme), ", ", ")"
	}
	if more > 0 {
		sum.Total = sum.Total.add(Remark, "%s%s", separator, words.Plural(more, "more term"))
	}
	if c.readsChannels() && sel.Depth != Every {
		sum.Total = append(sum.Total, c.OtherChannels(sel.Depth)...)
	}
	sum.Total = sum.Total.add(Plain, "%s = ", closing).add(Result, "%s", s.number(c.Steps[c.Gather].Value))
	if s.notation.Annotated && s.Operator.Is(catalog.Convolution) && !s.Result.Spec.DType.IsFloat() {
		sum.Total = sum.Total.add(Name, " accumulator")
	}
	return sum
}

// readsChannels reports whether the cell is a window over several channels.
func (c *Cell) readsChannels() bool {
	return c.subject.windowed() && len(c.Ordered) > 0 && c.Ordered[len(c.Ordered)-1].Depth > 0
}

// OtherChannels writes the subtotal of all channels but one, as a term to add.
func (c *Cell) OtherChannels(depth int) Line {
	var subtotal float64
	for _, term := range c.Ordered {
		if term.Depth != depth {
			subtotal += term.Value
		}
	}
	number, others := c.subject.number(subtotal), c.Ordered[len(c.Ordered)-1].Depth
	if subtotal < 0 {
		number = "(" + number + ")"
	}
	return Line{}.add(Plain, " + %s", number).add(Remark, " from %s", words.Plural(others, "other channel"))
}

// blocks also counts the terms of the selected channels that it leaves out.
func (c *Cell) blocks(sel Selection) (blocks []Block, more int) {
	s, groups := c.subject, c.groups
	if !s.windowed() {
		groups = [][]Term{c.Ordered}
	}
	var last *Line
	end, written := 0, 0
	channels := c.readsChannels()
	for _, group := range groups {
		first := end
		end += len(group)
		if channels && sel.Depth != Every && sel.Depth != group[0].Depth {
			continue
		}
		if s.Deep == nil || group[0].Slice == 0 {
			written = 0
		}
		var b Block
		row := -1
		for i, term := range group {
			if !s.notation.Annotated && term.Source == nil && term.Weight == nil {
				continue
			}
			if written == sel.Most {
				more += len(group) - i
				break
			}
			line := c.mark(term, first+i, sel.Current)
			if last != nil && extremes[c.Combine] != "" {
				*last = last.add(Sign, ",")
			} else if last != nil {
				line = append(Line{}.add(Sign, "%s", c.sign()), line...)
			}
			if term.Tap[0] != row {
				b.Rows, row = append(b.Rows, nil), term.Tap[0]
			}
			terms := &b.Rows[len(b.Rows)-1]
			*terms = append(*terms, line)
			last, written = &(*terms)[len(*terms)-1], written+1
		}
		if b.Rows != nil {
			b.Label = s.label(group[0], channels)
			blocks = append(blocks, b)
		}
	}
	return blocks, more
}

// label names a term's plane, as far as the cell reads others.
func (s *Subject) label(term Term, channels bool) Line {
	switch {
	case channels && s.Deep != nil:
		return Line{}.add(Remark, "channel %d slice %d", term.plane[1], term.plane[2])
	case channels:
		return Line{}.add(Remark, "channel %d", term.plane[1])
	case s.Deep != nil:
		return Line{}.add(Remark, "slice %d", term.plane[2])
	}
	return nil
}

// mark writes the term at a place, and shows whether it wins and whether the user has stepped to it.
func (c *Cell) mark(term Term, place, current int) Line {
	line := c.write(term)
	switch {
	case current == None:
	case place == current:
		line = Line{}.add(Current, "%c%v%c", CurrentMark[0], line, CurrentMark[1])
	case place > current:
		line = Line{}.add(Later, " %v ", line)
	default:
		line = around(" ", line, " ")
	}
	wins := term.Value == c.Steps[c.Gather].Value || math.IsNaN(term.Value)
	if extremes[c.Combine] != "" && c.subject.notation.Annotated && term.Source != nil && wins {
		return around("[", line, "]")
	}
	return line
}

func around(before string, line Line, after string) Line {
	return slices.Concat(Line{{Text: before}}, line, Line{{Text: after}})
}
