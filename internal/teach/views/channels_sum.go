package views

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// subtotal adds the selected output's terms in some channels.
func (d *channelFrame) subtotal(counts func(channel int) bool) (total float64) {
	first := d.channelsOf(d.filter).first
	for _, term := range d.cell.Ordered {
		if counts(first + term.Depth) {
			total += term.Value
		}
	}
	return total
}

// subtotals writes the selected output's sum in parts that go under its filter's slices.
// For any other cursor the row is blank, so that the grids keep their places.
func (d *channelFrame) subtotals(filter int) matrixRow {
	if d.cell == nil || filter != d.filter || d.Skips(d.at) {
		blank := func(letters int) diagram.Part { return label(explain.Remark, "%*s", letters, "") }
		none := func(int) diagram.Part { return nil }
		return matrixRow{label: blank(len("subtotals")), of: none, output: blank(len("= -10"))}
	}
	shown, _ := d.shown(d.group())
	row := matrixRow{label: label(explain.Remark, "subtotals")}
	row.of = func(channel int) diagram.Part {
		return addend(d.subtotal(func(c int) bool { return c == channel }), channel == shown.first)
	}
	row.others = addend(d.subtotal(func(c int) bool { return !shown.holds(c) }), false)
	// The bias belongs to this sum unless another step, such as a rescaling, comes between.
	steps := d.cell.Steps[d.cell.Gather:]
	if len(steps) > 1 && steps[1].Name == "bias" {
		row.bias, steps = addend(d.tensors["bias"].Data.Float(d.filter), false), steps[1:]
	}
	total := equals(steps[0].Value)
	if len(steps) > 1 && steps[0].Value != d.cell.Cell.Float {
		total = append(total, explain.Run{Text: " → ", Meaning: explain.Sign},
			explain.Run{Text: d.Spell(d.cell.Trace, sumDigits), Meaning: explain.Result})
	}
	row.output = diagram.Text(total)
	return row
}

// addend writes a number as a part of a sum.
func addend(value float64, first bool) diagram.Text {
	number := explain.Run{Text: explain.Number(value, sumDigits), Meaning: explain.Result}
	if first {
		return diagram.Text{number}
	}
	sign := "+ "
	if size, negative := strings.CutPrefix(number.Text, "-"); negative {
		sign, number.Text = "− ", size
	}
	return diagram.Text{{Text: sign, Meaning: explain.Sign}, number}
}

func equals(value float64) explain.Line {
	number := explain.Number(value, sumDigits)
	return explain.Line{{Text: "= ", Meaning: explain.Sign}, {Text: number, Meaning: explain.Result}}
}

// lines writes out the selected output's terms, and the steps before and after them.
func (d *channelFrame) lines() (lines []explain.Line) {
	mostTerms := 9 * min(d.slicesOf("kernel").len(), 3) // of a channel
	if d.cell == nil {
		return []explain.Line{d.remark}
	}
	read := d.channelsOf(d.filter)
	sum := d.cell.Sum(explain.Selection{Depth: explain.Every, Most: mostTerms, Current: explain.None})
	if len(sum.Before) > 0 {
		lines = append(lines, joinSteps(sum.Before))
	}
	switch {
	case sum.Blocks == nil:
	case read.len() == 1:
		terms := namedTerms(fmt.Sprint(d.inputNoun, " ", d.channel), sum)
		lines = append(lines, append(terms, sum.Total...))
	case len(d.cell.Ordered) <= mostTerms:
		lines = append(lines, append(namedTerms(d.prefix+"sum", sum), sum.Total...))
	default:
		written, _ := d.shown(d.group())
		if d.spareRows < 3*written.len() { // A line for each would cost the grids much of their size.
			written = span{d.channel, d.channel + 1}
		}
		for channel := written.first; channel < written.end; channel++ {
			one := d.cell.Sum(explain.Selection{Depth: channel - read.first, Most: mostTerms, Current: explain.None})
			line := namedTerms(fmt.Sprint(d.inputNoun, " ", channel), one)
			if more := len(d.cell.Ordered)/read.len() - mostTerms; more > 0 {
				line = append(line, explain.Run{Text: " + " + words.Plural(more, "more term"), Meaning: explain.Remark})
			}
			total := equals(d.subtotal(func(c int) bool { return c == channel }))
			lines = append(lines, slices.Concat(line, explain.Line{{Text: " "}}, total))
		}
	}
	if len(sum.After) > 0 && sum.After[0].Name.String() == "bias" && !d.hasLanes() {
		sum.After = sum.After[1:] // It is among the subtotals.
	}
	if len(sum.After) > 0 {
		lines = append(lines, joinSteps(sum.After))
	}
	return lines
}

func joinSteps(steps []explain.Step) (line explain.Line) {
	for i, step := range steps {
		if i > 0 {
			line = append(line, explain.Run{Text: ";  ", Meaning: explain.Sign})
		}
		line = slices.Concat(line, step.Name, explain.Line{{Text: ": ", Meaning: explain.Name}}, step.Formula)
	}
	return line
}

// namedTerms writes a sum's terms after a name.
func namedTerms(name string, sum explain.Sum) explain.Line {
	return slices.Concat(explain.Line{{Text: name + ": ", Meaning: explain.Name}}, sum.Opening, sum.Terms())
}
