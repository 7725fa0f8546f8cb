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
