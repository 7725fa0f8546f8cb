package field

// presets are the convolutional parts of published networks, as TensorFlow-Slim
// builds them.
var presets = map[string]string{
	"alexnet": "conv11 s4 f64, pool3 s2, conv5 same f192, pool3 s2, conv3 same f384 x2, conv3 same f256, pool3 s2",
	"vgg16": `conv3 same f64 x2, pool2 s2, conv3 same f128 x2, pool2 s2, conv3 same f256 x3, pool2 s2,
		conv3 same f512 x3, pool2 s2, conv3 same f512 x3, pool2 s2`,
	"mobilenet_v1": `conv3 s2 same f32, dw3 same, conv1 f64,
		dw3 s2 same, conv1 f128, dw3 same, conv1, dw3 s2 same, conv1 f256, dw3 same, conv1, dw3 s2 same, conv1 f512,
		dw3 same, conv1, dw3 same, conv1, dw3 same, conv1, dw3 same, conv1, dw3 same, conv1,
		dw3 s2 same, conv1 f1024, dw3 same, conv1`,
}

var presetNames = []string{"alexnet", "vgg16", "mobilenet_v1"}

// Presets returns a fresh copy of each.
func Presets() []Stack {
	stacks := make([]Stack, len(presetNames))
	for i, name := range presetNames {
		stacks[i], _ = Parse(name) // A test parses each.
	}
	return stacks
}
