package tensorio

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// This file tells a table's values from what is written around them:
//
//	Layer 1        titles: any lines of words
//	   , a, b      header: a name over every column
//	  0, 5, 6
//	  1, 7, 8      index: a first column of names, or one that the header leaves unnamed
//
// Only these are left out, and never without a remark. Every other cell must be a number.

var (
	// wordy has a letter before any digit, a word of three letters, or a ruled line.
	wordy = regexp.MustCompile(`^\PN*\pL|\pL{3}|---|===`)
	// missingValue is what programs write where a number is missing.
	missingValue = regexp.MustCompile(`(?i)^(n[./]?a\.?|<na>|nat|null|none|nil|missing|undefined)$`)
)

func isNumber(cell string) bool {
	_, err := parseNumber(withDecimalPoint(cell, true))
	return err == nil
}

// isName reports whether a cell cannot have been meant as a value, as "NA" and "(1.00)" can.
func isName(cell string) bool {
	cell = strings.Trim(cell, `"'`)
	if cell == "#" {
		return true
	}
	return !isNumber(cell) && wordy.MatchString(cell) && !missingValue.MatchString(cell) && !cellError.MatchString(cell)
}

func isFilled(cell string) bool { return cell != "" }

func count(cells []string, test func(string) bool) (n int) {
	for _, cell := range cells {
		if test(cell) {
			n++
		}
	}
	return n
}

// countsFrom reports whether the cells are the integers from start up.
func countsFrom(start int, cells []string) bool {
	for i, cell := range cells {
		if strings.Trim(cell, `"`) != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

// column returns the cells of the rows that reach a column.
func column(rows []line, at int) (cells []string) {
	for _, l := range rows {
		if at < len(l.cells) {
			cells = append(cells, l.cells[at])
		}
	}
	return cells
}

// start is the first cell that is not empty, or 0 if all are.
func (l line) start() int { return max(slices.IndexFunc(l.cells, isFilled), 0) }

// end follows the last cell that is not empty.
func (l line) end() int {
	end := len(l.cells)
	for end > 0 && l.cells[end-1] == "" {
		end--
	}
	return end
}

func (l line) filled() int { return count(l.cells, isFilled) }

// asWideAs allows for empty cells at the end of either line.
func (l line) asWideAs(other line) bool {
	return l.end() <= len(other.cells) && other.end() <= len(l.cells)
}

// isWords reports whether a line that stands above a row of values is no such row itself.
func (l line) isWords(row line, separator rune) bool {
	names := count(l.cells, isName)
	switch {
	case !l.asWideAs(row):
		return count(l.cells, isNumber) <= names
	case separator == ' ': // Spaces also cut a title such as "Layer 1 weights".
		return 2*names > l.filled()
	}
	return names == l.filled()
}

// valuesOf returns the rows of a table, without its titles, header, index and empty margins.
func valuesOf(lines []line, separator rune, r *remarks) ([]line, error) {
	end := len(lines)
	for end > 0 && (lines[end-1].filled() == 0 || ruledLine.MatchString(lines[end-1].text)) {
		end--
	}
	hasNumbers := func(l line) bool { return strings.ContainsAny(l.text, "0123456789") || count(l.cells, isNumber) > 0 }
	if !slices.ContainsFunc(lines[:end], hasNumbers) {
		return nil, errNoNumbers
	}
	titles, header, rows := splitHead(lines[:end], separator)
	r.leaveOutLines("title", titles)
	r.leaveOutLines("header", header)
	r.leaveOutLines("closing line", lines[end:])

	table := slices.Concat(header, rows)
	trimMargins(table, r)
	header, rows = table[:len(header)], table[len(header):]
	dropIndex(titles, header, rows, r)
	if len(header) == 0 {
		doubtCutNumbers(rows, separator, r)
	}
	if len(header) > 0 || len(rows) == 1 {
		return rows, nil
	}
	if couldBeLabels(rows[0].cells, rows[1].cells, false) {
		r.doubt("kept line %d as data, though it could be a header of column numbers", rows[0].number)
	}
	if separator == ',' && couldBeDecimals(rows) {
		r.doubt("read 2 columns, though %s could be one number; if it is, use decimal points", words.Quote(rows[0].text))
	}
	return rows, nil
}

func (l line) isValues() bool { return l.filled() > 0 && count(l.cells, isNumber) == l.filled() }

// splitHead cuts off the lines above the values. There is at most one header.
func splitHead(lines []line, separator rune) (titles, header, rows []line) {
	// The first row of numbers alone gives the width; under row names there is none.
	sample := slices.IndexFunc(lines, line.isValues)
	if sample < 0 {
		sample = len(lines) - 1
	}
	first, last := 0, -1 // the first row of values, and the last line above it that is not empty
	for ; first < sample && lines[first].isWords(lines[sample], separator); first++ {
		if lines[first].filled() > 0 {
			last = first
		}
	}
	switch {
	case first+1 < len(lines) && numbersColumns(lines[first], lines[first+1:]):
		last = first
	case last < 0 || !namesColumns(lines[last], lines[first:]):
		return lines[:first], nil, lines[first:]
	}
	// An empty row under a header is inside the table, where it stands for missing values.
	top := lines[last]
	if omitsCorner(top, lines[last+1:]) {
		top.cells = slices.Insert(top.cells, 0, "")
	}
	return lines[:last], []line{top}, lines[last+1:]
}

// omitsCorner reports whether a line heads numbered rows as R and pandas print it: quoted
// or indented, with no cell over the row numbers.
func omitsCorner(top line, rows []line) bool {
	index := column(rows, 0)
	return len(top.cells) == len(rows[0].cells)-1 && strings.ContainsAny(top.text[:1], `" `) &&
		(countsFrom(0, index) || countsFrom(1, index) || top.text[0] == '"' && rows[0].text[0] == '"')
}

// namesColumns tells a header from a title, which ends before the last column.
func namesColumns(top line, rows []line) bool {
	return omitsCorner(top, rows) || top.asWideAs(rows[0]) && top.end() >= rows[0].end()
}

// numbersColumns reports whether a line is the header that pandas gives unnamed columns: 0, 1, 2
// and so on, after a corner that is no number.
func numbersColumns(top line, rows []line) bool {
	if omitsCorner(top, rows) {
		return countsFrom(0, top.cells)
	}
	corner, end := rows[0].start(), top.end()
	return corner+1 < end && (top.cells[corner] == "" || isName(top.cells[corner])) &&
		countsFrom(0, top.cells[corner+1:end])
}

// trimMargins drops the columns at either side that are empty in every line.
func trimMargins(table []line, r *remarks) {
	left, right := len(table[0].cells), 0
	for _, l := range table {
		if l.end() > 0 {
			left, right = min(left, l.start()), max(right, l.end())
		}
	}
	if left > 0 {
		r.leaveOut("%s at the left", words.Plural(left, "empty column"))
	}
	if len(column(table, right)) == len(table) {
		r.leaveOut("%s at the right", words.Plural(len(table[0].cells)-right, "empty column"))
	}
	for i := range table {
		table[i].keep(left, right)
	}
}

// keep cuts a line down to a range of its cells.
func (l *line) keep(from, to int) {
	to = min(to, len(l.cells))
	l.cells, l.skipped = l.cells[min(from, to):to], l.skipped+from
}

// dropIndex leaves out a first column that surely is an index, and doubts one that may be.
func dropIndex(titles, header, rows []line, r *remarks) {
	// A title with a word for each column but one may be a header that skips the index.
	skipsOne := len(titles) > 0 && len(rows[0].cells) > 2 && titles[len(titles)-1].filled() == len(rows[0].cells)-1
	switch {
	case hasIndex(header, rows):
		r.leaveOut("the index (column %d)", rows[0].skipped+1)
		for i := range rows {
			rows[i].keep(1, len(rows[i].cells))
		}
	case couldBeLabels(column(rows, 0), column(rows, 1), len(header) > 0 || skipsOne):
		r.doubt("kept column %d as data, though it could be an index", rows[0].skipped+1)
	}
}

func hasIndex(header, rows []line) bool {
	if len(rows[0].cells) < 2 {
		return false
	}
	if len(header) > 0 && len(header[0].cells) > 0 && header[0].cells[0] == "" {
		return true
	}
	// A lone row that starts with a word is more likely a slip.
	return len(header)+len(rows) > 1 && isName(rows[0].cells[0]) && count(column(rows, 0), isName) == len(rows)
}

// couldBeLabels reports whether a first row or column of integers could number the others. Under a header
// it could if it counts up from 0 or 1, or the next has fractions. Elsewhere it must count up, from 0 or
// beside fractions, and the next must not go on counting, as in 0 1 2; 3 4 5.
func couldBeLabels(first, next []string, headed bool) bool {
	hasMark := func(cell string) bool { return strings.ContainsAny(cell, ".,") }
	if len(first) == 0 || len(next) == 0 || count(first, hasMark) > 0 {
		return false
	}
	start, err := strconv.Atoi(strings.Trim(first[0], `"`))
	counts, fractions := err == nil && countsFrom(start, first), count(next, hasMark) == len(next)
	if headed {
		return counts && (start == 0 || start == 1) || fractions
	}
	return counts && !countsFrom(start+len(first), next) && (start == 0 || fractions && len(first) > 2)
}
