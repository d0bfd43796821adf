"""Changes to a request that would help, each tried before it is suggested."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from advisor.advice.owning import needed_psu_w
from advisor.advice.ranking import could_keep, recommendation, worth_splitting
from advisor.advice.records import Option, times
from advisor.advice.request import Request, resolve_request
from advisor.advice.verdict import doing
from advisor.catalog.load import Catalog
from advisor.catalog.records import LanguageModel
from advisor.estimate.memory import estimate_memory
from advisor.estimate.workload import Workload
from advisor.text import sentence

# Each ladder goes from the smallest sacrifice to the largest.
_Ladder = list[tuple[str, dict[str, Any]]]
_SMALLER_MODELS = ("70B", "32B", "14B", "8B", "3B")
_BULK_BATCH = 32


def ways_to_keep(catalog: Catalog, request: Request) -> Iterator[str]:
    """For an owner whose GPU falls short: what would spare them all or half of the purchase."""
    owned, workload = request.setting.owned, request.setting.workload
    if owned is None or could_keep(catalog, request):
        return

    def works(changes: Mapping[str, Any]) -> bool:
        return could_keep(catalog, _changed(catalog, request, changes))

    mine = f"your {times(owned.count, owned.gpu)}"
    found = (next((words for words, changes in ladder if works(changes)), None) for ladder in _lighter(workload))
    if ways := list(filter(None, found)):
        yield f"At no cost, {mine} would do {', or '.join(ways[:2])}."
    has_room = owned.gpu.is_card and owned.count == 1 and request.setting.slots != 0
    if (
        has_room
        and worth_splitting(estimate_memory(workload).total_gib, owned.memory_gib)
        and works({"own": f"2x {owned.gpu.name}"})
    ):
        price = catalog.prices.get((owned.gpu.id, "used")) or catalog.prices.get((owned.gpu.id, "new"))
        cost = (
            f", at about {request.money(price.price_usd * request.setting.place.per_usd)} before tax" if price else ""
        )
        yield (
            f"A second {owned.gpu.short_name} beside yours would also do{cost}, given a free slot and a "
            f"{needed_psu_w(owned.gpu, 2):,.0f} W supply. That is not among the options ranked here."
        )


def batching(catalog: Catalog, request: Request, chosen: Option | None) -> Iterator[str]:
    """A fixed amount of text costs far less when requests are answered together."""
    if not (request.setting.workload.generates_text and request.usage.per and request.needs.batch is None):
        return
    option = recommendation(catalog, _changed(catalog, request, {"batch": _BULK_BATCH}))
    if option and (chosen is None or option.total_cost < chosen.total_cost / 2):
        yield (
            f"This is for one request at a time. If they can run together, set the batch: at {_BULK_BATCH}, "
            f"{doing(option)} would cost roughly {request.money(option.total_cost)} in all."
        )


def when_nothing_fits(catalog: Catalog, request: Request) -> Iterator[str]:
    for ladder in (*_lighter(request.setting.workload), *_looser(request)):
        for words, changes in ladder:
            if option := recommendation(catalog, _changed(catalog, request, changes)):
                if option.kind != "keep":  # which `ways_to_keep` has said
                    yield sentence(f"{words}, {doing(option)} would do, for {request.money(option.against_budget)}")
                break


def _changed(catalog: Catalog, request: Request, changes: Mapping[str, Any]) -> Request:
    owned = request.setting.owned
    return resolve_request(catalog, replace(request.needs, **changes), owned.tested if owned else None)


def _lighter(workload: Workload) -> Iterator[_Ladder]:
    model = workload.model
    if workload.memory_only:
        return
    if workload.batch > 1:
        yield [(f"with a batch of {b}", {"batch": b}) for b in (workload.batch // 4, 1) if b]
    if model.kind == "diffusion" and workload.task != "train" and workload.weight_bits > 8:
        yield [("with its weights in fp8", {"precision": "fp8"})]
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
    yield [(f"with a context of {n:,}", {"context": n}) for n in (8192, 2048, 1024, 512) if n < workload.context]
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
