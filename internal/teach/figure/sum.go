package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

const (
	cellDigits = 3  // significant, of a fraction in a cell
	sumDigits  = 6  // and of a result
	maxTerms   = 25 // written out; the rest are counted
)

var sumStyle = style{size: 28}

// spell writes a whole number in full, and rounds a fraction.
func spell(v float64, digits int) string {
	format, precision := byte('g'), digits
	if math.Abs(v) < 1e10 && (v == math.Trunc(v) || math.Abs(v) >= math.Pow10(digits)) {
		format, precision = 'f', 0
	}
	return signs.Replace(strconv.FormatFloat(v+0, format, precision, 64))
}

var signs = strings.NewReplacer("+Inf", "∞", "Inf", "∞", "-", "−")

// spellAs keeps every digit of an integer, which a float64 may not.
func spellAs(dtype ops.DType, float float64, integer int64, digits int) string {
	if dtype.IsFloat() {
		return spell(float, digits)
	}
	return signs.Replace(strconv.FormatInt(integer, 10))
}

func (f *Figure) result(t *ref.Trace, digits int) string {
	return spellAs(f.def.Output().DType, t.Cell.Float, t.Cell.Int, digits)
}

// sum writes out how a cell is computed, in lines that fit the slide: its terms, and then ref's steps.
func (f *Figure) sum(t *ref.Trace) [][]run {
	ink, muted := f.theme.ink, f.theme.muted
	name := "output" + words.List(t.At)
	lines := [][]run{{{name, f.theme.y}, {" = ", ink}, {f.result(t, sumDigits), f.theme.y}, {":    ", ink}}}
	add := func(runs ...run) {
		last := &lines[len(lines)-1]
		if f.fonts.width(sumStyle, slices.Concat(*last, runs)...) > lineWidth {
			lines = append(lines, runs)
		} else {
			*last = append(*last, runs...)
		}
	}
	for i, s := range t.Steps {
		result := run{" = " + spell(s.Value, sumDigits) + "      ", ink}
		terms := f.terms(t, s)
		if terms == nil {
			if i == 0 && len(t.Steps) > 1 && s.Name == "mask" {
				continue // the grid shows that the cell is live
			}
			result.words = strings.Replace(result.words, "=", "→", 1)
			add(run{s.Name + ": ", muted}, run{signs.Replace(spellable.Replace(s.Formula)), ink}, result)
			continue
		}
		terms[len(terms)-1] = append(terms[len(terms)-1], result)
		for _, term := range terms {
			add(term...)
		}
	}
	return lines
}

// terms spells the step that gathers a window, in pieces that no line break may split. It returns nil for other steps.
func (f *Figure) terms(t *ref.Trace, s ref.Step) (pieces [][]run) {
	opening, separator, closing := "", "  +  ", ""
	if s.Name == "max" {
		opening, separator, closing = "max(", ", ", ")"
	} else if s.Name != "sum" {
		return nil
	}
	shown := f.shownTerms(t)
	others := len(t.Terms) - len(shown)
	shown = slices.DeleteFunc(shown, func(term ref.Term) bool { return term.Weight == nil && !hasSource(term) })
	if len(shown) == 0 {
		return nil
	}
	ink := f.theme.ink
	zeroX, zeroW := f.zeroPoints(t)
	for _, term := range shown[:min(len(shown), maxTerms)] {
		piece := []run{{opening, ink}, {factor(term.X, zeroX), f.theme.x}}
		opening = separator
		if term.Weight != nil {
			piece = append(piece, run{"×", f.theme.muted}, run{factor(term.W, zeroW), f.theme.w})
		}
		pieces = append(pieces, piece)
	}
	if len(shown) > maxTerms {
		pieces = append(pieces, []run{{separator + words.Count(len(shown)-maxTerms) + " more", f.theme.muted}})
	}
	if others > 0 {
		pieces = append(pieces, []run{{separator + words.Plural(others, "term") + " of other channels", f.theme.muted}})
	}
	return append(pieces, []run{{closing, ink}})
}

// zeroPoints returns what a convolution subtracts from the codes of its input and its kernel.
func (f *Figure) zeroPoints(t *ref.Trace) (x, w int32) {
	if f.kernel == nil {
		return 0, 0
	}
	return f.c.Inputs[0].Spec().Quantization.ZeroPointOf(0), f.kernel.Spec().Quantization.ZeroPointOf(t.Cell.Channel)
}

func factor(v float64, zero int32) string {
	number := spell(v, cellDigits)
	switch {
	case zero > 0:
		return "(" + number + "−" + spell(float64(zero), 0) + ")"
	case zero < 0:
		return "(" + number + "+" + spell(-float64(zero), 0) + ")"
	case v < 0:
		return "(" + number + ")"
	}
	return number
}
