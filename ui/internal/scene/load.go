package scene

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

// Put replaces a tensor of the case, and resizes the others to fit. The
// remark is its reader's, and may be empty.
func Put(name string, t ops.AnyTensor, remark string) Edit {
	return func(old ops.Case, limits limit.Limits) (ops.Case, string, error) {
		c, err := catalog.Replace(old, name, t, limits)
		if err != nil {
			return old, "", err
		}
		c.Got = old.Got
		done := fmt.Sprintf("The %s is now %v; u goes back", name, catalog.TensorsOf(c)[name].Spec().Shape)
		return c, withRemark(done, remark), nil
	}
}

func withRemark(done, remark string) string {
	if done == "" || remark == "" {
		return done + remark
	}
	return done + ". " + remark
}

// Paste replaces a tensor by a pasted matrix. A single number goes into the
// cell at a logical index, which is nil on padding.
func Paste(name string, index []int, text string) Edit {
	return func(old ops.Case, limits limit.Limits) (ops.Case, string, error) {
		var remark string
		hint := tensorio.Hint{Remark: func(r string) { remark = r }}
		t, err := tensorio.ParseText([]byte(text), hint.About("The pasted text"), limits)
		switch {
		case err != nil:
			return old, "", fmt.Errorf("the pasted text: %w", err)
		case t.Spec().Shape.Len() > 1:
			return Put(name, t, remark)(old, limits)
		case index == nil:
			return old, "", fmt.Errorf("this cell is padding; move to a cell of the %s to paste one number", name)
		}
		if t, err = catalog.Filled(t); err != nil {
			return old, "", err
		}
		number := strings.TrimSpace(text) // As written, it has all of its digits.
		if _, err := strconv.ParseFloat(number, 64); err != nil {
			number = explain.Element(t, 0, explain.Exact)
		}
		c, done, err := Type(name, index, number)(old, limits)
		return c, withRemark(done, remark), err
	}
}
