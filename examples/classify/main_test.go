package main

import "testing"

func TestTheTriangleIsOne(t *testing.T) {
	scores, err := classify("model.onnx", "triangle.png")
	if err != nil || len(scores) != 3 || scores[2] < 0.9 {
		t.Errorf("got %v, %v; want the third of three classes", scores, err)
	}
}
