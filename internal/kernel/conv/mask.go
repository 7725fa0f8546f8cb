package conv

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

// readMask sets live[i] to 1 if cell first+i of the mask is not zero, and else to 0.
func readMask(live []uint8, mask ops.AnyTensor, first int) {
	switch mask := mask.(type) {
	case *ops.Tensor[uint8], *ops.Tensor[int8], *ops.Tensor[bool]:
		for i, cell := range rawmem.Bytes(mask)[first:][:len(live)] {
			live[i] = min(cell, 1)
		}
	default:
		for i := range live {
			live[i] = 0
			if mask.Float(first+i) != 0 {
				live[i] = 1
			}
		}
	}
}
