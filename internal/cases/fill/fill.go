// Package fill makes tensor values from a rule in place of stored data.
package fill

import (
	"hash/fnv"
	"iter"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/ops"
)

// Rule writes the element of t at an offset, whose coordinate is index.
type Rule func(t ops.AnyTensor, offset int, index []int)

// New returns a tensor that a rule has filled.
func New(spec ops.Spec, rule Rule) (ops.AnyTensor, error) {
	if err := limit.CheckMadeUp(spec); err != nil {
		return nil, err
	}
	t, err := ops.New(spec)
	if err != nil {
		return nil, err
	}
	for offset, index := range Cells(spec.Shape) {
		rule(t, offset, index)
	}
	return t, nil
}

// Cells yields the offset and the coordinate of every cell of a shape, in
// row-major order. It reuses the coordinate's slice.
func Cells(shape ops.Shape) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		index := make([]int, len(shape))
		for offset := range shape.Len() {
			if !yield(offset, index) {
				return
			}
			for axis := len(index) - 1; axis >= 0; axis-- {
				if index[axis]++; index[axis] < shape[axis] {
					break
				}
				index[axis] = 0
			}
		}
	}
}

// Ones writes 1.
func Ones(t ops.AnyTensor, offset int, _ []int) { t.SetInt(offset, 1) }

// Ramp writes 0, 1, 2 and so on. A narrow integer type wraps.
func Ramp(t ops.AnyTensor, offset int, _ []int) { t.SetInt(offset, int64(offset)) }

// Noise is a field of random bits over coordinates. It is part of the case
// file format, and must never change.
type Noise uint64

// NewNoise returns the field of a seed and an input's name.
func NewNoise(seed int64, name string) Noise {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // A hash never fails.
	return Noise(mix(hash.Sum64() ^ mix(uint64(seed))))
}

// At returns the bits at a coordinate. They do not depend on the tensor's
// lengths, so a tensor that grows or shrinks keeps its values.
func (n Noise) At(index []int) uint64 {
	bits := mix(uint64(n))
	for _, i := range index {
		bits = mix(bits + uint64(i))
	}
	return bits
}

// Unit returns the top 24 bits at a coordinate as a fraction in [0, 1).
func (n Noise) Unit(index []int) float64 { return float64(n.At(index)>>40) / (1 << 24) }

// mix is one step of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Random writes floats uniform in [−1, 1), any value of an 8-bit type, wider
// integers in [−128, 127], and either bool.
func (n Noise) Random(t ops.AnyTensor, offset int, index []int) {
	switch dtype := t.Spec().DType; {
	case dtype.IsFloat():
		t.SetFloat(offset, 2*n.Unit(index)-1)
	case dtype == ops.Bool:
		t.SetInt(offset, int64(n.At(index)>>63))
	default:
		t.SetInt(offset, int64(n.At(index))>>56)
	}
}

// Mask returns a rule that writes 1 with the given probability, and otherwise 0.
func (n Noise) Mask(density float64) Rule {
	return func(t ops.AnyTensor, offset int, index []int) {
		t.SetInt(offset, 0)
		if n.Unit(index) < density {
			t.SetInt(offset, 1)
		}
	}
}

// Between returns a rule that writes whole numbers from lo to hi.
func (n Noise) Between(lo, hi int64) Rule {
	return func(t ops.AnyTensor, offset int, index []int) {
		t.SetInt(offset, lo+int64(n.At(index)%uint64(hi-lo+1)))
	}
}
