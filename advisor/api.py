"""Joins the catalog and this machine, for the command line, the window and Python alike."""

from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from advisor.advice.advise import advise
from advisor.advice.breakeven import OwnOrRent, own_or_rent
from advisor.advice.records import Advice
from advisor.advice.request import Request, resolve_request
from advisor.catalog.load import bundled_catalog
from advisor.errors import InputError, choose, quoted
from advisor.estimate.memory import Memory, can_split, estimate_memory
from advisor.estimate.speed import estimate_speed
from advisor.estimate.value import Estimate
from advisor.estimate.workload import Workload, resolve_workload
from advisor.needs.fields import BREAKEVEN_AMOUNTS, GPU_COUNT
from advisor.needs.model import Needs
from advisor.store.home import kept_paths
from advisor.text import figure

if TYPE_CHECKING:
    from advisor.machine.records import Detection


def recommend(needs: Needs) -> Advice:
    """Keep, buy or rent. With `own` left out, this computer's GPU is detected."""
    request = check(needs)  # bad input is refused before detection is waited for
    remarks: list[str] = []
    if request.needs.own is None:
        detection = detect()
        own, remarks = owned_gpu(detection, estimate_memory(request.setting.workload).total_gib)
        request = check(replace(needs, own=own), detection)
    return advise(bundled_catalog(), request, date.today(), remarks)


def check(needs: Needs, detection: "Detection | None" = None) -> Request:
    """Looks up every name, finds the self-test to use and fills in the defaults, or raises `InputError`."""
    catalog = bundled_catalog()
    request = resolve_request(catalog, needs)
    owned, wish = request.setting.owned, needs.selftest
    if (wish or "").lower() == "none" or not (wish or (owned and kept_paths(owned.gpu.id))):
        return request
    from advisor import selftests  # slow to import

    return resolve_request(catalog, *selftests.for_needs(needs, owned, detection))


def detect() -> "Detection":
    """The GPUs in this computer. Having none is an answer, not an error."""
    from advisor.machine.detect import detect_gpus  # slow to import

    return detect_gpus(bundled_catalog().gpu_names)


def owned_gpu(detection: "Detection", needed_gib: float | None = None) -> tuple[str, list[str]]:
    from advisor.machine import ownership

    return ownership.owned_gpu(detection, bundled_catalog().gpu_names, needed_gib)


def workload(needs: Needs) -> Workload:
    return resolve_workload(bundled_catalog(), needs)


def memory(needs: Needs) -> Memory:
    """What the workload needs on one GPU."""
    return estimate_memory(workload(needs))


def speed(needs: Needs, gpu: str, count: int | str = 1, *, prompt: bool = False) -> Estimate | None:
    """The workload's speed on `count` of a GPU, or None if that is unknown. Memory is not checked.

    For a language model's inference it is the speed of generating, or with `prompt` of reading the prompt.
    """
    catalog, work = bundled_catalog(), workload(needs)
    if prompt and not work.generates_text:
        return None
    card, number = catalog.gpu_names.find(gpu, "gpu"), int(GPU_COUNT.parse(count))
    if number > 1 and card.is_built_in:
        raise InputError("count", f"Number of GPUs {quoted(count)} is not accepted: a computer has one {card.name}.")
    split = number > 1 and can_split(work) and estimate_memory(work).total_gib > card.memory_gib
    return estimate_speed(catalog.speed_fits, work, card, number, split=split, prompt=prompt)


def memory_shortage(needs: Needs, gpu: str, count: int | str = 1) -> str | None:
    """A warning when the GPUs that `speed` was asked about cannot hold the workload."""
    card = bundled_catalog().gpu_names.find(gpu, "gpu")
    needed_gib = estimate_memory(workload(needs), int(GPU_COUNT.parse(count))).total_gib
    if needed_gib <= card.memory_gib:
        return None
    return f"It does not fit: this needs {figure(needed_gib)} GiB on each GPU, and it has {card.memory_gib:g}."


def breakeven(**figures: float | str) -> OwnOrRent:
    """Owning against renting, from the caller's own figures. The names are the `breakeven` command's flags."""
    values, currencies = {}, set()
    for typed, value in figures.items():
        amount = BREAKEVEN_AMOUNTS[choose(typed, "Figure", typed, BREAKEVEN_AMOUNTS)]
        values[amount.key], currency = amount.parse_money(value)
        currencies |= {{"$": "USD", "€": "EUR", "£": "GBP"}.get(currency, currency)} if currency else set()
        if len(currencies) > 1:
            message = f"{amount.label} {quoted(value)} is in another currency than the rest. Give all in one."
            raise InputError(amount.key, message)
    if values.get("resale", 0) > values.get("upfront", 0):
        raise InputError("resale", f'Resale "{values["resale"]:g}" is not accepted: give at most the upfront price.')
    return own_or_rent(**values)
