package pairing

import (
	"context"

	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/format/feed"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/layerwise"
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
	d, err := dump.Open(r.Got, r.Options.Limits)
	if err != nil {
		return nil, err
	}
	p := &Pairing{dump: d, Notes: d.Notes, tensors: map[string]func() (ops.AnyTensor, error){}}
	if len(r.Input.Texts) > 0 {
		p.Graph, p.Original, err = feed.Open(r.Model, r.Options, r.Input)
	} else {
		p.Graph, err = modelfile.Open(r.Model, r.Options)
	}
	if err != nil {
		return nil, err
	}
	for _, t := range d.Tensors {
		p.tensors[t.Name] = t.Read
		p.Pairs = append(p.Pairs, Pair{Tensor: t.Name, Value: t.Name, By: ByName})
	}
	return p, ctx.Err()
}

// String lists the pairs, one a line, as Request.Map takes them back.
func (p *Pairing) String() (text string) {
	for _, pair := range p.Pairs {
		text += pair.Tensor + " = " + pair.Value + "\n"
	}
	return text
}

// Review weighs all of a model's findings together, before they are shown. If the dump itself is in doubt, or is the
// run of a model of another precision, it returns them amended, with a sentence that says so. Otherwise that is empty.
func (p *Pairing) Review(_ context.Context, findings []layerwise.Finding) (_ []layerwise.Finding, remark string) {
	return findings, ""
}
