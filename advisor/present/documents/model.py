"""A report: a first page that stands alone, and the sheets behind it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from advisor.decision.records import Decision
from advisor.present.sheet import Block, Sheet, Table
from advisor.present.ways import Cell, Column
from advisor.text import figure, money


class Figure(str):
    """A number as it is shown, which a spreadsheet takes unrounded."""

    value: float

    def __new__(cls, text: str, value: float) -> Self:
        shown = super().__new__(cls, text)
        shown.value = value
        return shown


class Address(str):
    """A web address from the catalog. No other text is ever made a link."""


def quantity(value: float, digits: int = 3) -> Figure:
    return Figure(figure(value, digits), value)


def cash(advice: Decision, amount: float, *, rate: bool = False) -> Figure:
    return Figure(money(amount, advice.currency, rate=rate), amount)


class SmallPrint(str):
    """A paragraph that is set smaller."""


class Ways(Table):
    """Keep, buy and rent side by side. A format that cannot draw its `columns` takes it as the table that it is."""

    columns: Sequence[Column]
    row_titles: Mapping[str, str]

    def __new__(cls, columns: Sequence[Column], row_titles: Mapping[str, str]) -> Self:
        able = any(one.option for one in columns)
        rows = [["Option", *(one.name for one in columns)]]
        rows += [[title, *(_cell(one.cells.get(key)) for one in columns)] for key, title in row_titles.items() if able]
        rows.append(["Note", *(one.caveat for one in columns)])
        header = ["", *(f"{one.title} (recommended)" if one.chosen else one.title for one in columns)]
        ways = super().__new__(cls, [row for row in rows if any(row[1:])], header)
        ways.columns, ways.row_titles = columns, row_titles if able else {}
        return ways


def _cell(cell: Cell | None) -> str:
    if cell is None:
        return ""
    return f"{cell.text} ({cell.note})" if cell.note else cell.text


class Document(NamedTuple):
    title: str
    byline: str
    about: Sequence[str]  # the user's own paragraphs, and what was asked
    verdict: str
    status: str  # info, pass, warn or fail
    reasons: Sequence[str]
    front: Sequence[Block]  # the rest of the first page
    sections: Sequence[Sheet]
    appendix: Sequence[Sheet] = ()  # too long for paper
