#!/usr/bin/env python3
"""Times one peer on the cases of a suite and prints one JSON line per case.

    peers.py onnxruntime|torch|tflite SUITE.jsonl THREADS [SECONDS]

Each peer gets its best showing: its own layouts, weights packed beforehand, and
no copy in or out. A masked convolution is timed as the dense one, which is what
the peers would run. A figure is the median of the runs in a window of
SECONDS (0.3 by default), or null for a case that the peer cannot run.
"""
import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Case = dict[str, Any]
Run = Callable[[], object]
WINDOW_SECONDS = 0.3
POOLS = ("max_pool2d", "avg_pool2d")


def array(tensor: Case) -> np.ndarray:
    dtype, shape = np.dtype(tensor["dtype"]), tensor["shape"]
    if "data" in tensor:
        return np.array(tensor["data"], dtype).reshape(shape)
    if tensor["fill"] == "ramp":
        return np.arange(np.prod(shape), dtype=dtype).reshape(shape)
    rng = np.random.default_rng(0)
    if dtype.kind == "f":
        return rng.uniform(-1, 1, shape).astype(dtype)
    return rng.integers(max(np.iinfo(dtype).min, -127), np.iinfo(dtype).max, shape, dtype, endpoint=True)


def explicit_padding(case: Case) -> list[list[int]]:
    """[[top, bottom], [left, right]] of an NHWC convolution with an OHWI or IHWO kernel."""
    params = case["params"]
    if not isinstance(params["padding"], str):
        return params["padding"]
    pads = []
    for axis in (0, 1):
        size, kernel = (case["inputs"][name]["shape"][1 + axis] for name in ("input", "kernel"))
        stride, dilation = params["stride"][axis], params.get("dilation", [1, 1])[axis]
        total = max((-(-size // stride) - 1) * stride + dilation * (kernel - 1) + 1 - size, 0)
        total *= params["padding"] != "valid"
        pads.append([total // 2, total - total // 2])
    return pads


def as_nchw(case: Case) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Input, OIHW kernel, bias and group count of a convolution case."""
    x, w, b = (array(case["inputs"][name]) for name in ("input", "kernel", "bias"))
    depthwise = case["op"] == "depthwise_conv2d"
    w = w.transpose((3, 0, 1, 2) if depthwise else (0, 3, 1, 2))
    groups = x.shape[3] if depthwise else case["params"].get("groups", 1)
    return x.transpose(0, 3, 1, 2).copy(), w.copy(), b, groups


def onnxruntime_run(case: Case, threads: int) -> Run | None:
    import onnxruntime as ort
    from onnx import helper, numpy_helper

    params, node = case["params"], helper.make_node
    constants: dict[str, np.ndarray] = {}
    if case["op"] == "elemwise":
        feeds = {name: array(tensor) for name, tensor in case["inputs"].items()}
        nodes = ([node("Mul", ["a", "b"], ["t"]), node("Add", ["t", "c"], ["y"])] if params["mode"] == "fma3"
                 else [node(params["mode"].capitalize(), ["a", "b"], ["y"])])
    elif case["op"] == "pad":
        feeds = {"x": array(case["inputs"]["input"])}
        constants["pads"] = np.array(params["padding"], np.int64).T.ravel()
        nodes = [node("Pad", ["x", "pads"], ["y"], mode=params["pad_mode"])]
    elif case["op"] in POOLS:
        feeds = {"x": array(case["inputs"]["input"]).transpose(0, 3, 1, 2).copy()}
        nodes = [node("MaxPool" if case["op"] == "max_pool2d" else "AveragePool", ["x"], ["y"], kernel_shape=params["window"],
                      strides=params["stride"], pads=np.array(params["padding"]).T.ravel().tolist())]
    elif case["op"] == "conv_transpose2d":
        feeds = {"x": array(case["inputs"]["input"]).transpose(0, 3, 1, 2).copy()}
        constants = {"w": array(case["inputs"]["kernel"]), "b": array(case["inputs"]["bias"])}
        nodes = [node("ConvTranspose", ["x", "w", "b"], ["y"], strides=params["stride"],
                      pads=np.array(params["padding"]).T.ravel().tolist())]
    else:
        x, w, b, groups = as_nchw(case)
        attributes = {"strides": params["stride"], "dilations": params.get("dilation", [1, 1]), "group": groups,
                      "pads": np.array(explicit_padding(case)).T.ravel().tolist()}
        feeds, constants = {"x": x}, {"w": w, "b": b}
        nodes = [node("Conv", ["x", "w", "b"], ["y"], **attributes)]
        if "output_scale" in params:
            output = {"scale": params["output_scale"], "zero_point": params["output_zero_point"]}
            # Its fastest dense kernel takes unsigned inputs.
            codes = np.uint8 if case["op"] == "conv2d" else x.dtype
            for name, tensor in (("x", case["inputs"]["input"]), ("w", case["inputs"]["kernel"]), ("y", output)):
                constants[name + "s"] = np.array(tensor["scale"], np.float32)
                constants[name + "z"] = np.array(tensor["zero_point"]).astype(w.dtype if name == "w" else codes)
            # The optimizer cancels these transposes and runs its NHWC kernel.
            feeds = {"x": array(case["inputs"]["input"]).astype(codes)}
            nodes = [node("Transpose", ["x"], ["xt"], perm=[0, 3, 1, 2]),
                     node("QLinearConv", ["xt", "xs", "xz", "w", "ws", "wz", "ys", "yz", "b"], ["yt"], **attributes),
                     node("Transpose", ["yt"], ["y"], perm=[0, 2, 3, 1])]
    kind = helper.np_dtype_to_tensor_dtype(next(iter(feeds.values())).dtype)
    graph = helper.make_graph(nodes, "case", [helper.make_tensor_value_info(k, kind, v.shape) for k, v in feeds.items()],
                              [helper.make_tensor_value_info("y", kind, None)],
                              [numpy_helper.from_array(v, k) for k, v in constants.items()])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    session = ort.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    binding = session.io_binding()
    for name, value in feeds.items():
        binding.bind_ortvalue_input(name, ort.OrtValue.ortvalue_from_numpy(value))
    result = session.run(None, feeds)[0]
    binding.bind_ortvalue_output("y", ort.OrtValue.ortvalue_from_numpy(result))
    return lambda: (session.run_with_iobinding(binding), feeds, result)


def torch_run(case: Case, threads: int) -> Run | None:
    import torch

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    params = case["params"]
    if case["op"] == "elemwise":
        a, b, *rest = (torch.from_numpy(array(tensor)) for tensor in case["inputs"].values())
        out = a + b
        if params["mode"] == "fma3":
            return lambda: torch.addcmul(rest[0], a, b, out=out)
        function = getattr(torch, params["mode"])
        return lambda: function(a, b, out=out)
    if case["op"] == "pad":
        source = torch.from_numpy(array(case["inputs"]["input"]))
        pads = [*params["padding"][3], *params["padding"][2]]
        return lambda: torch.nn.functional.pad(source, pads, params["pad_mode"])
    if case["op"] in (*POOLS, "conv_transpose2d"):
        pixels, margin = torch.from_numpy(array(case["inputs"]["input"])).permute(0, 3, 1, 2), params["padding"][0][0]
        if case["op"] in POOLS:
            pool = getattr(torch.nn.functional, case["op"])
            return lambda: pool(pixels, params["window"], params["stride"], margin)
        shape = ([margin] * 2, [0, 0], params["stride"], [1, 1], 1)
        stamps = torch.ops.mkldnn._reorder_convolution_transpose_weight(
            torch.from_numpy(array(case["inputs"]["kernel"])), *shape, list(pixels.shape))
        shifts = torch.from_numpy(array(case["inputs"]["bias"]))
        return lambda: torch.ops.mkldnn._convolution_transpose_pointwise(pixels, stamps, shifts, *shape, "none", [], "")
    x, w, bias, groups = as_nchw(case)
    # PyTorch pads both sides alike; the larger side gives the same amount of work.
    geometry = ([max(pair) for pair in explicit_padding(case)], params["stride"], params.get("dilation", [1, 1]), groups)
    image = torch.from_numpy(x).contiguous(memory_format=torch.channels_last)
    if "output_scale" in params:
        pads, strides, dilations, _ = geometry
        codes, steps = image.view(torch.uint8), (strides, pads, dilations, groups)
        scales, zeros = torch.full((len(bias),), 0.01), torch.zeros(len(bias), dtype=torch.int64)
        weights = torch.ops.onednn.qconv_prepack(torch.from_numpy(w).view(torch.int8), scales, 0.03, 123, *steps, list(x.shape))
        offset = torch.from_numpy(bias).float()
        return lambda: torch.ops.onednn.qconv2d_pointwise(codes, 0.03, 123, weights, scales, zeros, offset, *steps,
                                                          0.05, 3, None, "none", [], "")
    packed = torch.ops.mkldnn._reorder_convolution_weight(torch.from_numpy(w), *geometry, list(x.shape))
    convolve, offsets = torch.ops.mkldnn._convolution_pointwise.default, torch.from_numpy(bias)
    return lambda: convolve(image, packed, offsets, *geometry, "none", [], "")


def tflite_model(case: Case) -> bytes:
    """A TFLite flatbuffer that holds the case's operator."""
    import flatbuffers
    from tensorflow.lite.python import schema_py_generated as fb

    model, graph, params = fb.ModelT(), fb.SubGraphT(), case["params"]
    model.version, model.buffers, model.subgraphs, model.operatorCodes = 3, [fb.BufferT()], [graph], []
    graph.tensors, graph.operators, graph.inputs = [], [], []

    def add_tensor(spec: Case, role: str, axis: int = 0) -> int:
        tensor = fb.TensorT()
        tensor.shape, tensor.type = spec["shape"], getattr(fb.TensorType, spec["dtype"].upper())
        if role == "constant":
            model.buffers.append(fb.BufferT())
            model.buffers[-1].data, tensor.buffer = array(spec).ravel().view(np.uint8), len(model.buffers) - 1
        if "scale" in spec:
            tensor.quantization = quant = fb.QuantizationParametersT()
            quant.scale = np.atleast_1d(spec["scale"]).astype(np.float32)
            quant.zeroPoint, quant.quantizedDimension = [spec["zero_point"]] * len(quant.scale), axis
        graph.tensors.append(tensor)
        if role == "input":
            graph.inputs.append(len(graph.tensors) - 1)
        return len(graph.tensors) - 1

    def add_operator(name: str, inputs: list[int], output: Case, options: Any = None) -> int:
        code, operator = fb.OperatorCodeT(), fb.OperatorT()
        code.builtinCode = code.deprecatedBuiltinCode = getattr(fb.BuiltinOperator, name)
        operator.opcodeIndex, operator.inputs, operator.outputs = len(model.operatorCodes), inputs, [add_tensor(output, "output")]
        if options:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(fb.BuiltinOptions, type(options).__name__[:-1])
        model.operatorCodes.append(code)
        graph.operators.append(operator)
        graph.outputs = operator.outputs
        return operator.outputs[0]

    if case["op"] == "elemwise":
        a, b, *rest = (add_tensor(spec, "input") for spec in case["inputs"].values())
        result = add_operator("MUL" if rest else params["mode"].upper(), [a, b], case["inputs"]["a"])
        if rest:
            add_operator("ADD", [result, rest[0]], case["inputs"]["a"])
    elif case["op"] == "pad":
        x, pads = case["inputs"]["input"], {"dtype": "int32", "shape": [4, 2], "data": params["padding"]}
        output = {**x, "shape": [size + sum(pair) for size, pair in zip(x["shape"], params["padding"])]}
        name, options = ("PAD", None) if params["pad_mode"] == "constant" else ("MIRROR_PAD", fb.MirrorPadOptionsT())
        add_operator(name, [add_tensor(x, "input"), add_tensor(pads, "constant")], output, options)
    elif case["op"] in POOLS:
        x, options = case["inputs"]["input"], fb.Pool2DOptionsT()
        (options.strideH, options.strideW), (options.filterHeight, options.filterWidth) = params["stride"], params["window"]
        options.padding = fb.Padding.SAME if params["padding"][0][0] else fb.Padding.VALID
        spatial = [(x["shape"][1 + i] + sum(pair) - params["window"][i]) // params["stride"][i] + 1
                   for i, pair in enumerate(params["padding"])]
        add_operator("MAX_POOL_2D" if case["op"] == "max_pool2d" else "AVERAGE_POOL_2D", [add_tensor(x, "input")],
                     {**x, "shape": [x["shape"][0], *spatial, x["shape"][3]]}, options)
    else:
        x, w, bias = (case["inputs"][name] for name in ("input", "kernel", "bias"))
        depthwise = case["op"] == "depthwise_conv2d"
        options = fb.DepthwiseConv2DOptionsT() if depthwise else fb.Conv2DOptionsT()
        options.padding = fb.Padding.VALID if params["padding"] == "valid" else fb.Padding.SAME
        options.strideH, options.strideW = params["stride"]
        options.dilationHFactor, options.dilationWFactor = dilation = params.get("dilation", [1, 1])
        options.fusedActivationFunction = getattr(fb.ActivationFunctionType, params.get("activation", "none").upper())
        if depthwise:
            options.depthMultiplier = w["shape"][3] // x["shape"][3]
        spatial = [(x["shape"][1 + i] + sum(pair) - dilation[i] * (w["shape"][1 + i] - 1) - 1) // params["stride"][i] + 1
                   for i, pair in enumerate(explicit_padding(case))]
        output = {"dtype": x["dtype"], "shape": [x["shape"][0], *spatial, bias["shape"][0]]}
        if "output_scale" in params:
            output.update(scale=params["output_scale"], zero_point=params["output_zero_point"])
            bias = {**bias, "scale": x["scale"] * np.array(w["scale"]), "zero_point": 0}
        inputs = [add_tensor(x, "input"), add_tensor(w, "constant", 3 * depthwise), add_tensor(bias, "constant")]
        add_operator("DEPTHWISE_CONV_2D" if depthwise else "CONV_2D", inputs, output, options)
    builder = flatbuffers.Builder(0)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def tflite_run(case: Case, threads: int) -> Run | None:
    import tensorflow as tf

    if case["op"] == "conv_transpose2d":
        return None
    interpreter = tf.lite.Interpreter(model_content=tflite_model(case), num_threads=threads)
    interpreter.allocate_tensors()
    for detail, spec in zip(interpreter.get_input_details(), case["inputs"].values()):
        interpreter.set_tensor(detail["index"], array(spec))
    return interpreter.invoke


def median_ns(run: Run, seconds: float) -> float:
    for _ in range(3):
        run()
    times: list[int] = []
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline or len(times) < 5:
        start = time.perf_counter_ns()
        run()
        times.append(time.perf_counter_ns() - start)
    return statistics.median(times)


def version(peer: str) -> str:
    return str(importlib.import_module("tensorflow" if peer == "tflite" else peer).__version__)


def main() -> None:
    peer, suite, threads = sys.argv[1:4]
    seconds = float(sys.argv[4]) if len(sys.argv) > 4 else WINDOW_SECONDS
    prepare = {"onnxruntime": onnxruntime_run, "torch": torch_run, "tflite": tflite_run}[peer]
    with open(suite) as lines:
        for case in map(json.loads, lines):
            run = prepare(case, int(threads))
            ns = median_ns(run, seconds) if run else None
            del run  # a finished peer's spinning threads must not slow the next case
            print(json.dumps({"name": case["name"], "peer": peer, "ns": ns, "version": version(peer)}), flush=True)


if __name__ == "__main__":
    main()
