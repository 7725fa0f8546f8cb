package pairing

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

func valuesIn(p *Pairing) string {
	var names []string
	for _, pair := range p.Pairs {
		names = append(names, pair.Value)
	}
	return strings.Join(names, ",")
}

func TestATensorBeforeAFusedReLUHasAValue(t *testing.T) {
	model := [3]uint64{2, 3, 4}
	for port, want := range map[[3]uint64]string{model: "x,,,,e", {2, 13, 4}: "x,a:pre,,b:pre,e"} {
		all := activations(unfused(fused(port), nil))
		all["1"], all["2"] = all["a:pre"], all["b:pre"]
		// The convolution's own output, of which a BatchNorm makes the next tensor.
		all["n"] = compare.Map(all["2"], func(offset int, y float64) float64 { return y*float64(2+offset/64) + 1 })
		g := fused(model)
		p, _ := paired(t, g, all.renamed("x1n2e", dump.InMemory), nil)
		if got := valuesIn(p); got != want {
			t.Errorf("seeds %v: got %s, want %s", port, got, want)
		}
		if added := len(p.Graph.Layers) - len(g.Layers); added != strings.Count(want, preMark) {
			t.Errorf("seeds %v: %d layers are added", port, added)
		}
	}
}

func TestAMapMayNameATensorBeforeAFusedReLU(t *testing.T) {
	g := fused([3]uint64{2, 3, 4})
	all := activations(unfused(g, nil))
	all["1"] = all["a:pre"]
	p, _ := paired(t, g, all.renamed("x1e", dump.InMemory), corrections{"t1": "a:pre"})
	if got := valuesIn(p); got != "x,a:pre,e" {
		t.Errorf("got %s", got)
	}
}

func TestATensorThatIsLargerInPassingIsLeftOut(t *testing.T) {
	all := activations(network("c"))
	padding := &ops.Conv{Kernel: random(5, 6, 6, 1, 1), Padding: [][2]int{{0, 1}, {0, 1}}}
	all["p"] = must(fast.Run(padding, fast.Options{}, all["b"]))
	if _, got := paired(t, network(""), all.renamed("xapcdefgh", dump.InMemory), nil); got != "xa-cdefgh" {
		t.Errorf("got %s", got)
	}
}
