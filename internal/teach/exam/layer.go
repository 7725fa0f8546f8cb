package exam

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// layer has the factors of a layer's parameters and multiply-adds. Its filters each have a weight
// for every tap and every channel of their group, and are applied at every place of every image.
type layer struct {
	name          string    // empty for a case
	taps, extents ops.Shape // empty for a dense layer
	depth, groups int       // the input has depth · groups channels
	filters       int       // 0 if the layer has no weights
	biases        int
	images        int
	places        ops.Shape // the outputs or, of a transposed layer, the inputs
	// unpadded and others are the places without the padding, and at the layer's other end.
	unpadded, others ops.Shape
	transposed       bool
	scales           int // the parameters of a normalization or an activation
	scalesAre        string
	statistics       bool // it also stores as many means and variances
}

func (l layer) weights() float64 {
	return float64(l.taps.Len()) * float64(l.depth) * float64(l.filters)
}

func (l layer) parameters() float64 { return l.weights() + float64(l.biases+l.scales) }

func (l layer) multiplyAdds() float64 {
	return l.weights() * float64(l.places.Len()) * float64(l.images)
}

// slide gives a layer its window.
func (l *layer) slide(axes []axis) {
	for _, a := range axes {
		l.taps, l.extents, l.transposed = append(l.taps, a.Taps), append(l.extents, a.Extent()), a.transposed
		bare := a
		bare.pad(0, 0)
		own, other, unpadded := a.Out, a.In, bare.resolved().Out
		if a.transposed {
			own, other, unpadded = a.In, a.Out, a.In
		}
		l.places, l.others, l.unpadded = append(l.places, own), append(l.others, other), append(l.unpadded, unpadded)
	}
}

// layerOf returns a valid case's factors.
func layerOf(c ops.Case) (layer, error) {
	l, tensors := layer{groups: 1, images: 1}, catalog.TensorsOf(c)
	count := func(name string) int {
		if tensors[name] == nil {
			return 0
		}
		return tensors[name].Spec().Shape.Len()
	}
	switch op := c.Op.(type) {
	case *ops.Normalize:
		l.scales = count("scale") + count("bias")
		l.scalesAre = fmt.Sprint(words.Plural(count("scale"), "scale"), " + ", words.Plural(count("bias"), "shift"))
		l.statistics = min(count("scale"), count("bias"), count("mean")) > 0
	case *ops.MatMul:
		shape, b := catalog.Output(c).Shape, cmp.Or(tensors["kernel"], tensors["b"]).Spec().Shape
		l.filters, l.biases = 1, count("bias")
		if len(b) > 1 {
			l.filters = shape[len(shape)-1]
		}
		l.depth, l.images = b[max(len(b)-2, 0):].Len()/l.filters, shape.Len()/l.filters
		if op.Kernel != nil && len(b) > 2 {
			return l, errors.New("the kernel is more than one matrix")
		}
	default:
		s, _ := catalog.Sizes(c)
		if !catalog.Is(c, catalog.Convolution|catalog.Pooling) {
			return l, errors.New("it needs a convolution, a pool, matmul or normalize, and no gradient")
		}
		l.slide(axesOf(c))
		l.depth, l.groups, l.images, l.biases = s.Channels/s.Groups, s.Groups, s.Batch, count("bias")
		if catalog.Is(c, catalog.Convolution) {
			l.filters = s.Filters
		}
	}
	return l, nil
}

// layersOf returns the factors of a stack's layers.
func layersOf(n *field.Network) (layers []layer) {
	names := n.Stack.Names()
	for i, source := range sourcesOf(n.Stack) {
		own, level, input := n.Stack.Layers[i], n.Levels[i+1], n.Levels[source]
		l := layer{name: names[i], groups: 1, images: 1}
		if own.Op.Has("window") {
			channels := input.Shape[len(input.Shape)-1]
			l.groups = cmp.Or(own.Groups, 1)
			if !own.Op.Has("groups") {
				l.groups = channels
			}
			l.depth = channels / l.groups
			l.slide(axesIn(own, input.Size))
		} else {
			l.depth = input.Shape.Len()
		}
		if own.Op.Has("bias") {
			l.filters = level.Shape[len(level.Shape)-1]
			l.biases = int(level.Parameters - l.weights())
		} else {
			l.scales, l.scalesAre, l.statistics = int(level.Parameters), "slopes", own.Op == "bn"
		}
		if own.Op.Has("affine") {
			l.scalesAre = "a scale and a shift · " + words.Plural(l.scales/2, "channel")
		}
		layers = append(layers, l)
	}
	return layers
}

// sourcesOf returns the level that each of a stack's layers reads.
func sourcesOf(s field.Stack) (sources []int) {
	named := map[string]int{"input": 0}
	for i, l := range s.Layers {
		named[""] = i
		sources = append(sources, named[l.From])
		named[l.As] = i + 1
	}
	return sources
}

// axesIn returns the resolved rows and columns of a layer that has a window.
func axesIn(l field.Layer, input ops.HW) (axes []axis) {
	pads := [2][2]int{{l.Padding.Top, l.Padding.Bottom}, {l.Padding.Left, l.Padding.Right}}
	for i, in := range input {
		axes = append(axes, axis{
			Axis: window.Axis{
				In: in, Taps: l.Window[i], Stride: cmp.Or(l.Stride[i], 1), Dilation: cmp.Or(l.Dilation[i], 1),
				Before: pads[i][0], After: pads[i][1],
			},
			rule: window.Rule(l.Padding.Auto), ceil: l.Ceil,
			transposed: l.Op == field.ConvTranspose, extra: l.OutputPadding[i],
		}.resolved())
	}
	return axes
}
