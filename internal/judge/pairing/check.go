package pairing

import (
	"context"

	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/layerwise"
	"github.com/opexplorer/opexplorer/ops"
)

// Outcome is what became of a model's layers.
type Outcome struct {
	Findings []layerwise.Finding
	// Remark is about the dump as a whole, and Guess about the port's framework. Either may be empty.
	Remark, Guess string
}

// Check judges every layer and reviews the findings. It guesses the port's framework, unless the options name it.
func (p *Pairing) Check(ctx context.Context, options layerwise.Options) (o Outcome, err error) {
	options.Original, _ = diagnose.ParseFramework(p.Graph.Format) // Each format is a framework.
	if options.Port == diagnose.UnknownFramework {
		options.Port, o.Guess = p.guessFramework()
	}
	options.Inputs = map[string]ops.AnyTensor{}
	for i, t := range p.Original {
		options.Inputs[p.Graph.Inputs[i].Name] = t
	}
	err = layerwise.Check(ctx, p.Graph, p, options, func(f layerwise.Finding) { o.Findings = append(o.Findings, f) })
	if err != nil {
		return o, err
	}
	o.Findings, o.Remark = p.review(o.Findings)
	return o, nil
}
