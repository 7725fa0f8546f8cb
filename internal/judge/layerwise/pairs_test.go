package layerwise

import (
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func TestASkipConnectionIsLeftOut(t *testing.T) {
	block := func(x value) value { return elemwise(ops.Add, x, conv(x)) }
	found := expect(t, chain(block, conv), ends(t, chain(conv, conv)), "covered explained")
	expectCause(t, found[1], "residual", "a")
}

func TestTwoMistakesInOneStretch(t *testing.T) {
	leaky := func(slope float32) layer { return of(&ops.Elemwise{Mode: ops.LeakyReLU, Alpha: slope}) }
	g := chain(leaky(0.3), strided(ops.SameUpper))
	_, found := verdicts(t, g, ends(t, chain(leaky(0.01), strided(ops.SameLower))), searchWork)
	causes := found[1].Result.Causes
	if len(causes) != 2 || causes[0].ID != "activation" || causes[1].ID != "padding_split" {
		t.Fatalf("got %+v", causes)
	}
	if blamed := found[1].Blamed; blamed.Name() != "a" {
		t.Errorf("%v is blamed", blamed)
	}
}
