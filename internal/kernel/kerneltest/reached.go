package kerneltest

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

var emulated = flag.Bool("emulated", false, "test the best instruction set alone, and on fewer threads")

// ISAs lists the instruction sets under test.
func ISAs() []*kernel.ISA {
	all := kernel.Available()
	if *emulated {
		return all[len(all)-1:]
	}
	return all
}

// RequireReached fails unless ran has every kernel of a family, such as "pool/", in the sets under test.
func RequireReached(tb testing.TB, family string, ran []string) {
	tb.Helper()
	for _, isa := range ISAs() {
		for _, name := range kernel.Declared() {
			if strings.HasPrefix(name.String(), isa.Name+"/"+family) && !slices.Contains(ran, name.String()) {
				tb.Errorf("%s never ran", name)
			}
		}
	}
}
