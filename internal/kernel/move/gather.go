package move

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

var gatherName = kernel.Declare(kernel.Generic, "move/gather")

// gather sees its input as tables of length rows, and its output as tables of a row for each index.
type gather[I int32 | int64] struct {
	input        ops.Shape
	axis, length int
	row          int // bytes
	pick         func(dst, table []byte, indices []I)
	log          *kernel.Log
	team         *parallel.Team

	// During a Run.
	dst, src []byte
	indices  []I
}

// Gather prepares a checked operator.
func Gather(op *ops.Gather, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	if inputs[1].DType == ops.Int32 {
		return newGather[int32](op, inputs[0], output, config)
	}
	return newGather[int64](op, inputs[0], output, config)
}

func newGather[I int32 | int64](op *ops.Gather, x, output ops.Spec, config kernel.Config) kernel.Program {
	axis := dims.Resolve(op.Axis, len(x.Shape))
	g := &gather[I]{input: x.Shape, axis: axis, length: x.Shape[axis], row: stridesOf(x)[axis], log: config.Log}
	g.team = parallel.NewTeam(min(config.Threads, bytesOf(output)/taskBytes))
	g.pick = map[int]func(_, _ []byte, _ []I){
		1: pick[[1]byte, I], 2: pick[[2]byte, I], 4: pick[[4]byte, I], 8: pick[[8]byte, I], 16: pick[[16]byte, I],
	}[g.row]
	if g.pick == nil {
		g.pick = g.pickRows
	}
	return g
}

func (g *gather[I]) Info() kernel.Info { return kernel.Info{Kernels: []kernel.Name{gatherName}} }

func (g *gather[I]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	g.log.Note(gatherName)
	indices := kernel.Data[I](inputs[1])
	for _, index := range indices {
		if int64(index) < -int64(g.length) || int64(index) >= int64(g.length) {
			return &ops.ParamError{Op: "gather", Field: "indices", Reason: fmt.Sprintf(
				"holds %d; each must be from %d to %d, for axis %d of the input %v",
				index, -g.length, g.length-1, g.axis, g.input)}
		}
	}
	g.dst, g.src, g.indices = rawmem.Bytes(output), rawmem.Bytes(inputs[0]), indices
	g.team.Run(g, intmath.CeilDiv(len(g.dst), taskBytes))
	g.dst, g.src, g.indices = nil, nil, nil
	return nil
}

// Do implements [parallel.Job]. A task may begin and end within a row.
func (g *gather[I]) Do(_, task int) {
	for at, end := task*taskBytes, min((task+1)*taskBytes, len(g.dst)); at < end; {
		row, skipped := at/g.row, at%g.row
		table, indices := g.src[row/len(g.indices)*g.length*g.row:][:g.length*g.row], g.indices[row%len(g.indices):]
		whole := min(len(indices), (end-at)/g.row)
		if skipped > 0 || whole == 0 {
			at += copy(g.dst[at:end], table[position(int64(indices[0]), g.length)*g.row:][skipped:g.row])
			continue
		}
		g.pick(g.dst[at:][:whole*g.row], table, indices[:whole])
		at += whole * g.row
	}
}

// position adds the length to a negative index, without a branch.
func position(index int64, length int) int { return int(index) + length&int(index>>63) }

// pick copies rows of a size that needs no call.
func pick[Row any, I int32 | int64](dst, table []byte, indices []I) {
	picked, rows := rawmem.Cast[Row](dst)[:len(indices)], rawmem.Cast[Row](table)
	for i, index := range indices {
		picked[i] = rows[position(int64(index), len(rows))]
	}
}

func (g *gather[I]) pickRows(dst, table []byte, indices []I) {
	for i, index := range indices {
		copy(dst[i*g.row:][:g.row], table[position(int64(index), g.length)*g.row:])
	}
}
