package dump

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

// Element is a little-endian type in a file.
type Element struct {
	DType ops.DType // holds it in memory
	Width int       // bytes in the file; an integer narrower than DType is unsigned
	// Stored names a float of 16 bits.
	Stored string
}

// The floats of 16 bits.
var (
	Float16  = Element{ops.Float32, 2, "float16"}
	BFloat16 = Element{ops.Float32, 2, "bfloat16"}
)

// ElementOf returns the element that a type has in memory.
func ElementOf(dtype ops.DType) Element { return Element{DType: dtype, Width: dtype.Size()} }

// String returns the name of the type.
func (e Element) String() string {
	if e.Stored != "" {
		return e.Stored
	}
	return e.DType.String()
}

// Decode returns the list of the whole elements in some bytes, whose memory it may share.
func (e Element) Decode(stored []byte) ops.AnyTensor {
	spec := ops.Spec{DType: e.DType, Shape: ops.Shape{len(stored) / e.Width}}
	if e.Width == e.DType.Size() && e.DType != ops.Bool {
		return rawmem.Over(spec, stored)
	}
	half := rawmem.Float16
	if e == BFloat16 {
		half = rawmem.BFloat16
	}
	t := rawmem.Over(spec, rawmem.Aligned[byte](spec.Shape.Len()*e.DType.Size()))
	rawmem.Unpack(t, stored, e.Width, half)
	return t
}

// readBytes returns size bytes that suit Decode, from a function that fills them.
func readBytes(size int64, fill func([]byte) error) ([]byte, error) {
	if err := limit.CheckMemory(float64(size)); err != nil {
		return nil, err
	}
	stored := rawmem.Aligned[byte](int(size))
	if err := fill(stored); err != nil {
		return nil, fmt.Errorf("is cut short or damaged: %w", err)
	}
	return stored, nil
}
