#!/usr/bin/env python3
"""race.py BINARY THREADS MODEL_OR_FOLDER...: times `BINARY bench` against ONNX Runtime, OpenVINO and TFLite.

A time is the best of several interleaved rounds' medians. The ratio is the fastest peer's time over ours, so above 1
we are faster. A model that a peer runs and we do not has ratio 0. Dynamic-range models count as 8-bit.
"""
import json
import math
import sys
import tempfile
import time
from pathlib import Path

from common import READERS, Peer, Refused, models, ours

ROUNDS = 3
PEERS = {"onnxruntime": (READERS[".onnx"], [".onnx"]), "openvino": (Peer("ov"), [".onnx", ".tflite"]),
         "xnnpack": (READERS[".tflite"], [".tflite"])}


def note(model: Path, runner: str, error: Exception) -> None:
    print(f"{model.name}: {runner}: {str(error)[:200]}", file=sys.stderr)


def race(binary: str, threads: int, model: Path, input: Path) -> dict[str, float]:
    """The nanoseconds of those that can run the model."""
    runners = ["ours", *(name for name, (_, formats) in PEERS.items() if model.suffix in formats)]
    best: dict[str, float] = {}
    for _ in range(ROUNDS):
        for name in list(runners):
            time.sleep(0.1 if threads > 1 else 0)  # until the last runner's threads stop spinning
            try:
                result = (json.loads(ours(binary, "bench", model, "--threads", threads, "--json")) if name == "ours" else
                          PEERS[name][0].ask(do="time", model=model, input=input, runtime=name, threads=threads))
                best[name] = min(best.get(name, math.inf), result["ns"])
            except (Refused, ValueError, KeyError) as error:
                note(model, name, error)
                runners.remove(name)
    return {name: best[name] for name in runners}


def summary(group: str, ratios: list[float]) -> str:
    if not ratios:
        return f"{group}: no models"
    mean = math.prod(ratios) ** (1 / len(ratios))
    return f"{group}: geomean {mean:.2f}, worst {min(ratios):.2f}, ran {sum(map(bool, ratios))} of {len(ratios)}"


def main() -> None:
    if len(sys.argv) < 4 or not sys.argv[2].isdigit() or int(sys.argv[2]) < 1:
        sys.exit(__doc__)
    binary, threads, paths, columns = sys.argv[1], int(sys.argv[2]), models(sys.argv[3:]), ["ours", *PEERS]
    width = max(len(path.name) for path in paths)
    ratios: dict[str, list[float]] = {"float": [], "8-bit": []}
    print(f"{'ms':{width}}  kind ", *(f"{name:>11}" for name in columns), " ratio", flush=True)
    for model in paths:
        with tempfile.TemporaryDirectory() as folder:
            try:
                about = READERS[model.suffix].ask(do="describe", model=model, input=(input := Path(folder, "input.npz")))
            except Refused as error:
                note(model, "input", error)
                continue
            times = race(binary, threads, model, input)
        group, ratio = "float" if about["kind"] == "float" else "8-bit", "-"
        if peers := [ns for name, ns in times.items() if name != "ours"]:
            ratios[group].append(min(peers) / times.get("ours", math.inf))
            ratio = f"{ratios[group][-1]:.2f}"
        cells = (f"{times[name] / 1e6:11.3f}" if name in times else f"{'-':>11}" for name in columns)
        print(f"{model.name:{width}}  {group}", *cells, f"{ratio:>6}", flush=True)
    print("; ".join(summary(group, found) for group, found in ratios.items()))


if __name__ == "__main__":
    main()
