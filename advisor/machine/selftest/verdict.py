"""Every check of a result, and one sentence for them all. A pure function of what was measured."""

from collections.abc import Mapping
from typing import NamedTuple

from advisor.catalog.load import Catalog
from advisor.catalog.records import Gpu
from advisor.machine.selftest import check_card, check_run, check_setting
from advisor.machine.selftest.records import FAIL, NOT_CHECKED, PASS, WARN, Finding, Result

CHECK_NAMES = {
    "identity": "Identity",
    "memory": "Memory",
    "arithmetic": "Arithmetic",
    "speed": "Speed",
    "throttling": "Throttling",
    "pcie": "PCIe link",
    "other_programs": "Other programs",
    "run": "The run",
}


class Verdict(NamedTuple):
    result: Result
    card: Gpu | None
    checks: Mapping[str, Finding]
    status: str
    text: str


def judge(result: Result, catalog: Catalog) -> Verdict:
    card = catalog.gpu_names.named(result.hardware.catalog_name)
    checks = {
        "identity": check_card.identity(result, card, catalog.gpu_names),
        "memory": check_card.memory(result),
        "arithmetic": check_card.arithmetic(result),
        "speed": check_card.speed(result, card),
        "throttling": check_setting.throttling(result, card),
        "pcie": check_setting.pcie(result, card),
        "other_programs": check_setting.other_programs(result),
        "run": check_run.run(result, card, catalog),
    }
    statuses = {finding.status for finding in checks.values()}
    status = FAIL if FAIL in statuses else WARN if WARN in statuses else NOT_CHECKED if result.stopped else PASS
    return Verdict(result, card, checks, status, _text(result, card, checks, status))


def _clauses(checks: Mapping[str, Finding], status: str) -> str:
    clauses = [f.clause.removesuffix(".") for f in checks.values() if f.status == status and f.clause]
    # A cause is said once, with the slowness that it explains.
    return "; ".join(c for c in clauses if not any(c in other and c != other for other in clauses))


def _text(result: Result, card: Gpu | None, checks: Mapping[str, Finding], status: str) -> str:
    is_gpu, clauses = result.hardware.is_gpu, _clauses(checks, status)
    name = f"this {card.short_name if card else result.device}" if is_gpu else "this CPU"
    if status == NOT_CHECKED:
        return "The test was cancelled. It had found no fault so far."
    if result.stopped and all(f.status != FAIL for key, f in checks.items() if key != "run"):
        said = checks["run"].clause.removesuffix(".") or f"it was cancelled. Until then, {clauses}"
        return f"The test{f' of {name}' * is_gpu} could not finish: {said}."
    if not is_gpu:
        what = "A software adapter ran on the CPU" if result.hardware.kind == "software" else "This is a CPU result"
        lead = f"{what}: {'your GPU was not' if result.missed else 'no GPU was'} tested."
        if others := _clauses({key: f for key, f in checks.items() if key != "run"}, status):
            return f"{lead} Something is wrong: {others}."
        return f"{lead} {checks['run'].detail if result.missed else 'The network trained, and its results are right.'}"
    name = name[0].upper() + name[1:]
    if status == FAIL:
        sound = all(f.status != FAIL for key, f in checks.items() if key != "pcie")
        return f"{name} {'works, but is badly connected' if sound else 'failed'}: {clauses}."
    if status == WARN:
        return f"{name} works, but {clauses}."
    unchecked = [key for key, finding in checks.items() if finding.status == NOT_CHECKED]
    if not unchecked:
        return f"{name} is healthy: it passed every check."
    listed = ", ".join(CHECK_NAMES[key] if key == "pcie" else CHECK_NAMES[key].lower() for key in unchecked)
    return f"{name} passed the checks that could be made. Not checked: {listed}."
