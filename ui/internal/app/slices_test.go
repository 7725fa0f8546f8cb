package app

import (
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
)

func TestOneAxisIsStrips(t *testing.T) {
	u := sitAt(t, catalogtest.Example(t, "conv")).sees("Input 1x1x8", "length = ", "y[0,0,0]")
	u.types("l").sees("0·(-1) + 1·0 + 4·1 = 4").types("tab").sees("x[0,0,0] = 0 feeds 2 outputs", "y[1] += ")
}

func TestThreeAxesAreSlices(t *testing.T) {
	u := sitAt(t, catalogtest.Example(t, "conv3d", "padding=[[1,0],[0,0],[0,0]]"))
	u.sees("Padding", "Input 0", "Kernel 0", "Kernel 1", "slice -1", "y[0,0,0,0,0]")
	u.types(">>").sees("Input 1", "Input 2", "y[0,0,2,0,0]")
	u.types("tab tab").sees("x[0,0,2,0,0] = ", "of slice 2")
	u.types("e backspace 77 enter").sees("x[0,0,2,0,0] = 77")
}

func TestASliceThatNoStampReachesSaysSo(t *testing.T) {
	u := sitAt(t, catalogtest.Example(t, "conv_transpose3d", "stride=3x1x1"))
	u.types(">>").sees("No stamp reaches this output").types("tab tab").sees("No stamp reaches this output")
}
