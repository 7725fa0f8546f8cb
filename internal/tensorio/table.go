package tensorio

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/words"
	"github.com/opexplorer/opexplorer/ops"
)

// line is a row of a table, with its number in the file.
type line struct {
	number int
	text   string
	cells  []string
}

var (
	spacedNumbers = regexp.MustCompile(`[\d.] +[-+\d.]`)
	thousands     = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+$`)
	startsNumber  = regexp.MustCompile(`(?i)^[\s"',;|]*([-+]?\.?\d|[-+]?(nan|inf|infinity|true|false)\b)`)
	// groupedNumber has both marks, of which the last is the decimal one.
	groupedNumber = regexp.MustCompile(`^[-+]?\d{1,3}((,\d{3})+\.|(\.\d{3})+,)\d*$`)
)

// parseTable reads rows of numbers. One row alone has one axis, and one number none.
func parseTable(text string) (*ops.Tensor[float64], error) {
	var lines []line
	for i, text := range strings.Split(text, "\n") {
		if strings.Trim(text, " \t,;|\"-:") != "" {
			lines = append(lines, line{number: i + 1, text: text})
		}
	}
	if slices.ContainsFunc(lines, func(l line) bool { return isMATLABMark(l.text) }) {
		return parseMATLAB(lines)
	}
	t, err := parseRows(lines)
	if err != nil {
		return nil, err
	}
	if len(t.Data) == 1 {
		t.Shape = nil
	} else if t.Shape[0] == 1 {
		t.Shape = t.Shape[1:]
	}
	return t, nil
}

// parseRows returns a matrix.
func parseRows(lines []line) (*ops.Tensor[float64], error) {
	lines, separator, err := cellsOf(lines)
	if err != nil {
		return nil, err
	}
	decimalCommas, err := hasDecimalCommas(lines, separator)
	if err != nil {
		return nil, err
	}
	t := &ops.Tensor[float64]{Shape: ops.Shape{len(lines), len(lines[0].cells)}}
	for _, l := range lines {
		for column, cell := range l.cells {
			v, err := parseNumber(withDecimalPoint(cell, decimalCommas))
			if err != nil {
				return nil, fmt.Errorf("line %d, column %d: %w", l.number, column+1, err)
			}
			t.Data = append(t.Data, v)
		}
		if len(l.cells) != t.Shape[1] {
			return nil, fmt.Errorf("rows are ragged: line %d has %s, but line %d has %d",
				l.number, words.Plural(len(l.cells), "value"), lines[0].number, t.Shape[1])
		}
	}
	return t, nil
}

// cellsOf splits the lines, and drops titles, headers and empty or index columns.
func cellsOf(lines []line) (data []line, separator rune, err error) {
	first := slices.IndexFunc(lines, func(l line) bool { return startsNumber.MatchString(l.text) })
	if first < 0 {
		return nil, 0, errNoNumbers
	}
	separator = separatorOf(lines[first:])
	for i := range lines {
		if lines[i].cells, err = split(lines[i].text, separator); err != nil && i >= first {
			return nil, 0, fmt.Errorf("line %d: %w", lines[i].number, err)
		}
	}
	// A row that is numbers but for a slip is no title: it must be refused.
	for first > 0 && len(lines[first-1].cells) == len(lines[first].cells) && mostlyNumbers(lines[first-1].cells) {
		first--
	}
	// pandas writes a header whose first cell is empty, over a column of row numbers.
	unnamed := func(l line) bool { return len(l.cells) > 1 && l.cells[0] == "" }
	if first+1 < len(lines) && unnamed(lines[first]) && isCount(lines[first].cells[1:]) && !unnamed(lines[first+1]) {
		first++
	}
	data = lines[first:]
	dropFirst := first > 0 && unnamed(lines[first-1]) && len(lines[first-1].cells) == len(data[0].cells)
	for dropFirst || !slices.ContainsFunc(data, func(l line) bool { return !unnamed(l) }) {
		for i := range data {
			data[i].cells = data[i].cells[min(1, len(data[i].cells)):]
		}
		dropFirst = false
	}
	return data, separator, nil
}

func mostlyNumbers(cells []string) bool {
	numbers := 0
	for _, cell := range cells {
		if startsNumber.MatchString(cell) {
			numbers++
		}
	}
	return 2*numbers > len(cells) || slices.ContainsFunc(cells, cellError.MatchString)
}

// isCount reports whether the cells are 0, 1, 2 and so on.
func isCount(cells []string) bool {
	for i, cell := range cells {
		if cell != fmt.Sprint(i) {
			return false
		}
	}
	return true
}

// separatorOf returns a space for any run of white space. A comma separates
// only if nothing else does, since it may be a decimal mark.
func separatorOf(lines []line) rune {
	sample := lines[:min(len(lines), 100)]
	some := func(test func(string) bool) bool {
		return slices.ContainsFunc(sample, func(l line) bool { return test(strings.TrimSpace(l.text)) })
	}
	for _, separator := range ";|\t" {
		if some(func(text string) bool { return strings.ContainsRune(strings.TrimRight(text, ";"), separator) }) {
			return separator
		}
	}
	if some(spacedNumbers.MatchString) || !some(func(text string) bool { return strings.Contains(text, ",") }) {
		return ' '
	}
	return ','
}

// split returns a line's cells, without empty ones at its end.
func split(text string, separator rune) (cells []string, err error) {
	switch {
	case separator == ' ':
		return strings.Fields(strings.TrimRight(text, "; \t")), nil
	case strings.Contains(text, `"`):
		r := csv.NewReader(strings.NewReader(strings.TrimRight(text, " ")))
		r.Comma, r.TrimLeadingSpace = separator, separator != '\t'
		cells, err = r.Read()
	default:
		cells = strings.Split(strings.TrimRight(text, "; "), string(separator))
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, err
}

// hasDecimalCommas tells a decimal comma from one between thousands, and refuses to guess.
func hasDecimalCommas(lines []line, separator rune) (bool, error) {
	// A cell of each kind, with its line: a sure decimal point or comma, and a
	// point or comma that may lie between thousands.
	var point, comma, unsurePoint, unsure string
	for _, l := range lines {
		for _, cell := range l.cells {
			commaAt, pointAt, kind := strings.LastIndex(cell, ","), strings.LastIndex(cell, "."), &comma
			switch {
			case commaAt == pointAt:
				continue
			case commaAt < 0 && thousands.MatchString(strings.ReplaceAll(cell, ".", ",")):
				kind = &unsurePoint
			case pointAt > commaAt:
				kind = &point
			case thousands.MatchString(cell):
				kind = &unsure
			}
			if *kind == "" {
				*kind = fmt.Sprintf("%s on line %d", words.Quote(cell), l.number)
			}
		}
	}
	switch {
	case comma != "" && unsurePoint != "":
		return false, fmt.Errorf("has both %s and %s; use one decimal mark, and none between thousands", unsurePoint, comma)
	case unsure != "" && (point != "") == (comma != "") && (separator != ';' || point != "" || unsurePoint != ""):
		return false, fmt.Errorf("has %s, whose comma may mark decimals or thousands; use a decimal point, or leave it out", unsure)
	}
	return point == "" || comma != "", nil
}

func withDecimalPoint(cell string, decimalCommas bool) string {
	switch {
	case !strings.Contains(cell, ","):
		return cell
	case groupedNumber.MatchString(cell) && strings.LastIndex(cell, ",") > strings.LastIndex(cell, "."):
		return strings.NewReplacer(".", "", ",", ".").Replace(cell)
	case decimalCommas && strings.Count(cell, ",") == 1 && !strings.Contains(cell, "."):
		return strings.Replace(cell, ",", ".", 1)
	case groupedNumber.MatchString(cell) || thousands.MatchString(cell):
		return strings.ReplaceAll(cell, ",", "")
	}
	return cell
}

// writeCSV writes the last axis across. If the rows are not those of one
// matrix, a first line gives the shape.
func writeCSV(w io.Writer, t ops.AnyTensor, layout ops.Layout) error {
	shape, out := t.Spec().Shape, bufio.NewWriter(w)
	matrix := append(ops.Shape{1, 1}, shape...)
	if layout == ops.NHWC && len(shape) == 4 && shape[3] == 1 {
		matrix = shape[:3]
	}
	cols := matrix[len(matrix)-1]
	if matrix[:len(matrix)-2].Len() > 1 {
		fmt.Fprintf(out, "# shape: %v\n", shape)
	}
	var cell []byte
	for offset := range shape.Len() {
		if cell = append(AppendValue(cell[:0], t, offset), ','); (offset+1)%cols == 0 {
			cell[len(cell)-1] = '\n'
		}
		if _, err := out.Write(cell); err != nil {
			return err
		}
	}
	return out.Flush()
}
