"""Writes model.onnx, and dump.npz from a port of it to PyTorch that has two common mistakes.

It needs numpy, onnx and torch. To see a mistake go, mend its line and run this again.
"""

from collections import OrderedDict
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info
from torch import nn

HERE = Path(__file__).parent

rng = np.random.default_rng(0)
shapes = {"w1": (4, 3, 3, 3), "b1": (4,), "w2": (4, 4, 3, 3), "b2": (4,), "w3": (5, 16), "b3": (5,)}
weights = {name: rng.normal(0, 0.25, shape).astype(np.float32) for name, shape in shapes.items()}
x = rng.uniform(-1, 1, (1, 3, 8, 8)).astype(np.float32)

# The original pads and leaks as Keras does by default.
nodes = [
    make_node("Conv", ["image", "w1", "b1"], ["conv1"], auto_pad="SAME_UPPER"),
    make_node("Relu", ["conv1"], ["relu"]),
    make_node("Conv", ["relu", "w2", "b2"], ["conv2"], auto_pad="SAME_UPPER", strides=[2, 2]),
    make_node("LeakyRelu", ["conv2"], ["leaky"], alpha=0.3),
    make_node("MaxPool", ["leaky"], ["pool"], kernel_shape=[2, 2], strides=[2, 2]),
    make_node("Flatten", ["pool"], ["flat"]),
    make_node("Gemm", ["flat", "w3", "b3"], ["logits"], transB=1),
]
graph = make_graph(
    nodes,
    "original",
    [make_tensor_value_info("image", onnx.TensorProto.FLOAT, x.shape)],
    [make_tensor_value_info("logits", onnx.TensorProto.FLOAT, (1, 5))],
    [onnx.numpy_helper.from_array(w, name) for name, w in weights.items()],
)
onnx.save(make_model(graph, ir_version=8, opset_imports=[make_opsetid("", 17)]), HERE / "model.onnx")

features = nn.Sequential(
    nn.Conv2d(3, 4, 3, padding=1),
    nn.ReLU(),
    nn.Conv2d(4, 4, 3, stride=2, padding=1),  # Wrong: at stride 2, SAME pads only below and to the right.
    nn.LeakyReLU(),  # Wrong: PyTorch's default slope is 0.01.
    nn.MaxPool2d(2),
)
port = nn.Sequential(OrderedDict(features=features, flatten=nn.Flatten(), fc=nn.Linear(16, 5)))
port.load_state_dict({name: torch.from_numpy(w) for name, w in zip(port.state_dict(), weights.values())})

dump = {"input": x}
y = torch.from_numpy(x)
for name, module in port.named_modules():
    if not list(module.children()):
        y = module(y)
        dump[name] = y.detach().numpy()
np.savez(HERE / "dump.npz", **dump)
