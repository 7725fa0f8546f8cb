package exam

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// Parameters asks how many numbers training would set in a valid case: its weights, biases and scales.
func Parameters(c ops.Case) (Problem, error) {
	if op, ok := c.Op.(*ops.MatMul); ok && op.Kernel == nil {
		return Problem{}, errors.New("b is an input; for a dense layer give it as kernel")
	}
	l, err := layerOf(c)
	return parameters([]layer{l}), err
}

// MultiplyAdds asks how many products a valid case's whole output takes, those on padding included.
func MultiplyAdds(c ops.Case) (Problem, error) {
	l, err := layerOf(c)
	switch _, masked := c.Op.(*ops.MaskConv); {
	case masked:
		return Problem{}, errors.New("the count would hang on the mask; ask it of conv2d")
	case !catalog.Is(c, catalog.Convolution|catalog.Matrix):
		return Problem{}, errors.New("it needs a convolution or matmul, and no gradient")
	}
	return multiplyAdds([]layer{l}), err
}

// StackParameters is Parameters for all of a stack's layers.
func StackParameters(n *field.Network) (Problem, error) { return parameters(layersOf(n)), nil }

// StackMultiplyAdds is MultiplyAdds for all of a stack's layers.
func StackMultiplyAdds(n *field.Network) (Problem, error) { return multiplyAdds(layersOf(n)), nil }

// tally counts something of layers, rightly and wrongly.
type tally struct {
	layers []layer
	count  func(layer) float64
	wrongs
}

// total counts the layers, each after a change.
func (t *tally) total(change func(l *layer)) (total float64) {
	for _, l := range t.layers {
		change(&l)
		total += t.count(l)
	}
	return total
}

func (t *tally) try(id, text string, change func(l *layer)) { t.add(id, text, t.total(change)) }

// tryWeights adds the mistakes in counting weights.
func (t *tally) tryWeights() {
	t.try("no_input_channels", "if a filter reads only one input channel", func(l *layer) {
		if len(l.taps) > 0 {
			l.depth = 1
		}
	})
	t.try("one_filter", "for a single filter", func(l *layer) {
		l.filters, l.biases = min(l.filters, 1), min(l.biases, 1)
	})
	t.try("no_groups", "if every filter reads all input channels", func(l *layer) { l.depth *= l.groups })
	t.try("one_side", "with one side of the window in place of all its taps", func(l *layer) {
		l.taps = l.taps[:min(len(l.taps), 1)]
	})
	t.try("no_window", "with one weight in place of a whole window", func(l *layer) { l.taps = nil })
	t.try("gaps_counted", "if the gaps of a dilated window hold weights", func(l *layer) { l.taps = l.extents })
}

// tryLayers adds the counts of single layers, if several count.
func (t *tally) tryLayers() {
	counted := slices.DeleteFunc(slices.Clone(t.layers), func(l layer) bool { return t.count(l) == 0 })
	if len(counted) < 2 {
		return
	}
	for _, l := range counted {
		t.add("one_layer", "for "+l.name+" alone", t.count(l))
	}
}

// working gives a line to each layer that counts, and one to their sum.
func (t *tally) working(line func(layer) string) (lines []string) {
	var counts []string
	for _, l := range t.layers {
		if t.count(l) > 0 {
			lines = append(lines, when(l.name != "", l.name+": ")+line(l))
			counts = append(counts, spellCount(t.count(l)))
		}
	}
	switch total := spellCount(t.total(func(*layer) {})); {
	case len(counts) == 0:
		return []string{"there are no weights: 0"}
	case len(counts) > 6:
		return append(lines, "in all, "+total)
	case len(counts) > 1:
		return append(lines, "in all, "+strings.Join(counts, " + ")+" = "+total)
	}
	return lines
}

func spellCount(n float64) string { return words.Count(int64(n)) }

// spellWeights gives the factors of a layer's weights.
func (l layer) spellWeights() string {
	if len(l.taps) == 0 {
		return words.Plural(l.depth, "input") + " · " + words.Plural(l.filters, "output")
	}
	return fmt.Sprintf("%v taps · %s%s · %s", l.taps, words.Plural(l.depth, "channel"),
		when(l.groups > 1, " each"), words.Plural(l.filters, "filter"))
}

func parameters(layers []layer) Problem {
	t := tally{layers: layers, count: layer.parameters}
	working := t.working(func(l layer) string {
		switch {
		case l.filters == 0:
			return l.scalesAre + " = " + words.Count(l.scales)
		case l.biases == 0:
			return fmt.Sprintf("%s = %s, with no bias", l.spellWeights(), spellCount(l.weights()))
		}
		return fmt.Sprintf("%s + %s %s = %s", l.spellWeights(), words.Count(l.biases), "bias"+when(l.biases > 1, "es"),
			spellCount(l.parameters()))
	})
	return Problem{[]float64{t.total(func(*layer) {})}, working, func() []Wrong {
		t := t
		t.try("no_bias", "without the biases", func(l *layer) { l.biases = 0 })
		t.try("extra_bias", "with biases where there are none", func(l *layer) { l.biases = l.filters })
		t.try("one_bias", "with one bias for all filters", func(l *layer) { l.biases = min(l.biases, 1) })
		t.try("bias_per_channel", "with a bias for each channel of each filter", func(l *layer) {
			if len(l.taps) > 0 {
				l.biases *= l.depth
			}
		})
		t.tryWeights()
		t.try("no_scales", "from the weights and biases alone", func(l *layer) { l.scales = 0 })
		t.try("statistics", "if the stored means and variances count too", func(l *layer) {
			if l.statistics {
				l.scales *= 2
			}
		})
		t.try("pool_weights", "if a pool has a weight for each tap and channel", func(l *layer) {
			if l.filters == 0 && len(l.taps) > 0 {
				l.filters = l.groups
			}
		})
		t.try("not_shared", "if every place has weights of its own", func(l *layer) { l.depth *= l.places.Len() })
		t.tryLayers()
		return t.wrongs
	}}
}

func multiplyAdds(layers []layer) Problem {
	t := tally{layers: layers, count: layer.multiplyAdds}
	working := t.working(func(l layer) string {
		places, images := "", " · "+words.Plural(l.images, "row")
		if len(l.places) > 0 {
			places = fmt.Sprintf(" · %v %s", l.places, cmp.Or(when(l.transposed, "inputs"), "places"))
			images = " · " + words.Plural(l.images, "image")
		}
		return l.spellWeights() + places + when(l.images > 1, images) + " = " + spellCount(l.multiplyAdds())
	})
	right := t.total(func(*layer) {})
	return Problem{[]float64{right}, working, func() []Wrong {
		t := t
		t.try("one_place", "by counting each weight just once", func(l *layer) {
			l.places, l.images = nil, 1
		})
		otherSize := "with the input's size in place of the output's"
		if slices.ContainsFunc(layers, func(l layer) bool { return l.transposed }) {
			otherSize = "with the sizes of input and output exchanged"
		}
		t.try("other_size", otherSize, func(l *layer) { l.places = l.others })
		t.tryWeights()
		t.add("twice", "if multiplications and additions are counted apart", 2*right)
		t.try("no_padding", "without the places that the padding adds", func(l *layer) { l.places = l.unpadded })
		t.try("one_image", "for one image of the batch", func(l *layer) {
			if len(l.places) > 0 {
				l.images = 1
			}
		})
		t.try("one_output", "for a single output", func(l *layer) {
			l.places, l.images, l.filters = nil, 1, min(l.filters, 1)
		})
		biases := 0.0
		for _, l := range layers {
			biases += float64(l.biases) * float64(l.places.Len()) * float64(l.images)
		}
		t.add("bias_counted", "if adding the bias counts too", right+biases)
		t.tryLayers()
		return t.wrongs
	}}
}
