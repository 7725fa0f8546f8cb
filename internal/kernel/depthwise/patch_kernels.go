package depthwise

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// arithmetic is how a patch sums.
type arithmetic int

const (
	floats arithmetic = iota
	// widened turns codes into float32, in which their sums are exact below 2²⁴.
	widened
	// quads multiplies four neighbouring codes at once, by weights that must fit int8.
	quads
)

var arithmeticNames = [...]string{"f32", "i8", "vnni"}

// patchKernel is a routine that does the work of a patching.
type patchKernel struct {
	run           func(*patching)
	rows, columns int

	arithmetic arithmetic
	lanes      int // the channels in a block
	name       kernel.Name
}

// tapRowBytes returns the size of a block's weights for one row of the window.
func (k *patchKernel) tapRowBytes(g *ops.Geometry) int {
	if k.arithmetic == quads {
		return 4 * k.lanes * len(quadEnds(slide{g.Window[1], g.Stride[1]}))
	}
	return 4 * k.lanes * g.Window[1]
}

// patchSet is the patches of an instruction set.
type patchSet struct {
	// kernels has for each arithmetic the usual kernel, and then one of another width.
	kernels map[arithmetic][]patchKernel
	// pays reports whether the kernels take a layer, and beat the set's other routines on it. Nil takes all.
	pays func(*kernel.Conv) bool
}

var patchSets = kernel.Table[patchSet]{}

func declarePatches(isa *kernel.ISA, lanes int, set patchSet) {
	for a, name := range arithmeticNames {
		kernels := set.kernels[arithmetic(a)]
		for i := range kernels {
			k := &kernels[i]
			k.arithmetic, k.lanes = arithmetic(a), lanes
			k.name = kernel.Declare(isa, fmt.Sprintf("depthwise/patch-%s-%dx%d", name, k.rows, k.columns))
		}
	}
	patchSets[isa] = set
}

// maxPatchWindow is the most rows of taps whose input rows fit a schedule.
const maxPatchWindow = 15

// suitsPatches reports whether v has a shape that patches can compute.
func suitsPatches(v *kernel.Conv) bool {
	pixels := v.Op.Layout == ops.NHWC && v.Filters == v.Channels
	window := slices.Contains(slides, slide{v.Window[1], v.Stride[1]}) && v.Window[0] <= maxPatchWindow
	steps := v.Stride == ops.HW{1, 1} || v.Stride[0] == v.Stride[1] && v.Dilation == ops.HW{1, 1}
	return pixels && window && steps && v.Op.PadMode == ops.PadConstant
}

// choosePatch returns the kernel for v, or nil if none takes it.
func choosePatch(v *kernel.Conv, isa *kernel.ISA) *patchKernel {
	if !suitsPatches(v) {
		return nil
	}
	for set := range patchSets.Usable(isa) {
		if set.pays != nil && !set.pays(v) {
			continue
		}
		for _, a := range arithmeticsFor(v) {
			if sizes := set.kernels[a]; sizes != nil && v.Filters >= sizes[0].lanes {
				return betterFit(&v.Geometry, &sizes[0], &sizes[1])
			}
		}
	}
	return nil
}

// arithmeticsFor returns those that give the outputs of v, the fastest first.
func arithmeticsFor(v *kernel.Conv) []arithmetic {
	if v.Input.DType == ops.Float32 {
		return []arithmetic{floats}
	}
	switch form := requant.New(v).Form; {
	case form == requant.Sums || form == requant.Wide:
		return nil
	case fitInt8(v):
		return []arithmetic{quads, widened}
	}
	return []arithmetic{widened}
}

// betterFit prefers the usual kernel, which is faster by the column, unless the other saves an eighth of the columns.
func betterFit(g *ops.Geometry, usual, other *patchKernel) *patchKernel {
	covered := func(k *patchKernel) int { return len(cutColumns(g, k.columns)) * k.columns }
	if 8*covered(other) <= 7*covered(usual) {
		return other
	}
	return usual
}
