"""When owning starts to cost less than renting."""

from collections.abc import Callable
from dataclasses import dataclass

from advisor.advice.cost import cost_by, running_cost
from advisor.advice.records import BreakEven, Option
from advisor.advice.request import HOURS_PER_MONTH, Request

_LONGEST_MONTHS = 1200


@dataclass(frozen=True)
class OwnOrRent:
    """A comparison of the user's own figures. None means never, or for the saving, no rent to compare."""

    own_total: float
    rent_total: float
    saving_percent: float | None
    breakeven_months: float | None
    breakeven_utilization: float | None


def own_or_rent(
    *,
    upfront: float = 0,
    overhead: float = 0,
    rent_per_hour: float = 0,
    utilization: float = 0,
    months: float = 0,
    watts: float = 0,
    electricity: float = 0,
    resale: float = 0,
) -> OwnOrRent:
    """`overhead` and `utilization` are percentages. The resale is a fixed sum, whenever it is sold."""
    fixed = upfront * (1 + overhead / 100) - resale
    power_per_hour = watts / 1000 * electricity
    hours_per_month = HOURS_PER_MONTH * utilization / 100
    own = fixed + power_per_hour * hours_per_month * months
    rent = rent_per_hour * hours_per_month * months
    saved_per_hour = rent_per_hour - power_per_hour
    return OwnOrRent(
        own_total=own,
        rent_total=rent,
        saving_percent=100 * (1 - own / rent) if rent else None,
        breakeven_months=_times_needed(fixed, saved_per_hour * hours_per_month),
        breakeven_utilization=_possible(_times_needed(fixed, saved_per_hour * HOURS_PER_MONTH * months / 100)),
    )


def break_even(purchase: Option, rental: Option, request: Request) -> BreakEven:
    usage = request.usage
    once = usage.per == "once"
    # Set-up and a kept disk are paid however little is done; with one-off work, each job pays its own.
    before_tax = rental.total_cost - rental.cost_lines.get("tax", 0)
    standing = sum(rental.cost_lines.get(line, 0) for line in ("setup", "storage"))
    standing_share = 0 if once else standing / before_tax
    fixed = purchase.total_cost - running_cost(purchase) - rental.total_cost * standing_share
    scale = _times_needed(fixed, rental.total_cost * (1 - standing_share) - running_cost(purchase))
    utilization = _possible(None if scale is None else 100 * scale * purchase.hours / usage.horizon_hours)
    if once:
        return BreakEven(purchase, rental, None, None, utilization, None if utilization is None else scale)

    def crossing(sold: bool) -> float | None:
        return _root(lambda month: cost_by(purchase, request, month, sold=sold) - cost_by(rental, request, month))

    return BreakEven(purchase, rental, crossing(True), crossing(False), utilization, None)


def _times_needed(fixed: float, saved_each: float) -> float | None:
    return max(fixed, 0) / saved_each if saved_each > 0 else None


def _possible(utilization_percent: float | None) -> float | None:
    return utilization_percent if utilization_percent is not None and utilization_percent <= 100 else None


def _root(excess: Callable[[float], float]) -> float | None:
    """Owning starts dearer and its excess is concave, so it crosses zero at most once."""
    low, high = 0.0, float(_LONGEST_MONTHS)
    if excess(high) >= 0:
        return None
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if excess(middle) > 0 else (low, middle)
    return high
