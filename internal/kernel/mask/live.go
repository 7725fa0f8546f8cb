package mask

import (
	"bytes"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

// Count returns how many cells of a mask are live, which is to say nonzero.
func Count(m ops.AnyTensor) int {
	if cells := rawmem.Bytes(m); len(cells) == m.Spec().Shape.Len() {
		return len(cells) - bytes.Count(cells, []byte{0})
	}
	return Read(nil, m)
}

// Read returns the same count, and notes in live, unless nil, which cells they are.
func Read(live []bool, m ops.AnyTensor) int {
	switch m := m.(type) {
	case *ops.Tensor[float32]:
		return read(live, m.Data)
	case *ops.Tensor[float64]:
		return read(live, m.Data)
	case *ops.Tensor[int16]:
		return read(live, m.Data)
	case *ops.Tensor[int32]:
		return read(live, m.Data)
	case *ops.Tensor[int64]:
		return read(live, m.Data)
	}
	return read(live, rawmem.Bytes(m))
}

func read[T comparable](live []bool, cells []T) (count int) {
	var zero T
	for i, cell := range cells {
		if live != nil {
			live[i] = cell != zero
		}
		if cell != zero {
			count++
		}
	}
	return count
}
