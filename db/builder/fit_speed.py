"""Fits the speed model: one coefficient for each physical term, and shrunk offsets.

In logs, a run's time is its weighed terms, plus offsets for its series (source and software), vendor,
architecture and GPU. Priors hold whatever the runs cannot tell apart.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.catalog.load import Catalog
from advisor.catalog.records import Gpu, SpeedFit
from advisor.estimate.demand import Demand, demand
from advisor.estimate.speed import EFFECT_SPREADS, effect_keys, total_seconds
from advisor.estimate.workload import resolve_workload
from advisor.needs.model import Needs

Array = NDArray[np.float64]

# Starting points. For a time at datasheet rates the coefficient is 1 / efficiency; for a count it is seconds.
_MATRIX = {"tensor": 1.25, "eight_bit": 2.2, "shader": 1.6}
_SEVERAL = {"straggle": 0.05, "traffic": 1.0}
_GENERATE = {"weights": 1.2, "cache": 2.0, "unpack": 1.5, "batched": 3.0}
PRIORS = {
    "generate:llama.cpp": _GENERATE | {"mixed_blocks": 0.1, "launches": 4e-5, "hops": 2e-4},
    "generate:transformers": _GENERATE | {"host": 8e-4, "hops": 2e-4},
    "generate:vllm": _GENERATE | {"launches": 8e-5, "hops": 5e-5},
    "prompt:llama.cpp": _MATRIX | {"activations": 3.0, "attention": 1.0, "unpack": 0.1},
    "transformer": _MATRIX | _SEVERAL | {"activations": 3.0, "scores": 3.0, "unpack": 1.5, "host": 1e-3},
    "vision": _MATRIX | _SEVERAL | {"activations": 8.0, "detection": 16.0, "host": 4e-3},
    "vision:tensorrt": _MATRIX | {"activations": 2.0, "host": 1e-3},
    "diffusion": _MATRIX | _SEVERAL | {"activations": 100.0, "host": 0.03},
    "speech": _MATRIX | _SEVERAL | {"weights": 1.5, "launches": 0.01, "host": 0.05},
}
_COEFFICIENT_SPREAD = 0.7
_SERIES_SPREAD = {True: 0.1, False: 10.0}
_NOISE = 0.1
_MIN_SPREAD = 0.1  # two careful testers differ by about this much
# The only training that AMD, Apple and Intel were measured on; it stands in for their other PyTorch work.
_VENDOR_FALLBACK = "vision"


class Run(NamedTuple):
    work: Demand
    gpu: Gpu
    seconds: float
    series: str
    sets_level: bool
    source_id: str


class Quality(NamedTuple):
    """Against the runs that were fitted, so it flatters."""

    runs: int
    gpus: int
    median_error: float
    error_90: float


def read_run(catalog: Catalog, row: Mapping[str, Any]) -> Run:
    prompt = row["task"] == "prompt"
    settings = {key: row[key] for key in ("model", "precision", "runtime", "batch", "context")}
    needs = Needs(task="infer" if prompt else row["task"], checkpointing=bool(row["checkpointing"]), **settings)
    workload, gpu = resolve_workload(catalog, needs), catalog.gpus[row["gpu_id"]]
    work = demand(workload, gpu, row["gpu_count"], split=bool(row["sharded"]), prompt=prompt)
    if work is None:
        raise ValueError(f"{gpu.name} has measurements but no rates")
    series = f"{row['source_id']} {row['series']}"
    return Run(work, gpu, 1 / row["value"], series, bool(row["sets_level"]), row["source_id"])


def fit_speeds(runs: Sequence[Run]) -> tuple[dict[str, SpeedFit], dict[str, Quality]]:
    fitted = {family: _fit(family, [run for run in runs if run.work.family == family]) for family in PRIORS}
    fits = {family: fit for family, (fit, _) in fitted.items()}
    vendors = {key: v for key, v in fits[_VENDOR_FALLBACK].effects.items() if key.startswith("vendor:")}
    usual = round(sum(vendors.values()) / len(vendors), 4)
    for fit in fits.values():
        for key, offset in vendors.items():
            fit.effects.setdefault(key, max(offset, usual))  # one good result is too little to lean on
    return fits, {family: quality for family, (_, quality) in fitted.items()}


def _publisher(series: str) -> str:
    return re.split("[_ ]", series)[0]


def _offsets(run: Run, series_counts: Mapping[str, int]) -> dict[str, float]:
    """The offsets that apply to a run, each with its prior spread. NVIDIA is the vendors' baseline."""
    spreads = {key: EFFECT_SPREADS[level] for level, key in effect_keys(run.gpu).items() if key != "vendor:NVIDIA"}
    # However many series a publisher has, together they pull on the level as one.
    looser = math.sqrt(series_counts[_publisher(run.series)])
    return spreads | {f"series:{run.series}": _SERIES_SPREAD[run.sets_level] * looser}


def _fit(family: str, runs: Sequence[Run]) -> tuple[SpeedFit, Quality]:
    names = list(PRIORS[family])
    terms = {name: np.array([run.work.terms.get(name, 0.0) for run in runs]) for name in names}
    series_counts = Counter(map(_publisher, {run.series for run in runs}))
    offsets = [_offsets(run, series_counts) for run in runs]
    spreads = dict(sorted(pair for applied in offsets for pair in applied.items()))
    design = np.array([[key in applied for key in spreads] for applied in offsets], dtype=float)
    observed = np.log([run.seconds for run in runs])
    # Many runs of one card by one tester are not many independent facts.
    crowd = Counter((run.series, run.gpu.id) for run in runs)
    weights = np.array([crowd[run.series, run.gpu.id] ** -0.5 for run in runs])

    def physics(logs: Array) -> Array:
        weighed = {name: terms[name] * math.exp(value) for name, value in zip(names, logs, strict=True)}
        return np.asarray(np.log(total_seconds(weighed)))

    n = len(names)
    prior = np.concatenate([np.log(list(PRIORS[family].values())), np.zeros(len(spreads))])
    stiffness = np.array([_COEFFICIENT_SPREAD] * n + list(spreads.values())) ** -2.0
    x = prior.copy()
    for _ in range(300):  # damped Gauss-Newton with Huber weights
        residual = observed - physics(x[:n]) - design @ x[n:]
        slopes = [(physics(x[:n] + step) - physics(x[:n] - step)) / 2e-5 for step in np.eye(n) * 1e-5]
        jacobian = np.column_stack([*slopes, design])
        trust = weights / _NOISE**2 / np.maximum(np.abs(residual) / (1.5 * _NOISE), 1)
        normal = jacobian.T @ (jacobian * trust[:, None]) + np.diag(stiffness)
        move = np.linalg.solve(normal, jacobian.T @ (trust * residual) - stiffness * (x - prior))
        x += 0.5 * move
        if np.abs(move).max() < 1e-7:
            break

    # A user's software is none of these series, so their offsets count as error.
    on_gpu = np.array([not key.startswith("series:") for key in spreads])
    level = np.array([run.sets_level for run in runs])
    misses = np.abs(observed - physics(x[:n]) - design @ (x[n:] * on_gpu))[level]
    spread = max(float(np.quantile(misses, 0.8)) / 1.2816, _MIN_SPREAD)
    # The level itself is only as sure as the number of publishers behind it.
    publishers = {_publisher(run.series) for run in runs if run.sets_level}
    spread = math.hypot(spread, _SERIES_SPREAD[True] / math.sqrt(len(publishers)))
    sources: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        sources[run.gpu.id].add(run.source_id)
    fit = SpeedFit(
        family=family,
        coefficients={name: float(f"{math.exp(value):.5g}") for name, value in zip(names, x[:n], strict=True)},
        effects={key: round(float(v), 4) for key, v, keep in zip(spreads, x[n:], on_gpu, strict=True) if keep},
        spread=round(spread, 4),
        sources_by_gpu={gpu: sorted(ids) for gpu, ids in sorted(sources.items())},
        source_ids=";".join(sorted({run.source_id for run in runs})),
    )
    median, worst = (math.expm1(np.quantile(misses, share)) for share in (0.5, 0.9))
    return fit, Quality(len(runs), len(sources), median, worst)
