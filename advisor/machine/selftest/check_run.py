"""How the run itself went, and which PyTorch a card needs."""

import re

from advisor.catalog.load import Catalog
from advisor.catalog.records import Gpu
from advisor.machine.selftest.records import FAIL, NOT_CHECKED, PASS, WARN, Finding, Result, Stop, TorchBuild
from advisor.text import plural

_DOING = {"train": "while training", "rates": "while measuring rates", "memory": "while testing memory"}
_BUILD_NAMES = {"cuda": "CUDA", "rocm": "ROCm", "xpu": "XPU", "mps": "MPS", "cpu": "the CPU alone"}


def run(result: Result, card: Gpu | None, catalog: Catalog) -> Finding:
    if result.stopped:
        return _stopped(result, result.stopped, card, catalog)
    if result.missed:
        why = _why_unseen(result.torch_build) if result.torch_build and not result.hardware.is_gpu else ""
        return Finding(WARN, f"{result.missed} {why}".strip(), "the GPU that you meant may not have been tested")
    if result.sold_as and not result.hardware.is_gpu:
        return Finding(
            WARN,
            f"No {result.sold_as} was tested. Check that it is found, and that its driver works.",
            "the card sold was not tested",
        )
    return Finding(PASS, f"It ran to the end, in {plural(round(result.taken_s), 'second', 6)}.")


def _stopped(result: Result, stop: Stop, card: Gpu | None, catalog: Catalog) -> Finding:
    doing, said = _DOING.get(stop.phase, "while starting"), f" ({stop.detail})" if stop.detail else ""
    if stop.cause in ("cancelled", "overheated"):
        how = "cancelled" if stop.cause == "cancelled" else "stopped to let the card cool"
        return Finding(NOT_CHECKED, f"It was {how} after {plural(round(result.taken_s), 'second', 6)}.")
    if stop.cause == "out_of_memory":
        detail = f"It ran out of memory {doing}. Close other programs and test again."
        return Finding(WARN, detail, "it ran out of memory")
    if stop.cause == "broken_torch":
        detail = f"PyTorch is installed in that Python, but does not load{said}. Reinstall it."
        return Finding(FAIL, detail, "that Python's PyTorch does not load")
    if stop.cause == "first_kernel" and result.torch_build:
        if remedy := _other_build(result, result.torch_build, card, catalog):
            detail = f"PyTorch {result.torch_build.version} sees the GPU, but its first kernel failed{said}. {remedy}"
            return Finding(FAIL, detail, f"this PyTorch does not support it, which is no fault of the card. {remedy}")
        said = f" at its first kernel{said}"
    what = f"gave no sign of life for {stop.detail}" if stop.cause == "hung" else "crashed"
    suspects = (
        "Update the driver and test again. If it recurs under load, suspect an overclock, the power supply or the card."
        if result.hardware.is_gpu
        else "Test again, or try another engine."
    )
    ended = ", and was stopped" if stop.cause == "hung" else said
    return Finding(FAIL, f"The engine {what} {doing}{ended}. {suspects}", f"the engine {what} {doing}")


def _why_unseen(build: TorchBuild) -> str:
    built = f"PyTorch {build.version} is built for {_BUILD_NAMES.get(build.backend, build.backend)}"
    others = "NVIDIA needs a CUDA build, AMD a ROCm build and Intel an XPU build."
    if build.backend == "cpu":
        return f"{built}. {others}"
    newer = f"the driver may be too old for CUDA {build.cuda}" if build.cuda else "its driver may be missing"
    return f"{built}, and sees no GPU: {newer}, or a variable such as CUDA_VISIBLE_DEVICES hides it. {others}"


def _other_build(result: Result, build: TorchBuild, card: Gpu | None, catalog: Catalog) -> str | None:
    """The build that supports the card, where this one has no code for it."""
    if build.backend == "rocm":
        rocm, target = catalog.software["rocm"], card and card.gfx_target
        if not target or target in build.targets:
            return None
        if target in (rocm.gfx_targets or "").split():
            return f"Install a build of PyTorch for ROCm {rocm.version}, which lists {target}."
        return f"ROCm {rocm.version} does not list {target}, so no official build does. The built-in engine runs on it."
    capability = result.hardware.compute_capability
    built = [int(match[1]) / 10 for target in build.targets if (match := re.match(r"sm_(\d+)", target))]
    # Code for one compute capability also runs on the later ones of its major number.
    if not (capability and built) or any(int(level) == int(capability) and level <= capability for level in built):
        return None
    for name in ("pytorch", "pytorch-last-legacy"):
        support = catalog.software[name]
        if capability >= (support.min_compute_capability or 0):
            last = ", the last" if name != "pytorch" else ", a"
            return (
                f"Install PyTorch {support.version} ({support.variant}){last} build "
                f"with code for compute capability {capability:.1f}."
            )
    return f"No recent build has code for compute capability {capability:.1f}. The built-in engine may still run on it."
