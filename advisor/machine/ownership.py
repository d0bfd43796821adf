"""What detection means for the advice: which GPU there is to keep."""

from collections.abc import Iterator

from advisor.catalog.gpu_names import GpuNames
from advisor.catalog.records import Gpu
from advisor.machine.records import DetectedGpu, Detection
from advisor.text import figure, uncapitalised


def owned_gpu(detection: Detection, names: GpuNames, needed_gib: float | None = None) -> tuple[str, list[str]]:
    """What `own` should be for this computer, and what the user must be told about that."""
    # A processor's own graphics adds nothing to a card.
    counted = [gpu for gpu in detection.gpus if gpu.kind != "integrated" or gpu.memory_gib]
    known = [gpu for gpu in counted if gpu.catalog_name]
    remarks = list(dict.fromkeys(text for gpu in counted for text in _remarks(gpu, needed_gib)))
    if not counted:
        why = " ".join(detection.problems) or "No GPU was found."
        remarks.append(f"{why} If you have a GPU, name it so that keeping it is compared.")
    if not known:
        return "none", remarks
    largest = max(known, key=lambda gpu: gpu.memory_gib or 0)
    card = names.find(str(largest.catalog_name), "own")
    if card.unified_memory:
        return own_name(card, largest.memory_gib or 0), remarks
    count = sum(gpu.catalog_name == card.name for gpu in known)
    if count < len(known):
        remarks.append(f"Of your GPUs, only the {card.short_name} is compared, as it has the most memory.")
    return (card.name if count == 1 else f"{min(count, 16)}x {card.name}"), remarks


def own_name(card: Gpu, memory_gib: float | None) -> str:
    """One GPU as `own` takes it, which for shared memory includes the computer's."""
    if card.unified_memory and memory_gib is not None:
        return f"{card.name} {min(memory_gib, card.memory_gib):.0f}GB"
    return card.name


def _remarks(gpu: DetectedGpu, needed_gib: float | None) -> Iterator[str]:
    if gpu.error:
        yield gpu.error
    elif not gpu.catalog_name:
        parts = [f"Your {gpu.label} is not in the catalog, so keeping it is not compared.", *gpu.notes]
        if needed_gib is None or gpu.memory_gib is None:
            parts.append("Try it before you pay for another.")
        else:
            sizes = f"This work needs {figure(needed_gib)} GiB and it has {figure(gpu.memory_gib)}"
            parts.append(
                f"{sizes}, so try it before you pay for another." if needed_gib <= gpu.memory_gib else f"{sizes}."
            )
        yield " ".join(parts)
    elif gpu.notes and gpu.kind == "dedicated":
        yield f"About your {gpu.label}: {uncapitalised(' '.join(gpu.notes))}"
