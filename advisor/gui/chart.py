"""Draws a plot. pyqtgraph is slow to import, so this module is loaded after the first paint."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import Any, TypeVar

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QBrush
from PySide6.QtWidgets import QWidget

from advisor.gui.theme import LIGHT, Theme, scaled
from advisor.gui.tips import tooltip
from advisor.gui.widgets import Grow, RichLabel, column, label, show_text
from advisor.present.charts.plot import Axis, Bars, Marks, Note, Plot

Part = TypeVar("Part")
_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)
_DASH_KEYS = ("━━━", "╸╸╸", "┅┅┅", "━╺╺")
_SYMBOLS = {"●": "o", "○": "o", "■": "s", "◆": "d", "▲": "t1", "▼": "t", "★": "star", "✕": "x"}


class _Plot(pg.PlotWidget):  # type: ignore[misc]
    def wheelEvent(self, event: QEvent) -> None:
        event.ignore()  # the page scrolls


class Chart(QWidget):
    clicked = Signal(str)  # a mark's id

    def __init__(self, height_px: int = 250, left_px: int = 0) -> None:
        super().__init__()
        self._title, self.caption, self.legend = label(role="heading"), label(role="small"), RichLabel()
        self._theme = LIGHT
        self.shown: Plot | None = None
        # pyqtgraph's items are slow to make, so they are used again for the next plot.
        self.curves: list[pg.PlotCurveItem] = []
        self.marks: list[pg.ScatterPlotItem] = []
        self.bars: list[pg.BarGraphItem] = []
        self.notes: list[pg.TextItem] = []
        self.plot = _Plot(enableMenu=False)
        self.plot.setFixedHeight(scaled(height_px))
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # a table has the same figures, for the keyboard
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.disableAutoRange()
        self._left_px = left_px  # the least; charts above one another line up by it
        self.body = column(self._title, self.caption, self.plot, Grow(self.legend), spacing=4)
        self.setLayout(self.body)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.plot.setBackground(theme.surface)
        for side in ("left", "bottom"):
            self.plot.getAxis(side).setPen(theme.edge)
            self.plot.getAxis(side).setTextPen(theme.muted)
        if self.shown:
            self.draw(self.shown)

    def draw(self, plot: Plot) -> None:
        self.shown = plot
        self._title.setText(plot.title)
        self.plot.setAccessibleName(plot.title)
        self.caption.setText(plot.caption)
        self._draw_axis("bottom", plot.x)
        self._draw_axis("left", plot.y)
        self.plot.setRange(xRange=plot.x[:2], yRange=plot.y[:2], padding=0)
        self._draw_bars(plot.bars)
        for curve, line in self._paired(self.curves, plot.lines, 1, pg.PlotCurveItem):
            pen = self._pen(line.colour, line.width, line.dash)
            curve.setData([x for x, _ in line.points], [y for _, y in line.points], pen=pen, antialias=True)
        self._draw_marks(plot.marks)
        self._draw_notes(plot.notes)
        show_text(self.legend, _legend(plot))

    def _draw_axis(self, side: str, axis: Axis) -> None:
        item = self.plot.getAxis(side)
        if item.isVisible() != bool(axis.ticks):
            self.plot.showAxis(side, bool(axis.ticks))
        if item.labelText != axis.name:
            item.enableAutoSIPrefix(False)
            item.setLabel(axis.name)
        item.grid = 40 if axis.grid else False  # its opacity, of 255
        item.setTicks([axis.ticks])
        if side == "left":  # pyqtgraph would drop the labels that are too wide
            widths = (
                self.fontMetrics().horizontalAdvance(text) for at, text in axis.ticks if axis.low <= at <= axis.high
            )
            item.setWidth(max(max(widths, default=0) + scaled(34 if axis.name else 14), scaled(self._left_px)))

    def _draw_bars(self, every: Sequence[Bars]) -> None:
        for item, bars in self._paired(self.bars, every, 0, lambda: pg.BarGraphItem(x0=[], x1=[], y=[], height=1)):
            pen = self._pen("surface", 1) if bars.colour else self._pen("text", 2.5)
            x0, x1, y = map(list, zip(*bars.spans, strict=True))
            item.setOpts(x0=x0, x1=x1, y=y, height=bars.height, brush=bars.colour or QBrush(), pen=pen)

    def _draw_marks(self, every: Sequence[Marks]) -> None:
        for item, marks in self._paired(self.marks, every, 2, self._new_marks):
            is_ring, colour = marks.shape == "○", self._colour(marks.colour)
            look = {"pen": self._pen(colour, 1.5) if is_ring else None, "brush": None if is_ring else colour}
            item.opts["hoverable"] = marks.ids is not None
            item.setData(pos=[*marks.points], data=marks.ids, symbol=_SYMBOLS[marks.shape], size=marks.size, **look)

    def _draw_notes(self, notes: Sequence[Note]) -> None:
        for item, note in self._paired(self.notes, notes, 3, pg.TextItem):
            item.setText(
                self.fontMetrics().elidedText(note.text, Qt.TextElideMode.ElideRight, max(self.width(), 400) - 30)
            )
            item.textItem.document().setDocumentMargin(1 if note.backed else 4)
            item.setColor(self._theme.text)
            item.fill = pg.mkBrush(f"{self._theme.surface}d8" if note.backed else None)
            item.setAnchor(note.anchor)
            item.setPos(*note.at)

    def _paired(self, items: list[Any], parts: Sequence[Part], layer: int, make: Any) -> Iterator[tuple[Any, Part]]:
        """An item for each part. Those left over are hidden."""
        while len(items) < len(parts):
            items.append(make())
            items[-1].setZValue(layer)
            self.plot.addItem(items[-1])
        for index, item in enumerate(items):
            item.setVisible(index < len(parts))
        return zip(items, parts, strict=False)

    def _new_marks(self) -> pg.ScatterPlotItem:
        item = pg.ScatterPlotItem(tip=self._tip)
        item.sigClicked.connect(self._on_click)
        return item

    def _tip(self, data: str, **_place: float) -> str | None:
        return self.shown and tooltip(self.shown.tip(data))

    def _on_click(self, _item: object, points: Sequence[Any]) -> None:
        if chosen := points[0].data():
            self.clicked.emit(chosen)

    def _colour(self, colour: str) -> str:
        return getattr(self._theme, colour, colour)

    def _pen(self, colour: str, width: float, dash: int = 0) -> Any:
        """pyqtgraph counts widths in device pixels, which are too thin on a dense screen."""
        return pg.mkPen(self._colour(colour), width=width * self.devicePixelRatioF(), style=_DASHES[dash])


def _legend(plot: Plot) -> str:
    def key(colour: str, mark: str, name: str) -> str:
        return f'<span style="color:{colour}">{mark}</span>&nbsp;{escape(name)}'

    lines = "<br>".join(key(line.colour, _DASH_KEYS[line.dash], line.name) for line in plot.lines if line.name)
    return lines or " &nbsp; ".join(key(marks.colour, marks.shape, marks.name) for marks in plot.marks if marks.name)
