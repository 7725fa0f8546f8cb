package catalog_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

var moves = []string{"reshape", "transpose", "concat", "slice", "gather", "tile"}

func TestRandomMovesNeedNoRepair(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, name := range moves {
		o, _ := catalog.Lookup(name)
		for range 50 {
			d := o.Draft()
			for i := range d.Settings() {
				if p := d.Settings()[i]; !p.Idle && p.Set(p.Draw(r)) != nil {
					t.Fatalf("%s: %s refuses its own draw", name, p.Name)
				}
			}
			c, err := d.Case(catalog.Readable)
			if err == nil {
				_, err = ref.Define(c.Op, c.Inputs...)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

// Each case shrinks for as long as its output has two cells.
func TestMovesShrinkToAFewCells(t *testing.T) {
	fails := func(c ops.Case) bool {
		_, err := ref.Run(c.Op, c.Inputs...)
		return err == nil && catalog.Output(c).Shape.Len() > 1
	}
	r := rand.New(rand.NewPCG(1, 2))
	for _, name := range moves {
		o, _ := catalog.Lookup(name)
		g, _ := generate.New(o)
		for range 8 {
			c, err := g.Case(r)
			if err != nil {
				t.Fatal(err)
			}
			for shrunk := fails(c); shrunk; {
				shrunk = false
				for next := range g.Steps(c)[0] {
					if fails(next) {
						c, shrunk = next, true
						break
					}
				}
			}
			if shape := catalog.Output(c).Shape; shape.Len() > 2 || shape.Len() == 2 && len(shape) > 2 {
				t.Errorf("%s stops at %v, with %v", name, ops.Specs(c.Inputs...), catalog.SettingsOf(c))
			}
		}
	}
}

func TestAnExampleRefusesSettingsThatDoNotFit(t *testing.T) {
	o, _ := catalog.Lookup("reshape")
	_, err := o.Complete(nil, []catalog.Setting{{Name: "to", Value: "5x5"}}, limit.Limits{})
	if err == nil || !strings.Contains(err.Error(), "5x5 cannot hold the 12 elements") {
		t.Errorf("got %v", err)
	}
}

func TestIndicesStayWithinAnAxisThatShrinks(t *testing.T) {
	c := catalogtest.Example(t, "gather", "shape=3x2")
	if got := c.Inputs[1].(*ops.Tensor[int64]).Data; !slices.Equal(got, []int64{1, 0, 1}) {
		t.Errorf("2, 0, 2 have become %v", got)
	}
	madeUp, _ := fill.New(ops.Spec{Shape: ops.Shape{9}}, catalog.Readable(catalog.Form{Role: catalog.Index}))
	if _, err := catalog.Replace(catalogtest.Example(t, "gather", "shape=3x1"), "indices",
		catalog.Untyped{AnyTensor: madeUp}, limit.Limits{}); err != nil {
		t.Error(err)
	}
}
