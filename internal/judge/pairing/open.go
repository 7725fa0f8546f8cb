package pairing

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/format/feed"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Request names what is to be paired.
type Request struct {
	Model string
	// Got is a dump, or another model.
	Got string
	// Map, unless it is empty, is a file of pairs that overrule ours.
	Map string
	// Input is the original's input. Its Texts may be empty.
	Input feed.Sources
	// Options is for reading the models. Without InputShapes, those come from the input or the dump.
	Options model.Options
	Fast    fast.Options
}

// Open reads a model and a dump, and pairs their tensors. Its errors name the file at fault.
func Open(ctx context.Context, r Request) (*Pairing, error) {
	p := &Pairing{dump: &dump.Dump{}, tensors: map[string]func() (ops.AnyTensor, error){}}
	e := &engine{ctx: ctx, fast: r.Fast, limits: r.Options.Limits}
	open := p.openDump
	if modelfile.Is(r.Got) {
		open = p.openOther
	}
	if err := open(e, r); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.Short = shortNames(p.Graph)
	return p, nil
}

func (p *Pairing) openDump(e *engine, r Request) error {
	d, err := dump.Open(r.Got, r.Options.Limits)
	if err != nil {
		return err
	}
	p.dump, p.Notes = d, d.Notes
	if len(r.Input.Texts) > 0 {
		p.Graph, p.Original, err = feed.Open(r.Model, r.Options, r.Input)
	} else if p.Graph, err = modelfile.Open(r.Model, r.Options); err == nil && d.Lone {
		err = fmt.Errorf("%s: is one tensor, which stands for the final output; give the input with --input", r.Got)
	}
	if err != nil {
		return err
	}
	corrections, err := readMap(r.Map, d.Tensors, p.Graph)
	if err != nil {
		return err
	}
	if p.Original == nil && len(r.Options.InputShapes) == 0 {
		if p.Graph, err = sizedFor(d.Tensors, corrections, p.Graph, r); err != nil {
			return err
		}
	}
	s := newSearch(e, p.Graph, d.Tensors, p.Original)
	known := s.byName(corrections)
	if d.Lone && len(corrections) == 0 && len(known) == 0 {
		known = s.asOutput(s.tensors[0])
	}
	s.pairAll(known, corrections)
	p.Notes = append(p.Notes, s.distrust()...)
	p.take(s)
	return e.ctx.Err()
}

// claim is a tensor whose value is known without a search.
type claim struct {
	tensor *tensor
	by     Basis
}

// byName pairs the tensors that have the names of values, and sets aside those that have the names of weights.
func (s *search) byName(corrections corrections) map[string]claim {
	isValue, isConstant, known := map[string]bool{}, map[string]bool{}, map[string]claim{}
	for _, v := range s.values {
		isValue[v.Name] = true
	}
	constants := slices.Clone(s.graph.Outputs)
	for _, n := range graph.Sorted(nil, s.values...) {
		constants = append(constants, n.Operands()...)
	}
	for _, v := range constants {
		isConstant[v.Name] = isConstant[v.Name] || v.IsConstant()
	}
	others := 0
	for _, t := range s.tensors {
		switch _, corrected := corrections[t.Name]; {
		case corrected:
		case isValue[t.Name]:
			known[t.Name] = claim{t, ByName}
		case isConstant[t.Name]:
			t.aside = "it is a constant of the model"
		default:
			others++
		}
	}
	s.named = len(known) > max(others, len(s.graph.Inputs)+len(s.graph.Outputs))
	return known
}

// asOutput takes a tensor for the output that it suits best.
func (s *search) asOutput(t *tensor) map[string]claim {
	var best *match
	for _, v := range s.graph.Outputs {
		for _, m := range s.matches(t, v, s.forecast(v), true) {
			if best == nil || m.cost+m.distance < best.cost+best.distance {
				best = &m
			}
		}
	}
	switch {
	case best != nil:
		return map[string]claim{best.value.Name: {t, ByOrder}}
	case len(s.graph.Outputs) > 0:
		return map[string]claim{s.graph.Outputs[0].Name: {t, ByOrder}}
	}
	return map[string]claim{}
}

// pairAll starts with what is known, by the model's names, and with the corrections, which overrule that.
func (s *search) pairAll(known map[string]claim, corrections corrections) {
	for _, t := range s.tensors {
		switch value, corrected := corrections[t.Name]; {
		case corrected && value == "":
			t.aside = "the map leaves it out"
		case corrected:
			known[value] = claim{t, ByMap}
		case t.Err != nil && known[t.Name].tensor != t:
			t.aside = t.Err.Error()
		}
	}
	for c := range maps.Values(known) {
		c.tensor.claimed = true
	}
	for _, v := range s.graph.Inputs {
		if c, found := known[v.Name]; found {
			s.settle(c.tensor, v, c.by)
		}
	}
	s.guessInputs()
	for _, v := range s.graph.Activations() {
		if c, found := known[v.Name]; found && c.tensor.pair == nil {
			s.settle(c.tensor, v, c.by)
		}
	}
	s.pairRest()
	s.conform()
}

// take keeps the result of a search, and none of its tensors.
func (p *Pairing) take(s *search) {
	for i, t := range p.Original {
		p.tensors[p.Graph.Inputs[i].Name] = func() (ops.AnyTensor, error) { return t, nil }
	}
	for _, t := range s.tensors {
		m := t.pair
		if m == nil {
			p.Pairs = append(p.Pairs, Pair{Tensor: t.Name, Doubt: t.aside})
			continue
		}
		p.Pairs = append(p.Pairs, Pair{t.Name, m.value.Name, m.by, m.changes(), m.doubt})
		r := m.reading
		r.tensor = &tensor{Tensor: t.Tensor}
		p.tensors[m.value.Name] = func() (ops.AnyTensor, error) {
			stored, err := r.tensor.Read()
			if err != nil {
				return nil, err
			}
			return r.read(stored)
		}
	}
	p.Precision = s.precision()
	if p.Precision != "" {
		p.Notes = append(p.Notes, fmt.Sprintf("the dump holds %s, and is judged with that precision", p.Precision))
	}
	p.Notes = append(p.Notes, s.describeLayout()...)
	doubtful := slices.DeleteFunc(slices.Clone(p.Pairs), func(pair Pair) bool { return pair.Value == "" || pair.Doubt == "" })
	if len(doubtful) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("the pairing is doubtful for %s, from %s on; --map corrects it",
			words.Plural(len(doubtful), "tensor"), words.Quote(doubtful[0].Tensor)))
	}
}

// precision names the narrow float in which the dump has all that the model computes in a wider one, if there is one.
func (s *search) precision() (name string) {
	for v, m := range s.pairs {
		if v.Node == nil || !v.DType.IsFloat() || v.Stored != "" || m.coding != sameNumbers {
			continue
		}
		if m.element.Stored == "" || name != "" && name != m.element.Stored {
			return ""
		}
		name = m.element.Stored
	}
	return name
}

// describeLayout tells of each turn that the dump has.
func (s *search) describeLayout() (notes []string) {
	for _, v := range s.graph.Inputs {
		if m := s.pairs[v]; m != nil && m.unsure {
			if _, known := s.habits.usualTurn(len(m.shape)); !known {
				notes = append(notes, fmt.Sprintf("no values tell the layout of %s, so it is taken to be %v",
					words.Quote(m.tensor.Name), m.turn))
			}
		}
	}
	for _, turn := range []turn{channelsLast, channelsFirst} {
		var turned []string
		others := 0
		for _, t := range s.tensors {
			switch m := t.pair; {
			case m == nil || len(m.shape) < 3 || !turn.moves(m.shape):
			case m.turn == turn:
				turned = append(turned, t.Name)
			case len(m.shape) > 3:
				others++
			}
		}
		switch {
		case len(turned) == 0:
		case others == 0:
			notes = append(notes, fmt.Sprintf("the dump is transposed throughout, with %v; that is put right, and no fault", turn))
		default:
			notes = append(notes, fmt.Sprintf("the dump has %v in %s, from %s on, and not in %d more; that is put right",
				turn, words.Plural(len(turned), "tensor"), words.Quote(turned[0]), others))
		}
	}
	return notes
}
