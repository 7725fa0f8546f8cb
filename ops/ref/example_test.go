package ref_test

import (
	"fmt"
	"log"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// The function that computes a cell also explains it.
func Example() {
	x := &ops.Tensor[float32]{Shape: ops.Shape{1, 1, 1, 3}, Data: []float32{1, 2, 3}}
	conv := &ops.Conv2D{
		Kernel:  &ops.Tensor[float32]{Shape: ops.Shape{1, 1, 1, 2}, Data: []float32{10, 1}},
		Padding: ops.Padding{Left: 1},
		PadMode: ops.PadReflect,
	}
	d, err := ref.Define(conv, x)
	if err != nil {
		log.Fatal(err)
	}
	trace, err := d.Explain(0, 0, 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	for _, term := range trace.Terms {
		fmt.Printf("column %d reads column %d: %v·%v\n", term.At[3], term.Source[3], term.X, term.W)
	}
	fmt.Println("sum", trace.Cell.Float)
	// Output:
	// column -1 reads column 1: 2·10
	// column 0 reads column 0: 1·1
	// sum 21
}
