package pairing

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/format/feed"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// openOther runs a second model on the first one's input, and takes its real values as the dump.
// Names are only hints, since a converter leaves a name on a tensor whose meaning it has changed.
func (p *Pairing) openOther(e *engine, r Request) (err error) {
	if err := graph.CheckRunnable(p.Graph.Inputs, nil); err != nil {
		return files.Named(r.Model, err)
	}
	if p.Other, err = openBeside(p.Graph, r); err != nil {
		return err
	}
	inputs, scales := p.Original, scalesOf(p.Other)
	if inputs == nil {
		if inputs, err = makeUp(e, p.Graph, p.Other, scales); err != nil {
			return files.Named(r.Model, err)
		}
		p.Notes = append(p.Notes, "both models ran on made-up noise, which may leave the ranges that a quantized one "+
			"was calibrated for; --input gives a real input")
	}
	if noiseShare(p.Graph) == codesShare && noiseShare(p.Other) < codesShare {
		p.Notes = append(p.Notes, "the other model's values are clipped to this one's codes, which may fail the layer "+
			"that reads them; give the source first, and the quantized model as --got")
	}
	tensors, err := runOther(e, p.Graph, p.Other, inputs, scales)
	if err != nil {
		return files.Named(r.Got, err)
	}
	corrections, err := readMap(r.Map, tensors, p.Graph)
	if err != nil {
		return err
	}
	s, known := newSearch(e, p.Graph, tensors, inputs), map[string]claim{}
	s.shuffled = false
	for i, v := range p.Graph.Inputs {
		if _, corrected := corrections[tensors[i].Name]; !corrected {
			known[v.Name] = claim{s.tensors[i], ByOrder}
		}
	}
	s.pairAll(known, corrections)
	p.take(s)
	scaleOf := map[string]scale{}
	for _, v := range valuesOf(p.Other) {
		scaleOf[v.Name] = scales[v]
	}
	p.noise = s.measureNoise(max(noiseShare(p.Graph), noiseShare(p.Other)), scaleOf)
	return e.ctx.Err()
}

// openBeside reads the other model, for inputs as large as those of g.
func openBeside(g *graph.Graph, r Request) (*graph.Graph, error) {
	r.Model, r.Options = r.Got, model.Options{Limits: r.Options.Limits, Snapshot: r.Options.Snapshot}
	other, err := modelfile.Open(r.Got, r.Options)
	if err != nil {
		return nil, err
	}
	if len(other.Inputs) != len(g.Inputs) {
		return nil, fmt.Errorf("%s: has %s, but the model has %d; both must take the same",
			r.Got, words.Plural(len(other.Inputs), "input"), len(g.Inputs))
	}
	var tensors []*dump.Tensor
	for i, v := range counterparts(g, other) {
		tensors = append(tensors, &dump.Tensor{Name: v.Name, Spec: g.Inputs[i].Spec})
	}
	sized, err := sizedFor(tensors, nil, other, r)
	if err != nil || graph.CheckRunnable(other.Inputs, other.Outputs) == nil && blocked(sized) > 0 {
		return other, err
	}
	return sized, nil
}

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

// isOnly reports whether a layer applies one kind of operator, and otherwise only labels or reshapes.
func isOnly[Op ops.Operator](l *graph.Layer) bool {
	nodes := slices.DeleteFunc(slices.Clone(l.Nodes), (*graph.Node).IsView)
	if len(nodes) != 1 {
		return false
	}
	_, is := nodes[0].Op.(Op)
	return is
}

func quantizes(l *graph.Layer) bool { return isOnly[*ops.Quantize](l) }

// runOther returns the other model's tensors as real values, with its inputs first, in the order of g's.
// Where it quantizes and dequantizes a value, only the last of the three counts.
func runOther(
	e *engine, g, other *graph.Graph, inputs []ops.AnyTensor, scales map[*graph.Value]scale,
) (tensors []*dump.Tensor, err error) {
	r, values := e.newRun(), counterparts(g, other)
	ownScales := scalesOf(g)
	for i, v := range values {
		t, err := carryOver(realsOf(inputs[i], ownScales[g.Inputs[i]]), g.Inputs[i], v, other.Format, g.Format, scales[v])
		if err != nil {
			return nil, err
		}
		r.assume(v, t)
	}
	if err := graph.CheckRunnable(other.Inputs, other.Outputs); err != nil {
		return nil, fmt.Errorf("cannot be run: %w", err)
	}
	kept := slices.Concat(values, other.Outputs)
	for _, l := range other.Layers {
		if !quantizes(l) && !isOnly[*ops.Dequantize](l) {
			kept = append(kept, l.Inputs...)
		}
	}
	total := 0.0
	for _, v := range slices.Concat(values, other.Activations()) {
		if !slices.Contains(kept, v) {
			continue
		}
		total += float64(4 * v.Shape.Len())
		if err := e.limits.CheckNetwork(total); err != nil {
			return nil, err
		}
		t := r.data(v)
		if t == nil {
			return nil, fmt.Errorf("cannot compute %s: %w", v.Label(), e.lastFailure())
		}
		tensors = append(tensors, dump.InMemory(v.Name, realsOf(t, scales[v])))
	}
	return tensors, nil
}

// realsOf returns what codes stand for, and any other tensor as it is.
func realsOf(t ops.AnyTensor, s scale) ops.AnyTensor {
	spec := t.Spec()
	if s.step == 0 || spec.DType.IsFloat() {
		return t
	}
	values := &ops.Tensor[float32]{Shape: spec.Shape, Data: make([]float32, spec.Shape.Len())}
	for offset := range values.Data {
		values.Data[offset] = float32(s.real(t.Float(offset)))
	}
	return values
}

// carryOver gives the real values of one model's input to that of another, in its layout and type.
func carryOver(t ops.AnyTensor, from, to *graph.Value, toFormat, fromFormat string, s scale) (ops.AnyTensor, error) {
	r := reading{tensor: &tensor{Tensor: dump.InMemory(from.Name, t)}, value: to, shape: to.Shape, scale: s}
	if s.step != 0 && t.Spec().DType.IsFloat() && !to.DType.IsFloat() {
		r.coding = reals
	}
	turns := turnsOf(len(to.Shape), toFormat)
	// Where the shapes fit both ways, the formats' usual layouts decide.
	if len(turns) > 2 && feed.LayoutOf(from, fromFormat) != feed.LayoutOf(to, toFormat) {
		turns = append(turns[1:], unturned)
	}
	for _, r.turn = range turns {
		if _, fits := fit(from.Shape, r.turn.stored(to.Shape), false); !fits || to.Err != nil {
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
