"""Speed on a workload: the physical terms, weighed by coefficients fitted to measurements."""

import math
from collections.abc import Mapping
from typing import TypeVar

from advisor.catalog.records import Gpu, SpeedFit
from advisor.estimate.demand import demand
from advisor.estimate.value import Estimate, source_ids
from advisor.estimate.workload import Workload

# How much GPUs differ beyond their specifications, as standard deviations of log time. The fit
# shrinks each offset by these, and a range widens by them where there is no measurement.
EFFECT_SPREADS = {"vendor": 0.5, "architecture": 0.15, "gpu": 0.07}
_Z_80 = 1.2816
_OVERLAP_POWER = 3

Seconds = TypeVar("Seconds")


def total_seconds(terms: Mapping[str, Seconds]) -> Seconds:
    """Joins weighed terms, be they numbers or the fit's arrays.

    Python launches the next kernel while the GPU works, so `host` counts only as it nears the rest.
    """
    busy = sum(seconds for name, seconds in terms.items() if name != "host")  # type: ignore[misc]
    host = terms.get("host", 0)
    return (busy**_OVERLAP_POWER + host**_OVERLAP_POWER) ** (1 / _OVERLAP_POWER)  # type: ignore[operator,no-any-return]


def effect_keys(gpu: Gpu) -> dict[str, str]:
    keys = {"vendor": gpu.vendor, "architecture": gpu.architecture, "gpu": gpu.id}
    return {level: f"{level}:{value}" for level, value in keys.items()}


def estimate_speed(
    fits: Mapping[str, SpeedFit],
    workload: Workload,
    gpu: Gpu,
    count: int = 1,
    *,
    split: bool = False,
    prompt: bool = False,
) -> Estimate | None:
    """The total over `count` GPUs, with an 80% range. None where the GPU's rates are unknown."""
    work = demand(workload, gpu, count, split=split, prompt=prompt)
    if work is None:
        return None
    fit = fits[work.family]
    seconds = total_seconds({name: fit.coefficients[name] * term for name, term in work.terms.items()})
    variance = fit.spread**2 + work.stretch**2
    for level, key in effect_keys(gpu).items():
        seconds *= math.exp(fit.effects.get(key, 0.0))
        known = f"architecture:{gpu.architecture}" if level == "vendor" else key
        if known not in fit.effects and (level, gpu.vendor) != ("vendor", "NVIDIA"):
            variance += EFFECT_SPREADS[level] ** 2
    if gpu.segment == "laptop":  # the maker sets the power limit
        variance += 0.2**2
    value, factor = 1 / seconds, math.exp(_Z_80 * math.sqrt(variance))
    if split and workload.trains and (alone := estimate_speed(fits, workload, gpu)):
        value = max(value, alone.value)  # over a slow link, the cards can simply take turns
    sources = tuple(fit.sources_by_gpu.get(gpu.id, ())) or source_ids([fit.source_ids])
    return Estimate(value, value / factor, value * factor, workload.speed_unit, "modelled", sources)


def measured_level(fits: Mapping[str, SpeedFit], workload: Workload, gpu: Gpu) -> str | None:
    """The closest thing measured on this kind of work: "gpu", "architecture" or None."""
    work = demand(workload, gpu, 1, split=False)
    effects = fits[work.family].effects if work else {}
    keys = effect_keys(gpu)
    return next((level for level in ("gpu", "architecture") if keys[level] in effects), None)
