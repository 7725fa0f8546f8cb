//go:build !purego

package gemm8

import (
	"github.com/klauspost/cpuid/v2"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

// The narrower a tile, the more it loads for each multiply-add.
func init() {
	words := &Family[int16]{isa: kernel.AVX2, step: 2}
	words.add(6, 16, 24, words16AVX2)
	words.add(8, 8, 21, words8AVX2)
	// Zen has four vector pipes. Intel's three are full either way, and pairs load more.
	if cpuid.CPU.VendorID == cpuid.AMD {
		pairs := micro[int16]{
			name: kernel.Declare(kernel.AVX2, "gemm/pairs-16"),
			rows: 4, width: 16, cycles: 1.0 / 26, run: pairs16AVX2, pairs: true,
		}
		narrow := words.kernels[1]
		words.paired = &Family[int16]{step: 2, kernels: []micro[int16]{pairs, narrow}, total: pairedTotalsAVX2}
	}
	Families[kernel.AVX2] = Entry{Words: words}

	if kernel.HasVNNI {
		bytes := &Family[uint8]{isa: kernel.AVX512, step: 4, lanes: 16, total: totalsAVX512}
		bytes.add(6, 64, 124, bytes64AVX512)
		bytes.add(8, 48, 121, bytes48AVX512) // It packs three vectors for the price of four.
		bytes.add(8, 32, 118, bytes32AVX512)
		bytes.add(8, 16, 90, bytes16AVX512)
		bytes.flipping = kernel.Declare(kernel.AVX512, "gemm/bytes-flipping")
		Families[kernel.AVX512] = Entry{Bytes: bytes}
		return
	}
	words = &Family[int16]{isa: kernel.AVX512, step: 2, lanes: 16}
	words.add(6, 64, 31, words64AVX512)
	words.add(8, 48, 31, words48AVX512)
	words.add(8, 32, 30, words32AVX512)
	words.add(8, 16, 28, words16AVX512)
	Families[kernel.AVX512] = Entry{Words: words}
}
