package bench

import (
	"bytes"
	_ "embed"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/ops"
)

// Suite is the benchmark cases, one per line, named "family/case".
//
//go:embed suite.jsonl
var Suite []byte

// PeersScript is the source of peers.py.
//
//go:embed peers.py
var PeersScript string

// Cases decodes a suite.
func Cases(suite []byte) ([]ops.Case, error) {
	var cases []ops.Case
	for entry := range (casefile.Decoder{}).Read(bytes.NewReader(suite), "suite.jsonl") {
		if entry.Err != nil {
			return nil, entry.Err
		}
		cases = append(cases, entry.Case)
	}
	return cases, nil
}

// InNCHW returns an NHWC case with its images transposed, and false for any other.
func InNCHW(c ops.Case) (ops.Case, bool) {
	d := catalog.Open(c)
	if catalog.LayoutOf(c) != ops.NHWC || d.Set("layout", "nchw") != nil {
		return c, false
	}
	transposed, err := d.Case(catalog.Readable)
	return transposed, err == nil
}
