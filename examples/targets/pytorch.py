"""PyTorch's CPU operators as a target: opexplorer verify --target 'python pytorch.py'.

With the argument float16 or bfloat16, it computes float32 cases in that type.
"""

import sys
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from protocol import Array, Case, Pads, require, serve

FLOAT = getattr(torch, sys.argv[1]) if len(sys.argv) > 1 else torch.float32

Tensors = dict[str, torch.Tensor]

PAD_MODES = {"edge": "replicate", "reflect": "reflect", "wrap": "circular"}

ACTIVATIONS: dict[str, Callable[..., Any]] = {
    "none": lambda y: y,
    "relu": F.relu,
    "relu6": F.relu6,
    "relu_n1_to_1": lambda y: F.hardtanh(y, -1 if y.is_signed() else 0, 1),
}

# By interpolation, coordinates and rounding: the mode of F.interpolate, and its align_corners.
RESIZE_MODES = {
    ("nearest", "asymmetric", "floor"): ("nearest", None),
    ("nearest", "half_pixel_unshifted", "floor"): ("nearest-exact", None),
    ("linear", "half_pixel", None): ("linear", False),
    ("linear", "align_corners", None): ("linear", True),
    ("cubic", "half_pixel", None): ("bicubic", False),
    ("cubic", "align_corners", None): ("bicubic", True),
}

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
    # Pair by pair, three equal operands would get unequal shares of a gradient.
    "min": lambda *xs: torch.minimum(*xs) if len(xs) == 2 else torch.stack(torch.broadcast_tensors(*xs)).amin(0),
    "max": lambda *xs: torch.maximum(*xs) if len(xs) == 2 else torch.stack(torch.broadcast_tensors(*xs)).amax(0),
    "sub": torch.sub,
    "mul": torch.mul,
    "div": lambda a, b: torch.div(a, b, rounding_mode=None if a.is_floating_point() else "trunc"),
    "pow": torch.pow,
    # F.prelu has one slope per channel, and no other broadcast. The mask keeps 0·∞ out of a gradient.
    "prelu": lambda a, b: torch.where(a > 0, a, a.masked_fill(a > 0, 0) * b),
    "fma3": lambda a, b, c: torch.addcmul(c, a, b),
    "fma4": lambda a, b, c, d: torch.addcmul(a * b, c, d),
    "clip": torch.clamp,
    "where": lambda a, b, c: torch.where(a.bool(), b, c),
}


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


def windowed(name: str, x: torch.Tensor) -> Callable[..., torch.Tensor]:
    """Finds the function for as many spatial axes as x has, such as F.conv2d."""
    return getattr(F, f"{name}{x.ndim - 2}d")


def conv(case: Case, t: Tensors) -> torch.Tensor:
    p, pads = case.params, case.pads()
    x, own = t["input"], [before for before, _ in pads]
    require(x.is_floating_point() and t["kernel"].is_floating_point(), "F.conv2d takes no 8-bit codes")
    if p["pad_mode"] != "constant" or any(before != after for before, after in pads):
        x, own = padded(x, pads, p["pad_mode"]), [0] * len(pads)
    return windowed("conv", x)(x, t["kernel"], t.get("bias"), p["stride"], own, p["dilation"], p["groups"])


def conv_transpose(case: Case, t: Tensors) -> torch.Tensor:
    x, w, p, pads = t["input"], t["kernel"], case.params, case.pads()
    require(x.is_floating_point() and w.is_floating_point(), "F.conv_transpose2d takes no 8-bit codes")
    require(np.min(pads) >= 0, "padding must not be negative")
    # PyTorch crops both sides alike. The rest is cropped afterwards.
    own = [min(pair) for pair in pads]
    y = windowed("conv_transpose", x)(x, w, t.get("bias"), p["stride"], own, p["output_padding"], p["groups"], p["dilation"])
    return padded(y, [[min(pair) - amount for amount in pair] for pair in pads])


def pool(case: Case, t: Tensors) -> torch.Tensor:
    x, p, pads = t["input"], case.params, case.pads()
    own = [before for before, _ in pads]
    require(all(before == after for before, after in pads), "pools pad both sides alike")
    require(all(amount <= k // 2 for amount, k in zip(own, p["window"])), "pools pad at most half the window")
    require(x.is_floating_point() or case.op == "max_pool2d", "only max_pool2d is given integers")
    if case.op.startswith("max"):
        return windowed("max_pool", x)(x, p["window"], p["stride"], own, p["dilation"], p["ceil_mode"])
    require(max(p["dilation"]) == 1, "F.avg_pool2d has no dilation")
    require(len(pads) < 3 or all(k <= n for k, n in zip(p["window"], x.shape[2:])), "F.avg_pool3d needs a whole window")
    return windowed("avg_pool", x)(x, p["window"], p["stride"], own, p["ceil_mode"], p["count_include_pad"])


def matmul(case: Case, t: Tensors) -> torch.Tensor:
    a, b, p = t["a"], t["b" if "b" in t else "kernel"], case.params
    require(a.is_floating_point() and b.is_floating_point(), "only floats are multiplied")
    y = (a.mT if p.get("transpose_a") and a.ndim > 1 else a) @ (b.mT if p.get("transpose_b") and b.ndim > 1 else b)
    return y + (t["bias"] if b.ndim > 1 else t["bias"][0]) if "bias" in t else y


def resize(case: Case, t: Tensors) -> torch.Tensor:
    x, p = t["input"], case.params
    require(x.is_floating_point() and 1 <= len(p.get("size", [])) <= 3, "only floats are resized, to a size on 1 to 3 axes")
    last = list(range(-len(p["size"]), 0))
    axes, rule = p.get("axes") or last, (p["interpolation"], p["coordinates"], p.get("nearest"))
    require(rule in RESIZE_MODES and not p.get("antialias"), "F.interpolate lacks this rule")
    require(rule[0] != "cubic" or (len(axes), p["cubic_a"], p["exclude_outside"]) == (2, -0.75, False), "F.interpolate lacks this cubic")
    mode, align_corners = RESIZE_MODES[rule]
    if mode == "linear":
        mode = ["linear", "bilinear", "trilinear"][len(axes) - 1]
    # The resized axes become those of images with one channel.
    x = x.movedim(axes, last)
    y = F.interpolate(x.reshape(-1, 1, *x.shape[last[0] :]), p["size"], mode=mode, align_corners=align_corners)
    return y.reshape(*x.shape[: last[0]], *p["size"]).movedim(last, axes)


def pad(case: Case, t: Tensors) -> torch.Tensor:
    p = case.params
    require(p["layout"] != "nc4hw4", "no nc4hw4 layout")
    return padded(t["input"], p["padding"], p["pad_mode"], float(p.get("value", 0)))


def elemwise(case: Case, t: Tensors) -> torch.Tensor:
    mode = case.params["mode"]
    require(mode in ELEMWISE and "output_scale" not in case.params, f"no {mode} of this kind")
    # The backward pass of clamp fails on some shapes that broadcast.
    return ELEMWISE[mode](*(torch.broadcast_tensors(*t.values()) if mode == "clip" and case.grad else t.values()))


def answer(operator: Callable[[Case, Tensors], torch.Tensor], case: Case) -> Array:
    """Gives an operator's output, or has autograd take its gradient."""
    given = {name: torch.from_numpy(array.copy()) for name, array in case.inputs.items()}
    t = {name: x.to(FLOAT) if x.dtype == torch.float32 else x for name, x in given.items()}
    activation = ACTIVATIONS[case.params.get("activation", "none")]
    if case.grad is None:
        y = activation(operator(case, t))
    else:
        upstream, leaf = t.pop("upstream"), t[case.grad].requires_grad_()
        (y,) = torch.autograd.grad(activation(operator(case, t)), leaf, upstream)
    return (y.float() if y.dtype == FLOAT else y).numpy()


OPERATORS = {
    "conv": conv,
    "conv2d": conv,
    "depthwise_conv2d": conv,
    "conv_transpose": conv_transpose,
    "conv_transpose2d": conv_transpose,
    "max_pool": pool,
    "max_pool2d": pool,
    "avg_pool": pool,
    "avg_pool2d": pool,
    "matmul": matmul,
    "resize": resize,
    "pad": pad,
    "elemwise": elemwise,
}

if __name__ == "__main__":
    torch.set_num_threads(1)
    serve({name: partial(answer, operator) for name, operator in OPERATORS.items()}, gradients=True)
