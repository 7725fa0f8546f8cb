#!/usr/bin/env python3
"""agree.py BINARY MODEL_OR_FOLDER...: compares `BINARY run` with ONNX Runtime or TFLite on a seeded input."""
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from common import READERS, Peer, Refused, models, ours, python

try:
    import numpy as np
except ImportError:
    os.execv(python("nets"), [str(python("nets")), *sys.argv])

Arrays = dict[str, np.ndarray]
OPENVINO = Peer("ov")
REFERENCES = {".onnx": ["onnxruntime-plain"], ".tflite": ["tflite-reference", "tflite-builtin"]}
OTHERS = {".onnx": ["onnxruntime", "openvino"], ".tflite": ["xnnpack", "openvino"]}

# A float output may be off by RELATIVE of its largest magnitude, and by ABSOLUTE at least: ONNX Runtime's own sigmoid
# is off by 1.5e-7, which is a hundredth of the largest of yunet's scores on noise.
RELATIVE, ABSOLUTE = 1e-4, 1e-6

# Quantized ONNX and dynamic-range TFLite leave the rounding to the runtime, and one flipped code spreads. How far
# depends on the model, so no one floor fits. Signal to noise against the reference, in dB, over six inputs:
#
#                                ORT optimized   OpenVINO   XNNPACK   the output for another input
#   resnet18, QDQ                40 or more      39-40                18-20
#   mobilenet_v2, QDQ            34-36           31-32                17-18
#   mobilenet_v2, QOperator      identical       refuses              17-18
#   MobileNetV2, dynamic range                   13-16      16-20     below 0
#   kws_ref_model_float32, ditto                 35-42      35-40     15-20
#
# So the floor is measured on the model and input at hand: MARGIN_DB under the furthest of the other runtimes, which
# allows twice its noise. A runtime above SAME_DB rounds as the reference does and tells nothing. When none is left, the
# floor is FALLBACK_DB: the margin under the 31 dB of the worst quantized ONNX model above.
# This finds one transposed kernel. It does not find a wrong rounding rule, or a layer that is 1% off.
MARGIN_DB, SAME_DB, FALLBACK_DB = 6, 60, 25


def load(path: Path) -> Arrays:
    with np.load(path) as arrays:
        return dict(arrays)


def signal_to_noise(got: Arrays, want: Arrays, softmax: list[str]) -> float:
    """That of the worst output. A softmax is compared by its logits, or one likely class would hide the others."""
    def signal(arrays: Arrays, name: str) -> np.ndarray:
        y = arrays[name].astype(float)
        if name not in softmax:
            return y
        logits = np.log(np.maximum(y, 1e-30))
        return logits - logits.mean()

    norms = [(np.linalg.norm(signal(want, name)), np.linalg.norm(signal(got, name) - signal(want, name))) for name in want]
    return float(np.min([20 * np.log10(size / noise) if noise else np.inf for size, noise in norms]))


def reference(model: Path, input: Path, output: Path) -> str:
    for runtime in REFERENCES[model.suffix]:
        try:
            READERS[model.suffix].ask(do="run", model=model, input=input, runtime=runtime, output=output)
            return runtime
        except Refused as error:
            refusal = error
    raise refusal


def floor_db(model: Path, input: Path, want: Arrays, softmax: list[str]) -> float:
    found, output = [], input.with_name("other.npz")
    for runtime in OTHERS[model.suffix]:
        np.savez(output, **want)
        try:
            peer = OPENVINO if runtime == "openvino" else READERS[model.suffix]
            peer.ask(do="run", model=model, input=input, runtime=runtime, output=output)
        except Refused:
            continue
        found.append(signal_to_noise(load(output), want, softmax))
    return min((db - MARGIN_DB for db in found if db < SAME_DB), default=FALLBACK_DB)


def compare(model: Path, input: Path, about: dict[str, Any], got: Arrays, want: Arrays) -> tuple[bool, str]:
    for name, y in want.items():
        if name not in got or (got[name].dtype, got[name].shape) != (y.dtype, y.shape):
            return False, f"no output {name!r} of type {y.dtype} and shape {y.shape}"
    if about["kind"] in ("quantized", "dynamic"):
        softmax = about.get("softmax", [])
        db, floor = signal_to_noise(got, want, softmax), floor_db(model, input, want, softmax)
        return db >= floor, f"{db:.1f} dB, floor {floor:.1f} dB"
    shares = []
    for name, y in want.items():
        error = np.nan_to_num(np.abs(got[name].astype(float) - y).max(), nan=np.inf)
        if about["kind"] == "integer":
            bound = about["slack"][name] * 1.001  # a dequantized code is rounded to a float
        else:
            bound = max(RELATIVE * float(np.abs(y).max()), ABSOLUTE) if y.dtype.kind == "f" else 0
        shares.append((error / bound if error else 0, f"{name!r} is off by {error:.2g}, bound {bound:.2g}"))
    return max(shares)[0] <= 1, max(shares)[1]


def judge(binary: str, model: Path, folder: Path) -> tuple[str, str]:
    input, expected, output = (folder / name for name in ("input.npz", "want.npz", "got.npz"))
    try:
        about = READERS[model.suffix].ask(do="describe", model=model, input=input)
        runtime = reference(model, input, expected)
    except Refused as error:
        return "skip", f"the peer cannot run it: {error}"
    want = load(expected)
    if about.get("placeholder"):
        return "skip", "its weights are placeholders: every class ties, and rounding picks the winner"
    try:
        ours(binary, "run", model, "--input", input, "-o", output)
        agrees, detail = compare(model, input, about, load(output), want)
    except (Refused, OSError, ValueError, EOFError) as error:
        return "FAIL", str(error)
    return "ok" if agrees else "FAIL", f"{about['kind']}, against {runtime}: {detail}"


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    np.seterr(divide="ignore", invalid="ignore")
    verdicts = []
    for model in models(sys.argv[2:]):
        with tempfile.TemporaryDirectory() as folder:
            verdict, detail = judge(sys.argv[1], model, Path(folder))
        print(f"{verdict:4} {model.name}: {detail[:240]}", flush=True)
        verdicts.append(verdict)
    agree, total = verdicts.count("ok"), len(verdicts) - verdicts.count("skip")
    print(f"{agree} of {total} agree")
    sys.exit(0 if agree == total > 0 else 1)


if __name__ == "__main__":
    main()
