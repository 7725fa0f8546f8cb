package pairing

import (
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/ops"
)

// store keeps the tensors that were made last, up to storeBytes. Any other is made again.
type store struct {
	held  []*slot
	bytes float64
}

const storeBytes = 192 << 20

// slot is a tensor that can be made again, or that is known to be nil.
type slot struct {
	make   func() ops.AnyTensor
	data   ops.AnyTensor
	failed bool
}

func (s *store) get(slot *slot) ops.AnyTensor {
	if slot == nil || slot.failed {
		return nil
	}
	if slot.data != nil {
		return slot.data
	}
	t := slot.make()
	if t == nil {
		slot.failed = true
		return nil
	}
	const fewest = 16 // so that a block's input outlasts its branch, however large they are
	for s.bytes > storeBytes && len(s.held) > fewest {
		s.bytes -= limit.Bytes(s.held[0].data.Spec())
		s.held[0].data, s.held = nil, s.held[1:]
	}
	slot.data, s.held = t, append(s.held, slot)
	s.bytes += limit.Bytes(t.Spec())
	return t
}
