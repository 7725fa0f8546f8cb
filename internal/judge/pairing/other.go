package pairing

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/dump"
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
	if p.other, err = openBeside(p.Graph, r); err != nil {
		return err
	}
	inputs, scales := p.Original, scalesOf(p.other)
	if inputs == nil {
		if inputs, err = makeUp(e, p.Graph, p.other, scales); err != nil {
			return files.Named(r.Model, err)
		}
		p.Notes = append(p.Notes, "both models ran on made-up noise, which may leave the ranges that a quantized one "+
			"was calibrated for; --input gives a real input")
	}
	if noiseShare(p.Graph) == codesShare && noiseShare(p.other) < codesShare {
		p.Notes = append(p.Notes, "the other model's values are clipped to this one's codes, which may fail the layer "+
			"that reads them; give the source first, and the quantized model as --got")
	}
	tensors, err := runOther(e, p.Graph, p.other, inputs, scales)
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
	for _, v := range valuesOf(p.other) {
		scaleOf[v.Name] = scales[v]
	}
	p.noise = s.measureNoise(max(noiseShare(p.Graph), noiseShare(p.other)), scaleOf)
	s.measureInputNoise(p.noise, p.Original, scaleOf)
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
