package layerwise

import (
	"testing"

	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func TestAPortNeedNotFoldItsNormalization(t *testing.T) {
	g := chain(dense)
	x := random(1, 4, 6, 6).(*ops.Tensor[float32])
	for i := range 6 { // The first row's sums are tiny, and so are their bounds.
		x.Data[i] *= 1e-4
	}
	const mean = 1.5
	for beta, matches := range map[float32]bool{mean: true, mean + 1e-5: false} {
		y, err := ref.Run(&ops.MatMul{}, x, random(6, 6))
		if err != nil {
			t.Fatal(err)
		}
		cells := y.(*ops.Tensor[float32]).Data
		for i := range cells {
			cells[i] = float32(cells[i]-mean) + beta
		}
		if got, _ := verdicts(t, g, tensors{"x": x, "a": y}, 3e9); (got == diagnose.Match) != matches {
			t.Errorf("with β = %v, got %s", beta, got)
		}
	}
}
