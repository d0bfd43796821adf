"""Why a card may have been slow, as its sensors tell it."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from advisor.catalog.records import Gpu
from advisor.machine.identify import LOW_POWER_SHARE
from advisor.machine.selftest.records import LOADED, Result

BUSY_PERCENT = 25
_NEAR_SLOWDOWN_C = 5
_LOW_CLOCK_SHARE, _STUCK_CLOCK_SHARE = 0.8, 0.5


class Cause(NamedTuple):
    clause: str
    remedy: str


def busy_before_percent(result: Result) -> float | None:
    """The least, since a desktop is busy now and then and a job all the time."""
    return min(result.sensed("busy_percent", "idle"), default=None)


def sharing(result: Result) -> Cause | None:
    if (busy := busy_before_percent(result) or 0) < BUSY_PERCENT:
        return None
    return Cause(f"another program was keeping it {busy:.0f}% busy", "Close that program and test again.")


def _held_share(result: Result, *reasons: str) -> float:
    holds = result.sensed("holds", *LOADED)
    return sum(not set(reasons).isdisjoint(held) for held in holds) / len(holds) if holds else 0


def _clock(result: Result, name: str, top_mhz: float | None, below_share: float, *phases: str) -> str | None:
    clocks = result.sensed(name, *phases)
    low = clocks and top_mhz and median(clocks) < below_share * top_mhz
    return f"{median(clocks):,.0f} of {top_mhz:,.0f} MHz" if low else None


def _power_limit(result: Result, card: Gpu | None) -> Cause | None:
    """Only one that has been lowered counts: most cards run into their default limit by design."""
    limit_w = result.hardware.power_limit_w
    board_w = card.board_power_w / card.gpus_per_board if card and card.is_card and card.board_power_w else None
    default_w = result.hardware.default_power_limit_w or board_w
    if not (limit_w and default_w and limit_w < LOW_POWER_SHARE * default_w):
        return None
    drawn_w = max(result.sensed("power_w", *LOADED), default=limit_w)
    if drawn_w < 0.8 * limit_w and not _held_share(result, "power_cap"):
        return None
    remedy = "That is a setting, not a fault"
    if card and card.segment == "laptop":
        remedy += ": plug the laptop in, and choose its fastest power mode."
    else:
        remedy += f": nvidia-smi -pl {default_w:.0f} restores it." if result.hardware.vendor == "NVIDIA" else "."
    return Cause(f"its power limit is set to {limit_w:.0f} W, of a default {default_w:.0f} W", remedy)


def cooling_remedy(card: Gpu | None) -> str:
    if card and card.cooling == "passive":
        return "It has no fan, and needs a server's airflow or a ducted fan."
    return "Check its fans, dust and the case's airflow; an old card may need new thermal paste."


def throttles(result: Result, card: Gpu | None) -> Iterator[Cause]:
    hardware = result.hardware
    if limit := _power_limit(result, card):
        yield limit
    hottest_c = max(result.sensed("temperature_c", *LOADED), default=None)
    near = hottest_c and hardware.slowdown_c and hottest_c >= hardware.slowdown_c - _NEAR_SLOWDOWN_C
    if hot := near or _held_share(result, "heat", "overheat") >= 0.1:
        at = f", at up to {hottest_c:.0f} °C" if hottest_c else ""
        yield Cause(f"it ran hot enough to be held back{at}", cooling_remedy(card))
    # NVML also raises `slowdown` for a moment whenever the clock changes.
    if _held_share(result, "power_brake") >= 0.05 or (not hot and _held_share(result, "slowdown") >= 0.25):
        yield Cause("its hardware brake came on", "Check the power supply and the card's power cables.")
    clock = _clock(result, "clock_mhz", hardware.top_clock_mhz, _LOW_CLOCK_SHARE, *LOADED)
    unexplained = _held_share(result, "power_cap", "heat", "overheat", "slowdown", "power_brake") < 0.1 and not hot
    stuck = _clock(result, "clock_mhz", hardware.top_clock_mhz, _STUCK_CLOCK_SHARE, "rates")
    if clock and _held_share(result, "clock_setting") >= 0.5:
        yield Cause(f"its clock is set to {clock}", "That is a setting, not a fault: reset its clocks.")
    elif stuck and unexplained and not limit:
        yield Cause(f"its clock stayed at {stuck}", "Look for a power-saving mode or a tuning program.")
    if clock := _clock(result, "memory_clock_mhz", hardware.top_memory_clock_mhz, _LOW_CLOCK_SHARE, "rates"):
        yield Cause(f"its memory clock stayed at {clock}", "Look for a power-saving mode or a tuning program.")


def all_causes(result: Result, card: Gpu | None) -> list[Cause]:
    return [*throttles(result, card), *filter(None, [sharing(result)])]
