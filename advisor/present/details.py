"""What stands behind the columns of the short answer."""

from collections.abc import Sequence

from advisor.decision.records import Decision
from advisor.options.option import Costed
from advisor.present import ways, wording
from advisor.present.messages import warnings_of
from advisor.present.names import LINE_NAMES
from advisor.present.sheet import Block, Sheet, Table
from advisor.present.sureness import sureness_words
from advisor.present.verdict import answer
from advisor.text import money_in

_BEFORE = {"keep": "About your GPU", "buy": "Before you buy", "rent": "Before you rent"}


def before_you_act(advice: Decision) -> tuple[str, list[str]]:
    """A heading, and the recommendation's warnings that are not among the reasons."""
    if (chosen := advice.picks["recommended"]) is None:
        return "", []
    said = answer(advice).reasons
    return _BEFORE[chosen.way], [warning for warning in warnings_of(chosen) if warning not in said]


def notes(advice: Decision) -> list[str]:
    """Without how sure it is, which stands beside the verdict."""
    sure = advice.sureness and sureness_words(advice.request, advice.sureness)
    return [note for note in wording.notes(advice) if note != sure]


def costs(advice: Decision, options: Sequence[Costed]) -> list[Block]:
    """Line by line, side by side."""
    cash, titles = money_in(advice.currency), ways.row_titles(advice)
    rows = [
        [title, *(cash(one.cost_lines[line]) if line in one.cost_lines else "" for one in options)]
        for line, title in LINE_NAMES.items()
        if any(line in one.cost_lines for one in options)
    ]
    rows.append([titles[ways.TOTAL], *(cash(one.total_cost) for one in options)])
    header = ["", *(f"{ways.WAY_NAMES[one.way]} {one.gpu.short_name}" for one in options)]
    return [Table(rows, header, figures=range(1, len(header)), strong=[len(rows) - 1])]


def sources(advice: Decision, option: Costed) -> Sheet:
    return Sheet(ways.name(option), [Table(wording.provenance(advice, option))])
