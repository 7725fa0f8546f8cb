package rows

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
)

// Float is the types of the routines that do not work on bytes.
type Float interface{ float32 | float64 }

// twin returns the Go form of a routine.
func twin[T Float, Byte uint8 | int32](kind Kind) func(*Block) {
	switch kind {
	case SumAlong, SumDown:
		return folding(kind, sumOf[T])
	case SquaresAlong, SquaresDown:
		return folding(kind, squaresOf[T])
	case MaxAlong, MaxDown:
		return folding(kind, maxOf[T])
	case ArgMaxAlong, ArgMaxDown:
		return folding(kind, argMaxOf[T])
	case SumBytesAlong, SumBytesDown:
		return folding(kind, sumOfBytes[Byte])
	case MaxBytesAlong, MaxBytesDown:
		return folding(kind, maxOfBytes[Byte])
	case ArgMaxBytesAlong, ArgMaxBytesDown:
		return folding(kind, argMaxOfBytes)
	}
	return map[Kind]func(*Block){
		AffineAlong: affineAlong[T], AffineDown: affineDown[T], Standardize: standardize[T],
		Response: response[T], UsualResponse: response[T], Blend: blend[T], BlendTwo: blendTwo[T], Gather: gather[T],
		BilinearInt8: bilinearInt8, BilinearUint8: bilinearUint8,
	}[kind]
}

// folding makes a routine from the function for one result, whose elements are step apart in x.
func folding[T, Result any](kind Kind, fold func(b *Block, result int, x []T, step int) Result) func(*Block) {
	return func(b *Block) {
		x, y, pitch := rawmem.Cast[T](b.Src), rawmem.Cast[Result](b.Dst), b.SrcPitch/rawmem.SizeOf[T]()
		results, next, length, step := b.Rows, pitch, b.N, 1
		if kind%2 == SumDown {
			results, next, length, step = b.N, 1, b.Rows, pitch
		}
		for i := range results {
			y[i] = fold(b, i, x[i*next:][:(length-1)*step+1], step)
		}
	}
}

func sumOf[T Float](b *Block, _ int, x []T, step int) T {
	sum := 0.0
	for i := 0; i < len(x); i += step {
		sum += float64(x[i])
	}
	return T(sum / b.Divisor)
}

func squaresOf[T Float](b *Block, result int, x []T, step int) T {
	sum, center := 0.0, float64(rawmem.Cast[T](b.Center)[result])
	for i := 0; i < len(x); i += step {
		sum += (float64(x[i]) - center) * (float64(x[i]) - center)
	}
	return T(sum / b.Divisor)
}

func signOf[T Float](b *Block) T {
	if b.Flip != 0 {
		return -1
	}
	return 1
}

func maxOf[T Float](b *Block, _ int, x []T, step int) T {
	sign, best := signOf[T](b), T(math.Inf(-1))
	for i := 0; i < len(x); i += step {
		best = max(best, sign*x[i])
	}
	return sign * best
}

func argMaxOf[T Float](b *Block, _ int, x []T, step int) int64 {
	sign, best := signOf[T](b), 0
	for i := 0; i < len(x); i += step {
		if math.IsNaN(float64(x[i])) {
			return int64(i / step)
		}
		if sign*x[i] > sign*x[best] {
			best = i
		}
	}
	return int64(best / step)
}

func sumOfBytes[Byte uint8 | int32](b *Block, _ int, x []Byte, step int) (sum int32) {
	for i := 0; i < len(x); i += step {
		sum += int32(x[i] ^ Byte(b.Flip))
	}
	return sum
}

func maxOfBytes[Byte uint8 | int32](b *Block, _ int, x []Byte, step int) (best int32) {
	for i := 0; i < len(x); i += step {
		best = max(best, int32(x[i]^Byte(b.Flip)))
	}
	return best
}

// argMaxOfBytes has no branch to mispredict: it takes the greatest of the bytes, each above its negated offset.
func argMaxOfBytes(b *Block, _ int, x []byte, step int) int64 {
	const offsetBits = 48
	var best int64
	for i := 0; i < len(x); i += step {
		best = max(best, (int64(x[i]^byte(b.Flip))+1)<<offsetBits-int64(i))
	}
	return -best & (1<<offsetBits - 1) / int64(step)
}

func rowOf[T any](b *Block, memory []byte, offset int) []T {
	return rawmem.Cast[T](memory[offset:])[:b.N]
}

func affineAlong[T Float](b *Block) {
	for r := range b.Rows {
		center, scale, bias := rawmem.Cast[T](b.Center)[r], rawmem.Cast[T](b.Scale)[r], rawmem.Cast[T](b.Bias)[r]
		y := rowOf[T](b, b.Dst, r*b.DstPitch)
		for i, x := range rowOf[T](b, b.Src, r*b.SrcPitch) {
			y[i] = (x-center)*scale + bias
		}
	}
}

func affineDown[T Float](b *Block) {
	center, scale, bias := rowOf[T](b, b.Center, 0), rowOf[T](b, b.Scale, 0), rowOf[T](b, b.Bias, 0)
	for r := range b.Rows {
		y := rowOf[T](b, b.Dst, r*b.DstPitch)
		for i, x := range rowOf[T](b, b.Src, r*b.SrcPitch) {
			y[i] = (x-center[i])*scale[i] + bias[i]
		}
	}
}

func standardize[T Float](b *Block) {
	scale, bias := rowOf[T](b, b.Scale, 0), rowOf[T](b, b.Bias, 0)
	for r := range b.Rows {
		center, gain := rawmem.Cast[T](b.Center)[r], rawmem.Cast[T](b.Gain)[r]
		y := rowOf[T](b, b.Dst, r*b.DstPitch)
		for i, x := range rowOf[T](b, b.Src, r*b.SrcPitch) {
			y[i] = (x-center)*gain*scale[i] + bias[i]
		}
	}
}

func response[T Float](b *Block) {
	epsilon, alpha, beta, step := b.Constants[0], b.Constants[1], b.Constants[2], b.Step/rawmem.SizeOf[T]()
	for r := range b.Rows {
		y, neighbours := rowOf[T](b, b.Dst, r*b.DstPitch), rawmem.Cast[T](b.Src[r*b.SrcPitch:])
		for i, x := range rowOf[T](b, b.Center, r*b.SrcPitch) {
			sum := 0.0
			for tap := range b.Taps {
				v := float64(neighbours[i+tap*step])
				sum += v * v
			}
			base := epsilon + alpha*sum
			if root := math.Sqrt(base); beta == 0.75 {
				y[i] = T(float64(x) / (root * math.Sqrt(root)))
			} else {
				y[i] = T(float64(x) / math.Pow(base, beta))
			}
		}
	}
}

func blend[T Float](b *Block) {
	for r := range b.Rows {
		y, weights := rowOf[T](b, b.Dst, r*b.DstPitch), rawmem.Cast[T](b.Weights)[r*b.Taps:]
		clear(y)
		for tap, offset := range b.Offsets[r*b.Taps:][:b.Taps] {
			for i, x := range rowOf[T](b, b.Src, offset) {
				y[i] += weights[tap] * x
			}
		}
	}
}

func blendTwo[T Float](b *Block) {
	for r, w := range rawmem.Cast[[2]T](b.Weights)[:b.Rows] {
		first, second := rowOf[T](b, b.Src, b.Offsets[2*r]), rowOf[T](b, b.Src, b.Offsets[2*r+1])
		y := rowOf[T](b, b.Dst, r*b.DstPitch)
		for i := range y {
			y[i] = w[0]*first[i] + w[1]*second[i]
		}
	}
}

func gather[T Float](b *Block) {
	for r := range b.Rows {
		y, x := rowOf[T](b, b.Dst, r*b.DstPitch), rawmem.Cast[T](b.Src[r*b.SrcPitch:])
		clear(y)
		for tap := range b.Taps {
			weights := rawmem.Cast[T](b.Weights)[tap*b.N:][:b.N]
			for i, index := range b.Indexes[tap*b.N:][:b.N] {
				y[i] += weights[i] * x[index]
			}
		}
	}
}

// corners returns the upper left, lower left, upper right and lower right taps of a row.
func corners[T any](b *Block, r int) (ul, ll, ur, lr []T) {
	left, right := b.Offsets[2*r], b.Offsets[2*r+1]
	return rowOf[T](b, b.Src, left), rowOf[T](b, b.Src, left+b.Step),
		rowOf[T](b, b.Src, right), rowOf[T](b, b.Src, right+b.Step)
}

func bilinearInt8(b *Block) {
	upper, lower := int32(b.Constants[0]), int32(b.Constants[1])
	for r, w := range rawmem.Cast[[2]int32](b.Weights)[:b.Rows] {
		ul, ll, ur, lr := corners[int8](b, r)
		y := rowOf[int8](b, b.Dst, r*b.DstPitch)
		for i := range y {
			sum := (int32(ul[i])*upper+int32(ll[i])*lower)*w[0] + (int32(ur[i])*upper+int32(lr[i])*lower)*w[1]
			y[i] = int8((sum + 1<<19 + sum>>31) >> 20) // ties away from zero
		}
	}
}

// bilinearUint8 rounds as TFLite does where multiplications are fused with additions.
func bilinearUint8(b *Block) {
	upper, lower := float32(b.Constants[0]), float32(b.Constants[1])
	add := func(sum float32, code uint8, down, across float32) float32 {
		return float32(float64(sum) + float64(float32(code)*down)*float64(across))
	}
	for r, w := range rawmem.Cast[[2]float32](b.Weights)[:b.Rows] {
		ul, ll, ur, lr := corners[uint8](b, r)
		y := rowOf[uint8](b, b.Dst, r*b.DstPitch)
		for i := range y {
			left := add(add(0, ll[i], lower, w[0]), ul[i], upper, w[0])
			y[i] = uint8(add(add(left, ur[i], upper, w[1]), lr[i], lower, w[1]) + 0.5)
		}
	}
}
