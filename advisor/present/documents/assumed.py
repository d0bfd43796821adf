"""What was assumed: first what the user changed, and then the defaults that this answer relies on."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from advisor.decision.records import Decision
from advisor.decision.relied_on import assumptions_relied_on
from advisor.inputs.assumptions import Assumptions, given_assumptions, usual_assumptions
from advisor.options.option import Costed
from advisor.present.assumptions import EXPLANATIONS
from advisor.present.documents.model import Figure, SmallPrint
from advisor.present.sheet import Block, Table
from advisor.text import number

_DEFAULTS = ("Left at its default", "Value")
_WHICH = SmallPrint(
    "A default is listed if halving or doubling it changes the leading options, their figures, or how sure the "
    "answer is. The HTML and spreadsheet reports list them all, with their reasons. A $ here is a US dollar."
)


def _figure(assumptions: Assumptions, name: str) -> Figure:
    return Figure(number(getattr(assumptions, name), ",g"), getattr(assumptions, name))


def used_blocks(advice: Decision, options: Sequence[Costed]) -> Iterator[Block]:
    setting = advice.request.setting
    assumed, usual = setting.assumptions, usual_assumptions(advice.catalog, datacenter=setting.datacenter)
    given = given_assumptions(assumed, advice.request.needs.assume)
    # One that the user did not give may have followed one that they did.
    changed = [name for name in EXPLANATIONS if name in given or getattr(assumed, name) != getattr(usual, name)]
    if changed:
        rows = [(EXPLANATIONS[name].label, _figure(assumed, name), _figure(usual, name)) for name in changed]
        yield Table(rows, ("Changed for this report", "Value", "Default"), figures=[1, 2])
    relied_on = assumptions_relied_on(advice, options).difference(changed)
    if used := [(about.label, _figure(assumed, name)) for name, about in EXPLANATIONS.items() if name in relied_on]:
        half = math.ceil(len(used) / 2)
        pairs = [(*left, "", *right) for left, right in zip_longest(used[:half], used[half:], fillvalue=("", ""))]
        yield Table(pairs, (*_DEFAULTS, "", *_DEFAULTS), figures=[1, 4])
        yield _WHICH


def every_assumption(advice: Decision) -> Table:
    assumed = advice.request.setting.assumptions
    rows = [(about.label, _figure(assumed, name), about.reason) for name, about in EXPLANATIONS.items()]
    return Table(rows, ("Assumption", "Value", "Reason for its default"), figures=[1])
