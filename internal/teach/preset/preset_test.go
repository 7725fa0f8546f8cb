package preset

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops/ref"
)

func TestEveryPresetBuilds(t *testing.T) {
	for _, name := range Names() {
		if c, err := Case(name); err != nil || c.Name != name || c.Note == "" {
			t.Errorf("%s gives %q, %q, %v", name, c.Name, c.Note, err)
		}
	}
	if _, err := Case("sobol"); err == nil || !strings.Contains(err.Error(), "sobel") {
		t.Errorf("a misspelt name gives %v", err)
	}
}

func TestCausalPresetsReadThePresentAndNoFuture(t *testing.T) {
	for _, name := range []string{"causal", "causal_dilated"} {
		c, err := Case(name)
		if err != nil {
			t.Fatal(err)
		}
		d, err := ref.Define(c.Op, c.Inputs...)
		if err != nil {
			t.Fatal(err)
		}
		for now := range c.Inputs[0].Spec().Shape.Len() {
			trace, err := d.Explain(0, 0, 0, now)
			if err != nil {
				t.Fatal(err)
			}
			latest := -1
			for _, term := range trace.Terms {
				latest = max(latest, term.At[3])
			}
			if latest != now {
				t.Errorf("%s: output %d reads up to input %d", name, now, latest)
			}
		}
	}
}
