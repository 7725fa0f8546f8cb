package winograd

import (
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/winograd/scheme"
)

// Force makes the plans of a test choose among some schemes alone, whatever they cost.
func Force(t *testing.T, schemes ...*scheme.Scheme) {
	for isa, set := range table {
		forced := *set
		forced.cycles = -1e6
		forced.schemes = slices.DeleteFunc(slices.Clone(set.schemes), func(s transforms) bool {
			return !slices.Contains(schemes, s.Scheme)
		})
		table[isa] = &forced
		t.Cleanup(func() { table[isa] = set })
	}
}
