"""The line protocol of `opexplorer verify --target`, for adapters in Python.

An adapter passes serve() a function for each operator. That function sees NCHW images, OIHW kernels that are already
flipped, and padding as numbers, whatever the case says. A gradient is likewise taken in that form, and stored back.
"""

import json
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray
Pads = list[list[int]]  # [before, after] for each axis

# Where each layout keeps the axes of the filters and the input channels. The others are spatial.
KERNEL_AXES = {"oihw": (0, 1), "hwio": (-1, -2), "ohwi": (0, -1), "ihwo": (-1, 0)}


class Unsupported(Exception):
    """Declines a case. The verifier counts it as neither passed nor failed."""


def require(condition: object, why: str) -> None:
    if not condition:
        raise Unsupported(why)


class Case:
    """One request: `params` by name, `inputs` as arrays, and `raw` inputs with their scales and zero points."""

    def __init__(self, line: str) -> None:
        request = json.loads(line)
        self.op: str = request["op"]
        self.params: dict[str, Any] = request["params"]
        self.raw: dict[str, Any] = request["inputs"]
        # NumPy reads the strings "nan", "inf" and "-inf" as floats.
        self.inputs = {name: np.array(t["data"], t["dtype"]).reshape(t["shape"]) for name, t in self.raw.items()}
        self.grad: str | None = self.params.get("grad")  # the tensor whose gradient is wanted
        self.nhwc = self.params.get("layout") == "nhwc" and self.op != "pad"
        for image in ("input", "upstream"):
            if self.nhwc and image in self.inputs:
                self.inputs[image] = np.moveaxis(self.inputs[image], -1, 1)
        if "kernel_layout" in self.params:
            self.inputs["kernel"] = self._oihw_kernel()
        if self.op == "depthwise_conv2d":
            self.params["groups"] = self.inputs["input"].shape[1]

    def _oihw_kernel(self) -> Array:
        kernel, layout = self.inputs["kernel"], self.params["kernel_layout"]
        if self.op == "depthwise_conv2d" and layout == "hwio":
            kernel = kernel.reshape(*kernel.shape[:2], 1, -1)
        return self._flipped(np.moveaxis(kernel, KERNEL_AXES[layout], (0, 1)))

    def _flipped(self, kernel: Array) -> Array:
        return kernel[:, :, ::-1, ::-1] if self.params.get("flip") else kernel

    def stored(self, y: Array) -> Array:
        """Turns an output, or the gradient of one of `inputs`, back into the case's own layout."""
        if self.grad == "kernel" and "kernel_layout" in self.params:
            y = np.moveaxis(self._flipped(y), (0, 1), KERNEL_AXES[self.params["kernel_layout"]])
            return y.reshape(self.raw["kernel"]["shape"])
        return np.moveaxis(y, 1, -1) if self.nhwc and self.grad in (None, "input") else y

    def pads(self) -> Pads:
        """Gives the window's padding for each spatial axis, as in [[top, bottom], [left, right]]."""
        rule = self.params["padding"]
        if not isinstance(rule, str):
            return rule
        image = self.inputs["mask" if self.op == "mask_propagate" else "input"]
        window = self.params.get("window") or self.inputs["kernel"].shape[2:]
        pads = []
        for axis, n in enumerate(image.shape[-len(window) :]):
            stride, extent = self.params["stride"][axis], (window[axis] - 1) * self.params["dilation"][axis] + 1
            if rule in ("valid", "full"):
                total = 2 * (extent - 1) if rule == "full" else 0
            elif self.op.startswith("conv_transpose"):
                total = extent + self.params["output_padding"][axis] - stride
            else:
                total = max(0, (n - 1) // stride * stride + extent - n)
            before = total - total // 2 if rule == "same_lower" else total // 2
            pads.append([before, total - before])
        return pads


def encode(y: Array) -> dict[str, Any]:
    data = y.ravel().tolist()
    for i in np.flatnonzero(~np.isfinite(y)):
        data[i] = str(data[i])
    return {"dtype": y.dtype.name, "shape": y.shape, "data": data}


def serve(operators: dict[str, Callable[[Case], Array]], gradients: bool = False) -> None:
    """Answers each line of standard input with one line, until the input ends.

    With gradients, the functions also get the cases that have a `grad`. Otherwise those are declined.
    """
    for line in sys.stdin:
        try:
            case = Case(line)
            require(case.op in operators, f"no {case.op}")
            require(gradients or case.grad is None, "no gradients")
            answer = encode(case.stored(operators[case.op](case)))
        except (Unsupported, NotImplementedError) as why:
            answer = {"unsupported": str(why)}
        except Exception as error:  # noqa: BLE001 - Any other refusal is the verifier's to report.
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer), flush=True)
