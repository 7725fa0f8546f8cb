// Classify runs an image classifier on a picture, and prints the likeliest class:
//
//	go run ./examples/classify examples/classify/model.onnx examples/classify/triangle.png circle square triangle
//
// The model must take one RGB image as float32, with its channels first and its pixels from 0 to 1.
package main

import (
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"log"
	"os"
	"slices"
	"strconv"

	"golang.org/x/image/draw"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/network"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: classify MODEL PICTURE [CLASS…]")
	}
	scores, err := classify(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	score, names := slices.Max(scores), os.Args[3:]
	best := slices.Index(scores, score)
	name := "class " + strconv.Itoa(best)
	if 0 <= best && best < len(names) {
		name = names[best]
	}
	fmt.Printf("%s (%.2f)\n", name, score)
}

func classify(modelPath, picturePath string) (scores []float32, err error) {
	net, err := network.Load(modelPath, network.Options{})
	if err != nil {
		return nil, err
	}
	shape := net.Inputs()[0].Spec.Shape
	if len(shape) != 4 || shape[0] != 1 || shape[1] != 3 {
		return nil, fmt.Errorf("%s takes %v, not one image of 3 channels", modelPath, shape)
	}
	x, err := readPicture(picturePath, shape[2], shape[3])
	if err != nil {
		return nil, err
	}
	outputs := net.NewOutputs()
	if err := net.Run(outputs, x); err != nil { // It allocates nothing; repeat it at will.
		return nil, err
	}
	y, ok := outputs[0].(*ops.Tensor[float32])
	if !ok {
		return nil, fmt.Errorf("%s gives %v, not float32", modelPath, outputs[0].Spec().DType)
	}
	return y.Data, nil
}

// readPicture resizes a picture, and lays it out as a red, a green and a blue plane.
func readPicture(path string, height, width int) (*ops.Tensor[float32], error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	picture, _, err := image.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	small := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.BiLinear.Scale(small, small.Rect, picture, picture.Bounds(), draw.Src, nil)

	plane := height * width
	x := &ops.Tensor[float32]{Shape: ops.Shape{1, 3, height, width}, Data: make([]float32, 3*plane)}
	for channel := range 3 {
		for i := range plane {
			x.Data[channel*plane+i] = float32(small.Pix[4*i+channel]) / 255
		}
	}
	return x, nil
}
