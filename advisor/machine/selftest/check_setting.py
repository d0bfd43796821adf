"""Checks of what is around the card: its power and cooling, its slot, and other programs."""

from advisor.catalog.records import Gpu
from advisor.machine.selftest import causes
from advisor.machine.selftest.check_card import NO_GPU, NOT_REACHED
from advisor.machine.selftest.records import FAIL, LOADED, NOT_CHECKED, PASS, WARN, Finding, Result
from advisor.machine.selftest.watch import ASSUMED_SLOWDOWN_C
from advisor.text import figure, pcie_link, sentence

_NARROW_LANES = 2
_NARROW_GB_S = 2.5  # above one lane of PCIe 4.0, and below four of 3.0
_DESKTOP_GIB = 2.5
_RESEAT = "Reseat it in the main slot with no riser. If it stays so there, its contacts may be damaged."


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
        steady = " Its speed held steady." * (fade is not None)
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
        lacks = f", and the card has {card_lanes} lanes" * (card_lanes > lanes)
        return Finding(status, f"{detail}{lacks}. {cost}{f' {_RESEAT}' * in_slot}", clause)
    if in_slot and lanes < min(hardware.pcie_lanes or card_lanes, card_lanes):
        return Finding(WARN, f"{detail}, and the card has {card_lanes} lanes. {_RESEAT}", clause)
    if in_slot and 4 * lanes <= card_lanes:
        return Finding(WARN, f"{detail}, all that this slot gives of the card's {card_lanes} lanes. {cost}", clause)
    if generation and generation < (hardware.pcie_generation or 0):
        could = f"the card and the computer can both do {hardware.pcie_generation}.0"
        return Finding(WARN, f"{detail}, though {could}. Look at the firmware's settings and at any riser.", clause)
    slot = f" The card has {card_lanes} lanes and this slot {lanes}, which costs one GPU little."
    return Finding(PASS, f"{detail}.{slot * (in_slot and lanes < card_lanes)}")


def _by_transfer(result: Result) -> Finding:
    if (rate := result.rates.transfer_gb_s) is None:
        return NOT_REACHED if result.stopped else Finding(NOT_CHECKED, "Its driver does not report the link.")
    detail = f"Its driver does not report the link. It copied {figure(rate, 2)} GB/s to the computer"
    if rate < _NARROW_GB_S:
        return Finding(WARN, f"{detail}, as a narrow or external link would. {_RESEAT}", "its link seems narrow")
    return Finding(PASS, f"{detail}, which shows no sign of a narrow link.")


def other_programs(result: Result) -> Finding:
    if not result.hardware.is_gpu:
        return NO_GPU
    if result.hardware.is_slice:
        return Finding(NOT_CHECKED, "It is a share of a card, whose other users cannot be seen.")
    if cause := causes.sharing(result):
        return Finding(WARN, f"Before the test, {cause.clause}. {cause.remedy}", cause.clause)
    used_gib = result.at_rest("used_gib")
    if used_gib and used_gib > _DESKTOP_GIB and result.hardware.kind != "integrated":
        clause = f"other programs held {figure(used_gib)} GiB of its memory"
        return Finding(WARN, f"{sentence(clause)} That part was not tested: close them and test again.", clause)
    if result.at_rest("busy_percent") is None:
        return Finding(NOT_CHECKED, "Its driver does not say how busy it is.")
    in_use = f", with {figure(used_gib, 2)} GiB in use" if used_gib else ""
    return Finding(PASS, f"It was at rest before the test{in_use}.")
