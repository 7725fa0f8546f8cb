package homework

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

const (
	header        = "student,question,title,answer,right_answer,verdict,mistake,explanation,file"
	byteOrderMark = "\ufeff"
)

// CSV returns a row for each paper and question.
func CSV(papers []Paper) []byte {
	rows := [][]string{strings.Split(header, ",")}
	for _, p := range papers {
		for _, m := range p.Marks {
			var ids, texts []string
			for _, mistake := range m.Mistakes {
				ids, texts = append(ids, mistake.ID), append(texts, mistake.Text)
			}
			row := []string{
				p.Student, strconv.Itoa(m.Number), m.Title, m.Answer, m.Right, string(m.Verdict),
				strings.Join(ids, " "), strings.Join(texts, ", or "), p.Path,
			}
			for i, text := range row {
				row[i] = cell(text)
			}
			rows = append(rows, row)
		}
	}
	var b bytes.Buffer
	_ = csv.NewWriter(&b).WriteAll(rows) // A buffer takes every write.
	return b.Bytes()
}

// ForSpreadsheet puts a byte-order mark before a CSV that is not all ASCII, without which Excel garbles it.
func ForSpreadsheet(table []byte) []byte {
	if bytes.ContainsFunc(table, func(r rune) bool { return r > unicode.MaxASCII }) {
		return append([]byte(byteOrderMark), table...)
	}
	return table
}

// IsCSV reports whether a path names a regular file that starts as CSV's tables do.
func IsCSV(path string) bool { return strings.HasPrefix(headOf(path), header) }

var (
	// kept is what a spreadsheet shows as it is written, in any country: a short whole number, a size,
	// and words or a path. A decimal is not among them, since 5.2 is a date in much of Europe.
	kept = regexp.MustCompile(`^(0$|-?[1-9]\d{0,10}$|\d+(x\d+)+$|[./]*\pL|$)`)
	// converted is the words that are not kept: truth values, and dates such as Jan2.
	converted = regexp.MustCompile(
		`(?i)^(true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*[ ./-]*\d[\d ,./:-]*)$`)
	// Where the decimal mark is a comma, a spreadsheet starts a new cell at a semicolon, even within quotes.
	splitFormula = regexp.MustCompile(`;([ "]*[=+@-])`)
)

// cell puts an apostrophe before any text that a spreadsheet might compute or change.
func cell(text string) string {
	text = splitFormula.ReplaceAllString(visible(text), ";'$1")
	if !kept.MatchString(text) || converted.MatchString(text) {
		return "'" + text
	}
	return text
}

// visible is words.Plain, but it keeps the joiners with which Persian and Indic names are spelled.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.Is(unicode.Join_Control, r) {
			b.WriteRune(r)
		} else {
			b.WriteString(words.Plain(string(r)))
		}
	}
	return b.String()
}
