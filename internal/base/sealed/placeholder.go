package sealed

import "unsafe"

// nowhere is where every placeholder points.
var nowhere int64

// Placeholder returns data that stands for any number of elements, and has none. A tensor with such
// data passes every check, so that an operator can be sized before its weights are read. It must never be run.
func Placeholder[T any]() []T { return unsafe.Slice((*T)(unsafe.Pointer(&nowhere)), 1)[:0] }

// IsPlaceholder reports whether data came from Placeholder.
func IsPlaceholder[T any](data []T) bool {
	return unsafe.Pointer(unsafe.SliceData(data)) == unsafe.Pointer(&nowhere)
}
