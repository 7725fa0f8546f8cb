package param

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// synonyms lists what the frameworks' names for a setting are called here, the likeliest first.
var synonyms = map[string][]string{
	"input": {"a"}, "weight": {"kernel"}, "weights": {"kernel"},
	"kernel": {"window"}, "kernel_size": {"window"}, "pool_size": {"window"}, "window": {"kernel_size"},
	"in_channels": {"channels"}, "out_channels": {"filters"},
	"dim": {"axis", "axes"}, "perm": {"order"}, "shape": {"to"}, "eps": {"epsilon"},
	"mode": {"interpolation", "kind"}, "align_corners": {"coordinates"},
	"scale": {"output_scale", "input_scale"}, "zero_point": {"output_zero_point", "input_zero_point"},
}

// Suggest ends the message about a setting, or its flag, that is none of the known ones.
func Suggest(name string, known []string) string {
	asKey := strings.NewReplacer("-", "_").Replace
	for _, synonym := range synonyms[asKey(name)] {
		if i := slices.IndexFunc(known, func(k string) bool { return asKey(k) == synonym }); i >= 0 {
			return fmt.Sprintf("did you mean %q?", known[i])
		}
	}
	return words.Suggest(name, known)
}
