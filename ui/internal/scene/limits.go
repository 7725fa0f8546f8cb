package scene

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// The memory that a scene takes for each output cell, besides the output.
const (
	shownBytes    = 8.0   // the extremes of its tiles, and what views derive
	comparedBytes = 160.0 // ref's cells, their bounds and the differences too
)

// maxFollowed bounds the steps along one axis that a move of the cursor may take.
const maxFollowed = 1 << 22

// checkSize refuses a scene that memory could not hold, or that would stall the screen.
func (s *Scene) checkSize() error {
	for _, a := range s.Definition.Axes() {
		// The cursor looks for a cell's copies in the padding, and tries each tap on each.
		copying := 0.0
		if s.PadMode != ops.PadConstant {
			copying = float64(max(a.Before, 0) + max(a.After, 0))
		}
		if max(copying, float64(a.Window)*(1+copying/float64(a.In))) > maxFollowed {
			return fmt.Errorf("a window of %s with padding of %s is more than the explorer can follow; opexplorer run takes it",
				words.Count(a.Window), words.Count(a.Before+a.After))
		}
	}
	if s.Case.Got != nil {
		return catalog.CheckMemory(s.Case, comparedBytes)
	}
	return catalog.CheckMemory(s.Case, shownBytes)
}

// The largest tensor, 8192×8192, and the most work that an edit gets through in some seconds.
const editElements, editWork = 1 << 26, 1 << 34

// editLimits keeps a mistyped number from holding up the explorer. A larger case
// may still grow fourfold, and a limit that the user has chosen stands.
func editLimits(old ops.Case, limits limit.Limits) limit.Limits {
	if limits.MaxElements() == limit.DefaultElements {
		output, _ := old.Op.Output(ops.Specs(old.Inputs...)...)
		largest := output.Shape.Len()
		for _, t := range catalog.TensorsOf(old) {
			largest = max(largest, t.Spec().Shape.Len())
		}
		limits.Elements = min(max(editElements, 4*int64(largest)), limit.DefaultElements)
	}
	if limits.Work == 0 || limits.Work == limit.DefaultWork {
		limits.Work = int64(min(max(editWork, 4*catalog.Effort(old)), limit.DefaultWork))
	}
	return limits
}
