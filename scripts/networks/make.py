#!/usr/bin/env python3
"""make.py OUT_DIR: builds well-known networks with seeded random weights, as ONNX and TFLite files.

The files are large and are never committed. Those that exist already are kept.
"""
from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from common import picture, python

IMAGE = (1, 3, 224, 224)
# Name in torchvision, input shape, and how it is exported. "dynamo" puts the weights in MODEL.onnx.data, as it does
# by default. "qdq" and "qoperator" are the legacy export, quantized by ONNX Runtime. With onnxscript 0.5.6, dynamo
# gives one of resnet50's convolutions another's bias, and writes convnext_tiny's pooling with a Loop.
Torch = tuple[str, tuple[int, ...], str]
TORCH: list[Torch] = [
    ("resnet18", IMAGE, "legacy"),
    ("resnet50", IMAGE, "legacy"),
    ("mobilenet_v2", IMAGE, "legacy"),
    ("mobilenet_v3_large", IMAGE, "dynamo"),
    ("efficientnet_b0", IMAGE, "dynamo"),
    ("convnext_tiny", IMAGE, "legacy"),
    ("lraspp_mobilenet_v3_large", (1, 3, 256, 256), "legacy"),
    ("r3d_18", (1, 3, 8, 56, 56), "legacy"),
    ("unet", (1, 3, 128, 128), "dynamo"),
    ("resnet18", IMAGE, "qdq"),
    ("mobilenet_v2", IMAGE, "qoperator"),
]
# Name in keras.applications, and the conversions.
KERAS = {"MobileNetV2": ["float", "float16", "dynamic", "int8"]}
# A batch normalization's scale and shift. A mostly positive shift keeps a random network from amplifying rounding errors.
GAIN, SHIFT = (0.5, 1.0), (-0.1, 1.2)


def batch(shape: Sequence[int], count: int = 8) -> Any:
    import numpy as np

    return np.concatenate([picture(shape, 100 + i) for i in range(count)])


def assert_alive(name: str, activations: dict[str, float], run: Callable[[Any], Any], shape: Sequence[int]) -> None:
    """activations: each convolution's root mean square."""
    import numpy as np

    for layer, size in activations.items():
        assert 0.02 < size < 50, f"{name}: {layer} has magnitude {size}"
    a, b = (np.asarray(run(picture(shape, seed)), np.float64) for seed in (0, 1))
    change = np.linalg.norm(a - b) / np.linalg.norm(a)
    assert activations and change > 0.05, f"{name}: another input changes the output by {change}"
    print(f"{name}: magnitudes {min(activations.values()):.2f} to {max(activations.values()):.2f},",
          f"another input changes the output by {change:.0%}", flush=True)


def unet(width: int = 32, depth: int = 4) -> Any:
    import torch
    from torch import nn

    def block(inputs: int, outputs: int) -> nn.Module:
        return nn.Sequential(*(layer for c in (inputs, outputs) for layer in
                               (nn.Conv2d(c, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU())))

    class Level(nn.Module):
        def __init__(self, inputs: int, width: int, depth: int) -> None:
            super().__init__()
            inner = Level(width, 2 * width, depth - 1) if depth > 1 else block(width, 2 * width)
            self.down, self.up = block(inputs, width), block(2 * width, width)
            self.inner = nn.Sequential(nn.MaxPool2d(2), inner, nn.ConvTranspose2d(2 * width, width, 2, 2))

        def forward(self, x: torch.Tensor) -> torch.Tensor:
            x = self.down(x)
            return self.up(torch.cat([x, self.inner(x)], 1))

    return nn.Sequential(Level(3, width, depth), nn.Conv2d(width, 2, 1))


def torch_network(name: str, shape: Sequence[int]) -> Any:
    import torch
    import torchvision
    from torch import nn

    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    options: dict[str, Any] = {"aux_logits": False, "init_weights": False} if name == "googlenet" else {}
    if name in torchvision.models.list_models(torchvision.models.segmentation):
        options = {"weights_backbone": None}
    net = (unet() if name == "unet" else torchvision.models.get_model(name, weights=None, **options)).eval()
    net.register_forward_hook(lambda _, __, y: y["out"] if isinstance(y, dict) else y)
    batch_norms, sizes = (nn.BatchNorm2d, nn.BatchNorm3d), {}
    for path, layer in net.named_modules():
        if isinstance(layer, (*batch_norms, nn.LayerNorm)):
            layer.weight.uniform_(*GAIN)
            layer.bias.uniform_(*(SHIFT if isinstance(layer, batch_norms) else (-0.1, 0.1)))
        elif isinstance(layer, (nn.Conv2d, nn.Conv3d, nn.ConvTranspose2d, nn.Linear)):
            nn.init.kaiming_normal_(layer.weight)
            if layer.bias is not None:
                layer.bias.normal_(0, 0.1)
            layer.register_forward_hook(lambda _, __, y, path=path: sizes.update({path: y.square().mean().sqrt()}))
        if isinstance(layer, batch_norms):
            layer.train().momentum = 1.0  # the next batch's statistics become the layer's
        if hasattr(layer, "layer_scale"):
            layer.layer_scale.uniform_(0.1, 0.5)
    net(torch.from_numpy(batch(shape)))
    net.eval()(torch.from_numpy(picture(shape, 0)))
    assert_alive(name, {k: float(v) for k, v in sizes.items()}, lambda x: net(torch.from_numpy(x)).numpy(), shape)
    for layer in list(net.modules())[1:]:
        layer._forward_hooks.clear()
    return net


def make_onnx(path: Path, name: str, shape: Sequence[int], how: str) -> None:
    import onnxruntime as ort
    import torch
    from onnxruntime import quantization as q

    net, x = torch_network(name, shape), torch.from_numpy(picture(shape, 0))
    with tempfile.TemporaryDirectory() as folder:
        plain, ready = Path(folder, path.name), Path(folder, "ready.onnx")
        torch.onnx.export(net, (x,), plain, input_names=["input"], output_names=["output"], verbose=False,
                          dynamo=how == "dynamo", opset_version=None if how == "dynamo" else 17)
        got, want = ort.InferenceSession(plain).run(None, {"input": x.numpy()})[0], net(x).numpy()
        assert abs(got - want).max() < 1e-4 * abs(want).max(), f"{path.name} does not compute what PyTorch does"
        if how in ("legacy", "dynamo"):
            for file in Path(folder).iterdir():
                shutil.move(file, path.with_name(file.name))
            return
        q.quant_pre_process(plain, ready, skip_symbolic_shape=True)
        feeds = ({"input": sample[None]} for sample in batch(shape))
        form, kind = (q.QuantFormat.QDQ, q.QuantType.QInt8) if how == "qdq" else (q.QuantFormat.QOperator, q.QuantType.QUInt8)
        q.quantize_static(ready, path, SimpleNamespace(get_next=lambda: next(feeds, None)), form,
                          per_channel=True, activation_type=kind)


def keras_network(name: str, shape: Sequence[int], spread: float) -> Any:
    import keras
    import numpy as np

    keras.utils.set_random_seed(0)
    rng, options = np.random.default_rng(0), {"include_preprocessing": False} if "V3" in name else {}
    net = getattr(keras.applications, name)(input_shape=shape[1:], weights=None, **options)
    convolutions = [layer for layer in net.layers if "Conv" in type(layer).__name__]
    for layer in net.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.gamma.assign(rng.uniform(*GAIN, layer.gamma.shape))
            layer.beta.assign(rng.uniform(*SHIFT, layer.beta.shape))
            layer.momentum = 0.0  # the next batch's statistics become the layer's
        elif hasattr(layer, "kernel"):
            size = layer.kernel.shape
            fan_in = np.prod(size[:2] if isinstance(layer, keras.layers.DepthwiseConv2D) else size[:-1])
            layer.kernel.assign(rng.normal(0, np.sqrt(2 / fan_in), size))
            if layer.use_bias:
                layer.bias.assign(rng.normal(0, 0.1, layer.bias.shape))
    net(batch(shape), training=True)
    # Centre the logits, and give them a standard deviation of spread.
    last = [layer for layer in net.layers if hasattr(layer, "kernel")][-1]
    kernel = last.kernel.numpy()
    logits = keras.Model(net.input, last.input)(batch(shape)).numpy().reshape(8, -1) @ kernel.reshape(-1, kernel.shape[-1])
    gain = spread / (logits - logits.mean(0)).std()
    last.kernel.assign(kernel * gain)
    last.bias.assign(-logits.mean(0) * gain)
    outputs = keras.Model(net.input, [layer.output for layer in convolutions])(picture(shape, 0))
    sizes = {layer.name: float(np.sqrt(np.square(y).mean())) for layer, y in zip(convolutions, outputs)}
    assert_alive(name, sizes, net, shape)
    return net


def make_tflite(path: Path, name: str, how: str) -> None:
    import tensorflow as tf

    shape = (1, 224, 224, 3)
    # A flat softmax over 1000 classes rounds to nothing in 8 bits. A peaked one magnifies the errors of floats.
    converter = tf.lite.TFLiteConverter.from_keras_model(keras_network(name, shape, 2 if how == "int8" else 0.5))
    if how != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if how == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if how == "int8":
        converter.representative_dataset = lambda: ([x[None]] for x in batch(shape, 16))
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
    path.write_bytes(converter.convert())


def main(torch_list: list[Torch], keras_list: dict[str, list[str]]) -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    out, part = Path(sys.argv[1]), sys.argv[2:]
    out.mkdir(parents=True, exist_ok=True)
    if part == ["nets"]:
        for name, shape, how in torch_list:
            if not (path := out / f"{name}_{how}.onnx").exists():
                make_onnx(path, name, shape, how)
    elif part == ["tf"]:
        for name, conversions in keras_list.items():
            for how in conversions:
                if not (path := out / f"keras_{name.lower()}_{how}.tflite").exists():
                    make_tflite(path, name, how)
    else:  # each framework has its own environment
        for environment in ("nets", "tf"):
            subprocess.run([python(environment), sys.argv[0], out, environment], check=True)


if __name__ == "__main__":
    main(TORCH, KERAS)
