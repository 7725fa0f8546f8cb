package diagnose

import (
	"fmt"
	"strings"
)

// Framework is what one side of a port is written in.
type Framework uint8

// The frameworks. Keras stands for TensorFlow too, and C for any loops written by hand.
const (
	UnknownFramework Framework = iota
	PyTorch
	Keras
	ONNX
	TFLite
	C
)

// FrameworkNames lists what ParseFramework takes, for a flag's help.
const FrameworkNames = "pytorch, keras, tensorflow, onnx, tflite or c"

func (f Framework) String() string {
	return [...]string{"unknown", "PyTorch", "Keras", "ONNX", "TFLite", "C"}[f]
}

// ParseFramework returns the framework of a name, in any case. No name is the unknown one.
func ParseFramework(name string) (Framework, error) {
	f, ok := map[string]Framework{
		"": UnknownFramework, "unknown": UnknownFramework, "pytorch": PyTorch, "torch": PyTorch,
		"keras": Keras, "tensorflow": Keras, "tf": Keras, "onnx": ONNX, "onnxruntime": ONNX,
		"tflite": TFLite, "litert": TFLite, "c": C, "c++": C,
	}[strings.ToLower(name)]
	if !ok {
		return 0, fmt.Errorf("framework is %q; it must be %s", name, FrameworkNames)
	}
	return f, nil
}

// how says, for some frameworks, how a thing is done there.
type how [C + 1]string

// advise writes a fix: what to do, and how in the port's framework. If that is
// unknown, it says how in PyTorch and in Keras.
func (v *variant) advise(what string, in how) string {
	frameworks := []Framework{v.port}
	if v.port == UnknownFramework {
		frameworks = []Framework{PyTorch, Keras}
	}
	for _, f := range frameworks {
		if in[f] != "" {
			what += "; in " + f.String() + ", " + in[f]
		}
	}
	return what
}
