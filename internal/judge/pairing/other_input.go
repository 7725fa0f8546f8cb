package pairing

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/format/feed"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// counterparts lists the other model's input for each of g's: by name if all have one, and else by order.
func counterparts(g, other *graph.Graph) (inputs []*graph.Value) {
	for _, v := range g.Inputs {
		i := slices.IndexFunc(other.Inputs, func(o *graph.Value) bool { return signatureName(o) == signatureName(v) })
		if i < 0 || slices.Contains(inputs, other.Inputs[i]) {
			return other.Inputs
		}
		inputs = append(inputs, other.Inputs[i])
	}
	return inputs
}

// makeUp fills the inputs with noise over the range that either model has codes for, or else from −1 to 1.
// Integers without a scale may be indices, and are 0 or 1.
func makeUp(e *engine, g, other *graph.Graph, otherScales map[*graph.Value]scale) (inputs []ops.AnyTensor, err error) {
	scales := scalesOf(g)
	for i, counterpart := range counterparts(g, other) {
		v := g.Inputs[i]
		if err := e.limits.CheckShape(v.Shape); err != nil {
			return nil, err
		}
		noise := fill.NewNoise(int64(i), "input")
		rule := noise.Random
		s, scaled := firstScale(v, g, scales)
		if !scaled {
			s, scaled = firstScale(counterpart, other, otherScales)
		}
		switch {
		case v.DType.IsFloat() && scaled:
			lo, hi := s.dtype.Range()
			rule = func(t ops.AnyTensor, offset int, index []int) {
				t.SetFloat(offset, s.real(float64(lo)+noise.Unit(index)*float64(hi-lo)))
			}
		case !v.DType.IsFloat() && v.DType.Size() > 1:
			rule = noise.Between(0, 1)
		}
		t, err := fill.New(v.Spec, rule)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, t)
	}
	return inputs, nil
}

// firstScale returns that of an input, or of the codes that are made of it.
func firstScale(input *graph.Value, g *graph.Graph, scales map[*graph.Value]scale) (scale, bool) {
	for _, l := range g.Layers {
		if scales[input].step == 0 && quantizes(l) && l.Inputs[0] == input {
			input = l.Outputs[0]
		}
	}
	s, found := scales[input]
	return s, found
}

// carryOver gives the real values of one model's input to that of another, in its layout and type.
func carryOver(t ops.AnyTensor, from, to *graph.Value, toFormat, fromFormat string, s scale) (ops.AnyTensor, error) {
	r := reading{tensor: &tensor{Tensor: dump.InMemory(from.Name, t)}, value: to, shape: to.Shape, scale: s}
	if s.step != 0 && t.Spec().DType.IsFloat() && !to.DType.IsFloat() {
		r.coding = reals
	}
	layouts := layoutsOf(len(to.Shape), toFormat)
	// Where the shapes fit both ways, the formats' usual layouts decide.
	if len(layouts) > 2 && feed.LayoutOf(from, fromFormat) != feed.LayoutOf(to, toFormat) {
		layouts = append(layouts[1:], asInModel)
	}
	for _, r.layout = range layouts {
		if _, fits := fit(from.Shape, r.layout.stored(to.Shape), false); !fits || to.Err != nil {
			continue
		}
		carried, err := r.read(t)
		if err == nil && carried.Spec().DType != to.DType {
			err = fmt.Errorf("its input %s is %v without a scale, and cannot hold the model's", to.Label(), to.DType)
		}
		return carried, err
	}
	return nil, fmt.Errorf("its input %s is %v, but the model's is %v; both must take the same, in either layout",
		to.Label(), to.Shape, from.Shape)
}

// signatureName is an input's name without what TensorFlow's converter puts around it.
func signatureName(v *graph.Value) string { return aroundName.ReplaceAllString(v.Name, "") }

var aroundName = regexp.MustCompile(`^serving_default_|:[0-9]+$`)
