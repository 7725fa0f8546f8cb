"""ONNX Runtime's CPU operators as a target: opexplorer verify --target 'python onnx_runtime.py'."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
import onnxruntime as ort
from onnx import helper
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidGraph
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel
from protocol import Array, Case, Pads, Unsupported, require, serve

OPTIONS = ort.SessionOptions()
OPTIONS.intra_op_num_threads = 1
OPTIONS.log_severity_level = 4


def node(op: str, *inputs: Array | None, **attributes: Any) -> Array:
    """Runs a model of one node. None leaves out an optional last input."""
    feed = {f"x{i}": np.array(x, order="C") for i, x in enumerate(inputs) if x is not None}
    declared = [helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape) for name, x in feed.items()]
    nodes = [helper.make_node(op, list(feed), ["y"], **attributes)]
    graph = helper.make_graph(nodes, op, declared, [helper.make_empty_tensor_value_info("y")])
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
    try:
        session = ort.InferenceSession(model.SerializeToString(), OPTIONS, providers=["CPUExecutionProvider"])
    except (NoKernel, InvalidGraph) as error:
        if isinstance(error, InvalidGraph) and "Type Error" not in str(error):
            raise
        raise Unsupported(f"no {op} for these types") from error
    return session.run(None, feed)[0]


def power(a: Array, b: Array) -> Array:
    if a.dtype.kind != "f":
        with np.errstate(all="ignore"):
            fits = np.abs(a.astype(float)) ** b <= np.iinfo(a.dtype).max
        require(fits.all(), "ONNX does not say that an integer Pow wraps")
    return node("Pow", a, b)


ELEMWISE: dict[str, Callable[..., Array]] = {
    **{op.lower(): partial(node, op) for op in ("Neg", "Abs", "Relu", "Sigmoid", "Tanh", "Exp", "Min", "Max", "Sub", "Mul", "Div")},
    "pow": power,
    "relu6": lambda a: node("Clip", a, np.array(0, a.dtype), np.array(6, a.dtype)),
    "hswish": partial(node, "HardSwish"),
    "add": lambda *xs: reduce(partial(node, "Add"), xs),
    "prelu": lambda a, b: node("PRelu", np.broadcast_arrays(a, b)[0], b),  # PRelu broadcasts only the slope.
    "fma3": lambda a, b, c: node("Add", node("Mul", a, b), c),
    "fma4": lambda a, b, c, d: node("Add", node("Mul", a, b), node("Mul", c, d)),
    "clip": lambda a, b, c: node("Clip", a, b, c) if b.ndim == c.ndim == 0 else node("Min", node("Max", a, b), c),
    "where": lambda a, b, c: node("Where", a != 0, b, c),
}


def flat(pads: Pads) -> list[int]:
    """ONNX lists every axis's start, and then every axis's end."""
    return [before for before, _ in pads] + [after for _, after in pads]


def window(case: Case) -> dict[str, Any]:
    return {"strides": case.params["stride"], "dilations": case.params["dilation"], "pads": flat(case.pads())}


def padded(x: Array, pads: Pads, mode: str, value: Array | None = None) -> Array:
    require(mode != "symmetric", "Pad has no symmetric mode")
    for n, pair in zip(x.shape, pads):
        kept = n + sum(min(amount, 0) for amount in pair)
        require(mode != "reflect" or kept > 1 or max(pair) <= 0, "Pad refuses to reflect an axis of one cell")
    return node("Pad", x, np.array(flat(pads), np.int64), value, mode=mode)


def conv(case: Case) -> Array:
    x, p = case.inputs["input"], case.params
    attributes = window(case) | {"group": p["groups"]}
    if p["pad_mode"] != "constant":
        x = padded(x, [[0, 0], [0, 0], *case.pads()], p["pad_mode"])
        del attributes["pads"]
    if x.dtype.kind != "f":
        return conv_8bit(case, x, attributes)
    y = node("Conv", x, case.inputs["kernel"], case.inputs.get("bias"), **attributes)
    return y if p["activation"] == "none" else ELEMWISE[p["activation"]](y)


def conv_8bit(case: Case, x: Array, attributes: dict[str, Any]) -> Array:
    w, bias, p = case.inputs["kernel"], case.inputs.get("bias"), case.params
    x_zero = np.array(case.raw["input"].get("zero_point", 0), x.dtype)
    w_zeros = np.unique(np.array(case.raw["kernel"].get("zero_point", 0), w.dtype))
    require(w_zeros.size == 1, "all filters must share a zero point")
    require(p["activation"] == "none", "8-bit convolutions have no activation")
    w_zero = w_zeros.reshape(())
    if "output_scale" not in p:
        sums = node("ConvInteger", x, w, x_zero, w_zero, **attributes)
        return sums if bias is None else node("Add", sums, bias.reshape(-1, 1, 1))
    require(p["rounding"] == "float", "QLinearConv has only float rounding")
    x_scale, w_scale = (np.array(case.raw[name]["scale"], np.float32) for name in ("input", "kernel"))
    y_scale, y_zero = np.array(p["output_scale"], np.float32), np.array(p["output_zero_point"], x.dtype)
    return node("QLinearConv", x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, bias, **attributes)


def conv_transpose(case: Case) -> Array:
    t, p = case.inputs, case.params
    require(np.min(case.pads()) >= 0, "pads must not be negative")
    attributes = window(case) | {"group": p["groups"], "output_padding": p["output_padding"]}
    return node("ConvTranspose", t["input"], t["kernel"], t.get("bias"), **attributes)


def pool(case: Case) -> Array:
    x, p = case.inputs["input"], case.params
    require(all(max(pair) < k for pair, k in zip(case.pads(), p["window"])), "pads must be smaller than the window")
    attributes = window(case) | {"kernel_shape": p["window"], "ceil_mode": int(p["ceil_mode"])}
    if case.op == "avg_pool2d":
        return node("AveragePool", x, count_include_pad=int(p["count_include_pad"]), **attributes)
    require(not np.isnan(x).any(), "MaxPool need not keep a NaN")
    return node("MaxPool", x, **attributes)


def pad(case: Case) -> Array:
    x, p = case.inputs["input"], case.params
    require(p["layout"] != "nc4hw4", "no nc4hw4 layout")
    return padded(x, p["padding"], p["pad_mode"], np.array(p.get("value", 0), x.dtype))


def elemwise(case: Case) -> Array:
    return ELEMWISE[case.params["mode"]](*case.inputs.values())


if __name__ == "__main__":
    serve(
        {
            "conv2d": conv,
            "depthwise_conv2d": conv,
            "conv_transpose2d": conv_transpose,
            "max_pool2d": pool,
            "avg_pool2d": pool,
            "pad": pad,
            "elemwise": elemwise,
        }
    )
