"""PyTorch's CPU operators as a target: opexplorer verify --target 'python pytorch.py'.

With the argument float16 or bfloat16, it computes float32 cases in that type.
"""

import sys
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from protocol import Array, Case, Pads, require, serve

FLOAT = getattr(torch, sys.argv[1]) if len(sys.argv) > 1 else torch.float32

PAD_MODES = {"edge": "replicate", "reflect": "reflect", "wrap": "circular"}

ELEMWISE: dict[str, Callable[..., Any]] = {
    "neg": torch.neg,
    "abs": torch.abs,
    "relu": F.relu,
    "relu6": F.relu6,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "exp": torch.exp,
    "hswish": F.hardswish,
    "add": lambda *xs: reduce(torch.add, xs),
    "min": lambda *xs: reduce(torch.minimum, xs),
    "max": lambda *xs: reduce(torch.maximum, xs),
    "sub": torch.sub,
    "mul": torch.mul,
    "div": lambda a, b: torch.div(a, b, rounding_mode=None if a.is_floating_point() else "trunc"),
    "pow": torch.pow,
    "prelu": lambda a, b: torch.where(a > 0, a, a * b),  # F.prelu has one slope per channel, and no other broadcast.
    "fma3": lambda a, b, c: torch.addcmul(c, a, b),
    "fma4": lambda a, b, c, d: torch.addcmul(a * b, c, d),
    "clip": torch.clamp,
    "where": lambda a, b, c: torch.where(a.bool(), b, c),
}


def tensors(case: Case) -> dict[str, torch.Tensor]:
    given = {name: torch.from_numpy(array.copy()) for name, array in case.inputs.items()}
    return {name: t.to(FLOAT) if t.dtype == torch.float32 else t for name, t in given.items()}


def answer(y: torch.Tensor) -> Array:
    return (y.float() if y.dtype == FLOAT else y).numpy()


def padded(x: torch.Tensor, pads: Pads, mode: str = "constant", value: float = 0) -> torch.Tensor:
    """Pads the last len(pads) axes."""
    if mode == "constant":
        return F.pad(x, [amount for pair in reversed(pads) for amount in pair], value=value)
    require(mode in PAD_MODES, f"F.pad has no {mode} mode")
    # These modes reach only the last axes, so each axis takes its turn there.
    for axis, (before, after) in enumerate(pads, -len(pads)):
        # Cropping comes first, since F.pad would reflect cells that it crops.
        x = F.pad(x.movedim(axis, -1), [min(before, 0), min(after, 0)])
        n, widest = x.shape[-1], max(before, after)
        require(mode != "reflect" or widest < n, "a reflect pad must be narrower than its axis")
        require(mode != "wrap" or widest <= n, "a circular pad may wrap only once")
        rows = F.pad(x.reshape(1, -1, n), [max(before, 0), max(after, 0)], PAD_MODES[mode])
        x = rows.reshape(*x.shape[:-1], -1).movedim(-1, axis)
    return x


def conv(case: Case) -> Array:
    t, p, pads = tensors(case), case.params, case.pads()
    x, own = t["input"], [before for before, _ in pads]
    require(x.is_floating_point(), "F.conv2d takes no 8-bit codes")
    if p["pad_mode"] != "constant" or any(before != after for before, after in pads):
        x, own = padded(x, pads, p["pad_mode"]), [0, 0]
    y = F.conv2d(x, t["kernel"], t.get("bias"), p["stride"], own, p["dilation"], p["groups"])
    return answer(y if p["activation"] == "none" else ELEMWISE[p["activation"]](y))


def conv_transpose(case: Case) -> Array:
    t, p, pads = tensors(case), case.params, case.pads()
    require(np.min(pads) >= 0, "padding must not be negative")
    # PyTorch crops both sides alike. The rest is cropped afterwards.
    own = [min(pair) for pair in pads]
    y = F.conv_transpose2d(t["input"], t["kernel"], t.get("bias"), p["stride"], own, p["output_padding"], p["groups"], p["dilation"])
    return answer(padded(y, [[min(pair) - amount for amount in pair] for pair in pads]))


def pool(case: Case) -> Array:
    x, p, pads = tensors(case)["input"], case.params, case.pads()
    own = [before for before, _ in pads]
    require(all(before == after for before, after in pads), "pools pad both sides alike")
    require(all(amount <= k // 2 for amount, k in zip(own, p["window"])), "pools pad at most half the window")
    if case.op == "max_pool2d":
        return answer(F.max_pool2d(x, p["window"], p["stride"], own, p["dilation"], p["ceil_mode"]))
    require(p["dilation"] == [1, 1], "F.avg_pool2d has no dilation")
    return answer(F.avg_pool2d(x, p["window"], p["stride"], own, p["ceil_mode"], p["count_include_pad"]))


def pad(case: Case) -> Array:
    p = case.params
    require(p["layout"] != "nc4hw4", "no nc4hw4 layout")
    return answer(padded(tensors(case)["input"], p["padding"], p["pad_mode"], float(p.get("value", 0))))


def elemwise(case: Case) -> Array:
    return answer(ELEMWISE[case.params["mode"]](*tensors(case).values()))


if __name__ == "__main__":
    torch.set_num_threads(1)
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
