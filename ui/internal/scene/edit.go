package scene

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// Edit makes a new case from an old one, which it leaves alone. The remark, if
// any, is for the user.
type Edit func(old ops.Case, limits limit.Limits) (c ops.Case, remark string, err error)

// Replace is the edit that gives c.
func Replace(c ops.Case, remark string) Edit {
	return func(_ ops.Case, limits limit.Limits) (ops.Case, string, error) {
		return c, remark, catalog.Admit(c, limits)
	}
}

// rebuild is the edit that changes a draft of the case and builds it. Got stays,
// for the user to find the settings that give it.
func rebuild(change func(*catalog.Draft) error) Edit {
	return func(old ops.Case, limits limit.Limits) (c ops.Case, _ string, err error) {
		draft := catalog.Open(old)
		draft.Limits = editLimits(old, limits)
		if err = change(draft); err == nil {
			c, err = draft.Case(catalog.Readable)
			c.Got = old.Got
		}
		if _, ok := errors.AsType[*ops.ParamError](err); ok {
			_, reason, _ := strings.Cut(err.Error(), ": ") // The screen already names the operator.
			err = errors.New(reason)
		}
		return c, "", err
	}
}

// Set gives a setting a typed value.
func Set(name, value string) Edit {
	return rebuild(func(d *catalog.Draft) error { return d.Set(name, value) })
}

// maxSkips is how many impossible values a Step passes over.
const maxSkips = 8

// Step moves a setting up (+1) or down (−1) to its next possible value.
func Step(name string, direction int) Edit {
	return func(old ops.Case, limits limit.Limits) (ops.Case, string, error) {
		p, err := param.Find(catalog.Open(old).Settings(), name)
		if err != nil {
			return old, "", err
		}
		var skipped []string
		var firstReason error
		for n := 1; n <= maxSkips+1 && p.Step != nil; n++ {
			value, ok := p.Step(n * direction)
			if !ok || value == p.Get() {
				break
			}
			c, _, err := Set(name, value)(old, limits)
			switch {
			case err == nil && skipped == nil:
				return c, "", nil
			case err == nil:
				return c, fmt.Sprintf("Skipped %s %s: %v", name, strings.Join(skipped, ", "), firstReason), nil
			case skipped == nil:
				firstReason = err
			}
			skipped = append(skipped, value)
		}
		if skipped == nil {
			return old, "", fmt.Errorf("%s goes no further than %s", name, p.Get())
		}
		return old, "", fmt.Errorf("%s stays %s: %w", name, p.Get(), firstReason)
	}
}

// changeCell edits a clone of one tensor at a logical index.
func changeCell(name string, index []int, change func(t ops.AnyTensor, offset int) error) Edit {
	return rebuild(func(d *catalog.Draft) error {
		t, form := d.Tensor(name)
		// An edit that was queued before this one may have reshaped the tensor.
		exists := t != nil && len(index) == len(form.Shape)
		for axis, i := range index {
			exists = exists && i < form.Shape[axis]
		}
		if !exists {
			return fmt.Errorf("%s no longer has a cell %v", name, index)
		}
		t = t.Clone()
		d.Put(name, t)
		return change(t, form.Offset(index...))
	})
}

// Type stores a typed number in one cell of a tensor.
func Type(name string, index []int, text string) Edit {
	text = strings.TrimSpace(text)
	return changeCell(name, index, func(t ops.AnyTensor, offset int) error {
		dtype := t.Spec().DType
		lo, hi := dtype.Range()
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && lo <= n && n <= hi {
			t.SetInt(offset, n) // A float64 would round a large int64.
			return nil
		}
		v, err := strconv.ParseFloat(text, 64)
		switch {
		case errors.Is(err, strconv.ErrSyntax):
			return fmt.Errorf("%s is not a number", words.Quote(text))
		case err == nil && dtype.Holds(v):
			t.SetFloat(offset, v)
			return nil
		case dtype.IsFloat():
			return fmt.Errorf("%s is too large for %v", words.Quote(text), dtype)
		}
		return fmt.Errorf("%s does not fit %v, which holds whole numbers from %d to %d", words.Quote(text), dtype, lo, hi)
	})
}

// Toggle switches one cell of a mask between 0 and 1.
func Toggle(name string, index []int) Edit {
	return changeCell(name, index, func(t ops.AnyTensor, offset int) error {
		if t.Float(offset) == 0 {
			t.SetInt(offset, 1)
		} else {
			t.SetInt(offset, 0)
		}
		return nil
	})
}
