"""When nothing fits: the changes that would help, each tried before it is suggested."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from advisor.advice.ranking import recommendation
from advisor.advice.records import Option
from advisor.advice.request import Request, resolve_request
from advisor.catalog.load import Catalog
from advisor.catalog.records import LanguageModel
from advisor.estimate.workload import Workload

# Each ladder goes from the smallest sacrifice to the largest.
_Ladder = list[tuple[str, dict[str, Any]]]
_SMALLER_MODELS = ("70B", "32B", "14B", "8B", "3B")


def remedies(catalog: Catalog, request: Request) -> Iterator[tuple[str, Option]]:
    """Each change in words, with what would then be recommended."""
    for ladder in (*_lighter(request.setting.workload), *_looser(request)):
        for words, changes in ladder:
            changed = resolve_request(catalog, replace(request.needs, **changes))
            if option := recommendation(catalog, changed):
                yield words, option
                break


def _lighter(workload: Workload) -> Iterator[_Ladder]:
    model = workload.model
    if workload.memory_only:
        return
    if workload.batch > 1:
        yield [(f"with a batch of {b}", {"batch": b}) for b in (workload.batch // 4, 1) if b]
    if not isinstance(model, LanguageModel):
        return
    fresh = {"precision": None, "runtime": None}
    if workload.trains:
        for method in {"train": ["LoRA", "QLoRA"], "lora": ["QLoRA"], "qlora": []}[workload.task]:
            yield [(f"with {method}", fresh | {"task": method})]
    elif workload.generates_text:
        smaller = [
            name for name, bits in (("Q4_K_M", 5), ("Q3_K_M", 4.1), ("Q2_K", 3.2)) if workload.weight_bits > bits
        ]
        yield [(f"quantised to {name}", fresh | {"precision": name}) for name in smaller]
    yield [(f"with a context of {n:,}", {"context": n}) for n in (8192, 2048, 512) if n < workload.context]
    if model.kind == "decoder":
        sizes = [size for size in _SMALLER_MODELS if float(size[:-1]) * 1.3e9 < model.parameters]
        yield [(f"with a model of {size}", {"model": size}) for size in sizes]


def _looser(request: Request) -> Iterator[_Ladder]:
    needs = request.needs
    if needs.no_cloud:
        yield [("if renting were allowed", {"no_cloud": False})]
    if needs.new_only:
        yield [("if second-hand cards were allowed", {"new_only": False})]
    if needs.slots is not None:
        yield [("in a new computer", {"host": "none"})]
    if needs.min_speed:
        yield [("with no required speed", {"min_speed": None})]
    if request.usage.per == "once":
        days = [request.usage.limit_hours / 24 * factor for factor in (2, 4, 10)]
        yield [(f"with a deadline of {d:g} days", {"deadline_days": d}) for d in days if d <= 3650]
