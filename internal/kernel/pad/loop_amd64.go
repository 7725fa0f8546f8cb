//go:build amd64 && !purego

package pad

import (
	"unsafe"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

// The assembly steps through the moves 32 bytes at a time.
var _ [32]byte = [unsafe.Sizeof(move{})]byte{}

func init() {
	loops[kernel.AVX2] = loop{kernel.Declare(kernel.AVX2, "pad/strip"), func(s *strip) { stripAVX2(s, &s.moves[0]) }}
}
