package tensorio

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
)

// Print writes a tensor for people: its type and shape, and a table of its
// last two axes for each index of the others. Of a long axis it shows the ends.
func Print(w io.Writer, t ops.AnyTensor) error {
	spec := t.Spec()
	shape := append(ops.Shape{1, 1}, spec.Shape...)
	rows, cols := shape[len(shape)-2], shape[len(shape)-1]
	outer := spec.Shape[:max(len(spec.Shape)-2, 0)]
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, spec)
	for _, plane := range ends(outer.Len(), 8) {
		if plane < 0 {
			fmt.Fprintln(out, "…")
			continue
		}
		if outer.Len() > 1 {
			fmt.Fprintln(out, strings.TrimSuffix(words.List(outer.Index(plane)), "]")+",:,:]")
		}
		shownRows, shownCols := ends(rows, 32), ends(cols, 16)
		var cells []string
		width := 0
		for _, at := range fill.Cells(ops.Shape{len(shownRows), len(shownCols)}) {
			cell := "…"
			if row, col := shownRows[at[0]], shownCols[at[1]]; row >= 0 && col >= 0 {
				cell = string(appendValue(nil, t, (plane*rows+row)*cols+col))
				width = max(width, len(cell))
			}
			cells = append(cells, cell)
		}
		for i, cell := range cells {
			fmt.Fprintf(out, " %*s", width, cell)
			if (i+1)%len(shownCols) == 0 {
				fmt.Fprintln(out)
			}
		}
	}
	return out.Flush()
}

// ends lists 0 to n−1 or, past the most, the first and last few with −1 between.
func ends(n, most int) []int {
	var shown []int
	for i := 0; i < n; i++ {
		if n > most && i == most/2 {
			shown, i = append(shown, -1), n-most/2
		}
		shown = append(shown, i)
	}
	return shown
}
