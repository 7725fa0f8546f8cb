package field

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	stackFormat = "Stack"
	// mostStamp bounds a transposed window.
	mostStamp = 1 << 10
)

// builder makes a graph of a stack's layers. Its values are 1 × channels × rows × columns, or once flattened
// 1 × features. The graph never runs, so a layer that neither moves cells nor learns anything is only a view.
type builder struct {
	graph *graph.Graph
	last  *graph.Value
	named map[string]*graph.Value
}

func newBuilder(size ops.HW, channels int) (*builder, error) {
	input := graph.Input("input", ops.Spec{Shape: ops.Shape{1, channels, size[0], size[1]}})
	g := &graph.Graph{Format: stackFormat, Inputs: []*graph.Value{input}}
	return &builder{g, input, map[string]*graph.Value{"input": input}}, checkImage("input", size, channels)
}

func isFlat(v *graph.Value) bool { return len(v.Shape) == 2 }

func sizeOf(v *graph.Value) ops.HW {
	if isFlat(v) {
		return ops.HW{1, 1}
	}
	return ops.HW(v.Shape[2:])
}

// shapeOf returns rows, columns and channels, or the number of features.
func shapeOf(v *graph.Value) ops.Shape { return slices.Concat(v.Shape[2:], v.Shape[1:2]) }

func weights(shape ...int) *graph.Value {
	return graph.Constant("", ops.Spec{Shape: shape}, func() (ops.AnyTensor, error) {
		return nil, errors.New("a stack has no weights")
	})
}

func (b *builder) find(name string) (*graph.Value, error) {
	if v := b.named[name]; v != nil {
		return v, nil
	}
	return nil, fmt.Errorf(`no earlier layer ends in "as %s"; %s`,
		words.Plain(name), words.Suggest(name, slices.Sorted(maps.Keys(b.named))))
}

// add appends a layer. Its error goes on from the layer's name.
func (b *builder) add(l Layer) (err error) {
	x := b.last
	if l.From != "" {
		if x, err = b.find(l.From); err != nil {
			return fmt.Errorf("has no input: %w", err)
		}
	}
	if err := b.apply(l, x); err != nil {
		return fmt.Errorf("on %v: %w", shapeOf(x), err)
	}
	if l.As != "" {
		b.named[l.As] = b.last
	}
	return nil
}

func (b *builder) apply(l Layer, x *graph.Value) error {
	if len(b.graph.Layers) == MostLayers {
		return errTooLong
	}
	name, y := fmt.Sprint("layer ", len(b.graph.Layers)+1), b.output(l, x)
	if errors.Is(y.Err, errUneven) {
		b.last = &graph.Value{Name: name, Spec: ops.Spec{Shape: ops.Shape{1, x.Shape[1], l.Window[0], l.Window[1]}}}
		why := fmt.Errorf("%s pools %v to %v, %w", name, sizeOf(x), l.Window, errUneven)
		b.graph.AddOpaque(string(l.Op), why, []*graph.Value{x}, []*graph.Value{b.last})
		return nil
	}
	if y.Err != nil {
		return y.Err
	}
	if !isFlat(y) {
		if err := checkImage("output", sizeOf(y), y.Shape[1]); err != nil {
			return err
		}
	}
	b.last = b.graph.Add(string(l.Op), []string{name}, []*graph.Value{y})[0]
	if model.Work(b.last.Node.Layer) >= mostExact {
		return errors.New("it takes 2^53 multiply-adds or more, which is too many to count")
	}
	return nil
}

func refused(format string, args ...any) *graph.Value { return graph.Unknown(fmt.Errorf(format, args...)) }

func (b *builder) output(l Layer, x *graph.Value) *graph.Value {
	_, known := grammars[l.Op]
	movesCells := l.Op.Has("padding") || l.Op.Has("size") || l.Op.Has("factor") || l.Op == globalAvg || l.Op == globalMax
	switch {
	case !known:
		return refused("%s is not an operator", words.Quote(string(l.Op)))
	case movesCells && isFlat(x):
		return refused("it needs rows and columns, and its input has been flattened")
	case l.Op.Has("window"):
		return l.slide(x)
	case l.Op.Has("affine"):
		return l.normalize(x)
	case l.Op.joins():
		return b.join(l, x)
	}
	switch l.Op {
	case globalAvg, globalMax:
		return poolAll(x)
	case adaptiveAvg, adaptiveMax:
		return adapt(x, l.Window)
	case upsample:
		return l.resize(x, ops.HW{x.Shape[2] * l.Window[0], x.Shape[3] * l.Window[1]})
	case resize:
		return l.resize(x, l.Window)
	case pixelShuffle:
		return shuffle(x, l.Window)
	case pad:
		if l.Padding.Auto != ops.Explicit {
			return refused("padding %v needs a window; give amounts, as in p1", l.Padding.Auto)
		}
		return graph.Apply(&ops.Pad{Padding: append([][2]int{{}, {}}, l.amounts()...), Mode: l.PadMode}, nil, x)
	case flatten:
		return lower.Reshape(x, 1, x.Shape.Len())
	case dense:
		learned := graph.Weights{"Kernel": weights(x.Shape.Len(), l.Filters), "Bias": l.bias(l.Filters)}
		return graph.Apply(&ops.MatMul{}, learned, lower.Reshape(x, 1, x.Shape.Len()))
	case prelu:
		if l.Filters > 1 && l.Filters != x.Shape[1] {
			return refused("it has %d slopes, and must have 1 or one for each of the %d channels", l.Filters, x.Shape[1])
		}
		slopes := weights([]int{max(l.Filters, 1), 1, 1}[:len(x.Shape)-1]...)
		return graph.Apply(&ops.Elemwise{Mode: ops.PReLU}, nil, x, slopes)
	}
	return x
}

func (l Layer) bias(filters int) *graph.Value {
	if l.NoBias {
		return nil
	}
	return weights(filters)
}

// amounts returns the padding as the operators' lists have it.
func (l Layer) amounts() [][2]int {
	if p := l.Padding; p.Auto == ops.Explicit {
		return [][2]int{{p.Top, p.Bottom}, {p.Left, p.Right}}
	}
	return nil
}

func (l Layer) slide(x *graph.Value) *graph.Value {
	taps, stride, dilation, rule := l.Window[:], l.Stride[:], l.Dilation[:], l.Padding.Auto
	for axis := range taps {
		stride[axis], dilation[axis] = cmp.Or(stride[axis], 1), cmp.Or(dilation[axis], 1)
	}
	if l.Op.IsPool() { // Both kinds read the same cells.
		return graph.Apply(&ops.MaxPool{
			Window: taps, Stride: stride, Dilation: dilation, Padding: l.amounts(), AutoPad: rule, CeilMode: l.Ceil,
		}, nil, x)
	}
	channels := x.Shape[1]
	filters, groups := cmp.Or(l.Filters, channels), cmp.Or(l.Groups, 1)
	if l.Op == Depthwise {
		groups = channels
	}
	switch {
	case l.Op == Depthwise && filters%channels != 0:
		return refused("filters %d must be a multiple of the %d input channels", filters, channels)
	case groups < 1 || channels%groups != 0 || filters%groups != 0:
		return refused("groups %d must be a positive divisor of the %d input channels and of the %d filters",
			groups, channels, filters)
	case l.Op != ConvTranspose:
		return windowed(graph.Apply(&ops.Conv{
			Stride: stride, Dilation: dilation, Padding: l.amounts(), AutoPad: rule, PadMode: l.PadMode, Groups: groups,
		}, graph.Weights{"Kernel": weights(filters, channels/groups, taps[0], taps[1]), "Bias": l.bias(filters)}, x))
	case min(taps[0], taps[1]) < 1 || max(taps[0], taps[1]) > mostStamp:
		return refused("window %v must be between 1 and %d a side", l.Window, mostStamp)
	}
	return graph.Apply(&ops.ConvTranspose{
		Stride: stride, Dilation: dilation, Padding: l.amounts(), AutoPad: rule, Groups: groups,
		OutputPadding: l.OutputPadding[:],
	}, graph.Weights{"Kernel": weights(channels, filters/groups, taps[0], taps[1]), "Bias": l.bias(filters)}, x)
}

// windowed has an error of a convolution's kernel speak of its window, as a stack does.
func windowed(y *graph.Value) *graph.Value {
	if e, is := errors.AsType[*ops.ParamError](y.Err); is && e.Field == "kernel" {
		return refused("window %s", e.Reason)
	}
	return y
}

func (l Layer) normalize(x *graph.Value) *graph.Value {
	channels := x.Shape[1]
	learned := graph.Weights{}
	if !l.NoAffine {
		learned["Scale"], learned["Bias"] = weights(channels), weights(channels)
	}
	op := &ops.Normalize{Kind: ops.NormInstance}
	switch l.Op {
	case groupNorm:
		op.Kind, op.Groups = ops.NormGroup, l.Groups
	case batchNorm, layerNorm: // The one has stored statistics, and the other those of a cell's own channels.
		op.Kind, learned["Mean"], learned["Variance"] = ops.NormBatch, weights(channels), weights(channels)
	}
	return graph.Apply(op, learned, x)
}

// resize samples as PyTorch does.
func (l Layer) resize(x *graph.Value, size ops.HW) *graph.Value {
	op := &ops.Resize{Size: size[:], Interpolation: l.Interpolation}
	switch isNearest := l.Interpolation == ops.InterpolateNearest; {
	case isNearest && l.AlignCorners:
		return refused("align_corners needs bilinear or bicubic")
	case isNearest:
		op.Coordinates, op.Nearest = ops.Asymmetric, ops.NearestFloor
	case l.AlignCorners:
		op.Coordinates = ops.AlignCorners
	}
	return graph.Apply(op, nil, x)
}

func poolAll(x *graph.Value) *graph.Value {
	return graph.Apply(&ops.Reduce{Mode: ops.ReduceMean, Axes: []int{2, 3}, KeepDims: true}, nil, x)
}

var errUneven = errors.New("in windows that differ in size or spacing")

// adapt pools n cells to m, of which output o reads from ⌊o·n/m⌋ up to ⌈(o+1)·n/m⌉.
func adapt(x *graph.Value, size ops.HW) *graph.Value {
	if size == (ops.HW{1, 1}) {
		return poolAll(x)
	}
	if size[0]%x.Shape[2] == 0 && size[1]%x.Shape[3] == 0 {
		return Layer{}.resize(x, size)
	}
	l := Layer{Op: AvgPool}
	for axis, m := range size {
		n := int64(x.Shape[2+axis])
		first := func(o int) int { return int(int64(o) * n / int64(m)) }
		end := func(o int) int { return int((int64(o+1)*n + int64(m) - 1) / int64(m)) }
		l.Window[axis], l.Stride[axis] = end(0), first(1)
		for o := range m {
			if first(1) == 0 || first(o) != o*first(1) || end(o)-first(o) != end(0) {
				return graph.Unknown(errUneven)
			}
		}
	}
	return l.slide(x)
}

func shuffle(x *graph.Value, block ops.HW) *graph.Value {
	channels, rows, columns := x.Shape[1]/block[0]/block[1], x.Shape[2], x.Shape[3]
	if channels*block[0]*block[1] != x.Shape[1] {
		return refused("the %d channels must be a multiple of the cells of a %v block", x.Shape[1], block)
	}
	blocks := lower.Reshape(x, 1, channels, block[0], block[1], rows, columns)
	blocks = graph.Apply(&ops.Transpose{Order: []int{0, 1, 4, 2, 5, 3}}, nil, blocks)
	return lower.Reshape(blocks, 1, channels, rows*block[0], columns*block[1])
}

func (b *builder) join(l Layer, x *graph.Value) *graph.Value {
	for name := range strings.SplitSeq(l.With, "+") {
		other, err := b.find(name)
		if err != nil {
			return graph.Unknown(err)
		}
		if x = l.join(x, other, name); x.Err != nil {
			break
		}
	}
	return x
}

func (l Layer) join(x, other *graph.Value, name string) *graph.Value {
	if isFlat(x) && !isFlat(other) && l.Op == multiply {
		x = lower.Reshape(x, 1, x.Shape[1], 1, 1)
	}
	size, has := sizeOf(x), sizeOf(other)
	canCrop := !isFlat(x) && has[0] >= size[0] && has[1] >= size[1]
	// A product may scale each channel, as in squeeze-and-excite.
	scales := l.Op == multiply && (size == ops.HW{1, 1} || has == ops.HW{1, 1})
	switch {
	case isFlat(x) != isFlat(other):
		return refused("%s is %v; both must be flattened, or neither", name, shapeOf(other))
	case l.Op != concat && x.Shape[1] != other.Shape[1]:
		return refused("%s is %v, and must have the same %d channels", name, shapeOf(other), x.Shape[1])
	case size == has:
	case l.Crop && canCrop:
		margins := []int{0, 0, (has[0] - size[0]) / 2, (has[1] - size[1]) / 2}
		other = graph.Apply(&ops.Slice{Start: margins, Size: []int{0, 0, size[0], size[1]}}, nil, other)
	case scales:
	case canCrop:
		return refused(`%s is %v, and must have the same rows and columns; "%[3]s %[1]s crop" cuts it to fit`,
			name, shapeOf(other), l.Op)
	default:
		return refused("%s is %v, and must have the same rows and columns", name, shapeOf(other))
	}
	switch l.Op {
	case concat:
		return graph.Apply(&ops.Concat{Axis: 1}, nil, x, other)
	case multiply:
		return graph.Apply(&ops.Elemwise{Mode: ops.Mul}, nil, x, other)
	}
	return graph.Apply(&ops.Elemwise{Mode: ops.Add}, nil, x, other)
}
