"""Asks NVML once and prints JSON. It runs as a child, because a lost GPU can crash or hang the caller."""

import json
import sys
from collections.abc import Callable
from typing import Any

import pynvml

_START_PROBLEMS = {
    pynvml.NVML_ERROR_LIBRARY_NOT_FOUND: "No NVIDIA driver was found.",
    pynvml.NVML_ERROR_DRIVER_NOT_LOADED: "NVIDIA's driver is installed but not loaded.",
    pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH: "NVIDIA's driver was updated. Restart the computer to use it.",
}


def _ask(query: Callable[[], Any]) -> Any:
    """Any field may be missing, and some drivers return a name that is not text."""
    try:
        return query()
    except (pynvml.NVMLError, UnicodeDecodeError):
        return None


def _device(index: int) -> dict[str, Any]:
    try:
        handle = pynvml.nvmlDeviceGetHandleByIndex(index)
    except pynvml.NVMLError as error:
        return {"name": None, "memory_gib": None, "error": f"GPU {index} does not answer: {error}."}
    name = _ask(lambda: pynvml.nvmlDeviceGetName(handle))
    total_bytes = _ask(lambda: pynvml.nvmlDeviceGetMemoryInfo(handle).total)
    partitioned = _ask(lambda: pynvml.nvmlDeviceGetMigMode(handle)[0])
    return {
        "name": name.decode(errors="replace") if isinstance(name, bytes) else name,
        "memory_gib": round(total_bytes / 2**30, 2) if total_bytes else None,
        "error": f"GPU {index} is divided into MIG slices, so a job gets only part of it." if partitioned else None,
    }


def probe() -> dict[str, list[Any]]:
    try:
        pynvml.nvmlInit()
        count = pynvml.nvmlDeviceGetCount()
    except pynvml.NVMLError as error:
        return {"gpus": [], "problems": [_START_PROBLEMS.get(error.value) or f"NVML did not start: {error}."]}
    gpus = [_device(index) for index in range(count)]
    _ask(pynvml.nvmlShutdown)  # an open handle keeps a laptop's GPU awake
    return {"gpus": gpus, "problems": []}


if __name__ == "__main__":
    json.dump(probe(), sys.stdout)
