package verify

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// sent returns the parameters in the case lines that a target gets, each by its name and as NAME=VALUE.
func sent(t *testing.T, op string, set ...string) map[string]bool {
	t.Helper()
	seen := map[string]bool{}
	kernel := func(_ context.Context, c ops.Case) (ops.AnyTensor, error) {
		var line struct{ Params map[string]json.RawMessage }
		if err := json.Unmarshal(casefile.Encode(c), &line); err != nil {
			return nil, err
		}
		for name, value := range line.Params {
			seen[name], seen[name+"="+strings.Trim(string(value), `"`)] = true, true
		}
		return ref.Run(c.Op, c.Inputs...)
	}
	v, err := New(Options{Seed: 1, Ops: []string{op}, Set: set, Kernel: kernel, Quick: true})
	if err != nil {
		t.Fatal(err)
	}
	v.RunAll(t.Context(), 50, Shard{}, 1)
	if failures := v.Failures(); len(failures) > 0 {
		t.Fatal(failures)
	}
	return seen
}

func TestATargetGetsWhatIsNewOnlyOnRequest(t *testing.T) {
	const small, smallImage = "shape=2x3", "size=1..3 channels=1..2 filters=1..2 groups=1 kernel_size=1"
	for _, c := range []struct{ op, set, want, never string }{
		{"elemwise", small, "mode=add", "activation output_scale alpha mode=gelu mode=mean mode=less mode=floor"},
		{"elemwise", small + " dtype=int8", "mode", "activation output_scale rounding"},
		{"elemwise", small + " mode=elu,add", "alpha", "output_scale activation=relu"},
		{"elemwise", small + " output_scale=any dtype=int8", "rounding=float", "alpha activation=relu"},
		{"softmax", small, "axis", "log beta output_scale"},
		{"softmax", small + " dtype=int8", "output_scale", "log=true"},
		{"conv2d", smallImage, "activation=relu6", "activation=relu_n1_to_1"},
		{"conv2d", smallImage + " activation=any", "activation=relu_n1_to_1", ""},
	} {
		seen := sent(t, c.op, strings.Fields(c.set)...)
		if !seen[c.want] || slices.ContainsFunc(strings.Fields(c.never), func(text string) bool { return seen[text] }) {
			t.Errorf("%s with %s: want %s and none of %s, in %v", c.op, c.set, c.want, c.never, slices.Sorted(maps.Keys(seen)))
		}
	}
}
