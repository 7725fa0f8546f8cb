package network_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/network"
)

// This classifies a white disc on a black ground. The program in examples/classify reads a picture from a file.
func Example() {
	net, err := network.Load("../../examples/classify/model.onnx", network.Options{})
	if err != nil {
		log.Fatal(err)
	}
	input := net.Inputs()[0]
	fmt.Println(input.Name, input.Spec.Shape)

	shape := input.Spec.Shape // images, channels, rows, columns
	x := &ops.Tensor[float32]{Shape: shape, Data: make([]float32, shape.Len())}
	for i := range x.Data {
		index := shape.Index(i)
		down, across := index[2]-16, index[3]-16
		if down*down+across*across < 110 {
			x.Data[i] = 1
		}
	}

	outputs := net.NewOutputs()
	if err := net.Run(outputs, x); err != nil {
		log.Fatal(err)
	}
	scores := outputs[0].(*ops.Tensor[float32]).Data
	classes := []string{"circle", "square", "triangle"}
	fmt.Println(classes[slices.Index(scores, slices.Max(scores))])
	// Output:
	// image 1x3x32x32
	// circle
}
