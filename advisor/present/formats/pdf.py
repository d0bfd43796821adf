"""A report as a PDF, with real text and vector charts."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QIODevice, QLocale, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QFontDatabase, QFontMetricsF, QPageSize, QPainter, QPdfWriter, QTextLayout
from PySide6.QtWidgets import QApplication

from advisor.errors import CannotWrite
from advisor.present.documents.model import Document, SmallPrint, Ways
from advisor.present.formats.flow import DOTS_PER_POINT, Flow, Style
from advisor.present.sheet import Block, Bullets, Heading, Picture, Table
from advisor.present.svg import ACCENT, BAND, FAINT, GREY, STATUS_COLOURS
from advisor.present.ways import MEMORY, Column

_SIDE, _TOP, _FOOT = (points * DOTS_PER_POINT for points in (44, 40, 50))
_SCALES = (1.05, 1.0, 0.95, 0.9, 0.85, 0.8)
_BODY, _CELL, _SMALL = Style(), Style(7.8), Style(7.5, colour=GREY)
_PAID, _CAUTION = Style(19, bold=True), STATUS_COLOURS["warn"][0]
_EMPTY_WAY_SHARE = 0.65  # of the width of one that has figures
# From the Unicode CLDR's measurement data.
_LETTER = frozenset(("BZ", "CA", "CL", "CO", "CR", "GT", "MX", "NI", "PA", "PH", "PR", "SV", "US", "VE"))


class Pdf(NamedTuple):
    data: bytes
    missing: str  # the characters that no font here has


@cache
def _start_qt() -> object:
    """Fonts need an application, and on Linux it must not look for a display."""
    headless = (
        ["-platform", "offscreen", "-platformtheme", "generic"] if sys.platform not in ("win32", "darwin") else []
    )
    return QApplication.instance() or QApplication(["gpu-advisor", *headless])


def as_pdf(document: Document, paper: str) -> Pdf:
    """`paper` is A4 or Letter."""
    _start_qt()
    if not QFontDatabase.families():
        raise CannotWrite("A PDF needs a font, and there is none. Install fonts-dejavu-core, or ask for HTML.")
    size = QPageSize(QPageSize.PageSizeId.Letter if paper == "Letter" else QPageSize.PageSizeId.A4)
    points = size.sizePoints()
    width, height = points.width() * DOTS_PER_POINT - 2 * _SIDE, points.height() * DOTS_PER_POINT - _TOP - _FOOT
    flows = _lay_out(document, width, height)
    pages = [(flow, page) for flow in flows for page in flow.pages(height)]

    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(72 * DOTS_PER_POINT)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(document.title)
    writer.setCreator("GPU Advisor")
    with QPainter(writer) as painter:
        painter.translate(_SIDE, _TOP)
        for number, (flow, page) in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            flow.paint(painter, page)
            _footer(painter, flows[-1], height, document.title if number > 1 else "", f"Page {number} of {len(pages)}")
    return Pdf(bytes(buffer.data().data()), "".join(sorted(_missing(flows))))


def _lay_out(document: Document, width: float, height: float) -> list[Flow]:
    """The first page is shrunk until it holds all that it must. Failing that, the reasons go last and run on."""
    fronts = (_front(document, Flow(width, scale)) for scale in _SCALES)
    front = next((flow for flow in fronts if flow.y <= height), None)
    rest = Flow(width)
    flows = [front, rest] if front else [_front(document._replace(reasons=()), Flow(width, _SCALES[-1])), rest]
    sections: list[tuple[str, Sequence[Block]]] = [*document.sections]
    if front is None and document.reasons:
        sections.insert(0, ("The reasons for the verdict", [Bullets(document.reasons)]))
    for title, blocks in sections:
        rest.may_break()
        rest.gap(12 * bool(rest.y))
        rest.text(title, Style(12, bold=True))
        rest.gap(3)
        _blocks(rest, blocks, after_heading=True)
    return flows


def _front(document: Document, flow: Flow) -> Flow:
    flow.text(document.title, Style(15 if len(document.title) < 100 else 11, bold=True))
    flow.text(document.byline, _SMALL)
    flow.gap(7)
    _blocks(flow, document.about)
    flow.gap(4)
    top, inset = flow.y, flow.dots(12)
    flow.gap(9)
    flow.text(document.verdict, Style(12.5 if len(document.verdict) < 160 else 11, bold=True), inset)
    for reason in document.reasons:
        flow.gap(3)
        flow.bullet(reason, Style(9), inset)
    flow.gap(9)
    edge, tint = STATUS_COLOURS[document.status]
    flow.fill(0, top, flow.width, flow.y, tint)
    flow.fill(0, top, flow.dots(3), flow.y, edge)
    flow.gap(8)
    _blocks(flow, document.front)
    return flow


def _ways(flow: Flow, ways: Ways) -> None:
    """A way that cannot work has its reason in place of its figures."""
    inset, top = flow.dots(8), flow.y + flow.dots(3)
    left = max([0, *(flow.measure(title, _CELL) + inset for title in ways.row_titles.values())])
    shares = [1 if one.option else _EMPTY_WAY_SHARE for one in ways.columns]
    edges = [*accumulate(((flow.width - left) * share / sum(shares) for share in shares), initial=left)]
    places = [
        (one, x + inset, end - x - 2 * inset) for one, (x, end) in zip(ways.columns, pairwise(edges), strict=True)
    ]
    named = Style(9.5 if max(len(one.name) for one in ways.columns) < 50 else 8, bold=True)
    lowest = top
    for (one, x, width), title in zip(places, ways.header[1:], strict=True):
        y = flow.put(title, Style(bold=True, colour=ACCENT if one.chosen else GREY), x, top + inset, width)
        y = flow.put(one.name, named, x, y, width) if one.name else y
        if one.option:
            flow.y = max(flow.y, y + flow.dots(4))
        else:
            lowest = max(lowest, flow.put(one.caveat, _CELL._replace(colour=GREY), x, y + flow.dots(2), width))
    able = [place for place in places if place[0].option]
    for key, title in ways.row_titles.items():
        # The line leads the eye across a way that cannot work, once its reason has ended.
        for x, width in [(0.0, flow.width)] if flow.y > lowest else [place[1:] for place in able]:
            flow.fill(x, flow.y - 2, width, flow.y + 2, FAINT)
        _row_of_ways(flow, key, title, able)
    for one, x, width in able:
        if one.caveat:
            lowest = max(lowest, flow.put(one.caveat, _CELL._replace(colour=_CAUTION), x, flow.y, width))
    flow.y = max(flow.y, lowest + flow.dots(4))
    flow.gap(3)
    for one, x, width in places:
        if one.chosen:
            flow.outline(x - inset, top, width + 2 * inset, ACCENT)
    flow.gap(5)


def _row_of_ways(flow: Flow, key: str, title: str, places: Sequence[tuple[Column, float, float]]) -> None:
    """What the person pays is the largest figure of the page. The row's other text stands on its baseline."""
    top, paid = flow.y, any(one.chosen and one.paid_row == key for one, _, _ in places)

    def start(style: Style) -> float:
        return top + flow.dots(4) + flow.ascent(_PAID if paid else _BODY) - flow.ascent(style)

    flow.put(title, _CELL._replace(colour=GREY), 0, start(_CELL), flow.width)
    for one, x, width in places:
        style, cell = _PAID if paid and one.chosen else _BODY, one.cells[key]
        y = flow.put(cell.text, style, x, start(style), width)
        if key == MEMORY:
            flow.fill(x, y + flow.dots(1), width, y + flow.dots(4), BAND)
            flow.fill(x, y + flow.dots(1), width * one.memory_share, y + flow.dots(4), ACCENT if one.chosen else GREY)
            y += flow.dots(6)
        flow.y = max(flow.y, flow.put(cell.note, _SMALL, x, y, width) if cell.note else y)
    flow.gap(4)


def _blocks(flow: Flow, blocks: Iterable[Block], *, after_heading: bool = False) -> None:
    before: Block | None = Heading("") if after_heading else None
    for block in blocks:
        if not (isinstance(before, Heading) or (isinstance(before, str) and isinstance(block, Table))):
            flow.may_break()
        before = block
        match block:
            case Heading(text):
                flow.gap(3)
                flow.text(text, Style(9.5, bold=True))
                flow.gap(-3)
            case Bullets(texts):
                for index, text in enumerate(texts):
                    if index:
                        flow.may_break()
                        flow.gap(2)
                    flow.bullet(text, _BODY)
            case Ways():
                _ways(flow, block)
            case Table():
                flow.table(block, _CELL if len(block.rows[0]) < 7 else Style(7.2))
                flow.gap(3)
            case Picture(svg, caption):
                flow.picture(svg)
                flow.text(caption, _SMALL)
            case SmallPrint():
                flow.text(block, _SMALL)
                flow.gap(-2)
            case str():
                flow.text(block, _BODY)
        flow.gap(5)


def _footer(painter: QPainter, flow: Flow, height: float, title: str, page: str) -> None:
    font, box = flow.font(_SMALL), QRectF(0, height + _FOOT / 3, flow.width, _FOOT / 3)
    painter.setFont(font)
    painter.setPen(QColor(GREY))
    short = QFontMetricsF(font).elidedText(title, Qt.TextElideMode.ElideRight, 0.8 * flow.width)
    painter.drawText(box, Qt.AlignmentFlag.AlignLeft, short)
    painter.drawText(box, Qt.AlignmentFlag.AlignRight, page)


def _missing(flows: Sequence[Flow]) -> Iterator[str]:
    for letter in {letter for flow in flows for letter in flow.letters if not letter.isascii()}:
        layout = QTextLayout(letter, flows[0].font(_BODY))
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        if letter.isprintable() and any(0 in run.glyphIndexes() for run in layout.glyphRuns()):
            yield letter


def paper_size(country: str = "") -> str:
    """By the locale. Where that names no place, as on many servers, by `country`."""
    named = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_PAPER", "LANG"))), None) or QLocale.system().name()
    found = re.match("[a-z]+_([A-Z]{2})", named)
    return "Letter" if (found[1] if found else country[:2]) in _LETTER else "A4"
