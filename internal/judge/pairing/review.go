package pairing

import (
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/layerwise"
)

// review weighs all of a model's findings together, before they are shown. It returns them amended
// for doubtful pairs and for a narrower model's noise, with a sentence about the whole, which may be empty.
func (p *Pairing) review(findings []layerwise.Finding) (_ []layerwise.Finding, remark string) {
	findings = slices.Clone(findings)
	var compared, unexplained, noisy int
	for i := range findings {
		f := &findings[i]
		if f.Result == nil {
			continue
		}
		if p.reviewNoise(f) {
			noisy++
		}
		p.reviewDoubt(f)
		compared++
		if f.Result != nil && f.Result.Verdict == diagnose.Unexplained {
			unexplained++
		}
	}
	differs := func(f layerwise.Finding) bool { return f.Result != nil && f.Result.Verdict != diagnose.Match }
	first := slices.IndexFunc(findings, differs)
	hasCause := first >= 0 && findings[first].Result.Verdict == diagnose.Explained // No damage would reproduce a layer.
	p.noteDoubts()
	const fewest = 4
	switch {
	case p.other == nil && !hasCause && compared >= fewest && 5*unexplained >= 4*compared:
		p.Doubted = true
		remark = fmt.Sprintf("Nearly every layer differs (%d of %d), so doubt the dump first: is it of this model and "+
			"these weights, all from one run, and each tensor copied before its buffer was used again?", unexplained, compared)
	case noisy > 0:
		remark = fmt.Sprintf("One side rounds to a narrower type. In %s, \"match\" means only that the error is "+
			"within that noise, which could hide a mistake of its size. The accumulated figures show what it costs.",
			words.Plural(noisy, "layer"))
	}
	return findings, remark
}

// reviewNoise judges a layer by the noise of a narrower model, where rounding in float32 does not explain it.
// It reports whether the layer then matches.
func (p *Pairing) reviewNoise(f *layerwise.Finding) bool {
	n, measured := p.noise[f.Layer.Name()]
	if !measured || f.Result.Verdict == diagnose.Match || p.other == nil && f.Result.Verdict != diagnose.Unexplained {
		return false
	}
	if !n.isAcceptable() {
		result := *f.Result
		result.Summary = n.String() + "; " + result.Summary
		f.Result = &result
		return false
	}
	result := diagnose.Plain(diagnose.Match, n.String())
	f.Result, f.Blamed, f.Case = &result, nil, nil
	return true
}

// noteDoubts adds a note on the pairs that are still doubtful.
func (p *Pairing) noteDoubts() {
	isSure := func(pair Pair) bool { return pair.Value == "" || pair.Doubt == "" }
	doubtful := slices.DeleteFunc(slices.Clone(p.Pairs), isSure)
	if len(doubtful) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("the pairing is doubtful for %s, from %s on; --map corrects it",
			words.Plural(len(doubtful), "tensor"), words.Quote(doubtful[0].Tensor)))
	}
}

// mimicsFusion reports whether a cause would also fit a tensor from the middle of a fused layer.
func mimicsFusion(c diagnose.Cause) bool {
	return slices.Contains([]string{"activation", "bias", "weights", "statistics"}, c.ID)
}

// reviewDoubt tells of a doubtful pair, and takes back its match: a blank tensor would match many layers.
// A cause that reproduces the tensor ends the doubt.
func (p *Pairing) reviewDoubt(f *layerwise.Finding) {
	pair := p.Of(f.Layer.Name())
	if pair == nil || pair.Doubt == "" {
		return
	}
	if f.Result.Verdict == diagnose.Explained && !slices.ContainsFunc(f.Result.Causes, mimicsFusion) {
		pair.Doubt = ""
		return
	}
	doubt := fmt.Sprintf("its pairing with %s is doubtful: %s", words.Quote(pair.Tensor), pair.Doubt)
	switch f.Result.Verdict {
	case diagnose.Match:
		f.Result, f.Gap = nil, errors.New(doubt)
	case diagnose.Unexplained:
		result := *f.Result
		result.Summary += "; " + doubt
		f.Result = &result
	}
}
