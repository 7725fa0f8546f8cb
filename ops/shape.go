package ops

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	// maxRank is the most axes that a tensor may have.
	maxRank = 8
	// maxLen bounds a tensor's elements, so that byte offsets never overflow.
	maxLen = min(1<<40, math.MaxInt/8)
)

// Shape lists a tensor's length along each axis, outermost first. An empty
// Shape is a scalar. Operators take up to 8 axes, each of length 1 or more.
type Shape []int

// Len returns the number of elements, or math.MaxInt if that overflows.
func (s Shape) Len() int {
	n := 1
	for _, length := range s {
		if length > 0 && n > math.MaxInt/length {
			return math.MaxInt
		}
		n *= length
	}
	return n
}

// Strides returns the row-major step of each axis, in elements.
func (s Shape) Strides() []int {
	strides, step := make([]int, len(s)), 1
	for axis := len(s) - 1; axis >= 0; axis-- {
		strides[axis] = step
		step *= s[axis]
	}
	return strides
}

// Offset returns the row-major position of index, which has one entry per axis.
func (s Shape) Offset(index ...int) int {
	offset := 0
	for axis, i := range index {
		offset = offset*s[axis] + i
	}
	return offset
}

// Index is the inverse of Offset.
func (s Shape) Index(offset int) []int {
	index := make([]int, len(s))
	for axis := len(s) - 1; axis >= 0; axis-- {
		index[axis], offset = offset%s[axis], offset/s[axis]
	}
	return index
}

// String returns the shape as in "1x3x32x32", or "scalar".
func (s Shape) String() string {
	if len(s) == 0 {
		return "scalar"
	}
	parts := make([]string, len(s))
	for axis, length := range s {
		parts[axis] = strconv.Itoa(length)
	}
	return strings.Join(parts, "x")
}

func (s Shape) check() error {
	if len(s) > maxRank {
		return fmt.Errorf("has %d axes; at most %d are allowed", len(s), maxRank)
	}
	for axis, length := range s {
		if length < 1 {
			return fmt.Errorf("shape %v has length %d on axis %d; every axis needs at least 1", s, length, axis)
		}
	}
	if s.Len() > maxLen {
		return fmt.Errorf("shape %v has more than %d elements", s, maxLen)
	}
	return nil
}
