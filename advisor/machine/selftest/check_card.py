"""Checks of the card itself: what it is, whether it computes rightly, and how fast."""

from collections.abc import Mapping

from advisor.catalog.gpu_names import GpuNames
from advisor.catalog.records import Gpu
from advisor.machine.selftest import causes
from advisor.machine.selftest.expected import COPY, Showing, showings
from advisor.machine.selftest.records import FAIL, NOT_CHECKED, PASS, WARN, Finding, Result, Training
from advisor.text import figure, grouped, number, plural, sentence

GRADIENT_TOLERANCE = 1e-3
_OTHER_MEMORY_BELOW, _TOO_FAST_ABOVE = 0.62, 1.6  # of healthy bandwidth: half of the datasheet's, and 1.3 times it
_CONFIRMS_ABOVE = 0.8  # of healthy rates
_FAIR_COVER_SHARE = 0.4
_UNSTABLE = "Undo any overclock and test again, if you can with the other engine too. If it recurs, the card is faulty."
NO_GPU = Finding(NOT_CHECKED, "No GPU was tested.")
NOT_REACHED = Finding(NOT_CHECKED, "The test ended before this.")


def _unexplained_bandwidth(result: Result, card: Gpu) -> Showing | None:
    """Bandwidth that only other memory can account for. It takes sensors to rule the innocent causes out."""
    if causes.of_slowness(result, card) or causes.doubt(result, card):
        return None
    return next((s for s in showings(result, card) if s.rate is COPY and s.share < _OTHER_MEMORY_BELOW), None)


def identity(result: Result, card: Gpu | None, names: GpuNames) -> Finding:
    hardware = result.hardware
    if not hardware.is_gpu:
        return NO_GPU
    size = f" with {figure(hardware.memory_gib)} GiB" if hardware.memory_gib else ""
    claimed = names.named(result.sold_as)
    if hardware.is_slice and claimed:
        detail = f"It was sold as {claimed.short_name}, and is a share of a card{size}."
        return Finding(WARN, detail, f"it is only a share of a card, not a whole {claimed.short_name}")
    if hardware.is_slice:
        return Finding(NOT_CHECKED, "It is a share of a card, so its memory and rates are not the card's.")
    if card is None and "MI250" in result.device:
        return Finding(NOT_CHECKED, "It is one of the module's two dies, and the catalog has only the whole.")
    if claimed and claimed != card:
        return _not_as_sold(result, card, claimed, size)
    if card is None:
        if hardware.memory_gib and (sizes := names.sizes_gib(result.device)):
            listed = " or ".join(number(gib) for gib in sizes)
            detail = f"It calls itself {result.device}{size}, and the catalog's has {listed}."
            return Finding(WARN, f"{detail} It is another version, modified, or relabelled.", "its memory size is odd")
        return Finding(NOT_CHECKED, f"{result.device}{size} is not in the catalog, so there is nothing to hold it to.")
    fits = f"Its name{' and memory' * bool(size)} fit the {card.short_name}"
    if low := _unexplained_bandwidth(result, card):
        detail = f"{fits}, but {low.describe()}, and its sensors give no reason."
        advice = "It may be a lesser card relabelled, or have slower or failing memory."
        advice += " Confirm it with the PyTorch engine before you return it." * (result.engine == "builtin")
        return Finding(FAIL, f"{detail} {advice}", f"its memory is too slow for a real, healthy {card.short_name}")
    shown = showings(result, card)
    if fast := next((s for s in shown if s.rate is COPY and s.share > _TOO_FAST_ABOVE), None):
        detail = f"{fits}, but {fast.describe()}. It may be another version."
        return Finding(WARN, detail, "its memory is faster than that model's can be")
    if len(shown) < 2 or any(showing.share < _CONFIRMS_ABOVE for showing in shown):
        why = "it ran too slowly for its rates to confirm that" if len(shown) == 2 else "its rates were not compared"
        return Finding(NOT_CHECKED, f"{fits}, but a name can be forged, and {why}.")
    sold = ", as it was sold" * bool(claimed)
    return Finding(PASS, f"{fits}{sold}, and so do its rates. They cannot tell it from a model a fifth slower.")


def _not_as_sold(result: Result, card: Gpu | None, claimed: Gpu, size: str) -> Finding:
    detail = f"It was sold as {claimed.short_name} with {number(claimed.memory_gib)} GiB, and is {result.device}{size}."
    clause = f"it is not the {claimed.short_name} that it was sold as"
    if card is None:
        if (result.hardware.memory_gib or claimed.memory_gib) < 0.85 * claimed.memory_gib:
            return Finding(FAIL, detail, clause)
        unsure = "The catalog has no card of that name and size, so compare the two yourself."
        return Finding(WARN, f"{detail} {unsure}", f"it may not be the {claimed.short_name} that it was sold as")
    specs = ("memory_gib", "bandwidth_gb_s", "fp32_tflops")
    if all((getattr(card, spec) or 0) >= (getattr(claimed, spec) or 0) for spec in specs):
        return Finding(WARN, f"{detail} It has no less memory, bandwidth or FP32 rate.", clause)
    return Finding(FAIL, detail, clause)


def memory(result: Result) -> Finding:
    test, hardware, ecc = result.memory_test, result.hardware, result.sensed("ecc_errors")
    if test and test.wrong:
        detail = f"{plural(test.wrong, 'word')} of {figure(test.tested_gib)} GiB came back wrong. {_UNSTABLE}"
        return Finding(FAIL, detail, "its memory gave back wrong data")
    if ecc and max(ecc) > ecc[0]:
        detail = f"Its ECC counted {plural(max(ecc) - ecc[0], 'error')} that it could not correct. {_UNSTABLE}"
        return Finding(FAIL, detail, "its memory had errors that ECC could not correct")
    if test is None:
        if hardware.kind == "cpu":
            return NO_GPU
        return NOT_REACHED if result.stopped else Finding(NOT_CHECKED, "No memory was free to test.")
    total_gib = None if hardware.kind == "integrated" else hardware.memory_gib
    shared = " of the computer's memory" * (hardware.kind in ("integrated", "software"))
    amount = f"{figure(test.tested_gib)} of its {figure(total_gib)} GiB" if total_gib else ""
    detail = f"No errors in {amount or f'{figure(test.tested_gib)} GiB{shared}'}, written and read "
    detail += "once." if test.passes == 1 else f"{grouped(test.passes)} times."
    if ecc and ecc[0]:
        past = f"But its ECC has counted {plural(ecc[0], 'error')} in the past that it could not correct."
        return Finding(WARN, f"{detail} {past}", "its memory has had errors before")
    if total_gib and test.tested_gib < _FAIR_COVER_SHARE * total_gib:
        return Finding(NOT_CHECKED, f"{detail} That is too little of it to judge: the rest was not free.")
    return Finding(PASS, detail)


def arithmetic(result: Result) -> Finding:
    if (sums := result.arithmetic) is None:
        return NOT_REACHED
    remedy = _UNSTABLE if result.hardware.is_gpu else "Suspect the driver, the computer's memory or an overclock."
    if sums.wrong:
        detail = f"{plural(sums.wrong, 'result')} came out wrong in {plural(sums.products, 'matrix product')}."
        return Finding(FAIL, f"{detail} {remedy}", "it computed wrong results")
    error = sums.gradient_error
    if error is not None and error > GRADIENT_TOLERANCE:
        detail = f"Its gradients are off by {number(error, '.1e')}, and {number(GRADIENT_TOLERANCE)} is allowed."
        remedy = "Its matrix products were exact, so the driver may be at fault: update it, or try the PyTorch engine."
        return Finding(FAIL, f"{detail} {remedy}", "it computed wrong gradients")
    for run in result.trainings:
        if run.loss_first is None or run.loss_last is None or run.loss_last >= run.loss_first:
            what = "did not fall" if run.loss_first and run.loss_last else "was not a number"
            detail = f"Matrix products were exact, but the loss of {run.description} in {run.precision} {what}."
            return Finding(WARN, f"{detail} Suspect the driver or the library.", f"the loss {what} in training")
    parts = [f"{plural(sums.products, 'matrix product')} came out exact"]
    parts += [f"gradients are within {error:.0e} of the reference"] if error is not None else []
    return Finding(PASS, sentence(", ".join(parts) + " and the loss fell" * bool(result.trainings)))


def speed(result: Result, card: Gpu | None, starved: Mapping[Training, float]) -> Finding:
    if not result.hardware.is_gpu:
        return NO_GPU
    if not (shown := showings(result, card)) or card is None:
        if card and result.stopped:
            return NOT_REACHED
        return Finding(NOT_CHECKED, "The catalog has no rates for it, so what it should reach is unknown.")
    detail = " ".join(sentence(showing.describe()) for showing in shown)
    worst = min((s for s in shown if s.is_slow), key=lambda showing: showing.share, default=None)
    if starved:
        run = min(starved, key=starved.__getitem__)
        clause = f"PyTorch trained {run.description} at only {starved[run]:.0%} of the usual speed"
        advice = "Suspect the processor or this PyTorch, which would slow a new card too."
        return Finding(WARN, f"{detail} Yet {clause}. {advice}", f"{clause}, though its own rates are sound")
    if worst is None:
        return Finding(PASS, detail)
    clause = f"its {worst.rate.name} is {worst.share:.0%} of a healthy one's"
    if found := causes.of_slowness(result, card):
        because = " and ".join(cause.clause for cause in found)
        remedies = " ".join(dict.fromkeys(cause.remedy for cause in found))
        return Finding(WARN, f"{detail} It is slow because {because}. {remedies}", f"{clause}, because {because}")
    unexplained = "Nothing that its sensors show explains that."
    if _unexplained_bandwidth(result, card):
        return Finding(FAIL, f"{detail} {unexplained}", clause)
    guess = causes.doubt(result, card) or f"{unexplained} {causes.try_the_other(result)}"
    return Finding(WARN, f"{detail} {guess}", clause)
