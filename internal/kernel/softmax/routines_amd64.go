//go:build amd64 && !purego

package softmax

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	declare(kernel.AVX2, alongAVX2, acrossAVX2)
	declare(kernel.AVX512, alongAVX512, acrossAVX512)
}
