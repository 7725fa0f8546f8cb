package catalog

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/ops"
)

func TestAChangePastTheLimitsIsNeverFilled(t *testing.T) {
	conv, err := Lookup("conv2d")
	if err != nil {
		t.Fatal(err)
	}
	limits := limit.Limits{Work: 1000}
	never := func(ops.AnyTensor, int, []int) { t.Fatal("a cell was filled") }
	refused := func(_ ops.Case, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), "--max-work") {
			t.Errorf("got %v", err)
		}
	}
	d := Open(conv.Example())
	d.Limits = limits
	if err := d.Set("size", "100"); err != nil {
		t.Fatal(err)
	}
	refused(d.Case(func(Form) Rule { return never }))
	// The second needs another kernel.
	for _, shape := range []ops.Shape{{100, 100}, {50, 6, 6}} {
		input, err := Defer(ops.Spec{Shape: shape}, never, true)
		if err != nil {
			t.Fatal(err)
		}
		refused(Replace(conv.Example(), "input", input, limits))
	}
}
