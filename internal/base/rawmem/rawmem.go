// Package rawmem views tensors and slices as plain memory.
package rawmem

import (
	"unsafe"

	"github.com/opexplorer/opexplorer/internal/base/sealed"
	"github.com/opexplorer/opexplorer/ops"
)

// Bytes returns the memory of a tensor's elements.
func Bytes(t ops.AnyTensor) []byte {
	switch t := t.(type) {
	case *ops.Tensor[float32]:
		return Cast[byte](t.Data)
	case *ops.Tensor[float64]:
		return Cast[byte](t.Data)
	case *ops.Tensor[int8]:
		return Cast[byte](t.Data)
	case *ops.Tensor[uint8]:
		return t.Data
	case *ops.Tensor[int16]:
		return Cast[byte](t.Data)
	case *ops.Tensor[int32]:
		return Cast[byte](t.Data)
	case *ops.Tensor[int64]:
		return Cast[byte](t.Data)
	}
	return Cast[byte](t.(*ops.Tensor[bool]).Data)
}

// Cast returns the memory of s as elements of another type, for which s must
// be aligned. Neither type may hold pointers.
func Cast[To, From any](s []From) []To {
	var to To
	var from From
	n := uintptr(len(s)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// SizeOf returns the bytes of a T.
func SizeOf[T any]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

// Is8Bit reports whether a type is int8 or uint8, the two in which codes are stored.
func Is8Bit(dtype ops.DType) bool { return dtype == ops.Int8 || dtype == ops.Uint8 }

// Aligned returns n zeros that start on a cache line.
func Aligned[T any](n int) []T {
	const line, largeBytes = 64, 256 << 10
	size := SizeOf[T]()
	s := make([]T, n+line/size)
	if n*size >= largeBytes {
		preferHugePages(Cast[byte](s))
	}
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(s)))%line) / size
	return s[skip : skip+n : skip+n]
}

// Over returns a tensor whose elements are the given memory, which must be
// aligned for its type.
func Over(spec ops.Spec, memory []byte) ops.AnyTensor {
	t := Placeholder(spec)
	Point(t, memory)
	return t
}

// Point makes some memory, or nil, the elements of a tensor.
func Point(t ops.AnyTensor, memory []byte) {
	switch t := t.(type) {
	case *ops.Tensor[float32]:
		t.Data = Cast[float32](memory)
	case *ops.Tensor[float64]:
		t.Data = Cast[float64](memory)
	case *ops.Tensor[int8]:
		t.Data = Cast[int8](memory)
	case *ops.Tensor[uint8]:
		t.Data = memory
	case *ops.Tensor[int16]:
		t.Data = Cast[int16](memory)
	case *ops.Tensor[int32]:
		t.Data = Cast[int32](memory)
	case *ops.Tensor[int64]:
		t.Data = Cast[int64](memory)
	case *ops.Tensor[bool]:
		t.Data = Cast[bool](memory)
	}
}

// Overlap reports whether two pieces of memory, neither empty, share a byte.
func Overlap(a, b []byte) bool {
	startA, startB := uintptr(unsafe.Pointer(&a[0])), uintptr(unsafe.Pointer(&b[0]))
	return startA < startB+uintptr(len(b)) && startB < startA+uintptr(len(a))
}

// Placeholder returns a tensor without elements, by which an operator can be sized but not run.
func Placeholder(spec ops.Spec) ops.AnyTensor {
	return [...]func(ops.Spec) ops.AnyTensor{
		ops.Float32: placeholder[float32], ops.Float64: placeholder[float64], ops.Int8: placeholder[int8],
		ops.Uint8: placeholder[uint8], ops.Int16: placeholder[int16], ops.Int32: placeholder[int32],
		ops.Int64: placeholder[int64], ops.Bool: placeholder[bool],
	}[spec.DType](spec)
}

func placeholder[T ops.Element](spec ops.Spec) ops.AnyTensor {
	return &ops.Tensor[T]{Shape: spec.Shape, Data: sealed.Placeholder[T](), Quantization: spec.Quantization}
}

// LaidOut returns the memory of n values, which starts on a cache line. T may hold no pointers.
func LaidOut[T any](n int, value func(i int) T) []byte {
	memory := Aligned[byte](n * SizeOf[T]())
	for i := range n {
		Cast[T](memory)[i] = value(i)
	}
	return memory
}
