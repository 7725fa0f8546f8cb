package move

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/pad"
)

const (
	// leafBytes of output stay in the first-level cache, with their input.
	leafBytes = 8 << 10
	// runBytes are copied at once, if they lie together.
	runBytes = 32 << 10
	// worthyBytes take as long as finding a leaf does.
	worthyBytes = 512
)

var (
	runName  = kernel.Declare(kernel.Generic, "move/run")
	rowsName = kernel.Declare(kernel.Generic, "move/rows")
)

// planRun serves a unit that is long, or the only one.
func planRun(s strided, _ kernel.Config) *nest {
	if s.unit < leafBytes && len(s.axes) > 0 {
		return nil
	}
	return &nest{
		name: runName, loops: around(s.axes, newLoop(axis{s.unit, 1, 1}, runBytes, 0)),
		kernel: func(_ *pad.Copier, dst, src []byte, l leaf) { copy(dst[l.dst:][:l.sides[0]], src[l.src:]) },
	}
}

// planRows serves any other copy, unit by unit along the innermost axis that is long enough, or else the longest.
func planRows(s strided, _ kernel.Config) *nest {
	along := len(s.axes) - 1
	for i := along - 1; i >= 0 && s.axes[along].n*s.unit < worthyBytes; i-- {
		if s.axes[i].n > s.axes[along].n {
			along = i
		}
	}
	line := s.axes[along]
	cached := min(max(line.dst, abs(line.src)), s.unit+kernel.CacheLine) // for each unit
	return &nest{
		name: rowsName, loops: around(without(s.axes, along), newLoop(line, max(leafBytes/cached, 1), 0)),
		kernel: func(c *pad.Copier, dst, src []byte, l leaf) {
			c.Rows(dst[l.dst:], line.dst, src, l.src, line.src, s.unit, l.sides[0])
		},
	}
}
