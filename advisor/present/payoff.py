"""When buying pays off against renting, in words."""

import math

from advisor.decision.mixes import does_far_less
from advisor.decision.records import BreakEven
from advisor.options.option import Costed
from advisor.options.request import Request
from advisor.options.usage import HOURS_PER_WEEK
from advisor.present.names import doing, horizon
from advisor.text import figure, money_in, plural, sentence

_FORESEEABLE_MONTHS = 120


def payoff(request: Request, breakeven: BreakEven, chosen: Costed) -> str:
    purchase, rental, money, usage = breakeven.purchase, breakeven.rental, money_in(request.currency), request.usage
    buying = f"{doing(purchase)} ({money(purchase.total_cost)} in all)"
    over = "" if rental.pickable else ", over your budget"
    renting = f"{doing(rental)} ({money(rental.total_cost)}{over})"
    if usage.per == "once":
        if breakeven.runs is None:
            return sentence(f"{buying} would not pay off, however many such jobs you ran")
        if breakeven.runs <= 1:
            return sentence(f"{buying} costs less than {renting} from the first job")
        return sentence(f"{buying} would pay off after {plural(math.ceil(breakeven.runs), 'such job')}")
    ratio = purchase.work / rental.work
    if purchase is chosen and chosen.kind == "mix":
        buying = f"the mix ({money(purchase.total_cost)} in all)"
    if is_larger := chosen.id not in (purchase.id, rental.id) and does_far_less(chosen, purchase):
        where = "in all" if request.setting.load.shared else "on one job"
        buying = f"if you need {figure(purchase.work / chosen.work, 2)} times that speed {where}, {buying}"
    elif not 1 / 1.1 < ratio < 1.1:
        buying = f"for the same hours, {buying}"
    if breakeven.months is None:
        parts = [sentence(f"{buying} never becomes cheaper than {renting}")]
    elif breakeven.months == 0:
        parts = [sentence(f"{buying} is cheaper than {renting} from the start")]
    elif breakeven.months > _FORESEEABLE_MONTHS:
        parts = [sentence(f"{buying} would take over ten years to become cheaper than {renting}")]
    else:
        when = f"after {plural(breakeven.months, 'month', 2)}" if breakeven.months >= 1 else "within a month"
        late = "only " if breakeven.months > usage.months else ""
        parts = [sentence(f"{buying} becomes cheaper than {renting} {late}{when}{_unsold(breakeven)}")]
    if level := breakeven.utilization_percent:
        hours = plural(level / 100 * HOURS_PER_WEEK, "hour", 2)
        parts.append(
            f"Over {horizon(usage)} they cost the same at {hours} of use a week ({figure(level, 2)}% utilization)."
        )
    if (
        is_larger
        and not request.setting.load.shared
        and chosen.kind == "rent"
        and chosen.cost_per_work < purchase.cost_per_work
    ):
        cost = money(chosen.cost_per_work * purchase.work)
        parts.append(f"If the work splits into separate jobs, several of the recommended rentals can do it for {cost}.")
    elif ratio >= 1.1:
        parts.append(f"The purchase does {figure(ratio, 2)} times the work in those hours.")
    elif ratio <= 1 / 1.1:
        parts.append(f"The rental does {figure(1 / ratio, 2)} times the work in those hours.")
    return " ".join(parts)


def _unsold(breakeven: BreakEven) -> str:
    """Many would read the month as the one in which the outlay is paid back."""
    sold, unsold = breakeven.months or 0, breakeven.payback_months
    if unsold is None or unsold > _FORESEEABLE_MONTHS:
        return " if you then sold it"
    return f" if you then sold it, or after {plural(unsold, 'month', 2)} if you kept it" if unsold > sold + 0.5 else ""
