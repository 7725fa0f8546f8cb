package tensorio

import (
	"fmt"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// remarks is what the reader of a text has to tell the user, who may have meant it otherwise.
type remarks struct {
	leftOut []string // parts of the text that are not in the tensor
	doubts  []string // parts that are, but could be read another way
}

func (r *remarks) leaveOut(format string, args ...any) {
	r.leftOut = append(r.leftOut, fmt.Sprintf(format, args...))
}

// leaveOutLines names a run of lines, which may be empty, and quotes the first.
func (r *remarks) leaveOutLines(what string, lines []line) {
	if len(lines) == 0 {
		return
	}
	first, last := lines[0], lines[len(lines)-1]
	where := fmt.Sprintf("line %d", first.number)
	if len(lines) > 1 {
		where = fmt.Sprintf("lines %d to %d", first.number, last.number)
	}
	r.leaveOut("the %s %s (%s)", what, words.Quote(strings.TrimSpace(first.text)), where)
}

func (r *remarks) doubt(format string, args ...any) {
	r.doubts = append(r.doubts, fmt.Sprintf(format, args...))
}

// String returns them all as one line, which is empty for a clean text.
func (r *remarks) String() string {
	parts := r.doubts
	if len(r.leftOut) > 0 {
		parts = append([]string{"left out " + strings.Join(r.leftOut, " and ")}, parts...)
	}
	return strings.Join(parts, "; ")
}
