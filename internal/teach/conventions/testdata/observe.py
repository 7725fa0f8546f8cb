"""Gives each case on standard input to the frameworks of the package that the argument names, in their own terms.

A line of output maps each framework to "same", "differs", "refuses" or "crashes". One that has no way
to spell the case is left out. The cases are NCHW, with the default kernel layouts.
"""

import importlib
import json
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np


class Case:
    def __init__(self, line: str) -> None:
        record = json.loads(line)
        case = record["case"]
        self.op: str = case["op"]
        self.settings: dict[str, str] = record["settings"]
        self.params: dict[str, Any] = case["params"]
        self.stored: dict[str, Any] = case["inputs"]
        self.x = array(self.stored["input"])
        self.w = array(self.stored.get("kernel", self.stored["input"]))
        self.expect = array(case["expect"])
        geometry = record["geometry"]
        self.window, self.stride, self.dilation = geometry["Window"], geometry["Stride"], geometry["Dilation"]
        self.before, self.after = geometry["Before"], geometry["After"]
        self.rule = self.settings["padding"] if self.settings["padding"].startswith("same") else ""
        self.mode = self.settings.get("pad_mode", "constant")
        self.only_crops = self.op == "pad" and np.max(self.params["padding"]) <= 0
        self.ceil = self.settings.get("ceil_mode") == "true"
        self.counts_pad = self.settings.get("count_include_pad") == "true"
        self.extra = np.broadcast_to(self.params.get("output_padding", 0), 2).tolist()
        self.quantized = self.x.dtype != np.float32


def array(tensor: dict[str, Any]) -> Any:
    return np.array([float(v) for v in tensor["data"]]).astype(tensor["dtype"]).reshape(tensor["shape"])


def pytorch(c: Case) -> Any:
    torch = importlib.import_module("torch")
    f, x, w = torch.nn.functional, torch.from_numpy(c.x), torch.from_numpy(c.w)
    if c.quantized:
        return None
    if c.op == "pad":
        mode = "constant" if c.only_crops else {"edge": "replicate", "wrap": "circular"}.get(c.mode, c.mode)
        return f.pad(x, [n for pair in c.params["padding"][:1:-1] for n in pair], mode).numpy()
    padding = c.before if c.before == c.after else c.before + c.after
    if c.op == "conv2d":
        return f.conv2d(x, w, None, c.stride, "same" if c.rule == "same_upper" else padding, c.dilation).numpy()
    if c.op == "conv_transpose2d":
        return f.conv_transpose2d(x, w, None, c.stride, "same" if c.rule else padding, c.extra, 1, c.dilation).numpy()
    if c.op == "max_pool2d":
        return f.max_pool2d(x, c.window, c.stride, padding, c.dilation, c.ceil).numpy()
    if c.dilation != [1, 1]:
        return None
    return f.avg_pool2d(x, c.window, c.stride, padding, c.ceil, c.counts_pad).numpy()


def onnx_node(c: Case) -> tuple[str, list[Any], dict[str, Any]]:
    """Returns the operator, its constant inputs and its attributes."""
    if c.op == "pad":
        return "Pad", [np.array(c.params["padding"], np.int64).T.ravel()], {"mode": "constant" if c.only_crops else c.mode}
    attributes: dict[str, Any] = {"kernel_shape": c.window, "strides": c.stride}
    attributes |= {"auto_pad": c.rule.upper()} if c.rule else {"pads": c.before + c.after}
    if c.dilation != [1, 1]:
        attributes["dilations"] = c.dilation
    if c.op == "max_pool2d":
        return "MaxPool", [], attributes | {"ceil_mode": c.ceil}
    if c.op == "avg_pool2d":
        return "AveragePool", [], attributes | {"ceil_mode": c.ceil, "count_include_pad": c.counts_pad}
    if c.op == "conv_transpose2d":
        return "ConvTranspose", [c.w], attributes | {"output_padding": c.extra}
    if not c.quantized:
        return "Conv", [c.w], attributes
    x, w, y = ([np.array(scale, np.float32), np.array(zero, t.dtype)] for t, scale, zero in quantized(c))
    return "QLinearConv", [*x, c.w, *w, *y], attributes


def quantized(c: Case) -> list[tuple[Any, float, int]]:
    """Returns the input, the kernel and the output, each with its scale and zero point."""
    x, w = c.stored["input"], c.stored["kernel"]
    return [(c.x, x["scale"], x.get("zero_point", 0)), (c.w, w["scale"], w.get("zero_point", 0)),
            (c.expect, c.params["output_scale"], c.params.get("output_zero_point", 0))]


def onnx_runtime(opset: int, c: Case) -> Any:
    onnx, ort = importlib.import_module("onnx"), importlib.import_module("onnxruntime")
    op, constants, attributes = onnx_node(c)
    if opset < 19 and (c.mode == "wrap" or op == "AveragePool" and "dilations" in attributes):
        return None
    make, names = onnx.helper, [f"c{i}" for i in range(len(constants))]
    element = make.np_dtype_to_tensor_dtype(c.x.dtype)
    graph = make.make_graph(
        [make.make_node(op, ["x", *names], ["y"], **attributes)], "g",
        [make.make_tensor_value_info("x", element, c.x.shape)], [make.make_tensor_value_info("y", element, None)],
        list(map(onnx.numpy_helper.from_array, constants, names)))
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", opset)], ir_version=9)
    options = ort.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    return ort.InferenceSession(model.SerializeToString(), options).run(None, {"x": c.x})[0]


def tensorflow(c: Case) -> Any:
    tf = importlib.import_module("tensorflow")
    if c.op == "pad":
        return tf.pad(c.x, c.params["padding"], c.mode.upper()).numpy()
    if c.quantized or c.rule == "same_lower" or c.ceil or c.counts_pad:
        return None
    x, w = c.x.transpose(0, 2, 3, 1), c.w.transpose(2, 3, 1, 0)
    explicit = [[0, 0], *map(list, zip(c.before, c.after, strict=True)), [0, 0]]
    padding = "SAME" if c.rule else explicit if any(c.before + c.after) else "VALID"
    if c.op == "conv2d":
        y = tf.nn.conv2d(x, w, c.stride, padding, dilations=c.dilation)
    elif c.op == "conv_transpose2d":
        shape = c.expect.transpose(0, 2, 3, 1).shape
        y = tf.nn.conv2d_transpose(x, w, shape, c.stride, padding, dilations=c.dilation)
    elif c.dilation != [1, 1]:
        return None
    else:
        y = getattr(tf.nn, c.op)(x, c.window, c.stride, padding)
    return y.numpy().transpose(0, 3, 1, 2)


def keras(c: Case) -> Any:
    if c.op != "conv_transpose2d" or c.settings["padding"] not in ("valid", "same_upper") or any(c.extra):
        return None
    layer = importlib.import_module("keras").layers.Conv2DTranspose(
        c.w.shape[1], c.window, c.stride, "same" if c.rule else "valid", dilation_rate=c.dilation, use_bias=False)
    x = c.x.transpose(0, 2, 3, 1)
    layer.build(x.shape)
    layer.set_weights([c.w.transpose(2, 3, 1, 0)])
    return layer(x).numpy().transpose(0, 3, 1, 2)


def tflite(resolver: str, c: Case) -> Any:
    schema = importlib.import_module("tensorflow.lite.python.schema_py_generated")
    if c.op == "pad" and c.mode in ("constant", "reflect", "symmetric"):
        tensors = [(c.x, 0.0, 0), (np.array(c.params["padding"], np.int32), 0.0, 0), (c.expect, 0.0, 0)]
        if c.mode == "constant":
            return run_tflite(resolver, "PAD", schema.PadOptionsT(), tensors)
        options = schema.MirrorPadOptionsT()
        options.mode = int(c.mode == "symmetric")
        return run_tflite(resolver, "MIRROR_PAD", options, tensors)
    pool = {"max_pool2d": "MAX_POOL_2D", "avg_pool2d": "AVERAGE_POOL_2D"}.get(c.op)
    plain = c.settings["padding"] in ("valid", "same_upper") and not c.ceil and not c.counts_pad
    if not plain or c.x.dtype != c.w.dtype or c.op != "conv2d" and (not pool or c.dilation != [1, 1]):
        return None
    tensors = quantized(c) if c.quantized else [(t, 0.0, 0) for t in (c.x, c.w, c.expect)]
    x, w, y = ((t.transpose(0, 2, 3, 1), scale, zero) for t, scale, zero in tensors)
    options = schema.Pool2DOptionsT() if pool else schema.Conv2DOptionsT()
    options.padding = schema.Padding.SAME if c.rule else schema.Padding.VALID
    options.strideH, options.strideW = c.stride
    if pool:
        options.filterHeight, options.filterWidth = c.window
        return run_tflite(resolver, pool, options, [x, y]).transpose(0, 3, 1, 2)
    options.dilationHFactor, options.dilationWFactor = c.dilation
    bias = (np.zeros(len(c.w), np.int32 if c.quantized else np.float32), x[1] * w[1], 0)
    return run_tflite(resolver, "CONV_2D", options, [x, w, bias, y]).transpose(0, 3, 1, 2)


def run_tflite(resolver: str, op: str, options: Any, tensors: list[tuple[Any, float, int]]) -> Any:
    """Runs a model of one operator. The first tensor is its input, the last its output, and the rest are constant."""
    lite = importlib.import_module("tensorflow").lite
    schema = importlib.import_module("tensorflow.lite.python.schema_py_generated")
    model, graph, node, code = schema.ModelT(), schema.SubGraphT(), schema.OperatorT(), schema.OperatorCodeT()
    last = len(tensors) - 1
    model.version, model.subgraphs, model.operatorCodes, model.buffers = 3, [graph], [code], [schema.BufferT()]
    code.builtinCode = code.deprecatedBuiltinCode = getattr(schema.BuiltinOperator, op)
    node.inputs, node.outputs, node.builtinOptions = list(range(last)), [last], options
    node.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
    graph.inputs, graph.outputs, graph.operators, graph.tensors = [0], [last], [node], []
    for i, (values, scale, zero) in enumerate(tensors):
        tensor = schema.TensorT()
        tensor.name, tensor.shape = f"t{i}", list(values.shape)
        tensor.type = getattr(schema.TensorType, values.dtype.name.upper())
        if scale:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale, tensor.quantization.zeroPoint = [scale], [zero]
        if 0 < i < last:
            tensor.buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = np.frombuffer(values.tobytes(), np.uint8)
        graph.tensors.append(tensor)
    builder = importlib.import_module("flatbuffers").Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    interpreter = lite.Interpreter(model_content=bytes(builder.Output()),
                                   experimental_op_resolver_type=lite.experimental.OpResolverType[resolver])
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, tensors[0][0])
    interpreter.invoke()
    return interpreter.get_tensor(last)


FRAMEWORKS: dict[str, dict[str, Callable[[Case], Any]]] = {
    "torch": {"PyTorch": pytorch},
    "onnxruntime": {"ORT 18": partial(onnx_runtime, 18), "ORT 19": partial(onnx_runtime, 19)},
    "tensorflow": {
        "TensorFlow": tensorflow,
        "Keras": keras,
        "TFLite reference": partial(tflite, "BUILTIN_REF"),
        "TFLite optimized": partial(tflite, "BUILTIN_WITHOUT_DEFAULT_DELEGATES"),
        "TFLite XNNPACK": partial(tflite, "BUILTIN"),
    },
}


def outcome(run: Callable[[Case], Any], c: Case) -> str | None:
    try:
        y = run(c)
    except ImportError:
        raise
    except Exception:  # noqa: BLE001 (each framework has its own kinds)
        return "refuses"
    if y is None:
        return None
    same = y.shape == c.expect.shape and np.allclose(y, c.expect, rtol=1e-5, atol=1e-5, equal_nan=True)
    return "same" if same else "differs"


def outcome_apart(run: Callable[[Case], Any], c: Case) -> str | None:
    """Is outcome in a process of its own, for a kernel that may read outside its tensors."""
    results = [None, "same", "differs", "refuses"]
    child = os.fork()
    if child == 0:
        os._exit(results.index(outcome(run, c)))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return results[status] if status >= 0 else "crashes"


def main() -> None:
    importlib.import_module(sys.argv[1])
    for line in sys.stdin:
        c, outcomes = Case(line), {}
        for name, run in FRAMEWORKS[sys.argv[1]].items():
            risky = name.startswith("TFLite") and c.op == "pad" and c.mode not in ("edge", "wrap")
            outcomes[name] = outcome_apart(run, c) if risky else outcome(run, c)
        print(json.dumps({name: result for name, result in outcomes.items() if result}), flush=True)


if __name__ == "__main__":
    main()
