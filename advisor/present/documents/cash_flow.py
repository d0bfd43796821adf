"""For a business: the cost a month and the cash flow by year, of the recommendation and its rival."""

from advisor.decision.records import Decision
from advisor.options.cash_flow import Period, cash_flow
from advisor.present.documents.front import rival
from advisor.present.documents.model import SmallPrint, cash
from advisor.present.names import VERBS
from advisor.present.sheet import Block, Table
from advisor.present.ways import way_name
from advisor.text import figure, listed

_MOST_PERIODS, _MOST_ACROSS = 5, 7


def cash_flow_blocks(advice: Decision) -> list[Block]:
    request, chosen = advice.request, advice.picks["recommended"]
    if not (request.needs.business and chosen):
        return []
    options, months, once = [*filter(None, (chosen, rival(advice)))], request.usage.months, request.usage.per == "once"
    flows = [cash_flow(option, request, _MOST_PERIODS) for option in options]
    columns = {"Today": [flow.today for flow in flows]}
    for index, period in enumerate(flows[0].periods):
        columns["For the job" if once else _period_name(period)] = [flow.periods[index].paid for flow in flows]
    further = {
        "Resale at the end": [flow.resale for flow in flows],
        "Overhead": [flow.overhead for flow in flows],
        "Value of your GPU": [flow.own_gpu for flow in flows],
        "Discounting": [flow.discount for flow in flows],
    }
    columns |= {title: amounts for title, amounts in further.items() if any(amounts)}
    columns["Total"] = [option.total_cost for option in options]
    blocks: list[Block] = [_table(advice, [way_name(option) for option in options], columns)]
    if not once:
        each = listed([f"{cash(advice, option.total_cost / months)} for {VERBS[option.way]}" for option in options])
        blocks.append(f"With everything counted, the cost a month is {each}.")
    if not once and any(option.term_months and months % option.term_months for option in options):
        blocks.append(SmallPrint("A commitment that runs past the end is spread over these years."))
    if any(flow.own_gpu for flow in flows):
        blocks.append(SmallPrint("Keeping your GPU, or spending its proceeds, uses up its value."))
    return blocks


def _table(advice: Decision, ways: list[str], amounts: dict[str, list[float]]) -> Table:
    """Time runs across the page, unless there is no room for that."""
    rows = [
        [title, *(cash(advice, amount) if amount or title == "Today" else "" for amount in each)]
        for title, each in amounts.items()
    ]
    if len(rows) > _MOST_ACROSS:
        return Table(rows, ["", *ways], figures=range(1, len(ways) + 1), strong=[len(rows) - 1])
    header, *across = zip(["", *ways], *rows, strict=True)
    return Table(across, header, figures=range(1, len(header)), strong=[0])


def _period_name(period: Period) -> str:
    start, end = period.start_month, period.end_month
    if end % 12:
        return f"Months {figure(start + 1)}–{figure(end, 4)}" if end > start + 1 else f"Month {figure(start + 1)}"
    return f"Year {figure(end / 12)}" if end - start == 12 else f"Years {figure(start / 12 + 1)}–{figure(end / 12)}"
