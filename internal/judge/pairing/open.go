package pairing

import (
	"context"
	"errors"
	"fmt"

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
	p := &Pairing{dump: &dump.Dump{}}
	e := &engine{ctx: ctx, fast: r.Fast, limits: r.Options.Limits}
	var err error
	if len(r.Input.Texts) > 0 {
		p.Graph, p.Original, err = feed.Open(r.Model, r.Options, r.Input)
	} else {
		p.Graph, err = modelfile.Open(r.Model, r.Options)
	}
	switch {
	case err != nil:
	case modelfile.Is(r.Got):
		err = p.openOther(e, r)
	default:
		err = p.openDump(e, r)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Pairing) openDump(e *engine, r Request) error {
	d, err := dump.Open(r.Got, r.Options.Limits)
	if err != nil {
		return err
	}
	p.dump, p.Notes = d, d.Notes
	if d.Lone && p.Original == nil {
		return fmt.Errorf("%s: is one tensor, which stands for the final output; give the input with --input", r.Got)
	}
	corrections, err := readMap(r.Map, d.Tensors, p.Graph)
	if err != nil { // It may name a tensor before a fused activation.
		corrections, err = readMap(r.Map, d.Tensors, unfused(p.Graph, nil))
	}
	if err != nil {
		return err
	}
	if p.Original == nil && len(r.Options.InputShapes) == 0 {
		if p.Graph, err = sizedFor(d.Tensors, corrections, p.Graph, r); err != nil {
			return err
		}
	}
	p.pair(e, corrections)
	return e.ctx.Err()
}

// pair pairs the dump's tensors with the graph's values.
func (p *Pairing) pair(e *engine, corrections corrections) {
	s := p.searchBest(e, corrections)
	p.Notes = append(p.Notes, s.dropOverwritten()...)
	p.take(s)
	p.noise = s.measureNoise(savedShare[p.Precision], nil)
}

func (p *Pairing) search(e *engine, g *graph.Graph, corrections corrections) *search {
	s := newSearch(e, g, p.dump.Tensors, p.Original)
	known := s.byName(corrections)
	if p.dump.Lone && len(corrections) == 0 && len(known) == 0 && len(g.Outputs) > 0 {
		known = s.asOutput(s.tensors[0])
	}
	s.pairAll(known, corrections)
	return s
}

// take keeps the result of a search, and none of its tensors.
func (p *Pairing) take(s *search) {
	p.Short, p.tensors = shortNames(s.graph), map[string]func() (ops.AnyTensor, error){}
	for i, t := range p.Original {
		p.tensors[p.Graph.Inputs[i].Name] = dump.InMemory("", t).Read
	}
	for _, t := range s.tensors {
		m := t.pair
		if m == nil {
			p.Pairs = append(p.Pairs, Pair{Tensor: t.Name, Doubt: t.skipReason})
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
}
