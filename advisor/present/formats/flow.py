"""Text and tables set on one long strip, which is then cut into pages.

QTextDocument would do this, but it prints pictures as pixels and cuts table rows anywhere.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPainter, QTextLayout, QTextOption
from PySide6.QtSvg import QSvgRenderer

from advisor.present.documents.model import Address
from advisor.present.sheet import Table
from advisor.present.svg import FAINT, GREY, INK

DOTS_PER_POINT = 10  # a font's size is a whole number of dots
_FAMILIES = ["DejaVu Sans", "Segoe UI", "Helvetica Neue"]
_LEADING = 1.36
_LINE = 8


class Style(NamedTuple):
    size_pt: float = 8.5
    bold: bool = False
    colour: str = INK
    right: bool = False


class Mark(NamedTuple):
    """A line of text or a picture, which is never cut."""

    top: float
    bottom: float
    draw: Callable[[QPainter], None]


class Page(NamedTuple):
    top: float
    bottom: float
    marks: Sequence[Mark]
    header: "Flow | None"  # of a table that goes on from the page before


class Flow:
    """All lengths are in dots. `scale` shrinks the type and the gaps."""

    def __init__(self, width: float, scale: float = 1) -> None:
        self.width, self.scale, self.y = width, scale, 0.0
        self.letters: set[str] = set()
        self._marks: list[Mark] = []
        self._fills: list[tuple[QRectF, str]] = []
        self._breaks: list[tuple[float, Flow | None]] = []
        self._fonts: dict[tuple[float, bool], QFont] = {}

    def dots(self, points: float) -> float:
        return points * DOTS_PER_POINT * self.scale

    def font(self, style: Style) -> QFont:
        if (key := (style.size_pt, style.bold)) not in self._fonts:
            font = self._fonts[key] = QFont(_FAMILIES)
            font.setStyleHint(QFont.StyleHint.SansSerif)
            font.setPixelSize(round(self.dots(style.size_pt)))
            font.setBold(style.bold)
            font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
            font.setFeature(QFont.Tag("liga"), 0)  # or a search for "fit" would not find it
        return self._fonts[key]

    def measure(self, text: str, style: Style) -> float:
        return QFontMetricsF(self.font(style)).horizontalAdvance(text)

    def ascent(self, style: Style) -> float:
        """From the top of a line to its baseline."""
        return 0.76 * self.dots(style.size_pt * _LEADING)

    def gap(self, points: float) -> None:
        self.y += self.dots(points)

    def may_break(self, header: "Flow | None" = None) -> None:
        self._breaks.append((self.y, header))

    def fill(self, x: float, top: float, width: float, bottom: float, colour: str) -> None:
        self._fills.append((QRectF(x, top, width, bottom - top), colour))

    def outline(self, x: float, top: float, width: float, colour: str) -> None:
        """Down to where the flow has come."""
        for y in (top, self.y - _LINE):
            self.fill(x, y, width, y + _LINE, colour)
        for left in (x, x + width - _LINE):
            self.fill(left, top, _LINE, self.y, colour)

    def rule(self, colour: str = FAINT) -> None:
        self.fill(0, self.y - 2, self.width, self.y + 2, colour)

    def put(self, text: str, style: Style, x: float, y: float, width: float) -> float:
        """Gives where it ends."""
        self.letters.update(text)
        layout = QTextLayout(text, self.font(style))
        option = QTextOption(Qt.AlignmentFlag.AlignRight if style.right else Qt.AlignmentFlag.AlignLeft)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setUseDesignMetrics(True)
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        layout.beginLayout()
        height = self.dots(style.size_pt * _LEADING)
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(x, y + self.ascent(style) - line.ascent()))
            self._marks.append(Mark(y, y + height, partial(_draw_line, layout, line.lineNumber(), style.colour)))
            y += height
        layout.endLayout()
        return y

    def text(self, text: str, style: Style, inset: float = 0) -> None:
        self.y = self.put(text, style, inset, self.y, self.width - 2 * inset)

    def bullet(self, text: str, style: Style, inset: float = 0) -> None:
        self.put("•", style, inset, self.y, self.dots(10))
        self.y = self.put(text, style, inset + self.dots(9), self.y, self.width - 2 * inset - self.dots(9))

    def picture(self, svg: str) -> None:
        family = QFontInfo(self.font(Style())).family()
        self.letters.update(svg)
        renderer = QSvgRenderer(svg.replace('font-family="sans-serif"', f'font-family="{family}"', 1).encode())
        width = self.width * min(self.scale, 1)
        box = QRectF(0, self.y, width, width * renderer.viewBoxF().height() / renderer.viewBoxF().width())
        self._marks.append(Mark(box.top(), box.bottom(), partial(_draw_picture, renderer, box, self.font(Style()))))
        self.y = box.bottom()

    def table(self, table: Table, style: Style) -> None:
        addresses = [row[-1] for row in table.rows] if any(isinstance(row[-1], Address) for row in table.rows) else []
        if addresses:  # too long for a column, so each goes under its row
            table = table._replace(rows=[row[:-1] for row in table.rows], header=table.header[:-1])
        widths = self._widths(table, style)
        header = Flow(self.width, self.scale) if table.header else None
        for flow in (self, header) if header else ():
            flow._row(table.header, table, widths, style._replace(bold=True, colour=GREY))
            flow.rule(GREY)
        for index, row in enumerate(table.rows):
            if 1 < index < len(table.rows) - 1:
                self.may_break(header)
            self._row(row, table, widths, style._replace(bold=index in table.strong))
            if addresses and addresses[index]:
                self.gap(-2)
                self.text(addresses[index], Style(6.5, colour=GREY))
                self.gap(2)
            self.rule()

    def _row(self, cells: Sequence[str], table: Table, widths: Sequence[float], style: Style) -> None:
        x, top = 0.0, self.y + self.dots(2)
        for index, (cell, width) in enumerate(zip(cells, widths, strict=True)):
            naming = not table.header and index == 0
            own = style._replace(right=index in table.figures, colour=GREY if naming else style.colour)
            self.y = max(self.y, self.put(cell, own, x, top, width))
            x += width + self.dots(9)
        self.gap(2)

    def _widths(self, table: Table, style: Style) -> list[float]:
        """As a browser shares them out: each column gets its longest word, and then more by what it could use."""
        plain, bold = (partial(self.measure, style=style._replace(bold=b)) for b in (False, True))
        rows = [(row, bold if index in table.strong else plain) for index, row in enumerate(table.rows)]
        count = len(table.rows[0])
        room = self.width - self.dots(9) * (count - 1)
        least, most = [], []
        for index in range(count):
            cells = [(row[index], measure) for row, measure in rows]
            whole = max(measure(cell) for cell, measure in cells)
            title = table.header[index] if table.header else ""
            words = [measure(word) for cell, measure in (*cells, (title, bold)) for word in cell.split(" ")]
            needed = max([*words, whole if whole < room / 6 else 0])
            least.append(min(needed, room / 4) + self.dots(1))
            most.append(max(min(whole, room), min(bold(title), room / 4), least[-1]) + self.dots(1))
        if sum(most) <= room:
            names = not table.header  # they stay beside their values
            shares = [0] * (count - 1) + [1] if names else [1 / count] * count
            return [width + (room - sum(most)) * share for width, share in zip(most, shares, strict=True)]
        # A title over figures takes two or three lines, which leaves the rest to the columns of words.
        for index in table.figures:
            least[index] = most[index] = max(least[index], 0.55 * most[index])
        if sum(least) >= room or sum(most) <= room:
            widths = least if sum(least) >= room else most
            return [width * room / sum(widths) for width in widths]
        share = (room - sum(least)) / (sum(most) - sum(least))
        return [low + share * (high - low) for low, high in zip(least, most, strict=True)]

    def pages(self, height: float) -> Iterator[Page]:
        marks, top, header = self._marks, 0.0, None
        while marks:
            limit = top + height - (header.y if header else 0)
            # A break that would leave most of a page empty comes before something too tall to keep whole.
            breaks = [(y, above) for y, above in self._breaks if top + height / 3 < y <= limit]
            bottom, following = (math.inf, None) if self.y <= limit else breaks[-1] if breaks else (limit, None)
            shown = [mark for mark in marks if mark.bottom <= bottom + 1] or marks[:1]
            yield Page(top, min(bottom, limit), shown, header)
            gone = set(map(id, shown))
            marks, header = [mark for mark in marks if id(mark) not in gone], following
            top = min([mark.top for mark in marks], default=top) - self.dots(2)

    def paint(self, painter: QPainter, page: Page) -> None:
        painter.save()
        if page.header:
            page.header.paint(painter, next(page.header.pages(math.inf)))
            painter.translate(0, page.header.y)
        painter.translate(0, -page.top)
        for box, colour in self._fills:
            top, bottom = max(box.top(), page.top), min(box.bottom(), page.bottom + 2)
            if bottom > top:
                painter.fillRect(QRectF(box.left(), top, box.width(), bottom - top), QColor(colour))
        for mark in page.marks:
            mark.draw(painter)
        painter.restore()


def _draw_line(layout: QTextLayout, number: int, colour: str, painter: QPainter) -> None:
    painter.setPen(QColor(colour))
    layout.lineAt(number).draw(painter, QPointF())


def _draw_picture(renderer: QSvgRenderer, box: QRectF, font: QFont, painter: QPainter) -> None:
    painter.setFont(font)
    renderer.render(painter, box)
