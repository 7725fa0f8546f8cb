package views

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

// lines writes the cell's terms and steps. Of several channels it writes one, with
// its own subtotal, and then adds the others' on a line of their own.
func (f *windowFrame) lines() []explain.Line {
	const mostTerms = 27
	sum := f.cell.Sum(explain.Selection{Depth: f.channel, Most: mostTerms, Current: explain.None})
	gap := explain.Run{Text: "      "}
	steps := func(steps []explain.Step) (line explain.Line) {
		for _, s := range steps {
			line = slices.Concat(line, s.Name, explain.Line{{Text: ": ", Meaning: explain.Name}}, s.Formula, explain.Line{gap})
		}
		return line
	}
	terms, written := sum.Terms(), 0
	for _, block := range sum.Blocks {
		written += len(slices.Concat(block.Rows...))
	}
	var lines []explain.Line
	if first, count := f.channelsRead(); count > 1 && written > 0 {
		var own explain.Line
		own, terms = f.subtotals(terms, written, first)
		lines = append(lines, own)
	} else if written > 0 {
		terms = slices.Concat(sum.Opening, terms, sum.Total)
	}
	line := append(explain.Line{
		{Text: "output" + words.List(f.cell.At), Meaning: explain.Result}, {Text: " = "},
		{Text: f.Spell(f.cell.Trace, windowSumDigits), Meaning: explain.Result}, {Text: ":    "},
	}, steps(sum.Before)...)
	if len(sum.Before) > 0 && written > 0 {
		lines, line = append(lines, line), nil
	}
	if sum.Name != nil {
		line = append(append(line, sum.Name...), explain.Run{Text: ": ", Meaning: explain.Name})
	}
	if written > 0 {
		line = append(append(line, terms...), gap)
	}
	return append(lines, append(line, steps(sum.After)...))
}

func (f *windowFrame) channelsRead() (first, count int) {
	if !f.Operator.Is(catalog.Windowed) {
		return 0, 1
	}
	return f.Reads(f.at)
}

// subtotals ends the terms of the shown channel with their sum, and adds that to the other channels'.
func (f *windowFrame) subtotals(terms explain.Line, written, first int) (own, all explain.Line) {
	var shown float64
	unwritten := -written
	for _, term := range f.cell.Ordered {
		if term.Depth == f.channel {
			shown, unwritten = shown+term.Value, unwritten+1
		}
	}
	channel := fmt.Sprint("channel ", first+f.channel)
	own = append(explain.Line{{Text: channel + ":  ", Meaning: explain.Name}}, terms...)
	if unwritten > 0 {
		own = append(own, explain.Run{Text: " + " + words.Plural(unwritten, "more term"), Meaning: explain.Remark})
	}
	own = append(own, explain.Run{Text: " = " + explain.Number(shown, windowSumDigits)})
	all = explain.Line{{Text: explain.Number(shown, windowSumDigits)}, {Text: " from " + channel, Meaning: explain.Remark}}
	total := explain.Number(f.cell.Steps[f.cell.Gather].Value, windowSumDigits)
	return own, slices.Concat(all, f.cell.OtherChannels(f.channel),
		explain.Line{{Text: " = "}, {Text: total, Meaning: explain.Result}})
}

// tellingSettings are those without which a figure cannot be read.
var tellingSettings = strings.Fields("window stride padding mode kind axis interpolation coordinates to")

// describeSettings lists the types, and the settings that are telling or not at their defaults.
// An operator with only one or two shows them always.
func describeSettings(s *explain.Subject) string {
	quiet := map[string]string{}
	params := catalog.DefaultsFor(s.Case).Params()
	for _, p := range params {
		if len(params) > 2 && !slices.Contains(tellingSettings, p.Name) {
			quiet[p.Name] = p.Get()
		}
	}
	parts := codeSettings(s)
	for _, setting := range catalog.SettingsOf(s.Case) {
		if quiet[setting.Name] != setting.Value && (setting.Name != "axis" || !hasOneScale(s)) {
			parts = append(parts, strings.ReplaceAll(setting.Name, "_", " ")+" "+setting.Value)
		}
	}
	types := s.Result.Spec.DType.String()
	if kernel, ok := s.Find(catalog.Weights); ok && !kernel.Spec.DType.IsFloat() {
		types = fmt.Sprintf("%v × %v → %s", s.Input(0).Spec.DType, kernel.Spec.DType, types)
	} else if first := s.Input(0); first.Role == catalog.Data && first.Spec.DType != s.Result.Spec.DType {
		types = fmt.Sprintf("%v → %s", first.Spec.DType, types)
	}
	return strings.Join(append(parts, types), "   ·   ")
}

// codeSettings lists the scales and zero points that the given tensors carry. Long lists are only counted.
func codeSettings(s *explain.Subject) (parts []string) {
	const mostListed = 4
	for _, t := range s.Given {
		q := t.Spec.Quantization
		if t.Role == catalog.Bias {
			continue
		}
		switch {
		case len(q.Scale) > mostListed:
			parts = append(parts, fmt.Sprintf("%d %s scales", len(q.Scale), t.Name))
		case len(q.Scale) > 0:
			parts = append(parts, t.Name+" scale "+spellEach(q.Scale))
		}
		switch {
		case !slices.ContainsFunc(q.ZeroPoint, func(z int32) bool { return z != 0 }):
		case len(q.ZeroPoint) > mostListed:
			parts = append(parts, fmt.Sprintf("%d %s zero points", len(q.ZeroPoint), t.Name))
		default:
			parts = append(parts, t.Name+" zero point "+spellEach(q.ZeroPoint))
		}
	}
	return parts
}

func spellEach[T float32 | int32](numbers []T) string {
	var texts []string
	for _, n := range numbers {
		texts = append(texts, explain.Number(float64(n), windowSumDigits))
	}
	return strings.Join(texts, ", ")
}

// hasOneScale reports whether the case converts to or from codes that all share a scale, so that its axis is idle.
func hasOneScale(s *explain.Subject) bool {
	q := s.Result.Spec.Quantization
	switch s.Case.Op.(type) {
	case *ops.Quantize:
	case *ops.Dequantize:
		q = s.Input(0).Spec.Quantization
	default:
		return false
	}
	return max(len(q.Scale), len(q.ZeroPoint)) == 1
}

// sizes gives the formula of each of the output's lengths, once if all agree, or else the shapes.
func (v *windowView) sizes() string {
	parts := v.Sizes()
	if (len(parts) == 2 || v.Deep != nil) && len(slices.Compact(slices.Clone(parts))) == 1 {
		parts = parts[:1]
	}
	if len(parts) > 0 {
		return "output size:  " + strings.Join(parts, "   by   ")
	}
	for _, t := range v.Case.Inputs {
		parts = append(parts, words.List([]int(t.Spec().Shape)))
	}
	return "output shape:  " + strings.Join(parts, " with ") + " → " + words.List([]int(v.Result.Spec.Shape))
}
