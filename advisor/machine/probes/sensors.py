"""Reports the sensors of the GPUs that it is given, until it is stopped. Only a running self-test polls."""

import sys
import time
from pathlib import Path

from advisor.machine.messages import Message, report
from advisor.machine.probes import amdgpu, nvml

_INTERVAL_S = 0.25


def _read(sensor: str) -> Message:
    driver, _, address = sensor.partition(":")
    return nvml.read_sensors(int(address)) if driver == "nvml" else amdgpu.read_sensors(Path(address))


def main(sensors: list[str]) -> None:
    if any(sensor.startswith("nvml:") for sensor in sensors):
        nvml.start()
    while True:
        report("readings", by_sensor={sensor: _read(sensor) for sensor in sensors})
        time.sleep(_INTERVAL_S)


if __name__ == "__main__":
    main(sys.argv[1:])
