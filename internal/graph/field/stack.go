package field

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// MostLayers is the length of the longest stack.
	MostLayers = 256
	// MostCells bounds a stack's sides, channels and settings.
	MostCells = 1 << 20
	// mostStamp bounds a transposed window.
	mostStamp = 1 << 10
)

// Op is a layer's operator, spelled as in the stack syntax.
type Op string

// The operators of a stack.
const (
	Conv          Op = "conv"
	Depthwise     Op = "dwconv"
	MaxPool       Op = "maxpool"
	AvgPool       Op = "avgpool"
	ConvTranspose Op = "tconv"
)

// Ops lists the operators of a stack.
var Ops = []Op{Conv, Depthwise, MaxPool, AvgPool, ConvTranspose}

// IsPool reports whether the operator has no weights.
func (op Op) IsPool() bool { return op == MaxPool || op == AvgPool }

// Layer is an operator without weights. A setting that its Op lacks is ignored.
type Layer struct {
	Op               Op
	Window           ops.HW
	Stride, Dilation ops.HW // zero means 1
	Padding          ops.Padding
	Filters          int    // not of pools; zero keeps the number of channels
	Groups           int    // of Conv and ConvTranspose; zero means 1
	Ceil             bool   // of pools
	OutputPadding    ops.HW // of ConvTranspose
}

// Stack is a chain of layers on one image.
type Stack struct {
	Name     string
	Input    ops.HW
	Channels int // zero means 1
	Layers   []Layer
}

// Row describes one layer of a stack.
type Row struct {
	Name         string    // the Op and its number among its like, as in "conv2"
	Op           string    // the operator's name in case files
	Shape        ops.Shape // of the output: rows, columns, channels
	Step         Step
	Field        Field
	MultiplyAdds int64 // taps on padding included; 0 for a pool
}

// Table describes every layer. If one is impossible, it returns the rows before
// it, and an error that says which and why.
func (s Stack) Table() ([]Row, error) {
	size, channels := s.Input, cmp.Or(s.Channels, 1)
	if err := checkImage("input", size, channels); err != nil {
		return nil, err
	}
	if len(s.Layers) > MostLayers {
		return nil, errTooLong
	}
	rows, seen := make([]Row, 0, len(s.Layers)), map[Op]int{}
	r := start([]int{0, 1}, size[:])
	for i, layer := range s.Layers {
		row, err := layer.row(size, channels)
		if err != nil {
			return rows, fmt.Errorf("layer %d (%v) on %vx%d: %w", i+1, layer, size, channels, err)
		}
		seen[layer.Op]++
		r.slide(0, size[:], []window.Axis{window.Along(row.Step.Geometry, 0), window.Along(row.Step.Geometry, 1)},
			row.Step.Transposed)
		row.Name, row.Field = fmt.Sprint(layer.Op, seen[layer.Op]), r.field(row.Step.Out[:], false)
		rows, size, channels = append(rows, row), row.Step.Out, row.Step.Filters
	}
	return rows, nil
}

var errTooLong = fmt.Errorf("a stack has at most %d layers", MostLayers)

func checkImage(name string, size ops.HW, channels int) error {
	if min(size[0], size[1], channels) < 1 || max(size[0], size[1], channels) > MostCells {
		return fmt.Errorf("%s %vx%d must have between 1 and %s rows, columns and channels",
			name, size, channels, words.Count(MostCells))
	}
	return nil
}

func (l Layer) row(size ops.HW, channels int) (Row, error) {
	g, err := l.geometry(size)
	if err != nil {
		return Row{}, err
	}
	g.Batch, g.Channels, g.Filters, g.Groups = 1, channels, cmp.Or(l.Filters, channels), cmp.Or(l.Groups, 1)
	switch {
	case l.Op.IsPool():
		g.Filters, g.Groups = channels, channels
	case l.Op == Depthwise:
		g.Groups = channels
		if g.Filters%channels != 0 {
			return Row{}, fmt.Errorf("filters %d must be a multiple of the %d input channels", g.Filters, channels)
		}
	case g.Groups < 1 || channels%g.Groups != 0 || g.Filters%g.Groups != 0:
		return Row{}, fmt.Errorf("groups %d must be a positive divisor of the %d input channels and of the %d filters",
			g.Groups, channels, g.Filters)
	}
	if err := checkImage("output", g.Out, g.Filters); err != nil {
		return Row{}, err
	}
	row := Row{Op: operatorNames[l.Op], Shape: ops.Shape{g.Out[0], g.Out[1], g.Filters}}
	row.Step = Step{g, l.Op == ConvTranspose}
	if !l.Op.IsPool() {
		row.MultiplyAdds = int64(min(row.Step.MultiplyAdds(), mostExact))
	}
	if row.MultiplyAdds == mostExact {
		return Row{}, errors.New("it takes 2^53 multiply-adds or more, which is too many to count")
	}
	return row, nil
}

// geometry resolves the rows and columns.
func (l Layer) geometry(size ops.HW) (g ops.Geometry, err error) {
	w := window.Plane(size, l.Window, l.Stride, l.Dilation, l.Padding)
	switch {
	case !slices.Contains(Ops, l.Op):
		err = fmt.Errorf("operator %s must be one of %v", words.Quote(string(l.Op)), Ops)
	case l.Op.IsPool():
		err = w.Pool(l.Ceil)
	case l.Op != ConvTranspose:
		err = w.Slide()
	case min(l.Window[0], l.Window[1]) < 1 || max(l.Window[0], l.Window[1]) > mostStamp:
		err = fmt.Errorf("window %v must be between 1 and %d a side", l.Window, mostStamp)
	default:
		err = w.Spread(l.OutputPadding[:])
	}
	return window.With(g, w.Axes...), err
}

var operatorNames = map[Op]string{
	Conv: "conv2d", Depthwise: "depthwise_conv2d", ConvTranspose: "conv_transpose2d",
	MaxPool: "max_pool2d", AvgPool: "avg_pool2d",
}
