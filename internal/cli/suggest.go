package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
)

// operatorSynonyms says what to type for the frameworks' names, which are listed as [bare] gives them.
var operatorSynonyms = map[string]string{
	"gemm": "matmul", "dense": "matmul", "linear": "matmul", "fullyconnected": "matmul",
	"batchnorm": "normalize --kind batch", "instancenorm": "normalize --kind instance",
	"groupnorm": "normalize --kind group", "layernorm": "normalize --kind layer",
	"lrn": "normalize --kind local_response", "logsoftmax": "softmax --log",
	"upsample": "resize", "interpolate": "resize", "deconv": "conv_transpose",
	"flatten": "reshape", "squeeze": "reshape", "unsqueeze": "reshape", "permute": "transpose", "cat": "concat",
}

// flagSynonyms lists what the frameworks' names for a setting are called here, the likeliest first.
var flagSynonyms = map[string][]string{
	"input": {"a"}, "weight": {"kernel"}, "weights": {"kernel"}, "kernel": {"window"}, "kernel-size": {"window"},
	"dim": {"axis", "axes"}, "perm": {"order"}, "shape": {"to"}, "eps": {"epsilon"},
	"mode": {"interpolation", "kind"}, "align-corners": {"coordinates"},
	"scale": {"output-scale", "input-scale"}, "zero-point": {"output-zero-point", "input-zero-point"},
}

// bare leaves out what spellings of one name differ in.
func bare(name string) string {
	return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
}

// suggestOperator ends the message about a word that is none of the known commands.
func suggestOperator(word string, known []string) string {
	var meant []string
	if synonym, ok := operatorSynonyms[bare(word)]; ok {
		meant = append(meant, fmt.Sprintf("%q", synonym))
	}
	for _, o := range slices.Concat(catalog.All(), catalog.Variants()) {
		if bare(o.Name) == bare(word) {
			meant = append(meant, fmt.Sprintf("%q", o.Name))
		}
		for _, p := range o.Params() {
			i := slices.IndexFunc(p.Choices, func(choice string) bool { return bare(choice) == bare(word) })
			if p.Name == "mode" && i >= 0 {
				meant = append(meant, fmt.Sprintf("%q", o.Name+" --mode "+p.Choices[i]))
			}
		}
	}
	if len(meant) == 0 {
		return words.Suggest(word, known)
	}
	return "did you mean " + strings.Join(meant, " or ") + "?"
}

// suggestFlag ends the message about a flag that is none of the known ones.
func suggestFlag(name string, known []string) string {
	for _, synonym := range flagSynonyms[strings.ReplaceAll(name, "_", "-")] {
		if slices.Contains(known, synonym) {
			return fmt.Sprintf("did you mean %q?", synonym)
		}
	}
	return words.Suggest(name, known)
}
