package catalog

import (
	"math"
	"math/rand/v2"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "slice", Summary: "Take evenly spaced cells along each axis",
		Traits:  Moving,
		Tensors: []string{"input"},
		Usage:   "--input 4x6 --start 1,0 --size 2,3 --step 1,2",
		Aims:    []string{"dtype=float32,uint8 shape=5x116,3x67,2x9x48 step=[1,2],[1,3],[1,1,2],[1,1,4] size=0"},
		Layers: []string{
			"shape=1x28x28x116 step=1 start=[0,0,0,58] size=0", "shape=1x44x44x48 step=[1,1,1,2] start=0 size=0",
			"shape=1x3x320x320 step=[1,1,2,2] start=[0,0,1,0] size=0",
		},
		recipe:  simple[ops.Slice]{ranks: anyRank, dtypes: movedTypes, params: sliceParams}.recipe,
		example: []Setting{{"start", "1,0"}, {"step", "1,2"}},
		values:  countedInput,
	})
}

func sliceParams(op *ops.Slice, x ops.Spec) []param.Param {
	rank := len(x.Shape)
	step := param.PerAxis("step", &op.Step, rank, 1, param.Range{Least: -math.MaxInt32},
		"distance between the cells taken on each axis; negative goes backwards")
	start := param.PerAxis("start", &op.Start, rank, 0, param.Range{}, "first cell on each axis")
	size := param.PerAxis("size", &op.Size, rank, 0, param.Range{}, "cells to take on each axis; 0 takes all there are")
	start.Follows, size.Follows = true, true
	return []param.Param{
		step.DrawnEach(func(r *rand.Rand, _ int) int { return param.Pick(r, 1, 1, 1, 1, 1, 2, 2, 3, 4, -1, -2, 7) }),
		start.DrawnEach(func(r *rand.Rand, axis int) int {
			skipped := param.Pick(r, 0, 0, min(1, x.Shape[axis]-1), r.IntN(x.Shape[axis]))
			if step.Numbers()[axis] < 0 {
				return x.Shape[axis] - 1 - skipped
			}
			return skipped
		}),
		size.DrawnEach(func(r *rand.Rand, axis int) int {
			all, err := (&ops.Slice{Start: op.Start, Step: op.Step}).Output(x)
			if err != nil || r.IntN(3) > 0 {
				return 0
			}
			return 1 + r.IntN(all.Shape[axis])
		}),
	}
}
