"""When an option's money is paid and comes back. The parts add up to its total."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from advisor.options.cost import cost_by, paid_today
from advisor.options.option import Costed
from advisor.options.request import Request


class Period(NamedTuple):
    start_month: float
    end_month: float
    paid: float


class CashFlow(NamedTuple):
    """What comes back is negative. Nothing but `discount` is discounted."""

    today: float
    periods: list[Period]  # one-off work has one
    resale: float  # at the end
    # The total counts these too, though they are not paid at any one time.
    overhead: float
    own_gpu: float  # what the user could have had for it today, and gives up by keeping it or spending the proceeds
    discount: float


def cash_flow(option: Costed, request: Request, most_periods: int) -> CashFlow:
    """By year. The last period is what remains: part of a year, or all the years past `most_periods`."""
    setting, months = request.setting, request.usage.months
    assumptions = setting.assumptions._replace(discount_percent_per_year=0)
    undiscounted = replace(request, setting=replace(setting, assumptions=assumptions))

    def spent(month: float) -> float:
        return cost_by(option, undiscounted, month, sold=False)

    today, overhead = paid_today(option, request), option.cost_lines.get("overhead", 0)
    own_gpu = request.sale if option.uses_own else option.upfront - today
    if request.usage.per == "once":
        periods = [Period(0, months, spent(months) - today - overhead - own_gpu)]
    else:
        starts = [12 * year for year in range(min(math.ceil(months / 12), most_periods))]
        periods = [Period(start, end, spent(end) - spent(start)) for start, end in pairwise([*starts, months])]
    resale = cost_by(option, undiscounted, months) - spent(months)
    return CashFlow(today, periods, resale, overhead, own_gpu, option.cost_lines.get("discount", 0))
