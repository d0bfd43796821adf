"""Which card of the catalog a detected GPU is, or why it is none of them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, Self

import psutil

from advisor.catalog.gpu_names import GpuNames
from advisor.catalog.records import Gpu
from advisor.machine.records import DetectedGpu, gib
from advisor.text import figure, number

LOW_POWER_SHARE = 0.9  # of the default limit
_VGPU = re.compile(r"^GRID |-\d+[ABCQ]$")
_MIG = re.compile(r"\bMIG\b")
_ONE_CHIP = re.compile(r"\b(GB10|Orin|Thor|Xavier|Tegra|nvgpu|Apple)\b")
_MARKED_SINCE = 8.0  # from Ampere on, a laptop's GPU says so in its name
_LAPTOP_POWER_SHARE = 0.85


class Computer(NamedTuple):
    memory_gib: float | None
    has_battery: bool

    @classmethod
    def this_one(cls) -> Self:
        try:
            has_battery = psutil.sensors_battery() is not None
        except (AttributeError, OSError, ValueError):  # not on every system
            has_battery = False
        return cls(gib(psutil.virtual_memory().total), has_battery)


def identify(gpu: DetectedGpu, names: GpuNames, computer: Computer) -> DetectedGpu:
    if gpu.error:
        return gpu
    name = gpu.name or ""
    kind = "mig" if _MIG.search(name) else "vgpu" if _VGPU.search(name) else gpu.kind
    gpu = replace(gpu, kind="integrated" if _ONE_CHIP.search(name) else kind)
    if gpu.is_slice:
        what = "a MIG slice" if gpu.kind == "mig" else "a virtual GPU"
        return replace(gpu, notes=(f"It is {what}: a job gets only this memory, and a share of the card's speed.",))
    # A name that was cut short may have lost its "Ti" or its "Laptop GPU".
    card = None if name.endswith("...") else names.match_driver(name, gpu.memory_gib)
    if gpu.kind == "integrated" or (card and card.unified_memory):
        return _integrated(gpu, card if card and card.unified_memory else None, computer)
    notes = list(_doubts(gpu, card, names))
    if card and _is_laptop_namesake(gpu, card, computer):
        card = names.match_driver(f"{name} Laptop", gpu.memory_gib)
        notes.append("This computer has a battery, so it is taken for the laptop chip of that name, not the card.")
    limit_w, default_w = gpu.power_limit_w, gpu.default_power_limit_w
    if limit_w and default_w and limit_w < LOW_POWER_SHARE * default_w:
        notes.append(f"Its power limit is set to {limit_w:.0f} W, of a default {default_w:.0f} W.")
    return replace(gpu, catalog_name=card and card.name, notes=tuple(notes))


def _integrated(gpu: DetectedGpu, card: Gpu | None, computer: Computer) -> DetectedGpu:
    if card is None and gpu.vendor not in ("NVIDIA", "Apple"):
        note = "It is part of the processor and has no memory of its own, so it adds none to a card's."
        return replace(gpu, kind="integrated", memory_gib=None, notes=(note,))
    # Memory that the firmware sets aside for the GPU is hidden from the system.
    shared_gib = max(gpu.memory_gib or 0, computer.memory_gib or 0) or None
    notes = ("Its memory is the computer's, and shared with everything else.",)
    return replace(gpu, kind="integrated", memory_gib=shared_gib, catalog_name=card and card.name, notes=notes)


def _doubts(gpu: DetectedGpu, card: Gpu | None, names: GpuNames) -> Iterator[str]:
    if gpu.name is None:
        yield "Its driver gives no readable name. Updating the driver may help."
    elif gpu.memory_gib is None and card:
        yield f"Its memory could not be read, so it is taken for the {number(card.memory_gib)} GiB version."
    elif card is None and (sizes := names.sizes_gib(gpu.name)):
        listed = " or ".join(number(size) for size in sizes)
        if gpu.memory_gib is None:
            yield f"It comes with {listed} GiB, and its memory could not be read."
        else:
            yield (
                f"It reports {figure(gpu.memory_gib)} GiB, and the catalog's has {listed}: "
                "it is another version, or it has been modified."
            )


def _is_laptop_namesake(gpu: DetectedGpu, card: Gpu, computer: Computer) -> bool:
    """A desktop on a UPS or a laptop with an external card also has a battery, but the card has its full power."""
    unmarked = card.is_card and card.segment != "server" and (card.compute_capability or _MARKED_SINCE) < _MARKED_SINCE
    full_power = (gpu.default_power_limit_w or 0) >= _LAPTOP_POWER_SHARE * (card.board_power_w or 0)
    return computer.has_battery and unmarked and not full_power
