package diagnose

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func TestAChangeWithOtherValues(t *testing.T) {
	layer := func(padding string) ops.Case {
		w := fusedConv
		w.settings += " stride=2 padding=" + padding
		return w.build(t, 1)
	}
	shifted := func(at []int, old func(...int) float64) float64 { return old(at...) + 0.002*float64(1+at[0]) }
	gains := times(func(at []int) float64 { return 1.001 + 0.001*float64(at[0]) })
	for _, test := range []struct {
		edits   map[string]edit
		id, fix string
	}{
		{map[string]edit{"kernel": gains, "bias": shifted}, "weights", "eps=1e-3"},
		{map[string]edit{"bias": shifted}, "bias", "bias"},
	} {
		c := layer("same")
		c.Got = ported(t, layer("same_lower"), test.edits).Got
		r, err := Diagnose(t.Context(), c, Options{Port: PyTorch})
		if err != nil || len(r.Causes) != 2 {
			t.Fatalf("%s: %+v, %v", test.id, r.Causes, err)
		}
		if r.Causes[0].ID != "padding_split" || r.Causes[1].ID != test.id || !strings.Contains(r.Causes[1].Fix, test.fix) {
			t.Errorf("%s: %+v", test.id, r.Causes)
		}
	}
}
