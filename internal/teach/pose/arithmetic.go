package pose

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// The most terms that are written of one channel, and the most channels that get a line.
const mostTerms, mostChannels = 27, 6

func plain(format string, args ...any) explain.Run {
	return explain.Run{Text: fmt.Sprintf(format, args...)}
}

func named(name string) explain.Run { return explain.Run{Text: name + ": ", Meaning: explain.Name} }

func (f *frame) number(v float64) string { return explain.Number(v, f.notation.ResultDigits) }

func (f *frame) result() explain.Run {
	return explain.Run{Text: f.Spell(f.cell.Trace, f.notation.ResultDigits), Meaning: explain.Result}
}

// arithmetic writes how the selected output comes about, a line a step. The first line names the cell.
func (f *frame) arithmetic() []explain.Line {
	if f.cell == nil {
		return []explain.Line{{plain("This output cannot be worked out.")}}
	}
	result := f.Result
	result.Name = f.ResultName()
	head := explain.Line{named(capitalized(f.place(result, f.at)))}
	if result.Shape.Len() == 1 {
		head = explain.Line{named(capitalized(result.Name))}
	}
	if sentence := f.sentence(); sentence != nil {
		return append(f.positions(), slices.Concat(head, sentence, explain.Line{f.result()}))
	}
	sum := f.cell.Sum(explain.Selection{Depth: explain.Every, Most: mostTerms, Current: explain.None})
	if sum.Blocks == nil {
		lines := f.stepLines(f.cell.Steps)
		if len(lines) == 1 {
			return []explain.Line{append(head, lines[0][1:]...)}
		}
		return append([]explain.Line{append(head, f.result())}, lines...)
	}
	var lines []explain.Line
	if sum.Before != nil {
		lines = f.stepLines(f.cell.Steps[:f.cell.Gather])
	}
	// As in a softmax, the sum is only a step on the way to the output.
	if sum.Name != nil && sum.After != nil && !f.isWindowed() {
		lines, head = append([]explain.Line{append(head, f.result())}, lines...), explain.Line{named(sum.Name.String())}
	}
	if f.isWindowed() && f.Depths(explain.Cursor{At: f.at}) > 1 {
		lines = append(lines, f.channelLines(head)...)
	} else {
		lines = append(lines, slices.Concat(head, sum.Opening, sum.Terms(), sum.Total))
	}
	return append(lines, f.stepLines(f.cell.Steps[f.cell.Gather+1:])...)
}

// sentence leads up to the result of an output that has no sum to write. It is nil for any other.
func (f *frame) sentence() explain.Line {
	terms := f.cell.Ordered
	switch {
	case f.Skips(explain.LastTwo(f.at, 0)):
		return explain.Line{plain("its mask is 0, so nothing is computed and it stays ")}
	case f.cell.Combine == ref.CombineAny:
		live := 0
		for _, term := range terms {
			if term.Value != 0 {
				live++
			}
		}
		return explain.Line{plain("the window holds %s, so it is ", words.Plural(live, "live cell"))}
	case len(terms) == 0 && f.isGradient():
		return explain.Line{plain("no output sends anything back to it, so it is ")}
	case len(terms) == 0 && len(f.cell.Steps) == 1 && f.isWindowed():
		return explain.Line{plain("no input reaches it, so it is ")}
	case f.cell.Combine != ref.CombineCopy || f.cell.Gather < len(f.cell.Steps)-1:
		return nil
	case len(terms) == 0 || terms[0].Source == nil:
		return explain.Line{plain("it lies in the border, which is ")}
	}
	t := f.Input(terms[0].Input)
	source := t.Name + " at " + f.place(t, t.Logical(terms[0].Source))
	copied := explain.Run{Text: source, Meaning: explain.Input, Link: terms[0].Link}
	return explain.Line{plain("it copies "), copied, plain(", which is ")}
}

// positions writes the steps that find which cell is copied, if a question has asked for that.
func (f *frame) positions() []explain.Line {
	if f.step.Question == nil || f.cell.Combine != ref.CombineCopy {
		return nil
	}
	return f.stepLines(f.cell.Steps[:f.cell.Gather])
}

// channelLines gives each of the first channels a line, and then adds up the subtotals.
func (f *frame) channelLines(head explain.Line) (lines []explain.Line) {
	first, channels := f.Reads(f.at)
	subtotals, counts := make([]float64, channels), make([]int, channels)
	for _, term := range f.cell.Ordered {
		subtotals[term.Depth] += term.Value
		counts[term.Depth]++
	}
	total := head
	for depth, subtotal := range subtotals[:min(channels, mostChannels)] {
		sum := f.cell.Sum(explain.Selection{Depth: depth, Most: mostTerms, Current: explain.None})
		line := append(explain.Line{named(fmt.Sprint("channel ", first+depth))}, sum.Terms()...)
		if counts[depth] > mostTerms {
			line = append(line, plain(" + …"))
		}
		lines = append(lines, append(line, plain(" = %s", f.number(subtotal))))
		if depth == 0 {
			total = append(total, plain("%s", f.number(subtotal)))
		} else {
			total = append(total, plain("%s", f.addend(subtotal)))
		}
	}
	if channels > mostChannels {
		var rest float64
		for _, subtotal := range subtotals[mostChannels:] {
			rest += subtotal
		}
		remark := " from " + words.Plural(channels-mostChannels, "more channel")
		total = append(total, plain("%s", f.addend(rest)), explain.Run{Text: remark, Meaning: explain.Remark})
	}
	sum := explain.Run{Text: f.number(f.cell.Steps[f.cell.Gather].Value), Meaning: explain.Result}
	return append(lines, append(total, plain(" = "), sum))
}

func (f *frame) addend(v float64) string {
	if v < 0 {
		return " − " + f.number(-v)
	}
	return " + " + f.number(v)
}

// hasWords tells a step's description from a formula that equals its value.
var hasWords = regexp.MustCompile(`(^| )[a-z]{2,}( |,|$)`)

// stepLines writes the steps of a trace, but for those that change nothing or only serve a processor.
func (f *frame) stepLines(steps []ref.Step) (lines []explain.Line) {
	for _, step := range f.plainSteps(steps) {
		sign := " = "
		if hasWords.MatchString(step.Formula) {
			sign = " → "
		}
		line := explain.Line{named(step.Name), plain("%s", strings.ReplaceAll(step.Formula, "+ -", "− "))}
		if step.Name != "weights" {
			line = append(line, plain("%s", sign), explain.Run{Text: f.number(step.Value), Meaning: explain.Result})
		}
		lines = append(lines, line)
	}
	return lines
}

// fixedPointSteps multiply a sum by a scale in whole numbers.
var fixedPointSteps = []string{"fixed point", "multiply", "shift", "round"}

func (f *frame) plainSteps(steps []ref.Step) (kept []ref.Step) {
	running, rank := f.cell.Steps[f.cell.Gather].Value, len(f.Result.Shape)
	for i := 0; i < len(steps); i++ {
		step := steps[i]
		switch {
		case step.Name == "multiplier" && i+1 < len(steps) && slices.Contains(fixedPointSteps, steps[i+1].Name) &&
			f.Operator.Is(catalog.Convolution|catalog.Matrix):
			for i+1 < len(steps) && slices.Contains(fixedPointSteps, steps[i+1].Name) {
				i++
			}
			step = f.scaling(running, step, steps[i].Value)
		case step.Name == "zero point" && strings.HasSuffix(step.Formula, "+ 0"),
			step.Name == "clamp" && strings.HasPrefix(step.Formula, f.number(step.Value)+" "),
			step.Name == "mask" && f.Masked():
			continue
		case step.Name == "clamp":
			value, limits, _ := strings.Cut(step.Formula, " into ")
			step.Formula = value + " lies outside " + strings.ReplaceAll(strings.Trim(limits, "[]"), ",", " to")
		case step.Name == fmt.Sprint("axis ", rank-1):
			step.Name = "across"
		case step.Name == fmt.Sprint("axis ", rank-2):
			step.Name = "down"
		}
		kept, running = append(kept, step), step.Value
	}
	return kept
}

// scaling is one step for the multiplier of a sum of codes and its rounding.
func (f *frame) scaling(sum float64, multiplier ref.Step, rounded float64) ref.Step {
	scales, _, _ := strings.Cut(multiplier.Formula, " in ")
	exact, how := sum*multiplier.Value, "rounded"
	if math.Abs(exact-rounded) > 0.5 {
		how = "rounded twice, in whole-number arithmetic"
	}
	formula := fmt.Sprintf("%s · %s", f.number(sum), scales)
	if exact != rounded {
		formula += fmt.Sprintf(" = %s, %s", f.number(exact), how)
	}
	return ref.Step{Name: "scaled", Formula: formula, Value: rounded}
}
