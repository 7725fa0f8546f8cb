package tensorio

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

// MATLAB and Octave print a common factor above a matrix, cut a wide one into
// blocks of columns, and head each page of a third axis.
var (
	commonFactor = regexp.MustCompile(`^\s*(\d\.\d+e[-+]\d+)\s+\*\s*$`)
	columnsMark  = regexp.MustCompile(`^\s*Columns? \d+( [a-z]+ \d+)?:?\s*$`)
	pageMark     = regexp.MustCompile(`^\s*\w*\(:,:,[\d,]+\) =`)
)

func isMATLABMark(text string) bool {
	return strings.ContainsAny(text, "*C(") &&
		(commonFactor.MatchString(text) || columnsMark.MatchString(text) || pageMark.MatchString(text))
}

// sections cuts the lines at each mark. Those before the first mark head the first section.
func sections(lines []line, mark *regexp.Regexp) [][]line {
	all, marks := [][]line{nil}, 0
	for _, l := range lines {
		if !mark.MatchString(l.text) {
			all[len(all)-1] = append(all[len(all)-1], l)
			continue
		}
		if marks > 0 {
			all = append(all, nil)
		}
		marks++
	}
	return all
}

// parseMATLAB reads a printed matrix. Pages become a first axis.
func parseMATLAB(lines []line, r *remarks) (a array, err error) {
	pages := sections(lines, pageMark)
	for i, lines := range pages {
		page, err := parsePage(lines, r)
		if err == nil && i > 0 {
			err = sameShape(a.shape, page.shape)
		}
		if err != nil {
			return a, err
		}
		a.shape, a.data = page.shape, append(a.data, page.data...)
	}
	if len(pages) > 1 {
		a.shape = append(ops.Shape{len(pages)}, a.shape...)
	}
	r.doubts = nil // MATLAB numbers neither rows nor columns.
	return a, nil
}

func parsePage(lines []line, r *remarks) (array, error) {
	factor := 1.0
	lines = slices.DeleteFunc(lines, func(l line) bool {
		match := commonFactor.FindStringSubmatch(l.text)
		if match != nil {
			factor, _ = strconv.ParseFloat(match[1], 64) // An exponent out of range gives infinity.
		}
		return match != nil
	})
	var rows [][]number
	for _, block := range sections(lines, columnsMark) {
		part, err := parseRows(block, r)
		if err != nil {
			return array{}, err
		}
		if rows == nil {
			rows = make([][]number, part.shape[0])
		}
		if len(rows) != part.shape[0] {
			return array{}, fmt.Errorf("the columns from line %d have %d rows, but the first have %d",
				block[0].number, part.shape[0], len(rows))
		}
		for i, n := range part.data {
			if factor != 1 {
				n = number{value: n.value * factor}
			}
			rows[i/part.shape[1]] = append(rows[i/part.shape[1]], n)
		}
	}
	return array{ops.Shape{len(rows), len(rows[0])}, slices.Concat(rows...)}, nil
}
