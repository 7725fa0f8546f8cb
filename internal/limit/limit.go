// Package limit refuses inputs too large to be meant, before anything is
// allocated for them.
package limit

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/words"
	"github.com/opexplorer/opexplorer/ops"
)

// The default limits. A 4K picture with 64 channels has 5.3e8 elements, and a
// 3×3 convolution of it takes 3.1e11 multiply-adds.
const (
	DefaultElements = 1 << 30
	DefaultWork     = 1 << 41
)

// Limits bounds one case. A zero field means its default.
type Limits struct {
	Elements int64 // in any one tensor
	Work     int64 // input elements read, over all outputs
}

// MaxElements returns the limit on one tensor's elements.
func (l Limits) MaxElements() int64 {
	if l.Elements == 0 {
		return DefaultElements
	}
	return l.Elements
}

// CheckShape refuses a tensor with too many elements.
func (l Limits) CheckShape(shape ops.Shape) error {
	if int64(shape.Len()) > l.MaxElements() {
		return fmt.Errorf("shape %v has more than the limit of %s elements; raise it with --max-elements", shape, words.Count(l.MaxElements()))
	}
	return nil
}

// CheckWork refuses a case that would take too long.
func (l Limits) CheckWork(work float64) error {
	most := l.Work
	if most == 0 {
		most = DefaultWork
	}
	if work > float64(most) {
		return fmt.Errorf("the case takes %.3g operations, more than the limit of %.3g; raise it with --max-work", work, float64(most))
	}
	return nil
}
