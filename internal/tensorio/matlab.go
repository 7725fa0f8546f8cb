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
	columnsMark  = regexp.MustCompile(`^\s*Columns? \d+`)
	pageMark     = regexp.MustCompile(`^\s*\w*\(:,:,[\d,]+\) =`)
)

func isMATLABMark(text string) bool {
	return strings.ContainsAny(text, "*C(") && (commonFactor.MatchString(text) || columnsMark.MatchString(text) || pageMark.MatchString(text))
}

// sections cuts the lines after each mark, and drops those before the first.
func sections(lines []line, mark *regexp.Regexp) [][]line {
	var all [][]line
	for _, l := range lines {
		if mark.MatchString(l.text) {
			all = append(all, nil)
		} else if len(all) > 0 {
			all[len(all)-1] = append(all[len(all)-1], l)
		}
	}
	if all == nil {
		return [][]line{lines}
	}
	return all
}

// parseMATLAB reads a printed matrix. Pages become a first axis.
func parseMATLAB(lines []line) (*ops.Tensor[float64], error) {
	t, pages := &ops.Tensor[float64]{}, sections(lines, pageMark)
	for i, lines := range pages {
		page, err := parsePage(lines)
		if err == nil && i > 0 {
			err = sameShape(t.Shape, page.Shape)
		}
		if err != nil {
			return nil, err
		}
		t.Shape, t.Data = page.Shape, append(t.Data, page.Data...)
	}
	if len(pages) > 1 {
		t.Shape = append(ops.Shape{len(pages)}, t.Shape...)
	}
	return t, nil
}

func parsePage(lines []line) (*ops.Tensor[float64], error) {
	factor := 1.0
	lines = slices.DeleteFunc(lines, func(l line) bool {
		match := commonFactor.FindStringSubmatch(l.text)
		if match != nil {
			factor, _ = strconv.ParseFloat(match[1], 64) // An exponent out of range gives infinity.
		}
		return match != nil
	})
	var rows [][]float64
	for _, block := range sections(lines, columnsMark) {
		part, err := parseRows(block)
		if err != nil {
			return nil, err
		}
		if rows == nil {
			rows = make([][]float64, part.Shape[0])
		}
		if len(rows) != part.Shape[0] {
			return nil, fmt.Errorf("the columns from line %d have %d rows, but the first have %d", block[0].number, part.Shape[0], len(rows))
		}
		for i, v := range part.Data {
			rows[i/part.Shape[1]] = append(rows[i/part.Shape[1]], v*factor)
		}
	}
	return &ops.Tensor[float64]{Shape: ops.Shape{len(rows), len(rows[0])}, Data: slices.Concat(rows...)}, nil
}
