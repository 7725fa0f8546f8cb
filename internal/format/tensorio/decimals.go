package tensorio

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

var (
	decimalComma = regexp.MustCompile(`^\s*[-+]?\d+,\d+([eE][-+]?\d+)?\s*$`)
	thousands    = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+$`)
	// groupedNumber has both marks, of which the last is the decimal one.
	groupedNumber = regexp.MustCompile(`^[-+]?\d{1,3}((,\d{3})+\.|(\.\d{3})+,)\d*$`)
)

// hasDecimalCommas tells a decimal comma from one between thousands, and refuses to guess.
func hasDecimalCommas(lines []line, separator rune) (bool, error) {
	// The first cell of each kind, with its line: 1.5, 1,5, 1.500 and 1,500. The
	// marks of the last two may lie between thousands.
	var point, comma, unsurePoint, unsureComma string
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
				kind = &unsureComma
			}
			if *kind == "" {
				*kind = fmt.Sprintf("%s on line %d", words.Quote(cell), l.number)
			}
		}
	}
	// A sure mark of one kind settles an unsure comma, and so do semicolons in a table without points.
	settled := (point != "") != (comma != "") || separator == ';' && point == "" && unsurePoint == ""
	switch {
	case comma != "" && unsurePoint != "":
		return false, fmt.Errorf("has both %s and %s; use one decimal mark, and none between thousands", unsurePoint, comma)
	case unsureComma != "" && !settled:
		return false, fmt.Errorf("has %s, whose comma may mark decimals or thousands; "+
			"use a decimal point, or leave it out", unsureComma)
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

// couldBeDecimals reports whether two columns could be one with decimal commas. Numbers that count up,
// and two rows that end alike, as 1,0 and 0,1 do, are taken at their word.
func couldBeDecimals(rows []line) bool {
	var cells []string
	for _, l := range rows {
		if !decimalComma.MatchString(l.text) {
			return false
		}
		cells = append(cells, l.cells...)
	}
	start, _ := strconv.Atoi(cells[0])
	return !countsFrom(start, cells) && (len(rows) > 2 || len(cells[1]) != len(cells[len(cells)-1]))
}

// doubtCutNumbers reports a cell with a leading zero, as is left when a separator cuts 1,000 or 1 000 or 2,05
// in two. If the first column has such cells too, the table is only padded with zeros.
func doubtCutNumbers(rows []line, separator rune, r *remarks) {
	hasLeadingZero := func(cell string) bool { return len(cell) > 1 && cell[0] == '0' && '0' <= cell[1] && cell[1] <= '9' }
	if separator != ',' && separator != ' ' || slices.ContainsFunc(column(rows, 0), hasLeadingZero) {
		return
	}
	for _, l := range rows {
		if at := slices.IndexFunc(l.cells, hasLeadingZero); at > 0 {
			r.doubt("read %s on line %d as a number of its own, though it could end the one before",
				words.Quote(l.cells[at]), l.number)
			return
		}
	}
}
