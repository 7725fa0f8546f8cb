package elemwise

import (
	"unsafe"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

// tile is the work of one call to a loop: rows of n outputs each, which lie end
// to end in dst. dst may be the memory of an operand that is laid out like it.
type tile struct {
	dst     []byte
	rows, n int
	src     [4]operand
	// uncached lets a loop write straight to memory, and so not read dst first. Each row then starts on a cache line.
	uncached bool
	settings
}

// settings is what the assembly of some loops needs besides the operands.
type settings struct {
	alpha, beta float32 // as in [ops.Elemwise], or for a loop that clamps, the limits
	codes       *codeConstants
}

// unescaped hides from the compiler that t goes to a function value, so that
// it can stay on the stack. No loop keeps its tile.
func unescaped(t *tile) *tile {
	address := uintptr(unsafe.Pointer(t))
	return *(**tile)(unsafe.Pointer(&address))
}

// aligned reports whether each row starts on a cache line.
func (t *tile) aligned() bool {
	first, pitch := uintptr(unsafe.Pointer(&t.dst[0])), len(t.dst)/t.rows
	return first%kernel.CacheLine == 0 && (t.rows == 1 || pitch%kernel.CacheLine == 0)
}

// operand is one input of a tile. Output (r, i) reads its element r·pitch + i·step.
type operand struct {
	data  []byte // exactly the elements that the tile reaches
	pitch int
	step  int // 1 for a vector, 0 for a scalar
}
