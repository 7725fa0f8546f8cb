package rows

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	wideRow    = 64  // elements keep four of the widest vectors busy
	pieceWidth = 512 // elements of a row are worth a task
	chunkRows  = 32  // at least are folded for each partial result that is stored
)

// Fold turns an array [Outer, Length, Inner] into [Outer, Inner].
type Fold struct {
	Kind                 Kind // one that folds along
	DType                ops.DType
	Outer, Length, Inner int
	Divisor              float64
	Flip                 uint32
	Center               *[]byte // for squares, of each result; it may be reserved scratch
}

// Join returns how many of some narrow rows to take for one, which divides their number.
func Join(rows, width int) int {
	for count := (wideRow + width - 1) / width; count <= rows && (count-1)*width < 4*wideRow; count++ {
		if rows%count == 0 {
			return count
		}
	}
	return 1
}

// resultSize returns the bytes of a result.
func (f Fold) resultSize() int {
	switch f.Kind {
	case ArgMaxAlong, ArgMaxBytesAlong:
		return 8
	case SumBytesAlong, MaxBytesAlong:
		return 4
	}
	return f.DType.Size()
}

func (f Fold) bytes() int { return f.Outer * f.Length * f.Inner * f.DType.Size() }

// begin returns a block whose results start with a given one.
func (f *Fold) begin(result int) Block {
	b := Block{Divisor: f.Divisor, Flip: f.Flip}
	if f.Center != nil {
		b.Center = (*f.Center)[result*f.DType.Size():]
	}
	return b
}

// Fold plans a fold. The order of its sums does not depend on the threads.
//
// A tall array has too few columns for the registers and the threads. So some rows are joined into
// one, each chunk of those is folded apart, and a second fold takes the partial results:
//
//	chunk 0  | r0 r1 | r2 r3 | r4  r5  |  →  | r0+r2+r4   r1+r3+r5  |  ↘
//	chunk 1  | r6 r7 | r8 r9 | r10 r11 |  →  | r6+r8+r10  r7+r9+r11 |  →  the result
func (p *Program) Fold(f Fold) Pass {
	if f.Inner == 1 {
		return p.along(f)
	}
	first, joined := f, 1
	if f.Center == nil && f.Length >= 8*chunkRows {
		joined = Join(f.Length, f.Inner)
	}
	first.Length, first.Inner, first.Divisor = f.Length/joined, f.Inner*joined, 1
	chunks := CutInto(first.Length, max(chunkRows, 2*TaskBytes/(first.Inner*f.DType.Size())))
	if chunks.Parts*joined == 1 || f.Kind == ArgMaxAlong || f.Kind == ArgMaxBytesAlong {
		return p.down(f, Cut{f.Length, 1})
	}
	second := f
	second.Length, second.Center = chunks.Parts*joined, nil
	switch f.Kind {
	case SquaresAlong:
		second.Kind = SumAlong
	case SumBytesAlong, MaxBytesAlong:
		second.DType, second.Flip = ops.Int32, 0
	}
	var partial []byte
	kernel.Reserve(p.Scratch, &partial, second.bytes())
	foldChunks, foldPartial := p.down(first, chunks), p.down(second, Cut{second.Length, 1})
	return func(dst, src []byte) {
		foldChunks(partial, src)
		foldPartial(dst, partial)
	}
}

func (p *Program) along(f Fold) Pass {
	pitch, routine := f.Length*f.DType.Size(), p.Routine(f.Kind, f.DType, f.Length)
	blocks := CutInto(f.Outer, TaskBytes/pitch)
	return p.Spread(Work{Tasks: blocks.Parts, Bytes: f.bytes(), Do: func(w *Worker, task int, dst, src []byte) {
		row, rows := blocks.Part(task)
		w.Block = f.begin(row)
		w.Dst, w.Src = dst[row*f.resultSize():][:rows*f.resultSize()], src[row*pitch:][:rows*pitch]
		w.Rows, w.N, w.SrcPitch = rows, f.Length, pitch
		routine.Run(&w.Block)
	}})
}

// down leaves [Outer, chunks, Inner].
func (p *Program) down(f Fold, chunks Cut) Pass {
	size, pieces := f.DType.Size(), CutInto(f.Inner, pieceWidth)
	pitch, routine := f.Inner*size, p.Routine(f.Kind+SumDown, f.DType, pieces.Shortest())
	tasks := f.Outer * chunks.Parts * pieces.Parts
	return p.Spread(Work{Tasks: tasks, Bytes: f.bytes(), Do: func(w *Worker, task int, dst, src []byte) {
		result := task / pieces.Parts
		outer := result / chunks.Parts
		row, rows := chunks.Part(result % chunks.Parts)
		column, n := pieces.Part(task % pieces.Parts)
		w.Block = f.begin(outer*f.Inner + column)
		w.Dst = dst[(result*f.Inner+column)*f.resultSize():][:n*f.resultSize()]
		w.Src = src[(outer*f.Length+row)*pitch+column*size:][:(rows-1)*pitch+n*size]
		w.Rows, w.N, w.SrcPitch = rows, n, pitch
		routine.Run(&w.Block)
	}})
}
