package cli

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/files"
)

// refuseForeignModel says how to convert a file that, by its extension, is a framework's own model.
func refuseForeignModel(path string) error {
	var framework, how string
	switch files.Extension(path) {
	case ".keras", ".h5", ".hdf5":
		framework = "Keras"
		how = `open("model.tflite", "wb").write(tf.lite.TFLiteConverter.from_keras_model(model).convert())`
	case ".pt", ".pth":
		framework, how = "PyTorch", `torch.onnx.export(model.eval(), (x,), "model.onnx")`
	default:
		return nil
	}
	return fmt.Errorf("%s: only ONNX and TFLite models are read; convert it in %s with %s", path, framework, how)
}
