"""How speeds differ beyond what specifications explain, and how much of that measurements have pinned down.

Spreads are standard deviations of log time. They are assumptions, which the back-test checks.
"""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from advisor.catalog.records import Gpu, LanguageModel
from advisor.estimate.device import lacks_tensor_rates
from advisor.estimate.workload import Workload
from advisor.text import grouped

_LONG_CONTEXT_TOKENS = 8192


class Effect(NamedTuple):
    """An offset that the fit shrinks towards zero by its spread."""

    key: str
    spread: float
    kinds: tuple[str, ...] = ()  # of term that it acts on; all when empty


class Doubt(NamedTuple):
    """Something that widens the range until it has been measured."""

    key: str
    spread: float
    subject: str

    def left(self, support: Mapping[str, int]) -> float:
        return self.spread / math.sqrt(1 + 3 * support.get(self.key, 0))


def _spreads(family: str, gpu: Gpu) -> tuple[float, float, float]:
    """Of vendor, architecture and card. Off CUDA, how well the kernels suit a chip varies far more."""
    scale = 0.5 if family == "generate:llama.cpp" else 1
    if gpu.vendor == "NVIDIA":
        return 0, 0.1, 0.06
    return 0.5 * scale, 0.35 * scale, 0.06 if gpu.vendor == "Apple" else 0.25 * scale


def _model_spread(workload: Workload) -> float:
    """A language model is all plain matrices, while others' counts of operations leave more out."""
    return 0.05 if isinstance(workload.model, LanguageModel) else 0.2


def effects_on(family: str, workload: Workload, gpu: Gpu) -> Iterator[Effect]:
    vendor, architecture, card = _spreads(family, gpu)
    if gpu.vendor != "NVIDIA":  # the baseline
        yield Effect(f"vendor:{gpu.vendor}", vendor, ("compute", "memory", "overhead", "link"))  # not Python's time
        if family.endswith("llama.cpp"):  # each has its own backend, and only there has enough been measured
            yield Effect(f"vendor overhead:{gpu.vendor}", 0.5, ("overhead",))
            yield Effect(f"vendor compute:{gpu.vendor}", 0.5, ("compute",))
    yield Effect(f"architecture:{gpu.architecture}", architecture)
    yield Effect(f"gpu:{gpu.id}", card)
    yield Effect(f"model:{workload.model.name}", _model_spread(workload))


def doubts(family: str, workload: Workload, gpu: Gpu, count: int, split: bool) -> Iterator[Doubt]:
    vendor, architecture, card = _spreads(family, gpu)
    model = workload.model
    if vendor:
        yield Doubt(f"vendor:{gpu.vendor}", vendor, f"{gpu.vendor} GPUs")
    yield Doubt(f"architecture:{gpu.architecture}", architecture, f"{gpu.architecture} GPUs")
    yield Doubt(f"gpu:{gpu.id}", card, f"the {gpu.short_name}")
    yield Doubt(f"model:{model.name}", _model_spread(workload), model.name)
    yield Doubt(f"task:{workload.task}", 0.35, workload.task_name)
    bits = workload.weight_bits
    width = (
        "32-bit" if bits > 17 else "16-bit" if bits >= 16 else "8-bit" if bits >= 8 else "4-bit" if bits >= 4 else ""
    )
    yield Doubt(f"weights:{width}", 0.2, f"{width} weights" if width else "weights of under 4 bits")
    if isinstance(model, LanguageModel):
        if model.experts:
            yield Doubt("mixture", 0.4, "mixtures of experts")
        if model.linear_layers or model.cache_width < model.kv_heads * model.head_dim:
            yield Doubt("attention", 0.3, "linear or latent attention")
        if workload.context > _LONG_CONTEXT_TOKENS:
            yield Doubt("long", 0.3, f"contexts past {grouped(_LONG_CONTEXT_TOKENS)} tokens")
    if workload.generates_text and workload.batch > 1:
        yield Doubt("users", 0.5, "several users at once")
    if count > 1:
        yield Doubt("several", 0.2, "several GPUs together")
    # No measurement of another computer settles these.
    if count > 1 and not gpu.is_module and family != "generate:llama.cpp":
        yield Doubt("", (0.2 if split and workload.trains else 0.08) * math.log2(count), "this computer's PCIe lanes")
    if lacks_tensor_rates(gpu) and not family.endswith("llama.cpp"):
        yield Doubt("", 0.4, "its tensor cores")
    if gpu.segment == "laptop":
        yield Doubt("", 0.2, "the power limit that this laptop's maker set")
