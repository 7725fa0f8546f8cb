package matmul

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// rowWidth is the columns of a rowKernel's panel.
	rowWidth = 64
	// threadWeights take a few microseconds to read, the least worth giving to a thread.
	threadWeights = 40_000
)

// rowKernel adds a row times a panel to rowWidth sums, and clamps them to two limits.
type rowKernel struct {
	name kernel.Name
	run  func(sums, x *float32, depth int, weights, limits *float32)
}

var rowKernels = kernel.Table[rowKernel]{}

// row multiplies one row with constant weights, as a classifier does. It uses each weight once, so
// it runs at the speed at which they are read, which the tall tiles of package gemm do not reach.
type row struct {
	rowKernel
	weights []float32 // [panel, depth, rowWidth]
	bias    [][rowWidth]float32
	sums    [][rowWidth]float32
	limits  [2]float32
	team    *parallel.Team
	log     *kernel.Log
	x       []float32 // during a Run
}

// NewRow prepares what [AsConv] returns, if that is one row of float32 and fills a panel. Otherwise it returns nil.
func NewRow(v *kernel.Conv, config kernel.Config) kernel.Program {
	k, depth := rowKernels.For(config.ISA), v.Channels
	if k.run == nil || v.Op.Kernel.Spec().DType != ops.Float32 || v.Input.Shape.Len() > depth || v.Filters < rowWidth {
		return nil
	}
	panels, weights := intmath.CeilDiv(v.Filters, rowWidth), kernel.Data[float32](v.Op.Kernel)
	r := &row{
		rowKernel: k, weights: rawmem.Aligned[float32](panels * depth * rowWidth),
		bias: make([][rowWidth]float32, panels),
		team: parallel.NewTeam(min(config.Threads, len(weights)/threadWeights)), log: config.Log,
	}
	_, r.limits[0], r.limits[1] = v.Limits()
	step, across := v.WeightOffset(0, 1, 0, 0), v.WeightOffset(1, 0, 0, 0)
	for panel := range panels {
		first := panel * rowWidth
		columns := min(rowWidth, v.Filters-first)
		for j := range columns {
			r.bias[panel][j] = float32(v.Bias(first + j))
		}
		for k := range depth {
			gather(r.weights[(panel*depth+k)*rowWidth:], 1, weights[first*across+k*step:], across, columns, 0, 1)
		}
	}
	kernel.Reserve(config.Scratch, &r.sums, panels)
	return r
}

// Info implements [kernel.Program].
func (r *row) Info() kernel.Info { return kernel.Info{Kernels: []kernel.Name{r.name}} }

// Run implements [kernel.Program].
func (r *row) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	r.log.Note(r.name)
	r.x = kernel.Data[float32](inputs[0])
	r.team.Run(r, len(r.sums))
	r.x = nil
	copy(kernel.Data[float32](output), rawmem.Cast[float32](r.sums))
	return nil
}

// Do implements [parallel.Job].
func (r *row) Do(_, panel int) {
	weights := r.weights[panel*len(r.x)*rowWidth:][:len(r.x)*rowWidth]
	r.sums[panel] = r.bias[panel]
	r.run(&r.sums[panel][0], &r.x[0], len(r.x), &weights[0], &r.limits[0])
}
