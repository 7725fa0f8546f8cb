package catalog

import (
	"math/rand/v2"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "tile", Summary: "Repeat a whole tensor along its axes",
		Traits:  Moving,
		Tensors: []string{"input"},
		Usage:   "--input 2x3 --repeats 2,2",
		Layers:  []string{"shape=1x1x1x64 repeats=[1,56,56,1]", "shape=1x40x1x40x1x32 repeats=[1,1,2,1,2,1]"},
		recipe:  simple[ops.Tile]{ranks: anyRank, dtypes: movedTypes, params: tileParams}.recipe,
		example: []Setting{{"shape", "2x3"}, {"repeats", "2"}},
		values:  countedInput,
	})
}

func tileParams(op *ops.Tile, x ops.Spec) []param.Param {
	rank := len(x.Shape)
	repeats := param.PerAxis("repeats", &op.Repeats, rank, 1, param.Range{Least: 1}, "copies along each axis")
	return []param.Param{repeats.DrawnEach(func(r *rand.Rand, _ int) int {
		if r.IntN(rank) >= 2 { // About two axes repeat, which keeps a high rank small.
			return 1
		}
		return param.Range{Least: 1, Usual: 3, Rare: 20}.Draw(r)
	})}
}
