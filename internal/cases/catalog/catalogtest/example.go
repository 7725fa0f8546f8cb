// Package catalogtest makes cases for tests.
package catalogtest

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// Example returns an operator's example under settings such as "stride=2".
// It ends the test if they are refused.
func Example(tb testing.TB, op string, settings ...string) ops.Case {
	tb.Helper()
	operator, err := catalog.Lookup(op)
	if err != nil {
		tb.Fatal(err)
	}
	draft := catalog.Open(operator.Example())
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if err := draft.Set(name, value); err != nil {
			tb.Fatal(err)
		}
	}
	c, err := draft.Case(catalog.Readable)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// Share returns how many random cases a test over all operators gives one of them, if
// it gives most to those of the first release. The others are many, and have less to vary.
func Share(o *catalog.Operator, most int) int {
	if o.Is(catalog.Expected) {
		return most
	}
	if o.Is(catalog.Moving) {
		return (most + 4) / 5
	}
	return (most + 2) / 3
}
