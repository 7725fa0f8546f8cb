package field

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

const stackFormat = "Stack"

// tensor is the input of a stack, or the output of a layer. Channels make no difference to a field, so the
// graph has one plane, 1 × 1 × rows × columns, and they are counted beside it. The graph never runs.
type tensor struct {
	plane    *graph.Value
	channels int
	// flat says that channels counts features, which lie in a row. Each is still from one cell of the plane.
	flat             bool
	work, parameters float64 // of the layer that makes it
}

func (x tensor) size() ops.HW { return ops.HW(x.plane.Shape[2:]) }

// shape returns the rows, columns and channels, or the number of features.
func (x tensor) shape() ops.Shape {
	if x.flat {
		return ops.Shape{x.channels}
	}
	return ops.Shape{x.size()[0], x.size()[1], x.channels}
}

// features counts the elements, up to a number that no layer accepts.
func (x tensor) features() int { return min(x.shape().Len(), math.MaxInt32) }

// through applies an operator to the plane.
func (x tensor) through(op ops.Operator, others ...*graph.Value) tensor {
	x.plane = graph.Apply(op, nil, append([]*graph.Value{x.plane}, others...)...)
	return x
}

func refused(format string, args ...any) tensor {
	return tensor{plane: graph.Unknown(fmt.Errorf(format, args...))}
}

// stackBuilder makes a graph of a stack's layers.
type stackBuilder struct {
	graph  *graph.Graph
	levels []tensor
	named  map[string]int // levels
}

func newStackBuilder(size ops.HW, channels int) (*stackBuilder, error) {
	input := graph.Input("input", ops.Spec{Shape: ops.Shape{1, 1, size[0], size[1]}})
	return &stackBuilder{
		graph:  &graph.Graph{Format: stackFormat, Inputs: []*graph.Value{input}},
		levels: []tensor{{plane: input, channels: channels}},
		named:  map[string]int{"input": 0},
	}, checkImage("input", size, channels)
}

// find returns the output of a name, or without one the last.
func (b *stackBuilder) find(name string) tensor {
	level, found := b.named[name]
	switch {
	case name == "":
		level = len(b.levels) - 1
	case !found:
		return refused(`no earlier layer ends in "as %s"; %s`,
			words.Plain(name), words.Suggest(name, slices.Sorted(maps.Keys(b.named))))
	}
	x := b.levels[level]
	x.work, x.parameters = 0, 0
	return x
}

// add appends a layer. Its error goes on from the layer's name.
func (b *stackBuilder) add(l Layer) error {
	x := b.find(l.From)
	if x.plane.Err != nil {
		return fmt.Errorf("has no input: %w", x.plane.Err)
	}
	if err := b.apply(l, x); err != nil {
		return fmt.Errorf("on %v: %w", x.shape(), err)
	}
	if l.As != "" {
		b.named[l.As] = len(b.levels) - 1
	}
	return nil
}

func (b *stackBuilder) apply(l Layer, x tensor) error {
	name, y := fmt.Sprint("layer ", len(b.levels)), l.output(x)
	for other := range strings.SplitSeq(l.With, "+") {
		if l.Op.joins() && y.plane.Err == nil {
			y = l.join(y, b.find(other), other)
		}
	}
	rule, isSetting := errors.AsType[*ops.ParamError](y.plane.Err)
	switch {
	case isSetting: // The graph's operator may not be the layer's, so its name is left out.
		return errors.New(rule.Field + " " + rule.Reason)
	case len(b.levels) > MostLayers:
		return errTooLong
	case errors.Is(y.plane.Err, errUneven):
		y = x
		y.plane = &graph.Value{Name: name, Spec: ops.Spec{Shape: ops.Shape{1, 1, l.Window[0], l.Window[1]}}}
		why := fmt.Errorf("%s pools %v to %v, %w", name, x.size(), l.Window, errUneven)
		b.graph.AddOpaque(string(l.Op), why, []*graph.Value{x.plane}, []*graph.Value{y.plane})
	case y.plane.Err != nil:
		return y.plane.Err
	case y.work >= mostExact:
		return errors.New("it takes 2^53 multiply-adds or more, which is too many to count")
	default:
		y.plane = b.graph.Add(string(l.Op), []string{name}, []*graph.Value{y.plane})[0]
	}
	b.levels = append(b.levels, y)
	if y.flat {
		return nil
	}
	return checkImage("output", y.size(), y.channels)
}

func (l Layer) join(x, other tensor, name string) tensor {
	if other.plane.Err != nil {
		return other
	}
	size, has, single := x.size(), other.size(), ops.HW{1, 1}
	canCrop := has[0] >= size[0] && has[1] >= size[1]
	// A product may scale each channel, as in squeeze-and-excite.
	scales := l.Op == multiply && (size == single || has == single)
	switch {
	case x.flat != other.flat && !scales:
		return refused("%s is %v; both must be flattened, or neither", name, other.shape())
	case l.Op != concat && x.channels != other.channels:
		return refused("%s is %v, and must have the same %d channels", name, other.shape(), x.channels)
	case size == has:
	case x.flat && other.flat:
		x, other = x.poolAll(), other.poolAll()
	case scales:
	case l.Crop && canCrop:
		margins := []int{0, 0, (has[0] - size[0]) / 2, (has[1] - size[1]) / 2}
		other = other.through(&ops.Slice{Start: margins, Size: []int{0, 0, size[0], size[1]}})
	case canCrop:
		return refused(`%s is %v, and must have the same rows and columns; "%[3]s %[1]s crop" cuts it to fit`,
			name, other.shape(), l.Op)
	default:
		return refused("%s is %v, and must have the same rows and columns", name, other.shape())
	}
	if l.Op == concat {
		if x.channels > math.MaxInt32-other.channels {
			return refused("together they have too many features")
		}
		x.channels += other.channels
	}
	x.flat = x.flat && other.flat
	return x.through(&ops.Elemwise{Mode: ops.Add}, other.plane) // Every join reads the same cells.
}
