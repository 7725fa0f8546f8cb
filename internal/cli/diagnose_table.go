package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/judge/layerwise"
)

// The columns of the table that a name cannot have: the verdict, two sets of figures, the bar, and the spaces between.
const (
	verdictWidth = len("unexplained")
	figuresWidth = len("1.2e-7 140 0.9999")
	barWidth     = 7
	fixedWidth   = verdictWidth + 1 + 1 + figuresWidth + 2 + figuresWidth + 1 + barWidth
)

// table lays out a line for each layer, under two of headings. Names come with their operators if all fit so.
func table(lines []layerDiagnosis, short map[string]string, columns int) []string {
	bare, withOps := make([]string, len(lines)), make([]string, len(lines))
	for i, line := range lines {
		bare[i] = short[line.Layer]
		withOps[i] = fmt.Sprintf("%s (%s)", bare[i], words.Plain(line.Op))
	}
	names := withOps
	if words.Widest(withOps) > columns-fixedWidth {
		names = bare
	}
	nameWidth := max(words.Widest(names), len("tensor"))
	row := func(verdict, name, alone, accumulated, bar string) string {
		name += strings.Repeat(" ", nameWidth-ansi.StringWidth(name))
		text := fmt.Sprintf("%-*s %s %*s  %*s %s", verdictWidth, verdict, name,
			figuresWidth, alone, figuresWidth, accumulated, bar)
		return strings.TrimRight(text, " ")
	}
	const heading = " error  dB cosine"
	rows := []string{
		row("", "", "-- layer alone --", "-- accumulated --", ""),
		row("verdict", "tensor", heading, heading, "noise"),
	}
	for i, bar := range bars(lines) {
		line := lines[i]
		rows = append(rows, row(line.Verdict, names[i], line.Alone.String(), line.Accumulated.String(), bar))
	}
	return rows
}

// bars draws how far each line's accumulated signal-to-noise ratio is below the best of those, or below that of a
// typical layer alone. What a line has beyond the one before is solid, so that a jump stands out.
func bars(lines []layerDiagnosis) []string {
	const leastSpan = 42.0 // decibels: keeps a slow drift from filling the bar
	levels, best, worst := map[int]float64{}, 0.0, exactLevel
	var alone []float64
	for i, line := range lines {
		if f := cmp.Or(line.Accumulated, line.Alone); f != nil {
			levels[i] = f.level()
			best, worst = max(best, levels[i]), min(worst, levels[i])
		}
		if line.Alone != nil {
			alone = append(alone, line.Alone.level())
		}
	}
	if len(alone) > 0 {
		slices.Sort(alone)
		best = max(best, alone[len(alone)/2])
	}
	drawn, before := make([]string, len(lines)), 0
	for i := range lines {
		if level, known := levels[i]; known {
			length := int(math.Round(barWidth * (best - level) / max(best-worst, leastSpan)))
			drawn[i] = strings.Repeat("░", min(length, before)) + strings.Repeat("█", max(length-before, 0))
			before = length
		}
	}
	return drawn
}

// errorFigures is how layerwise's are printed.
type errorFigures layerwise.Figures

// exactLevel is the ratio, in decibels, beyond which noise is float32's rounding.
const exactLevel = 120.0

// level is the signal-to-noise ratio, kept between 0 and exactLevel.
func (f *errorFigures) level() float64 {
	if math.IsNaN(f.SNR) {
		return 0
	}
	return min(max(f.SNR, 0), exactLevel)
}

func (f *errorFigures) String() string {
	if f == nil {
		return ""
	}
	cosine := fmt.Sprintf("%.4f", f.Cosine)
	if strings.HasPrefix(cosine, "-") {
		cosine = fmt.Sprintf("%.3f", f.Cosine)
	}
	snr := fmt.Sprintf("%.0f", min(max(f.SNR, -99), 999))
	switch {
	case math.IsInf(f.SNR, 1):
		snr = "inf"
	case snr == "-0":
		snr = "0"
	}
	return strings.ToLower(fmt.Sprintf("%6s %3s %6s", sixColumns(f.MaxError), snr, cosine))
}

// sixColumns spells a size with two digits, or with one if its exponent is long.
func sixColumns(size float64) (text string) {
	if size >= 10 && size < 99999 {
		return fmt.Sprintf("%.0f", size)
	}
	tidy := strings.NewReplacer("e-0", "e-", "e+0", "e", "+", "")
	for _, text = range []string{fmt.Sprintf("%.2g", size), fmt.Sprintf("%.1e", size), fmt.Sprintf("%.0e", size)} {
		text = tidy.Replace(text)
		if len(text) <= 6 {
			break
		}
	}
	return text
}

// MarshalJSON writes null for a figure that is not finite, as the ratio of equal tensors is.
func (f *errorFigures) MarshalJSON() ([]byte, error) {
	number := func(v float64) string {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return "null"
		}
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return fmt.Appendf(nil, `{"max_error":%s,"snr":%s,"cosine":%s}`,
		number(f.MaxError), number(f.SNR), number(f.Cosine)), nil
}
