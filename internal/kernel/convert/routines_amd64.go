//go:build amd64 && !purego

package convert

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	declare(kernel.AVX2, routines{
		quantizeEven: quantizeEvenAVX2, quantizeAway: quantizeAwayAVX2, dequantize: dequantizeAVX2,
		lookup: lookupAVX2, lookupStep: 32, arrange: rowDifferences,
	})
	declare(kernel.AVX512, routines{
		quantizeEven: quantizeEvenAVX512, quantizeAway: quantizeAwayAVX512, dequantize: dequantizeAVX512,
		lookup: lookupAVX512, lookupStep: 1, arrange: pairedHalves,
	})
}

// rowDifferences cuts each half of a table into 8 rows of 16, and XORs each row with the one before.
func rowDifferences(codes *[256]byte, i int) byte {
	if i%128 < 16 {
		return codes[i]
	}
	return codes[i] ^ codes[i-16]
}

// pairedHalves interleaves the halves: entries 0, 128, 1, 129 and so on.
func pairedHalves(codes *[256]byte, i int) byte { return codes[i/2+i%2*128] }
