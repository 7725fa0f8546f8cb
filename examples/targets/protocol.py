"""The line protocol of `opexplorer verify --target`, for adapters in Python.

An adapter passes serve() a function for each operator. That function sees NCHW images, OIHW kernels that are already
flipped, and padding as numbers, whatever the case says.
"""

import json
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray
Pads = list[list[int]]  # [before, after] for each axis

TO_OIHW = {"oihw": (0, 1, 2, 3), "hwio": (3, 2, 0, 1), "ohwi": (0, 3, 1, 2), "ihwo": (3, 0, 1, 2)}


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
        self.nhwc = self.params.get("layout") == "nhwc" and self.op != "pad"
        if self.nhwc:
            self.inputs["input"] = self.inputs["input"].transpose(0, 3, 1, 2)
        if "kernel_layout" in self.params:
            self.inputs["kernel"] = self._oihw_kernel()
        if self.op == "depthwise_conv2d":
            self.params["groups"] = self.inputs["input"].shape[1]

    def _oihw_kernel(self) -> Array:
        kernel, layout = self.inputs["kernel"], self.params["kernel_layout"]
        if self.op == "depthwise_conv2d" and layout == "hwio":
            kernel = kernel.reshape(*kernel.shape[:2], 1, -1)
        kernel = kernel.transpose(TO_OIHW[layout])
        return kernel[:, :, ::-1, ::-1] if self.params["flip"] else kernel

    def pads(self) -> Pads:
        """Gives the window's padding as [[top, bottom], [left, right]]."""
        rule = self.params["padding"]
        if not isinstance(rule, str):
            return rule
        image = self.inputs["mask" if self.op == "mask_propagate" else "input"]
        window = self.params.get("window") or self.inputs["kernel"].shape[2:]
        pads = []
        for axis, n in enumerate(image.shape[-2:]):
            stride, extent = self.params["stride"][axis], (window[axis] - 1) * self.params["dilation"][axis] + 1
            if rule in ("valid", "full"):
                total = 2 * (extent - 1) if rule == "full" else 0
            elif self.op == "conv_transpose2d":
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


def serve(operators: dict[str, Callable[[Case], Array]]) -> None:
    """Answers each line of standard input with one line, until the input ends."""
    for line in sys.stdin:
        try:
            case = Case(line)
            require(case.op in operators, f"no {case.op}")
            y = operators[case.op](case)
            answer = encode(y.transpose(0, 2, 3, 1) if case.nhwc else y)
        except (Unsupported, NotImplementedError) as why:
            answer = {"unsupported": str(why)}
        except Exception as error:  # noqa: BLE001 - Any other refusal is the verifier's to report.
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer), flush=True)
