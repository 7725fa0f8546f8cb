package rawmem

import (
	"runtime"

	"github.com/opexplorer/opexplorer/ops"
)

// IsLarge reports whether a tensor of this shape outweighs the rest of the program.
func IsLarge(shape ops.Shape) bool { return shape.Len() >= 1<<22 }

// MakeRoom is called before one of a series of tensors is made. If they are
// large, it frees the earlier ones, so that each takes the place of the last.
func MakeRoom(shape ops.Shape) {
	if IsLarge(shape) {
		runtime.GC()
	}
}
