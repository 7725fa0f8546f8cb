package views

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// unseen counts the channels that the selected filter reads out of sight.
func (d *channelFrame) unseen() int {
	read, shown := d.channelsOf(d.filter), d.shownChannels()
	return read.len() - span{max(read.first, shown.first), min(read.end, shown.end)}.len()
}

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

// sumRow is the selected output's sum, in parts that go under the filter's slices.
type sumRow struct {
	label, others, bias, total diagram.Part
	of                         func(channel int) diagram.Part
}

// subtotals gives a blank row if there is no sum, so that the grids keep their places.
func (d *channelFrame) subtotals() sumRow {
	row := sumRow{label: label(explain.Remark, " "), of: func(int) diagram.Part { return nil }}
	if d.cell == nil || d.Skips(d.at) {
		return row
	}
	read, shown := d.channelsOf(d.filter), d.shownChannels()
	row.label = label(explain.Remark, "subtotals")
	row.of = func(channel int) diagram.Part {
		if !read.holds(channel) {
			return nil
		}
		return addend(d.subtotal(func(c int) bool { return c == channel }), channel == max(read.first, shown.first))
	}
	row.others = addend(d.subtotal(func(c int) bool { return !shown.holds(c) }), false)
	// The bias belongs to this sum unless another step, such as a rescaling, comes between.
	steps := d.cell.Steps[d.cell.Gather:]
	if len(steps) > 1 && steps[1].Name == "bias" {
		row.bias, steps = addend(d.tensors["bias"].Data.Float(d.filter), false), steps[1:]
	}
	total := equals(steps[0].Value)
	if len(steps) > 1 {
		total = append(total, explain.Run{Text: " → ", Meaning: explain.Sign},
			explain.Run{Text: d.Spell(d.cell.Trace, sumDigits), Meaning: explain.Result})
	}
	row.total = diagram.Text(total)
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
	return explain.Line{{Text: "= ", Meaning: explain.Sign}, {Text: explain.Number(value, sumDigits), Meaning: explain.Result}}
}

// lines writes out the terms of the channels around the cursor's, and then the steps that follow the sum.
func (d *channelFrame) lines() (lines []explain.Line) {
	const mostTerms = 9
	if d.cell == nil {
		return []explain.Line{d.remark}
	}
	read := d.channelsOf(d.filter)
	written := read.around(d.channel, 1)
	if d.spareRows >= 3*d.channelCount { // The lines cost the grids little of their size.
		written = read.around(d.channel, d.channelCount)
	}
	var sum explain.Sum
	for channel := written.first; channel < written.end; channel++ {
		sum = d.cell.Sum(explain.Selection{Depth: channel - read.first, Most: mostTerms, Current: explain.None})
		if sum.Blocks != nil {
			lines = append(lines, d.terms(channel, sum))
		}
	}
	if len(sum.Before) > 0 {
		lines = slices.Insert(lines, 0, joinSteps(sum.Before))
	}
	if d.isPlainBias(sum.After) {
		sum.After = sum.After[1:]
	}
	if len(sum.After) > 0 {
		lines = append(lines, joinSteps(sum.After))
	}
	return lines
}

// isPlainBias reports whether the first of some steps only repeats the row of subtotals.
func (d *channelFrame) isPlainBias(steps []explain.Step) bool {
	return len(steps) > 0 && steps[0].Name.String() == "bias" && !d.hasLanes()
}

// terms writes those of one channel on a line, with what they come to.
func (d *channelFrame) terms(channel int, sum explain.Sum) explain.Line {
	line := explain.Line{{Text: fmt.Sprintf("%s %d: ", d.inputNoun, channel), Meaning: explain.Name}}
	line = append(line, sum.Opening...)
	left := 0
	for _, term := range d.cell.Ordered {
		if d.channelsOf(d.filter).first+term.Depth == channel {
			left++
		}
	}
	for _, block := range sum.Blocks {
		for _, term := range slices.Concat(block.Rows...) {
			if !strings.HasSuffix(line.String(), " ") && !strings.HasSuffix(line.String(), "(") && term[0].Text[0] != ' ' {
				line = append(line, explain.Run{Text: " "})
			}
			line, left = append(line, term...), left-1
		}
	}
	if d.channelsOf(d.filter).len() == 1 {
		return append(line, sum.Total...)
	}
	if left > 0 {
		line = append(line, explain.Run{Text: " + " + words.Plural(left, "more term"), Meaning: explain.Remark})
	}
	return slices.Concat(line, explain.Line{{Text: " "}}, equals(d.subtotal(func(c int) bool { return c == channel })))
}

func joinSteps(steps []explain.Step) (line explain.Line) {
	for i, step := range steps {
		if i > 0 {
			line = append(line, explain.Run{Text: ";  ", Meaning: explain.Sign})
		}
		line = slices.Concat(line, step.Name, explain.Line{{Text: " "}}, step.Formula)
	}
	return line
}
