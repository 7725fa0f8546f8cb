package kerneltest

import (
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

// RequireReached fails unless ran has every kernel that this machine can run of a family, such as "pool/".
func RequireReached(tb testing.TB, family string, ran []string) {
	tb.Helper()
	for _, name := range kernel.Declared() {
		if strings.Contains(name.String(), "/"+family) && !slices.Contains(ran, name.String()) {
			tb.Errorf("%s never ran", name)
		}
	}
}
