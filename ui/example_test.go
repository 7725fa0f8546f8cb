package ui_test

import (
	"context"
	"log"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui"
)

// Open the explorer on a case from your own program.
func Example() {
	c := ops.Case{
		Op:     &ops.Pad{Padding: [][2]int{{1, 1}, {2, 2}}, Mode: ops.PadReflect},
		Inputs: []ops.AnyTensor{&ops.Tensor[int32]{Shape: ops.Shape{2, 3}, Data: []int32{1, 2, 3, 4, 5, 6}}},
	}
	if err := ui.Run(context.Background(), ui.Options{Cases: []ops.Case{c}}); err != nil {
		log.Fatal(err)
	}
}
