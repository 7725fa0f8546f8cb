"""What the scripts here share: the peers, seeded inputs and lists of models."""
from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

PEERS = Path(os.environ.get("PEERS") or Path.home() / ".cache/opexplorer-peers")


def python(environment: str) -> Path:
    path = PEERS / environment / "bin/python"
    if not path.exists():
        sys.exit(f"{path} is missing: see docs/performance.md")
    return path


class Refused(Exception):
    """A peer, or the binary, cannot run a model."""


class Peer:
    """runtimes.py in one environment. It starts when first asked, and again after a crash."""

    def __init__(self, environment: str) -> None:
        self.environment = environment
        self.process: subprocess.Popen[str] | None = None

    def ask(self, **request: object) -> dict[str, Any]:
        self.process = self.process or subprocess.Popen(
            [python(self.environment), Path(__file__).with_name("runtimes.py")], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        print(json.dumps(request, default=str), file=self.process.stdin, flush=True)
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            status, self.process = self.process.wait(), None
            raise Refused(f"the peer ended with status {status}")
        if "error" in (answer := json.loads(line)):
            raise Refused(answer["error"])
        return answer


# The peer that reads each format.
READERS = {".onnx": Peer("nets"), ".tflite": Peer("tf")}


def ours(binary: str, *arguments: object) -> str:
    try:
        done = subprocess.run([binary, *map(str, arguments)], stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              timeout=600, check=False)
    except subprocess.TimeoutExpired as error:
        raise Refused("no answer in ten minutes") from error
    except OSError as error:
        sys.exit(f"cannot start {binary}: {error.strerror}")
    if done.returncode:
        raise Refused(f"status {done.returncode}: " + done.stderr.strip().partition("\n")[0])
    return done.stdout


def models(arguments: Sequence[str]) -> list[Path]:
    found: list[Path] = []
    for path in map(Path, arguments):
        inside = sorted(p for p in path.iterdir() if p.suffix in (".onnx", ".tflite")) if path.is_dir() else [path]
        if not inside or not all(p.is_file() and p.suffix in (".onnx", ".tflite") for p in inside):
            sys.exit(f"no model at {path}")
        found += inside
    return found


def picture(shape: Sequence[int], seed: int, dtype: str = "float32") -> np.ndarray:
    """Noise at three scales, so that pooling does not average it away: in [-1, 1], or over an integer type's range."""
    import numpy as np

    rng, x = np.random.default_rng(seed), np.zeros(shape)
    for cell in (1, 8, 64):
        cells = [np.arange(size) // (cell if size > 4 else 1) for size in shape]
        x += rng.uniform(-1, 1, [index[-1] + 1 for index in cells])[np.ix_(*cells)] / 3
    if np.dtype(dtype).kind in "iu":
        limits = np.iinfo(dtype)
        x = np.rint((x + 1) / 2 * (limits.max - limits.min) + limits.min)
    return x.astype(dtype)
