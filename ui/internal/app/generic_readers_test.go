package app

import (
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
)

func TestTheGenericViewLeadsBothWays(t *testing.T) {
	sitAt(t, catalogtest.Example(t, "tile")).types("down right").sees("input[1,1] = 5", "1 mod 2, 1 mod 3").
		types("tab").sees("input[1,1] = 5 feeds 4 outputs", "y[3,4]")
	sitAt(t, catalogtest.Example(t, "slice")).types("tab up").sees("input[0,0] = 1 feeds no output")
	sitAt(t, catalogtest.Example(t, "normalize", "has_scale=true")).types("down tab tab").
		sees("scale[1]", "feeds 6 outputs: y[:,1,:]")
}
