package generate

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
)

func TestLongCasesLieOnBothSidesOfEachPower(t *testing.T) {
	o, _ := catalog.Lookup("conv2d")
	g, err := New(o, "groups=1", "padding=same")
	if err != nil {
		t.Fatal(err)
	}
	type length struct{ axis, cells int }
	drawn, r := map[length]bool{}, rand.New(rand.NewPCG(1, 0))
	// A default run has this many long cases of an operator that runs alone.
	for turn := range 360 {
		c, err := g.Draw(r, Long, turn)
		if err != nil {
			t.Fatal(err)
		}
		s, _ := catalog.Geometry(c)
		for axis, cells := range []int{s.Batch, s.Channels, s.Filters, s.In[0], s.In[1]} {
			drawn[length{axis, cells}] = true
		}
	}
	for axis := range 5 {
		for power := 4; power <= 1024; power *= 2 {
			for cells := power - 1; cells <= power+1; cells++ {
				if !drawn[length{axis, cells}] {
					t.Errorf("axis %d was never %d long", axis, cells)
				}
			}
		}
	}
}

func TestEveryLayerIsValid(t *testing.T) {
	for _, o := range catalog.All() {
		for _, layer := range o.Layers {
			for _, text := range strings.Fields(layer) {
				if err := CheckSet([]*catalog.Operator{o}, text); err != nil && !strings.HasPrefix(text, "padding=[") {
					t.Errorf("%s %s: %v", o.Name, layer, err)
				}
			}
			g := &Generator{Operator: o, Styles: []Style{Whole}}
			if _, ok := g.large(rand.New(rand.NewPCG(1, 0)), parseAll(o, strings.Fields(layer)), nil, layerLimits); !ok {
				t.Errorf("%s %s gives no case", o.Name, layer)
			}
		}
	}
}

func TestLargeCasesKeepToTheConstraints(t *testing.T) {
	o, _ := catalog.Lookup("max_pool2d")
	g, err := New(o, "width=3..100", "channels=2,4", "stride=1")
	if err != nil {
		t.Fatal(err)
	}
	widest, r := 0, rand.New(rand.NewPCG(1, 0))
	for turn := range 40 {
		c, err := g.Draw(r, Size(turn%4), turn/4)
		s, _ := catalog.Geometry(c)
		if err != nil || s.In[1] < 3 || s.In[1] > 100 || s.Channels != 2 && s.Channels != 4 || s.Stride[0]*s.Stride[1] != 1 {
			t.Fatalf("turn %d: %+v, %v", turn, s, err)
		}
		widest = max(widest, s.In[1])
	}
	if widest != 100 {
		t.Errorf("the widest case has %d columns", widest)
	}
}
