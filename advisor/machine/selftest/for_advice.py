"""What a self-test's verdict means for keeping that GPU."""

from advisor.estimate.tested import Tested, TorchRun
from advisor.machine.selftest.causes import sharing
from advisor.machine.selftest.expected import COPY, showings
from advisor.machine.selftest.records import FAIL, WARN
from advisor.machine.selftest.verdict import Verdict


def says_something(verdict: Verdict) -> bool:
    """A test that was cut short before it found anything must not displace an earlier one."""
    found = any(verdict.checks[name].status == FAIL for name in ("memory", "arithmetic", "throttling"))
    stop = verdict.result.stopped
    gave_out = stop and stop.cause in ("crashed", "hung") and stop.phase != "start"
    return verdict.card is not None and bool(stop is None or found or gave_out)


def as_tested(verdict: Verdict) -> Tested:
    result, checks = verdict.result, verdict.checks
    fault = next((checks[name].clause for name in ("memory", "arithmetic") if checks[name].status == FAIL), None)
    troubled = [name for name, finding in checks.items() if finding.status in (WARN, FAIL)]
    # Another program's load was of that moment, and says nothing of the card.
    passing = {"other_programs", "speed"} if sharing(result) else {"other_programs"}
    passing |= {"speed"} if {"throttling", "identity"} & set(troubled) else set()  # those say why
    slow = {} if sharing(result) else {s.rate is COPY: s.share for s in showings(result, verdict.card) if s.is_slow}
    runs = [
        TorchRun(run.workload, run.precision, run.batch, run.context or 0, run.samples_per_second)
        for run in result.trainings
        if result.engine == "torch" and not sharing(result)
    ]
    return Tested(
        day=str(result.started.date()),
        verdict=verdict.text,
        fault=fault,
        troubles=tuple(checks[name].detail for name in troubled if name not in passing),
        runs=tuple(runs),
        compute_share=slow.get(False, 1),
        bandwidth_share=slow.get(True, 1),
    )


def as_own(verdict: Verdict) -> str:
    """Its GPU, as `own` takes it."""
    card, memory_gib = verdict.card, verdict.result.hardware.memory_gib
    assert card
    shared = f" {min(memory_gib, card.memory_gib):.0f}GB" if card.unified_memory and memory_gib else ""
    return card.name + shared
