"""Each check of a result: of the card itself, of what is around it, and of how the run went."""

import re
from collections.abc import Mapping

from advisor.catalog.gpu_names import GpuNames, split_name
from advisor.catalog.load import Catalog
from advisor.catalog.records import Gpu, SoftwareSupport
from advisor.machine.records import TWO_DIES
from advisor.machine.selftest import causes, records
from advisor.machine.selftest.expected import COPY, Showing, showings
from advisor.machine.selftest.records import COMPILING, FAIL, LOADED, NOT_CHECKED, PASS, WARN, Finding, Result
from advisor.machine.selftest.watch import ASSUMED_SLOWDOWN_C
from advisor.text import figure, grouped, number, pcie_link, plural, sentence

GRADIENT_TOLERANCE = 1e-3
_OTHER_MEMORY_BELOW, _TOO_FAST_ABOVE = 0.62, 1.8  # of healthy bandwidth. A cache takes an Arc B580 to 1.61
_CONFIRMS_ABOVE = 0.8  # of healthy rates
_FAIR_COVER_SHARE = 0.4
_UNSTABLE = "Undo any overclock and test again, if you can with the other engine too. If it recurs, the card is faulty."
NO_GPU = Finding(NOT_CHECKED, "No GPU was tested.")
NOT_REACHED = Finding(NOT_CHECKED, "The test ended before this.")
_NARROW_LANES = 2
_USUAL_GENERATION = 3  # many hosts and risers stop here, and a virtual machine's driver cannot see that
_NARROW_GB_S = 2.5  # above one lane of PCIe 4.0, and below four of 3.0
_DESKTOP_SHARE, _DESKTOP_LEAST_GIB, _DESKTOP_MOST_GIB = 1 / 3, 4, 8  # a desktop takes more where there is more
_RESEAT = "A short slot or a riser does that. If it stays so in the main slot, its contacts may be damaged."
_DOING = {"train": "while training", "rates": "while measuring rates", "memory": "while testing memory"}
_BUILD_NAMES = {"cuda": "CUDA", "rocm": "ROCm", "xpu": "XPU", "mps": "MPS", "cpu": "the CPU alone"}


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
    if card is None and TWO_DIES in result.device:
        return Finding(NOT_CHECKED, "It is one of the module's two dies, and the catalog has only the whole.")
    if claimed and claimed != card:
        return _not_as_sold(result, card, claimed, size, names)
    if card is None:
        if hardware.memory_gib and (sizes := names.sizes_instead_gib(result.device, hardware.memory_gib)):
            listed = " or ".join(number(gib) for gib in sizes)
            detail = f"It calls itself {result.device}{size}, and the catalog's has {listed}."
            return Finding(WARN, f"{detail} It is another version, modified, or relabelled.", "its memory size is odd")
        return Finding(NOT_CHECKED, f"{result.device}{size} is not in the catalog, so there is nothing to hold it to.")
    fits = f"Its name{' and memory' if size else ''} fit the {card.short_name}"
    if low := _unexplained_bandwidth(result, card):
        detail = f"{fits}, but {low.describe()}, and its sensors give no reason."
        advice = "It may be a lesser card relabelled, or have slower or failing memory."
        if result.engine == "builtin":
            advice += " Confirm it with the PyTorch engine before you return it."
        return Finding(FAIL, f"{detail} {advice}", f"its memory is too slow for a real, healthy {card.short_name}")
    shown = showings(result, card)
    if fast := next((s for s in shown if s.rate is COPY and s.share > _TOO_FAST_ABOVE), None):
        detail = f"{fits}, but {fast.describe()}. It may be another version."
        return Finding(WARN, detail, "its memory is faster than that model's can be")
    if len(shown) < 2 or any(showing.share < _CONFIRMS_ABOVE for showing in shown):
        why = "a lesser model could reach these rates" if len(shown) == 2 else "its rates were not compared"
        return Finding(NOT_CHECKED, f"{fits}, but a name can be forged, and {why}.")
    sold = ", as it was sold" if claimed else ""
    return Finding(PASS, f"{fits}{sold}, and so do its rates. They cannot tell it from a model a fifth slower.")


def _not_as_sold(result: Result, card: Gpu | None, claimed: Gpu, size: str, names: GpuNames) -> Finding:
    detail = f"It was sold as {claimed.short_name} with {number(claimed.memory_gib)} GiB, and is {result.device}{size}."
    clause = f"it is not the {claimed.short_name} that it was sold as"
    if card is None:
        has_gib = result.hardware.memory_gib or claimed.memory_gib
        # A name with no size in it may have meant the smaller of two versions.
        meant = claimed == names.match(result.device) and not split_name(claimed.name).memory_gib
        if has_gib < 0.85 * claimed.memory_gib and not (meant and not names.sizes_instead_gib(result.device, has_gib)):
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
    shared = " of the computer's memory" if hardware.kind in ("integrated", "software") else ""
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
    if error is not None:
        parts.append(f"gradients are within {figure(100 * error, 1)}% of the reference")
    return Finding(PASS, sentence(", ".join(parts) + (" and the loss fell" if result.trainings else "")))


def speed(result: Result, card: Gpu | None, starved: Mapping[records.Training, float]) -> Finding:
    if not result.hardware.is_gpu:
        return NO_GPU
    if result.is_translated:
        return Finding(NOT_CHECKED, "It ran through a translation layer, which is slow. The PyTorch engine can say.")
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
        spread = any(showing.share < _CONFIRMS_ABOVE for showing in shown)
        return Finding(PASS, detail + (" Healthy cards differ by that much." if spread else ""))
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


def throttling(result: Result, card: Gpu | None) -> Finding:
    if not result.hardware.is_gpu:
        return NO_GPU
    hottest_c, slowdown_c = max(result.sensed("temperature_c"), default=None), result.hardware.slowdown_c
    limit = f"it slows down at {slowdown_c:.0f} °C" if slowdown_c else f"{ASSUMED_SLOWDOWN_C} °C is taken as its limit"
    if result.stopped and result.stopped.cause == "overheated":
        at = f"It reached {hottest_c:.0f} °C, and {limit}." if hottest_c else "Its driver said that it was overheating."
        return Finding(FAIL, f"{at} {causes.cooling_remedy(card)}", "it overheated, and the test was stopped")
    if not result.steps:
        return NOT_REACHED
    if found := list(causes.throttles(result, card)):
        detail = " ".join(f"{sentence(cause.clause)} {cause.remedy}" for cause in found)
        return Finding(WARN, detail, " and ".join(cause.clause for cause in found))
    fade = causes.fade_share(result)
    if fade and fade > causes.FADE_SHARE:
        detail = f"Training slowed by {fade:.0%} as it went on. Heat is the usual cause, or a program that started."
        return Finding(WARN, detail, f"it slowed by {fade:.0%} during the test")
    if hottest_c is None or not result.sensed("temperature_c", *LOADED):
        steady = " Its speed held steady." if fade is not None else ""
        return Finding(NOT_CHECKED, f"Its temperature could not be read.{steady}")
    power_w = max(result.sensed("power_w"), default=None)
    drew = f" It drew up to {power_w:.0f} W." if power_w else ""
    return Finding(PASS, f"It reached {hottest_c:.0f} °C, and {limit}.{drew}")


def pcie(result: Result, card: Gpu | None) -> Finding:
    hardware = result.hardware
    if not hardware.is_gpu:
        return NO_GPU
    if hardware.kind != "dedicated" or (card and card.form_factor == "superchip"):
        return Finding(NOT_CHECKED, "It has no PCIe link of its own.")
    # The best seen, since a link drops to a slower state whenever it rests.
    lanes, generation = (max(result.sensed(name, *LOADED), default=None) for name in ("pcie_lanes", "pcie_generation"))
    if lanes is None:
        return _by_transfer(result)
    in_slot = card is None or card.is_card
    card_lanes = (card.pcie_lanes if card and in_slot else None) or hardware.pcie_lanes or lanes
    link = f"PCIe {pcie_link(generation, lanes)}"
    detail, clause = f"Under load its link is {link}", f"its link is only {link}"
    cost = "Loading models and data is slow, and so is work on several GPUs."
    if lanes <= _NARROW_LANES:
        status = FAIL if in_slot and card_lanes >= 4 * lanes else WARN
        lacks = f", and the card has {card_lanes} lanes" if card_lanes > lanes else ""
        return Finding(status, f"{detail}{lacks}. {cost}" + (f" {_RESEAT}" if in_slot else ""), clause)
    if generation and generation < min(hardware.pcie_generation or 0, _USUAL_GENERATION):
        could = f"the card and the computer can both do {hardware.pcie_generation}.0"
        return Finding(WARN, f"{detail}, though {could}. Look at the firmware's settings and at any riser.", clause)
    # Drivers give the card's own width as the maximum, so fewer lanes than that say only what the slot has.
    slot = f" The card has {card_lanes} lanes, and many slots give {lanes}. That slows loading and work across GPUs."
    return Finding(PASS, f"{detail}.{slot}" if in_slot and lanes < card_lanes else f"{detail}.")


def _by_transfer(result: Result) -> Finding:
    if (rate := result.rates.transfer_gb_s) is None:
        return NOT_REACHED if result.stopped else Finding(NOT_CHECKED, "Its driver does not report the link.")
    detail = f"Its driver does not report the link. It copied {figure(rate, 2)} GB/s to the computer"
    if rate < _NARROW_GB_S:
        return Finding(WARN, f"{detail}, as a narrow slot, a riser or an external case would.", "its link seems narrow")
    return Finding(PASS, f"{detail}, which shows no sign of a narrow link.")


def other_programs(result: Result) -> Finding:
    if not result.hardware.is_gpu:
        return NO_GPU
    if result.hardware.is_slice:
        return Finding(NOT_CHECKED, "It is a share of a card, whose other users cannot be seen.")
    if cause := causes.sharing(result):
        return Finding(WARN, f"Before the test, {cause.clause}. {cause.remedy}", cause.clause)
    used_gib = result.at_rest("used_gib")
    desktop_gib = min(max(_DESKTOP_SHARE * (result.hardware.memory_gib or 0), _DESKTOP_LEAST_GIB), _DESKTOP_MOST_GIB)
    if used_gib and used_gib > desktop_gib and result.hardware.kind != "integrated":
        clause = f"other programs held {figure(used_gib)} GiB of its memory"
        return Finding(WARN, f"{sentence(clause)} That part was not tested: close them and test again.", clause)
    if result.at_rest("busy_percent") is None:
        return Finding(NOT_CHECKED, "Its driver does not say how busy it is.")
    in_use = f", with {figure(used_gib, 2)} GiB in use" if used_gib else ""
    return Finding(PASS, f"It was at rest before the test{in_use}.")


def the_run(result: Result, card: Gpu | None, catalog: Catalog) -> Finding:
    if result.stopped:
        return _stopped(result, result.stopped, card, catalog)
    if result.missed:
        why = _why_unseen(result.torch_build) if result.torch_build and not result.hardware.is_gpu else ""
        return Finding(WARN, f"{result.missed} {why}".strip(), "the GPU that you meant may not have been tested")
    if result.sold_as and not result.hardware.is_gpu:
        detail = f"No {result.sold_as} was tested. Check that it is found, and that its driver works."
        return Finding(WARN, detail, "the card sold was not tested")
    return Finding(PASS, f"It ran to the end, in {plural(round(result.taken_s), 'second', 6)}.")


def _stopped(result: Result, stop: records.Stop, card: Gpu | None, catalog: Catalog) -> Finding:
    doing, said = _DOING.get(stop.phase, "while starting"), f" ({stop.detail})" if stop.detail else ""
    if stop.cause in ("cancelled", "overheated"):
        how = "cancelled" if stop.cause == "cancelled" else "stopped to let the card cool"
        return Finding(NOT_CHECKED, f"It was {how} after {plural(round(result.taken_s), 'second', 6)}.")
    if stop.cause == "out_of_memory":
        detail = f"It ran out of memory {doing}. Close other programs and test again."
        return Finding(WARN, detail, "it ran out of memory")
    if stop.phase == COMPILING:
        detail = f"The driver's compiler gave out{said}, which is no fault of the card. Try the PyTorch engine."
        return Finding(WARN, detail, "its driver did not compile the shaders, which is no fault of the card")
    if stop.cause == "broken_torch":
        detail = f"PyTorch is installed in that Python, but does not load{said}. Reinstall it."
        return Finding(FAIL, detail, "that Python's PyTorch does not load")
    if stop.cause == "first_kernel" and result.torch_build:
        if remedy := _other_build(result, result.torch_build, card, catalog):
            detail = f"PyTorch {result.torch_build.version} sees the GPU, but its first kernel failed{said}. {remedy}"
            return Finding(FAIL, detail, f"this PyTorch does not support it, which is no fault of the card. {remedy}")
        said = f" at its first kernel{said}"
    what = f"gave no sign of life for {stop.detail}" if stop.cause == "hung" else "crashed"
    suspects = (
        "Update the driver and test again. If it recurs under load, suspect an overclock, the power supply or the card."
        if result.hardware.is_gpu
        else "Test again, or try another engine."
    )
    ended = ", and was stopped" if stop.cause == "hung" else said
    return Finding(FAIL, f"The engine {what} {doing}{ended}. {suspects}", f"the engine {what} {doing}")


def _why_unseen(build: records.TorchBuild) -> str:
    built = f"PyTorch {build.version} is built for {_BUILD_NAMES.get(build.backend, build.backend)}"
    others = "NVIDIA needs a CUDA build, AMD a ROCm build and Intel an XPU build."
    if build.backend == "cpu":
        return f"{built}. {others}"
    newer = f"the driver may be too old for CUDA {build.cuda}" if build.cuda else "its driver may be missing"
    return f"{built}, and sees no GPU: {newer}, or a variable such as CUDA_VISIBLE_DEVICES hides it. {others}"


def _other_build(result: Result, build: records.TorchBuild, card: Gpu | None, catalog: Catalog) -> str | None:
    """The build that supports the card, where this one has no code for it."""
    if build.backend == "rocm":
        return _other_rocm_build(result, build, card and card.gfx_target, catalog.software["pytorch-rocm"])
    capability = result.hardware.compute_capability
    built = [int(match[1]) / 10 for target in build.targets if (match := re.match(r"sm_(\d+)", target))]
    # Code for one compute capability also runs on the later ones of its major number.
    if not (capability and built) or any(int(level) == int(capability) and level <= capability for level in built):
        return None
    for name in ("pytorch", "pytorch-last-legacy"):
        support = catalog.software[name]
        if capability >= (support.min_compute_capability or 0):
            which = f"{support.version} ({support.variant}), {'a' if name == 'pytorch' else 'the last'} build"
            return f"Install PyTorch {which} with code for compute capability {capability:.1f}."
    return f"No recent build has code for compute capability {capability:.1f}. The built-in engine may still run on it."


def _other_rocm_build(
    result: Result, build: records.TorchBuild, target: str | None, official: SoftwareSupport
) -> str | None:
    others = "AMD's own builds (TheRock) cover more chips, and the built-in engine needs none."
    if target is None:  # not in the catalog, so HIP's words are all there is to go on
        lacks_code = result.stopped and re.search("invalid device function|no kernel image", str(result.stopped.detail))
        return f"This build has no code for it. {others}" if lacks_code else None
    if any(built.partition(":")[0] == target for built in build.targets):
        return None
    if target in (official.gfx_targets or "").split():
        return f"Install PyTorch {official.version} ({official.variant}), a build with code for {target}."
    return f"PyTorch {official.version} ({official.variant}) has no code for {target} either. {others}"
