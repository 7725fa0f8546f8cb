package kernel

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

// Step is one loop of a walk over a tensor's elements. Its stride may be negative.
type Step struct{ Count, Stride int }

// Pick returns a tensor of the elements of t that some nested loops visit, from an
// offset on. It keeps t's quantization, and serves to rearrange weights.
func Pick(t ops.AnyTensor, shape ops.Shape, offset int, loops ...Step) ops.AnyTensor {
	spec := t.Spec()
	spec.Shape = shape
	dst, src := rawmem.Aligned[byte](shape.Len()*spec.DType.Size()), rawmem.Bytes(t)
	switch spec.DType.Size() {
	case 1:
		pick(dst, src, offset, loops)
	case 4:
		pick(rawmem.Cast[uint32](dst), rawmem.Cast[uint32](src), offset, loops)
	default:
		pick(rawmem.Cast[uint64](dst), rawmem.Cast[uint64](src), offset, loops)
	}
	return rawmem.Over(spec, dst)
}

// pick returns what it leaves of dst.
func pick[T any](dst, src []T, offset int, loops []Step) []T {
	loop := loops[0]
	if len(loops) == 1 {
		for i := range dst[:loop.Count] {
			dst[i] = src[offset+i*loop.Stride]
		}
		return dst[loop.Count:]
	}
	for i := range loop.Count {
		dst = pick(dst, src, offset+i*loop.Stride, loops[1:])
	}
	return dst
}
