package tensorio

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	maxNesting = 8
	// printWidth is less than the columns that NumPy and PyTorch fill before they
	// wrap a row. A line that ends earlier is a row of a MATLAB matrix.
	printWidth = 60
)

// lists parses nested brackets, whose items are separated by commas or spaces.
// In the innermost, MATLAB's semicolon starts a new row.
type lists struct {
	text string
	at   int
	data []number
}

// parseLists reads the lists that begin at an offset. Several in a row are the
// rows of one tensor.
func parseLists(text string, start int) (array, error) {
	l := &lists{text: text, at: start}
	var shape ops.Shape
	count := 0
	for ; strings.HasPrefix(l.text[l.at:], "["); count++ {
		next, err := l.list(1)
		if err == nil && count > 0 {
			err = sameShape(shape, next)
		}
		if err != nil {
			return array{}, fmt.Errorf("line %d: %w", 1+strings.Count(text[:l.at], "\n"), err)
		}
		shape, l.at = next, len(text)-len(strings.TrimLeft(text[l.at:], ", \t\n"))
	}
	// What may follow is the end of a print, as in ", dtype=float32)".
	rest := strings.TrimSpace(text[l.at:])
	if rest != "" && (strings.ContainsAny(rest, "[]") || strings.ContainsAny(rest[:1], "0123456789+-*/.'")) {
		return array{}, fmt.Errorf("has %s after its closing bracket; give just one array of plain numbers",
			words.Quote(rest))
	}
	if count > 1 {
		shape = append(ops.Shape{count}, shape...)
	}
	return array{shape, l.data}, nil
}

func sameShape(first, next ops.Shape) error {
	if !slices.Equal(first, next) {
		return fmt.Errorf("rows are ragged: this one is %v, but the first is %v", next, first)
	}
	return nil
}

// list reads from an opening bracket to its closing one, and returns the shape.
func (l *lists) list(depth int) (ops.Shape, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("lists are nested more than %d deep", maxNesting)
	}
	var item ops.Shape
	var rows []int // the items in each finished row
	inRow, items, lineStart := 0, 0, l.at
	endRow := func() {
		if inRow > 0 {
			rows, inRow = append(rows, inRow), 0
		}
	}
	for l.at++; l.at < len(l.text); {
		var next ops.Shape
		var err error
		switch c := l.text[l.at]; c {
		case ']':
			l.at++
			endRow()
			return shapeOfRows(rows, items, item)
		case ';', '\n', ',', ' ', '\t':
			line := l.text[lineStart:l.at]
			if c == ';' || c == '\n' && depth == 1 && inRow > 1 && len(line) < printWidth &&
				!strings.HasSuffix(strings.TrimSpace(line), ",") {
				endRow()
			}
			l.at++
			if c == '\n' {
				lineStart = l.at
			}
			continue
		case '[':
			next, err = l.list(depth + 1)
		default:
			err = l.number()
		}
		if err == nil && items > 0 {
			err = sameShape(item, next)
		}
		if err != nil {
			return nil, err
		}
		item, items, inRow = next, items+1, inRow+1
	}
	return nil, errors.New("a bracket is never closed")
}

func (l *lists) number() error {
	length := strings.IndexAny(l.text[l.at:], "[];\n, \t")
	if length < 0 {
		length = len(l.text) - l.at
	}
	v, err := parseNumber(l.text[l.at:][:length])
	l.data, l.at = append(l.data, v), l.at+length
	return err
}

func shapeOfRows(rows []int, items int, item ops.Shape) (ops.Shape, error) {
	if len(rows) == 0 {
		return nil, errors.New("a list is empty")
	}
	if len(rows) == 1 || len(item) > 0 {
		return append(ops.Shape{items}, item...), nil
	}
	for _, n := range rows {
		if err := sameShape(ops.Shape{rows[0]}, ops.Shape{n}); err != nil {
			return nil, err
		}
	}
	return ops.Shape{len(rows), rows[0]}, nil
}
