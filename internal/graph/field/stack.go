package field

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// MostLayers is the length of the longest stack.
	MostLayers = 1024
	// MostCells bounds a stack's sides, channels and settings.
	MostCells = 1 << 20
)

var errTooLong = fmt.Errorf("a stack has at most %s layers", words.Count(MostLayers))

// Stack is a list of layers on one image.
type Stack struct {
	Name     string
	Input    ops.HW
	Channels int // zero means 1
	Layers   []Layer
	// Assumed has a sentence for each thing that was not in the printout from which the stack was made.
	Assumed []string
}

// Network fails if a layer is impossible, and says which and why.
func (s Stack) Network() (*Network, error) {
	b, err := newStackBuilder(s.Input, cmp.Or(s.Channels, 1))
	if err != nil {
		return nil, err
	}
	for i, layer := range s.Layers {
		if err := b.add(layer); err != nil {
			return nil, fmt.Errorf("layer %d (%v) %w", i+1, layer, err)
		}
	}
	input := b.graph.Inputs[0]
	first := start([]int{2, 3}, input.Shape)
	first.lines[2].resizable = true
	known := reaches{input: first}
	n := &Network{Name: words.Plain(s.Name), Graph: b.graph, Stack: s}
	for i, x := range b.levels {
		l := Level{Name: x.plane.Name, Shape: x.shape(), Size: x.size(), Work: x.work, Parameters: x.parameters}
		if i > 0 {
			known.follow(b.graph.Layers[i-1])
			l.Op = s.Layers[i-1].String()
		}
		l.value, l.Field = x.plane, known.of(x.plane).field(x.plane.Shape, false)
		n.Levels = append(n.Levels, l)
	}
	n.link(first)
	return n, nil
}

// Names gives each layer its Path, or else its Op and its number among its like, as in "conv2".
func (s Stack) Names() []string {
	names, seen := make([]string, len(s.Layers)), map[Op]int{}
	for i, l := range s.Layers {
		seen[l.Op]++
		name := string(l.Op)
		if strings.HasSuffix(name, "6") {
			name += "_"
		}
		names[i] = cmp.Or(l.Path, fmt.Sprint(name, seen[l.Op]))
	}
	return names
}

// Sources gives each layer the Names of what it reads, or nil if that is just the layer before.
func (s Stack) Sources() [][]string {
	names, sources := append([]string{"input"}, s.Names()...), make([][]string, len(s.Layers))
	named := map[string]string{"input": "input"}
	for i, l := range s.Layers {
		if l.From != "" || l.Op.joins() {
			sources[i] = []string{cmp.Or(named[l.From], names[i])}
		}
		if l.Op.joins() {
			for other := range strings.SplitSeq(l.With, "+") {
				sources[i] = append(sources[i], named[other])
			}
		}
		if l.As != "" {
			named[l.As] = names[i+1]
		}
	}
	return sources
}

// Operator returns the name that case files have for an operator with a window, and otherwise its own.
func (op Op) Operator() string { return cmp.Or(operatorNames[op], string(op)) }

var operatorNames = map[Op]string{
	Conv: "conv2d", Depthwise: "depthwise_conv2d", ConvTranspose: "conv_transpose2d",
	MaxPool: "max_pool2d", AvgPool: "avg_pool2d",
}

func checkImage(name string, size ops.HW, channels int) error {
	if min(size[0], size[1], channels) < 1 || max(size[0], size[1], channels) > MostCells {
		return fmt.Errorf("%s %vx%d must have between 1 and %s rows, columns and channels",
			name, size, channels, words.Count(MostCells))
	}
	return nil
}
