package lesson

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

var (
	signs       = strings.NewReplacer("−", "-", "–", "-", "—", "-", "‐", "-", "÷", "/", "⁄", "/", "∕", "/", "’", "'")
	fractionBar = regexp.MustCompile(` ?/ ?`)
	looseSign   = regexp.MustCompile(`^([-+]) `)
	vulgar      = regexp.MustCompile(`([\d.,]*\d ?)?([¼-¾⅐-⅞])`)
	mixed       = regexp.MustCompile(`^([-+]?)(\d+) (\d+)/(\d+)$`)
	between     = regexp.MustCompile(`(?i)by|[x×*·, ()\[\]]`)

	// grouped is a number with a mark between its thousands, and counted is a whole one in which a point may be that.
	grouped      = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d{3})+|( \d{3})+|('\d{3})+|(_\d{3})+)(\.\d+)?$`)
	counted      = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3})+$`)
	twoReadings  = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	decimalComma = regexp.MustCompile(`^[-+]?\d+,\d+$`)
)

// read returns the numbers of an answer, or says how to type it.
func (q *Question) read(answer string) ([]float64, error) {
	text := signs.Replace(width.Fold.String(words.Tidy(answer)))
	text = looseSign.ReplaceAllString(strings.TrimLeft(text, "= "), "$1")
	text = vulgar.ReplaceAllStringFunc(fractionBar.ReplaceAllString(text, "/"), improper)
	isCount := q.Predict == Parameters || q.Predict == MultiplyAdds
	single := isCount || q.Predict == Value || q.Predict == Gradient
	switch parts := mixed.FindStringSubmatch(text); {
	case parts != nil && !single:
		return nil, fmt.Errorf("%s could be one number or two; type one fraction, as in 3/2, or put x between them",
			words.Quote(answer))
	case parts != nil && number(parts[3]) < number(parts[4]):
		text = parts[1] + overOne(parts[2], parts[3], parts[4])
	case q.Predict == Stride && strings.HasPrefix(text, "0,"): // No stride is 0.
		text = strings.Replace(text, ",", ".", 1)
	case !single:
	case isCount && counted.MatchString(text):
		text = strings.ReplaceAll(text, ".", "")
	case !isCount && twoReadings.MatchString(text):
		return nil, fmt.Errorf("%s could be %s or %s; type the one that you mean", words.Quote(answer),
			strings.ReplaceAll(text, ",", "."), strings.ReplaceAll(text, ",", ""))
	case grouped.MatchString(text):
		text = strings.NewReplacer(",", "", " ", "", "'", "", "_", "").Replace(text)
	case !isCount && decimalComma.MatchString(text):
		text = strings.Replace(text, ",", ".", 1)
	}
	numbers := numbersIn(text)
	if numbers == nil || single && len(numbers) > 1 {
		return nil, fmt.Errorf("%s cannot be read; type %s", words.Quote(answer), q.Form())
	}
	return numbers, nil
}

// improper writes 1½ as 3/2.
func improper(text string) string {
	parts := vulgar.FindStringSubmatch(text)
	above, below, _ := strings.Cut(norm.NFKC.String(parts[2]), "⁄")
	if strings.ContainsAny(parts[1], ".,") {
		return text // It is no number.
	}
	return overOne(strings.TrimSpace(parts[1]), above, below)
}

// overOne writes a whole number and a fraction as one fraction.
func overOne(whole, above, below string) string {
	return fmt.Sprintf("%.0f/%s", number(whole)*number(below)+number(above), below)
}

// number reads digits. None give 0, and too many infinity.
func number(digits string) float64 {
	n, _ := strconv.ParseFloat(digits, 64)
	return n
}

// numbersIn reads one or more numbers or fractions. It returns nil if there is anything else.
func numbersIn(text string) (numbers []float64) {
	for _, part := range between.Split(text, -1) {
		if part == "" {
			continue
		}
		above, below, isFraction := strings.Cut(part, "/")
		if !isFraction {
			below = "1"
		}
		numerator, badAbove := strconv.ParseFloat(above, 64)
		denominator, badBelow := strconv.ParseFloat(below, 64)
		if badAbove != nil || badBelow != nil || denominator == 0 {
			return nil
		}
		numbers = append(numbers, numerator/denominator)
	}
	return numbers
}

// agrees allows half a unit of the third digit, and a little more so that a tie may go either way.
func agrees(got, want float64) bool {
	switch {
	case math.IsNaN(want):
		return math.IsNaN(got)
	case want == math.Trunc(want):
		return got == want
	}
	unit := math.Pow(10, math.Floor(math.Log10(math.Abs(want)))-2)
	return math.Abs(got-want) <= 0.501*unit
}

// shortens reports whether got is want, rounded or cut off within its first three digits.
// A whole number of one digit is too easily guessed to count.
func shortens(got, want float64) bool {
	if want == math.Trunc(want) || math.IsNaN(want) {
		return false
	}
	first := math.Floor(math.Log10(math.Abs(want)))
	for digits := 1; digits <= 3; digits++ {
		unit := math.Pow(10, first+1-float64(digits))
		if digits == 1 && got == math.Trunc(got) {
			continue
		}
		for _, units := range []float64{math.Round(want / unit), math.Trunc(want / unit)} {
			if math.Abs(got/unit-units) < 1e-9 {
				return true
			}
		}
	}
	return false
}
