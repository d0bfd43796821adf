"""nvidia-smi, for when NVML cannot be loaded or gives no readable name."""

import shutil
from contextlib import suppress

from advisor.machine.child import Child
from advisor.machine.records import DetectedGpu, pci_id

_OLD_FIELDS = (
    "index", "uuid", "memory.total", "pci.device_id", "driver_version", "enforced.power.limit",
    "power.default_limit", "pcie.link.gen.max", "pcie.link.width.max", "ecc.mode.current",
)  # fmt: skip
_NEW_FIELDS = ("mig.mode.current", "compute_cap")


def list_gpus(time_limit_s: float) -> dict[int, DetectedGpu]:
    """By NVML's index."""
    program = shutil.which("nvidia-smi") or shutil.which("nvidia-smi", path="/usr/lib/wsl/lib")
    if program is None:
        return {}
    # An older one refuses the whole query for one field that it does not know. A name may hold commas.
    for fields in ((*_OLD_FIELDS, *_NEW_FIELDS, "name"), (*_OLD_FIELDS, "name")):
        command = [program, f"--query-gpu={','.join(fields)}", "--format=csv,noheader,nounits"]
        with suppress(OSError), Child(command) as child:
            rows = [line.split(",", len(fields) - 1) for line in child.lines(time_limit_s)]
            rows = [row for row in rows if len(row) == len(fields) and row[0].isdecimal()]
            if rows or not child.ended:
                return {int(row[0]): _read(dict(zip(fields, map(str.strip, row), strict=True))) for row in rows}
    return {}


def _read(cells: dict[str, str]) -> DetectedGpu:
    # What is missing reads N/A, or has brackets: [Not Supported].
    known = {field: cell for field, cell in cells.items() if cell and cell != "N/A" and not cell.startswith("[")}

    def number(field: str) -> float | None:
        try:
            return float(known[field]) or None
        except (KeyError, ValueError):
            return None

    ids = None
    with suppress(KeyError, ValueError):
        ids = pci_id(*reversed(divmod(int(known["pci.device_id"], 16), 0x10000)))
    mib, generation, lanes = map(number, ("memory.total", "pcie.link.gen.max", "pcie.link.width.max"))
    switch = {"Enabled": True, "Disabled": False}
    return DetectedGpu(
        name=known.get("name"),
        memory_gib=mib and round(mib / 1024, 2),
        uuid=known.get("uuid"),
        pci_id=ids,
        compute_capability=number("compute_cap"),
        driver=known.get("driver_version"),
        power_limit_w=number("enforced.power.limit"),
        default_power_limit_w=number("power.default_limit"),
        pcie_generation=int(generation) if generation else None,
        pcie_lanes=int(lanes) if lanes else None,
        ecc=switch.get(known.get("ecc.mode.current", "")),
        mig=switch.get(known.get("mig.mode.current", "")),
    )
