package kernel

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
)

// CacheLine is in bytes.
const CacheLine = 64

// gapLines follow a large slice, lest prefetching past its end take lines from another thread.
const gapLines = 32

// Arena lays out the scratch memory of a plan in one allocation. Programs
// reserve slices while they are prepared, and Allocate then sets them all.
//
//	| reserved before | first program of a Share  |    | reserved after |
//	                  | second program of that Share   |
//
// Another program may use the same bytes, so a Run finds nothing in them: no
// zeros, and nothing from the Run before.
type Arena struct {
	size    int
	setters []func(memory []byte)
}

// Reserve arranges for *slice to get n elements that start on a cache line. T
// may hold no pointers.
func Reserve[T any](a *Arena, slice *[]T, n int) {
	start, bytes := a.size, n*rawmem.SizeOf[T]()
	a.size += intmath.RoundUp(bytes, CacheLine) + min(bytes/CacheLine/8, gapLines)*CacheLine
	a.setters = append(a.setters, func(memory []byte) { *slice = rawmem.Cast[T](memory[start:][:bytes]) })
}

// Share calls functions that prepare programs which never run at the same
// time, and gives them the same memory.
func (a *Arena) Share(preparations ...func()) {
	start, end := a.size, a.size
	for _, prepare := range preparations {
		a.size = start
		prepare()
		end = max(end, a.size)
	}
	a.size = end
}

// Size returns the bytes reserved so far.
func (a *Arena) Size() int { return a.size }

// Allocate makes the memory, sets every reserved slice and returns the whole.
func (a *Arena) Allocate() []byte {
	memory := rawmem.Aligned[byte](a.size)
	for _, set := range a.setters {
		set(memory)
	}
	return memory
}
