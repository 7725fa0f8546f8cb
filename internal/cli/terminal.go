package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
)

// leastColumns is the width that text is laid out for, unless a terminal has more.
const leastColumns = 80

func columnsOf(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return leastColumns
	}
	columns, _, _ := term.GetSize(file.Fd()) // It is 0 off a terminal.
	return max(columns, leastColumns)
}

// drawable returns a line in ASCII, if that was asked for.
func (a *app) drawable(line string) string {
	if !a.ascii {
		return line
	}
	line = words.Plain(line)
	c := canvas.New(canvas.TextWidth(line), 1)
	c.Write(0, 0, line, canvas.Style{})
	c.ToASCII()
	return c.String()
}

// sayf prints sentences, with lines broken between words.
func (a *app) sayf(format string, args ...any) {
	for paragraph := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && canvas.TextWidth(line+" "+word) > a.columns {
				a.printf("%s", a.drawable(line))
				line = ""
			}
			line = strings.TrimPrefix(line+" "+word, " ")
		}
		a.printf("%s", a.drawable(line))
	}
}
