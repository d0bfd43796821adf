"""What the two charts show, apart from how they are drawn."""

from typing import NamedTuple

from advisor.advice.cost import cost_by
from advisor.advice.records import Advice, Option
from advisor.report.wording import panels

_POINTS = 37
_MOST_LINES = 4


class CostLine(NamedTuple):
    option: Option
    costs: list[float]


class CostOverTime(NamedTuple):
    months: list[float]
    lines: list[CostLine]
    crossing: tuple[float, float] | None  # the break-even's month and cost, where it is in view


def cost_over_time(advice: Advice) -> CostOverTime:
    """The picks and the break-even's pair. The time runs past the horizon to show a crossing that is near."""
    request, breakeven = advice.request, advice.breakeven
    picks = [option for _, option in panels(advice)]
    pair = [breakeven.purchase, breakeven.rental] if breakeven else []
    shown = list({option.id: option for option in (*picks[:1], *pair, *picks[1:])}.values())[:_MOST_LINES]
    end, crossing = request.usage.months, None
    if breakeven and breakeven.months is not None and breakeven.months <= 2 * end:
        crossing = breakeven.months, cost_by(breakeven.rental, request, breakeven.months)
        end = max(end, 1.15 * breakeven.months)
    months = [end * step / (_POINTS - 1) for step in range(_POINTS)]
    lines = [CostLine(option, [cost_by(option, request, month) for month in months]) for option in shown]
    return CostOverTime(months, lines, crossing)


def frontier(advice: Advice) -> list[Option]:
    """The possible picks that nothing beats on both cost and speed, cheapest first."""
    best: list[Option] = []
    for option in sorted((o for o in advice.options if o.pickable), key=lambda o: (o.total_cost, -o.speed.value)):
        if not best or option.speed.value > best[-1].speed.value:
            best.append(option)
    return best
