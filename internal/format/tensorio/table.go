package tensorio

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// line is a row of a table, with its number in the file.
type line struct {
	number  int
	text    string
	cells   []string
	skipped int // the cells that were left out before these
}

var (
	spacedNumbers = regexp.MustCompile(`[\d.] +[-+\d.]`)
	ruledLine     = regexp.MustCompile(`^[-=+ ]*(---|===)[-=+ ]*$`)
	// noRow is a blank line, the rule of a Markdown table, or the "A =" that MATLAB prints.
	noRow = regexp.MustCompile(`^ *$|^ *[|+:-]*[|+][ :]*(--|:-|-:)[-:|+ ]*$|^[ :]*--[-: ]*\|[-:| ]*$|^\w+ = *$`)
)

// linesOf returns the lines of a text that may be rows.
func linesOf(text string) (lines []line) {
	for i, text := range strings.Split(text, "\n") {
		// No such line ends in a digit, which spares most lines the slow match.
		if strings.TrimRight(text, "0123456789") != text || !noRow.MatchString(text) {
			lines = append(lines, line{number: i + 1, text: text})
		}
	}
	return lines
}

// parseTable reads rows of numbers. One row alone has one axis, and one number none.
func parseTable(text string, r *remarks) (array, error) {
	lines := linesOf(text)
	if slices.ContainsFunc(lines, func(l line) bool { return isMATLABMark(l.text) }) {
		return parseMATLAB(lines, r)
	}
	a, err := parseRows(lines, r)
	switch {
	case err != nil:
	case len(a.data) == 1:
		a.shape = nil
	case a.shape[0] == 1:
		a.shape = a.shape[1:]
	case a.shape[1] == 1:
		doubtEmptyLine(text, r)
	}
	return a, err
}

// doubtEmptyLine reports an empty line between the values of a single column, which is how a
// spreadsheet saves an empty cell.
func doubtEmptyLine(text string, r *remarks) {
	lines := strings.Split(strings.TrimRight(text, " \n"), "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] == "" && isNumber(strings.TrimSpace(lines[i-1])) {
			r.doubt("skipped the empty line %d, though it could be a missing value", i+1)
			return
		}
	}
}

// parseRows returns a matrix.
func parseRows(lines []line, r *remarks) (a array, err error) {
	separator := separatorOf(lines)
	for i := range lines {
		lines[i].cells = split(lines[i].text, separator)
	}
	lines = slices.DeleteFunc(lines, func(l line) bool { return len(l.cells) == 0 })
	rows, err := valuesOf(lines, separator, r)
	if err != nil {
		return a, err
	}
	decimalCommas, err := hasDecimalCommas(rows, separator)
	if err != nil {
		return a, err
	}
	a.shape = ops.Shape{len(rows), len(rows[0].cells)}
	cells := 0
	for _, l := range rows {
		cells += len(l.cells)
	}
	a.data = make([]number, 0, cells)
	for _, l := range rows {
		for column, cell := range l.cells {
			n, err := parseNumber(withDecimalPoint(cell, decimalCommas))
			if err != nil && len(a.data) == 0 && isName(cell) {
				err = fmt.Errorf("%w; if the line is a title or a header, start it with #", err)
			}
			if err != nil {
				return a, fmt.Errorf("line %d, column %d: %w", l.number, l.skipped+column+1, err)
			}
			a.data = append(a.data, n)
		}
		if len(l.cells) != a.shape[1] {
			return a, raggedRows(rows[0], l)
		}
	}
	return a, nil
}

func raggedRows(first, other line) error {
	err := fmt.Errorf("rows are ragged: line %d has %s, but line %d has %d",
		other.number, words.Plural(len(other.cells), "value"), first.number, len(first.cells))
	hasComma := decimalComma.MatchString(first.text) || decimalComma.MatchString(other.text)
	if hasComma && min(len(first.cells), len(other.cells)) == 1 {
		return fmt.Errorf("%w; if this is one column with decimal commas, use points", err)
	}
	return err
}

// separatorOf returns a space for any run of white space. A comma separates
// only if nothing else does, since it may be a decimal mark.
func separatorOf(lines []line) rune {
	// Titles have a punctuation of their own, so the last line stands in if all have words.
	var sample []string
	for i, l := range lines {
		if len(sample) == 100 {
			break
		}
		plain := strings.Trim(l.text, "0123456789+-eE.,;|\"\t ") == "" && strings.ContainsAny(l.text, "0123456789")
		if plain || len(sample) == 0 && i == len(lines)-1 {
			sample = append(sample, strings.TrimRight(strings.TrimSpace(l.text), ";"))
		}
	}
	text := strings.Join(sample, "\n")
	for _, separator := range ";|\t" {
		if strings.ContainsRune(text, separator) {
			return separator
		}
	}
	if spacedNumbers.MatchString(text) || !strings.Contains(text, ",") {
		return ' '
	}
	return ','
}

// split returns a line's cells. A line with a stray quote keeps its quotes.
func split(text string, separator rune) []string {
	if separator != ';' {
		text = strings.TrimRight(text, "; ")
	}
	if separator == ' ' || text == "" {
		return strings.Fields(text)
	}
	if trimmed := strings.TrimSpace(text); len(trimmed) > 1 && trimmed[0] == '|' && strings.HasSuffix(trimmed, "|") {
		text = trimmed[1 : len(trimmed)-1] // Markdown's frame
	}
	cells := strings.Split(text, string(separator))
	if strings.Contains(text, `"`) {
		r := csv.NewReader(strings.NewReader(strings.TrimRight(text, " ")))
		r.Comma, r.TrimLeadingSpace = separator, separator != '\t'
		if unquoted, err := r.Read(); err == nil {
			cells = unquoted
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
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
		cell = append(appendValue(cell[:0], t, offset), ',')
		if (offset+1)%cols == 0 {
			cell[len(cell)-1] = '\n'
		}
		if _, err := out.Write(cell); err != nil {
			return err
		}
	}
	return out.Flush()
}
