"""The GPUs in this computer: what their drivers say, joined with what wgpu can reach."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from advisor.catalog.gpu_names import GpuNames
from advisor.machine import nvidia
from advisor.machine.child import Child
from advisor.machine.identify import Computer, identify
from advisor.machine.own_children import own_command
from advisor.machine.records import VENDORS, Adapter, DetectedGpu, Detection, Findings

TIME_LIMIT_S = 10


def detect_gpus(names: GpuNames, time_limit_s: float = TIME_LIMIT_S) -> Detection:
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(nvidia.find_gpus, time_limit_s)
        others, adapters = _ask_wgpu(time_limit_s)
        nvidias = asked.result()
    computer = Computer.this_one()
    joined = join([*nvidias.gpus, *others.gpus], adapters)
    gpus = tuple(identify(replace(gpu, index=index), names, computer) for index, gpu in enumerate(joined))
    # Beside another maker's card or on a Mac, the lack of NVIDIA's driver is no problem.
    needless = any(gpu.vendor != "NVIDIA" and (gpu.kind == "dedicated" or gpu.catalog_name) for gpu in gpus)
    problems = [text for text in nvidias.problems if not (needless and text.startswith(nvidia.NO_DRIVER))]
    software = next((adapter for adapter in adapters if adapter.kind == "software"), None)
    return Detection(gpus, (*problems, *others.problems), software)


def _ask_wgpu(time_limit_s: float) -> tuple[Findings, list[Adapter]]:
    gpus, adapters = [], None
    with Child(own_command("probes.adapters")) as child:
        for message in child.messages(time_limit_s):
            if message["event"] == "amdgpu":
                gpus = [DetectedGpu(vendor="AMD", **fields) for fields in message["gpus"]]
            else:  # twice: first without their memory, in case asking for that goes wrong
                adapters = [Adapter(**fields) for fields in message["adapters"]]
        if adapters is not None:
            return Findings(gpus, []), adapters
        how = child.last_words() if child.ended else f"no answer within {time_limit_s:g} seconds"
    problem = f"Looking for AMD, Intel and Apple GPUs failed ({how}). Updating the graphics driver may help."
    return Findings(gpus, [problem]), []


def join(listed: Sequence[DetectedGpu], adapters: Sequence[Adapter]) -> list[DetectedGpu]:
    """Gives each GPU that a driver listed its adapters, and makes a GPU of every other adapter."""
    hardware = [adapter for adapter in adapters if adapter.kind != "software"]
    gpus = [_with_adapters(gpu, hardware) for gpu in listed]
    for adapter in hardware:
        # A driver lists all its maker's GPUs, and one GPU may have two Vulkan drivers.
        first = next(other for other in hardware if other.pci_id == adapter.pci_id)
        if all(gpu.vendor != _vendor(adapter) for gpu in listed) and adapter.driver == first.driver:
            gpu = DetectedGpu(vendor=_vendor(adapter), pci_id=adapter.pci_id, memory_gib=adapter.memory_gib)
            gpus.append(_described(gpu, tuple(other for other in hardware if other == adapter)))
    return gpus


def _with_adapters(gpu: DetectedGpu, hardware: Sequence[Adapter]) -> DetectedGpu:
    same = [a for a in hardware if a.pci_id == gpu.pci_id or (gpu.pci_id is None and a.name == gpu.name)]
    if not same or gpu.error or gpu.kind == "mig":
        return gpu
    # Some models share a device id, as the RX 7900 XT and XTX do.
    nearest = min(same, key=lambda adapter: abs((adapter.memory_gib or 0) - (gpu.memory_gib or 0)))
    return _described(gpu, tuple(adapter for adapter in same if adapter.name == nearest.name))


def _described(gpu: DetectedGpu, adapters: tuple[Adapter, ...]) -> DetectedGpu:
    adapter = adapters[0]
    # Mesa adds its own name and the chip's: "AMD Radeon RX 7900 XTX (RADV NAVI31)".
    name = re.sub(r" \([^()]*\)$", "", adapter.name) or None
    return replace(
        gpu,
        name=(gpu.name or name) if gpu.vendor == "NVIDIA" else (name or gpu.name),
        kind="integrated" if adapter.kind == "integrated" else gpu.kind,
        driver=gpu.driver or adapter.driver or None,
        adapters=adapters,
    )


def _vendor(adapter: Adapter) -> str | None:
    """Metal gives no ids, only names."""
    named = next((vendor for vendor in VENDORS.values() if adapter.name.startswith(vendor)), None)
    return VENDORS.get(int(adapter.pci_id.split(":")[0], 16), named)
