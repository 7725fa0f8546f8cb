//go:build !purego

package gemm8

import "github.com/opexplorer/opexplorer/internal/kernel"

// The rates are not measured: they are those of two multipliers, less a little for the narrower tile.
func init() {
	if kernel.HasDotProduct {
		bytes := &Family[uint8]{Signed: true, isa: kernel.NEON, step: 4, total: totalsNEON}
		bytes.add(6, 16, 32, bytes16NEON)
		bytes.add(6, 8, 28, bytes8NEON)
		Families[kernel.NEON] = Entry{Bytes: bytes}
		return
	}
	words := &Family[int16]{isa: kernel.NEON, step: 1}
	words.add(6, 16, 8, words16NEON)
	words.add(6, 8, 7, words8NEON)
	Families[kernel.NEON] = Entry{Words: words}
}
