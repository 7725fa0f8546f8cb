package pool

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

type number interface {
	float32 | float64 | int8 | uint8 | int16 | int32 | int64
}

// shortRun is the least n that repays a loop along it.
const shortRun = 4

var (
	maxName = kernel.Declare(kernel.Generic, "pool/fold-max")
	sumName = kernel.Declare(kernel.Generic, "pool/fold-sum")
)

// portable returns the Go twin of fold.
func portable(dtype ops.DType, average bool) *loop[box] {
	fold := [...]func(*box, bool){
		ops.Float32: foldGo[float32, float32], ops.Float64: foldGo[float64, float64],
		ops.Int8: foldGo[int8, int32], ops.Uint8: foldGo[uint8, int32],
		ops.Int16: foldGo[int16, int32], ops.Int32: foldGo[int32, int32], ops.Int64: foldGo[int64, int64],
	}[dtype]
	name := maxName
	if average {
		name = sumName
	}
	return &loop[box]{name, func(b *box) { fold(b, average) }}
}

// foldGo compares elements as Wide, because on x86 a maximum of bytes is a branch, which is mispredicted.
func foldGo[T, Wide number](b *box, average bool) {
	dst, src, size := rawmem.Cast[T](b.dst), rawmem.Cast[T](b.src), rawmem.SizeOf[T]()
	for row := range b.rows.count {
		y, x := dst[row*b.rows.dst/size:], src[row*b.rows.src/size:]
		if b.n < shortRun {
			for i := range b.n {
				foldLane[T, Wide](b, y[i:], x[i:], average)
			}
			continue
		}
		for pixel := range b.pixels.count {
			foldRun[T, Wide](b, y[pixel*b.pixels.dst/size:][:b.n], x[pixel*b.pixels.src/size:], average)
		}
	}
}

// foldLane computes the first element of each pixel of a row.
func foldLane[T, Wide number](b *box, y, x []T, average bool) {
	size := rawmem.SizeOf[T]()
	step, rowStep := max(b.taps.step/size, 1), b.tapRows.step/size
	extent := (b.taps.count-1)*step + 1
	for pixel := range b.pixels.count {
		first := pixel * b.pixels.src / size
		v, skip := Wide(x[first]), step
		for tapRow := range b.tapRows.count {
			line := x[first+tapRow*rowStep:][:extent]
			for i := skip; i < len(line); i += step {
				if average {
					v += Wide(line[i])
				} else {
					v = max(v, Wide(line[i]))
				}
			}
			skip = 0
		}
		if average {
			v /= Wide(b.divisor)
		}
		y[pixel*b.pixels.dst/size] = T(v)
	}
}

// foldRun computes one pixel, a tap at a time.
func foldRun[T, Wide number](b *box, y, x []T, average bool) {
	copy(y, x)
	skip := 1
	for tapRow := range b.tapRows.count {
		for tap := skip; tap < b.taps.count; tap++ {
			combine[T, Wide](y, x[(tapRow*b.tapRows.step+tap*b.taps.step)/rawmem.SizeOf[T]():], average)
		}
		skip = 0
	}
	if average && b.divisor != 1 {
		divisor := T(b.divisor)
		for i := range y {
			y[i] /= divisor
		}
	}
}

// combine folds x into y. Inlined, its loops would keep their variables on the stack.
//
//go:noinline
func combine[T, Wide number](y, x []T, average bool) {
	x = x[:len(y)]
	if average {
		for i := range y {
			y[i] += x[i]
		}
		return
	}
	for i := range y {
		y[i] = T(max(Wide(y[i]), Wide(x[i])))
	}
}
