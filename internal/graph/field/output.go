package field

import (
	"cmp"
	"errors"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// mostStamp bounds a transposed window.
const mostStamp = 1 << 10

// output returns what a layer makes of its own input. The other inputs of a join come afterwards.
func (l Layer) output(x tensor) tensor {
	_, known := grammars[l.Op]
	switch {
	case !known:
		return refused("%s is not an operator", words.Quote(string(l.Op)))
	case l.Op.movesCells() && x.flat:
		return refused("it needs rows and columns, and its input has been flattened")
	case l.Op.Has("window"):
		return l.slide(x)
	case l.Op.Has("affine"):
		return l.normalize(x)
	}
	switch l.Op {
	case globalAvg, globalMax:
		return x.poolAll()
	case adaptiveAvg, adaptiveMax:
		return x.adapt(l.Window)
	case upsample, pixelShuffle:
		return l.enlarge(x)
	case resize:
		return l.resize(x, l.Window)
	case pad:
		if l.Padding.Auto != ops.Explicit {
			return refused("padding %v needs a window; give amounts, as in p1", l.Padding.Auto)
		}
		return x.through(&ops.Pad{Padding: append([][2]int{{}, {}}, l.amounts()...), Mode: l.PadMode})
	case flatten, dense:
		return l.flatten(x)
	case prelu:
		if l.Filters > 1 && l.Filters != x.channels {
			return refused("it has %d slopes, and must have 1 or one for each of the %d channels", l.Filters, x.channels)
		}
		x.parameters = float64(max(l.Filters, 1))
	case softmax, logSoftmax:
		if x.flat {
			return x.withStatistics()
		}
	}
	return x
}

// amounts returns the padding as the operators' lists have it.
func (l Layer) amounts() [][2]int {
	if p := l.Padding; p.Auto == ops.Explicit {
		return [][2]int{{p.Top, p.Bottom}, {p.Left, p.Right}}
	}
	return nil
}

func (l Layer) slide(x tensor) tensor {
	taps, stride, dilation, rule := l.Window[:], l.Stride[:], l.Dilation[:], l.Padding.Auto
	for axis := range taps {
		stride[axis], dilation[axis] = cmp.Or(stride[axis], 1), cmp.Or(dilation[axis], 1)
	}
	if l.Op.IsPool() { // Both kinds read the same cells.
		return x.through(&ops.MaxPool{
			Window: taps, Stride: stride, Dilation: dilation, Padding: l.amounts(), AutoPad: rule, CeilMode: l.Ceil,
		})
	}
	filters, groups := cmp.Or(l.Filters, x.channels), cmp.Or(l.Groups, 1)
	if l.Op == Depthwise {
		groups = x.channels
	}
	var op ops.Operator = &ops.Conv{
		Stride: stride, Dilation: dilation, Padding: l.amounts(), AutoPad: rule, PadMode: l.PadMode,
	}
	switch {
	case l.Op == Depthwise && filters%x.channels != 0:
		return refused("filters %d must be a multiple of the %d input channels", filters, x.channels)
	case groups < 1 || x.channels%groups != 0 || filters%groups != 0:
		return refused("groups %d must be a positive divisor of the %d input channels and of the %d filters",
			groups, x.channels, filters)
	case l.Op != ConvTranspose:
	case min(taps[0], taps[1]) < 1 || max(taps[0], taps[1]) > mostStamp:
		return refused("window %v must be between 1 and %d a side", l.Window, mostStamp)
	default:
		op = &ops.ConvTranspose{
			Stride: stride, Dilation: dilation, Padding: l.amounts(), AutoPad: rule, OutputPadding: l.OutputPadding[:],
		}
	}
	kernel := graph.Constant("", ops.Spec{Shape: ops.Shape{1, 1, taps[0], taps[1]}}, nil)
	y := tensor{plane: graph.Apply(op, graph.Weights{"Kernel": kernel}, x.plane), channels: filters}
	if y.plane.Err != nil {
		return y
	}
	// Every filter is applied once at each output or, if transposed, at each input.
	places := y.plane
	if l.Op == ConvTranspose {
		places = x.plane
	}
	return l.weighted(y, float64(x.channels/groups)*float64(kernel.Shape.Len()), places.Shape.Len())
}

// weighted counts the parameters and the work of a layer whose filters each have so many weights.
func (l Layer) weighted(y tensor, weights float64, places int) tensor {
	y.parameters = weights * float64(y.channels)
	y.work = y.parameters * float64(places)
	if !l.NoBias {
		y.parameters += float64(y.channels)
	}
	return y
}

// flatten also makes a dense layer, which flattens first.
func (l Layer) flatten(x tensor) tensor {
	x.channels, x.flat = x.features(), true
	switch {
	case x.channels == math.MaxInt32:
		return refused("it has too many features; the most is %s", words.Count(math.MaxInt32-1))
	case l.Op == flatten:
		return x
	}
	y := x.poolAll()
	y.channels = cmp.Or(l.Filters, x.channels)
	return l.weighted(y, float64(x.channels), 1)
}

// normalize takes a batch norm to have stored statistics, and a layer norm to span a cell's own channels.
func (l Layer) normalize(x tensor) tensor {
	if !l.NoAffine {
		x.parameters = 2 * float64(x.channels)
	}
	switch {
	case l.Op == groupNorm && x.channels%cmp.Or(l.Groups, 1) != 0:
		return refused("groups %d must be a divisor of the %d channels", l.Groups, x.channels)
	case l.Op == batchNorm || l.Op == layerNorm && !x.flat:
		return x
	}
	return x.withStatistics()
}

// withStatistics has each cell depend on statistics of the whole plane.
func (x tensor) withStatistics() tensor { return x.through(&ops.Normalize{Kind: ops.NormInstance}) }

func (x tensor) poolAll() tensor {
	return x.through(&ops.Reduce{Mode: ops.ReduceMean, Axes: []int{2, 3}, KeepDims: true})
}

// enlarge upsamples. A pixel shuffle reads the same cells as the nearest interpolation does.
func (l Layer) enlarge(x tensor) tensor {
	size, block := x.size(), ops.Shape(l.Window[:]).Len()
	if min(l.Window[0], l.Window[1]) < 1 || size[0] > MostCells/l.Window[0] || size[1] > MostCells/l.Window[1] {
		return refused("the output must have between 1 and %s rows and columns", words.Count(MostCells))
	}
	if l.Op == pixelShuffle {
		if x.channels%block != 0 {
			return refused("the %d channels must be a multiple of the cells of a %v block", x.channels, l.Window)
		}
		x.channels /= block
	}
	return l.resize(x, ops.HW{size[0] * l.Window[0], size[1] * l.Window[1]})
}

// resize samples as PyTorch does.
func (l Layer) resize(x tensor, size ops.HW) tensor {
	op := &ops.Resize{Size: size[:], Interpolation: l.Interpolation}
	switch isNearest := l.Interpolation == ops.InterpolationNearest; {
	case isNearest && l.AlignCorners:
		return refused("align_corners needs bilinear or bicubic")
	case isNearest:
		op.Coordinates, op.Nearest = ops.CoordinatesAsymmetric, ops.NearestFloor
	case l.AlignCorners:
		op.Coordinates = ops.CoordinatesAlignCorners
	}
	return x.through(op)
}

var errUneven = errors.New("in windows that differ in size or spacing")

// adapt pools n cells to m, of which output o reads from ⌊o·n/m⌋ up to ⌈(o+1)·n/m⌉.
func (x tensor) adapt(size ops.HW) tensor {
	if size == (ops.HW{1, 1}) {
		return x.poolAll()
	}
	if size[0]%x.size()[0] == 0 && size[1]%x.size()[1] == 0 {
		return Layer{}.resize(x, size)
	}
	l := Layer{Op: AvgPool}
	for axis, m := range size {
		n := int64(x.size()[axis])
		first := func(o int) int { return int(int64(o) * n / int64(m)) }
		end := func(o int) int { return int((int64(o+1)*n + int64(m) - 1) / int64(m)) }
		l.Window[axis], l.Stride[axis] = end(0), first(1)
		for o := range m {
			if first(1) == 0 || first(o) != o*first(1) || end(o)-first(o) != end(0) {
				return tensor{plane: graph.Unknown(errUneven)}
			}
		}
	}
	return l.slide(x)
}
