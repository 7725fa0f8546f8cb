package ops_test

import (
	"fmt"

	"github.com/opexplorer/opexplorer/ops"
)

// An operator can be checked and sized before there is any input data.
func Example() {
	kernel := &ops.Tensor[float32]{Shape: ops.Shape{16, 3, 3, 3}, Data: make([]float32, 16*3*3*3)}
	conv := &ops.Conv2D{Kernel: kernel, Stride: ops.HW{2, 2}, Padding: ops.Padding{Auto: ops.SameUpper}}
	input := ops.Spec{DType: ops.Float32, Shape: ops.Shape{1, 3, 224, 224}}

	output, _ := conv.Output(input)
	g, _ := conv.Geometry(input)
	fmt.Println(output, "with padding", g.Before, "before and", g.After, "after")

	conv.Stride = ops.HW{-1, 2}
	_, err := conv.Output(input)
	fmt.Println(err)
	// Output:
	// float32 1x16x112x112 with padding 0x0 before and 1x1 after
	// conv2d: stride -1 must be between 1 and 2147483647
}
