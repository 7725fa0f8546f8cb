package matmul

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/ops"
)

// gather sets dst[k·pitch] to (line[k·step] − zero)·scale, for k below n.
func gather[T float, E float | int8 | uint8](dst []T, pitch int, line []E, step, n int, zero, scale T) {
	for k := range n {
		dst[k*pitch] = (T(line[k*step]) - zero) * scale
	}
}

// read is gather for a tensor of floats or codes, from element at on.
func read[T float](dst []T, pitch int, t ops.AnyTensor, at, step, n int, zero, scale T) {
	switch t := t.(type) {
	case *ops.Tensor[int8]:
		gather(dst, pitch, t.Data[at:], step, n, zero, scale)
	case *ops.Tensor[uint8]:
		gather(dst, pitch, t.Data[at:], step, n, zero, scale)
	case *ops.Tensor[T]:
		gather(dst, pitch, t.Data[at:], step, n, zero, scale)
	}
}

// stage copies the rows of a block, which begin at an element of a, as the floats that the kernels multiply.
func (p *program[T]) stage(s *scratch[T], at int) {
	zero := T(p.a.Quantization.ZeroPointOf(0))
	for i := range s.Count {
		row := s.stage[i*p.a.depth:][:p.a.depth]
		read(row, 1, p.left, at+i*p.a.across, p.a.step, len(row), zero, 1)
		if p.Dynamic != ops.DynamicNone {
			p.quantizer.RoundRow(rawmem.Cast[float32](row), &s.row)
		}
	}
}

// pack fills a panel with so many rows of b, which begin at element at.
func (p *program[T]) pack(dst []T, panel gemm.Panel[T, T], at, depth int) {
	dst, at = dst[:panel.RunSize(depth)], at+panel.First*p.b.across
	if panel.Columns < panel.Width || depth%panel.Step != 0 {
		clear(dst)
	}
	if p.b.DType.IsFloat() && p.b.across == 1 && panel.Step == 1 {
		b := kernel.Data[T](p.right)[at:]
		for k := range depth {
			copy(dst[k*panel.Width:][:panel.Columns], b[k*p.b.step:])
		}
		return
	}
	for lane := range panel.Columns {
		zero, scale := T(p.b.Quantization.ZeroPointOf(panel.First+lane)), T(1)
		if p.Dynamic != ops.DynamicNone {
			scale = T(p.b.Quantization.ScaleOf(panel.First + lane))
		}
		// Each Step-th weight of a column lies as far from the last.
		for k := range min(panel.Step, depth) {
			from, count := at+lane*p.b.across+k*p.b.step, (depth-k+panel.Step-1)/panel.Step
			column := dst[panel.Place(k, lane):]
			read(column, panel.Step*panel.Width, p.right, from, panel.Step*p.b.step, count, zero, scale)
		}
	}
}
