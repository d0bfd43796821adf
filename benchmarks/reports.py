"""How long a whole `recommend --report` takes for each format, with no display."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

_RUNS = 7
_SUFFIXES = ("", ".pdf", ".html", ".xlsx", ".md", ".csv", ".json")
_ASKED = {
    "short": ["--task", "infer", "--own", "RTX 4090", "--no-cloud"],
    "long": ["--example", "team", "--compare", "L40S,RTX 4090,Tesla T4,RTX 3090,A10,L4"],
}


def _seconds(asked: list[str], folder: str, suffix: str) -> float:
    command = [str(Path(sys.executable).with_name("gpu-advisor")), "recommend", *asked]
    command += ["--report", f"{folder}/r{suffix}"] * bool(suffix)
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | {"GPU_ADVISOR_HOME": folder}
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=env)
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, asked in _ASKED.items():
            # In turns, so that a busy moment hits all alike; the first round warms the caches.
            rounds = [[_seconds(asked, folder, suffix) for suffix in _SUFFIXES] for _ in range(_RUNS + 1)][1:]
            medians = [median(column) for column in zip(*rounds, strict=True)]
            for suffix, seconds in zip(_SUFFIXES, medians, strict=True):
                print(f"{name:<7}{suffix or 'none':<7}{seconds:5.2f} s  {seconds / medians[0]:.1f} times without")
