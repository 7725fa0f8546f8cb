package cli

import "testing"

func TestAFrameworksOwnModelGetsItsConversion(t *testing.T) {
	expect(t, "diagnose model.keras --got dump.npz", "", 2, "TFLiteConverter.from_keras_model")
	expect(t, "field model.H5", "", 2, "TFLiteConverter.from_keras_model")
	expect(t, "run model.pt --input x.npy", "", 2, "torch.onnx.export")
}
