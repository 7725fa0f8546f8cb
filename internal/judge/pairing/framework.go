package pairing

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
)

// typicalNames has the names that a framework gives of itself: Keras's layers, and the paths of PyTorch's modules.
var typicalNames = []struct {
	framework diagnose.Framework
	pattern   *regexp.Regexp
}{
	{diagnose.Keras, regexp.MustCompile(`batch_normalization|re_lu|_pooling[123]d|(zero_padding|up_sampling)[123]d`)},
	{diagnose.PyTorch, regexp.MustCompile(`^\w*[a-z]\w*(\.\w+)*\.\d+(\.\w+)*$`)},
}

// guessFramework returns the port's framework if the dump makes it plain, with a sentence that says why.
func (p *Pairing) guessFramework() (diagnose.Framework, string) {
	framework, evidence := p.evidenceOfFramework()
	if framework == diagnose.UnknownFramework {
		return framework, ""
	}
	return framework, fmt.Sprintf("Fixes are for %v, a guess from %s; see --framework.", framework, evidence)
}

func (p *Pairing) evidenceOfFramework() (diagnose.Framework, string) {
	if p.other != nil {
		framework, _ := diagnose.ParseFramework(p.other.Format) // Each format is a framework.
		return framework, "the other model's format"
	}
	if slices.ContainsFunc(p.dump.Tensors, func(t *dump.Tensor) bool { return t.Raw }) {
		return diagnose.C, "the dump's raw files"
	}
	own := slices.DeleteFunc(slices.Clone(p.Pairs), func(pair Pair) bool {
		return pair.Value == "" || pair.By == ByName
	})
	for _, typical := range typicalNames {
		if slices.ContainsFunc(own, func(pair Pair) bool { return typical.pattern.MatchString(pair.Tensor) }) {
			return typical.framework, "the dump's names"
		}
	}
	for _, pair := range p.Pairs {
		switch {
		case slices.Contains(pair.Changes, channelsFirst.String()):
			return diagnose.PyTorch, "the dump's layout"
		case slices.Contains(pair.Changes, channelsLast.String()):
			return diagnose.Keras, "the dump's layout"
		}
	}
	return diagnose.UnknownFramework, ""
}
