package limit

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/opexplorer/opexplorer/ops"
)

// smallBytes is too little memory to be worth a check.
const smallBytes = 16 << 20

// capacity is the most bytes that the heap can take.
var capacity = sync.OnceValue(systemCapacity)

// Bytes returns the memory of a tensor's elements.
func Bytes(spec ops.Spec) float64 { return float64(spec.Shape.Len()) * float64(spec.DType.Size()) }

// CheckMemory refuses to take more bytes than the process has left, since Go
// cannot recover from a failed allocation. Its error lacks a subject.
func CheckMemory(bytes float64) error {
	if bytes < smallBytes || bytes <= freeBytes() {
		return nil
	}
	runtime.GC()
	if free := freeBytes(); bytes > free {
		return fmt.Errorf("needs %.1f GB of memory, and this process has %.1f GB left", bytes/1e9, free/1e9)
	}
	return nil
}

// CheckMadeUp refuses to fill a tensor that would leave no room for a result of
// its size, since the refusal would otherwise come only after a long wait.
func CheckMadeUp(spec ops.Spec) error {
	if err := CheckMemory(2 * Bytes(spec)); err != nil {
		return fmt.Errorf("%v, with a result of its size, %w", spec, err)
	}
	return nil
}

func freeBytes() float64 {
	used := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(used)
	return max(float64(capacity())-float64(used[0].Value.Uint64()), 0)
}

// CollectInTime has Go collect garbage before memory runs out, and not only
// once the heap has doubled. A lower GOMEMLIMIT stays.
func CollectInTime() {
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), capacity()))
}
