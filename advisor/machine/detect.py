"""The NVIDIA GPUs in this computer."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

TIME_LIMIT_S = 10


@dataclass(frozen=True)
class DetectedGpu:
    name: str | None
    memory_gib: float | None
    error: str | None = None
    catalog_name: str | None = None


@dataclass(frozen=True)
class Detection:
    gpus: tuple[DetectedGpu, ...]
    problems: tuple[str, ...]


def probe_gpus(time_limit_s: float = TIME_LIMIT_S) -> Detection:
    # -P keeps the script's folder and the working one off the child's import path.
    command = [sys.executable, "-P", str(Path(__file__).with_name("nvml_probe.py"))]
    try:
        child = subprocess.run(command, capture_output=True, timeout=time_limit_s, check=True)
        answer = json.loads(child.stdout)
    except subprocess.TimeoutExpired:
        return Detection((), (f"NVIDIA's driver did not answer within {time_limit_s:g} seconds.",))
    except (subprocess.CalledProcessError, OSError, ValueError):
        return Detection((), ("Asking NVIDIA's driver for its GPUs failed. A restart may help.",))
    return Detection(tuple(DetectedGpu(**gpu) for gpu in answer["gpus"]), tuple(answer["problems"]))
