package field

import (
	"fmt"
	"slices"
)

// presets are published networks. The first three are only the convolutions and pools, as TensorFlow-Slim has them.
var presets = map[string]string{
	"alexnet": "conv11 s4 f64, pool3 s2, conv5 same f192, pool3 s2, conv3 same f384 x2, conv3 same f256, pool3 s2",
	"vgg16": `conv3 same f64 x2, pool2 s2, conv3 same f128 x2, pool2 s2, conv3 same f256 x3, pool2 s2,
		conv3 same f512 x3, pool2 s2, conv3 same f512 x3, pool2 s2`,
	"mobilenet_v1": `conv3 s2 same f32, dw3 same, conv1 f64,
		dw3 s2 same, conv1 f128, dw3 same, conv1, dw3 s2 same, conv1 f256, dw3 same, conv1, dw3 s2 same, conv1 f512,
		dw3 same, conv1, dw3 same, conv1, dw3 same, conv1, dw3 same, conv1, dw3 same, conv1,
		dw3 s2 same, conv1 f1024, dw3 same, conv1`,
	"lenet": `conv5 f6, tanh, avg2 s2, conv5 f16, tanh, avg2 s2, flatten, dense120, tanh, dense84, tanh, dense10`,
	"resnet18": "conv7 s2 p3 f64 nobias, bn, relu, pool3 s2 p1 as x," + residual + residual +
		halving(128) + residual + halving(256) + residual + halving(512) + residual + "gap, flatten, dense1000",
	"unet": twice(64) + "as a, pool2 s2," + twice(128) + "as b, pool2 s2," + twice(256) + "as c, pool2 s2," +
		twice(512) + "as d, pool2 s2," + twice(1024) +
		"tconv2 s2 f512, concat d crop," + twice(512) + "tconv2 s2 f256, concat c crop," + twice(256) +
		"tconv2 s2 f128, concat b crop," + twice(128) + "tconv2 s2 f64, concat a crop," + twice(64) + "conv1 f2",
}

var presetNames = []string{"alexnet", "vgg16", "mobilenet_v1", "lenet", "resnet18", "unet"}

// presetInputs has those that are not 224x224x3.
var presetInputs = map[string]string{"lenet": "32x32x1", "unet": "572x572x1"}

// LacksClassifier reports whether the stack is a preset that stops before its network's dense layers.
func (s Stack) LacksClassifier() bool {
	if !slices.Contains([]string{"alexnet", "vgg16", "mobilenet_v1"}, s.Name) {
		return false
	}
	preset, _ := Parse(s.Name) // A test parses each.
	return len(s.Layers) == len(preset.Layers)
}

// residual is ResNet's basic block.
const residual = "conv3 p1 nobias, bn, relu, conv3 p1 nobias, bn, add x, relu as x,"

// halving is a basic block of stride 2, whose skip connection has a convolution of its own.
func halving(filters int) string {
	return fmt.Sprintf("conv3 s2 p1 f%d nobias, bn, relu, conv3 p1 nobias, bn as y,"+
		"conv1 s2 f%[1]d nobias from x, bn, add y, relu as x,", filters)
}

// twice is U-Net's pair of convolutions.
func twice(filters int) string { return fmt.Sprintf("conv3 f%d, relu, conv3, relu ", filters) }

// Presets returns a fresh copy of each.
func Presets() []Stack {
	stacks := make([]Stack, len(presetNames))
	for i, name := range presetNames {
		stacks[i], _ = Parse(name) // A test parses each.
	}
	return stacks
}
