package fast_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Plan once, and run as often as there are inputs.
func Example() {
	conv := &ops.Conv2D{Kernel: &ops.Tensor[float32]{Shape: ops.Shape{1, 1, 2, 2}, Data: []float32{1, 0, 0, 1}}}
	x := &ops.Tensor[float32]{Shape: ops.Shape{1, 1, 3, 3}, Data: []float32{1, 2, 3, 4, 5, 6, 7, 8, 9}}

	plan, err := fast.NewPlan(conv, fast.Options{}, x.Spec())
	if err != nil {
		log.Fatal(err)
	}
	shape := plan.Output().Shape
	y := &ops.Tensor[float32]{Shape: shape, Data: make([]float32, shape.Len())}
	if err := plan.Run(y, x); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y.Shape, y.Data)
	// Output: 1x1x2x2 [6 8 12 14]
}

// A gonum matrix goes in and out without a copy. A slice of a larger matrix has
// gaps between its rows, and needs mat.DenseCopyOf first.
func Example_gonum() {
	m := mat.NewDense(2, 4, []float64{1, 1, 5, 5, 1, 2, 3, 4})
	rows, cols := m.Dims()
	x := &ops.Tensor[float64]{Shape: ops.Shape{1, 1, rows, cols}, Data: m.RawMatrix().Data}

	difference := &ops.Conv2D{Kernel: &ops.Tensor[float64]{Shape: ops.Shape{1, 1, 1, 2}, Data: []float64{-1, 1}}}
	output, err := fast.Run(difference, fast.Options{}, x)
	if err != nil {
		log.Fatal(err)
	}
	y := output.(*ops.Tensor[float64])
	fmt.Println(mat.Formatted(mat.NewDense(y.Shape[2], y.Shape[3], y.Data)))
	// Output:
	// ⎡0  4  0⎤
	// ⎣1  1  1⎦
}
