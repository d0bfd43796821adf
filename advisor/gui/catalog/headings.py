"""A table whose headings wrap onto a second line, so that full labels fit over narrow figures."""

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView

from advisor.gui.controls import paint_chevron
from advisor.gui.table import Role, Table
from advisor.gui.theme import colour, scaled

_HEIGHT_PX, _PADDING_PX = 46, 7


class _WrappedHeadings(QHeaderView):
    def paintSection(self, painter: QPainter, box: QRect, section: int) -> None:
        title, side = (
            self.model().headerData(section, self.orientation(), role)
            for role in (Role.DisplayRole, Role.TextAlignmentRole)
        )
        sorts = self.isSortIndicatorShown() and self.sortIndicatorSection() == section
        painter.fillRect(box, colour("surface"))
        painter.fillRect(box.left(), box.bottom(), box.width(), 1, colour("edge"))
        painter.setPen(colour("text" if sorts else "muted"))
        if title:
            title = title.replace(" per ", " per\N{NO-BREAK SPACE}")
            flags = side & Qt.AlignmentFlag.AlignHorizontal_Mask | Qt.AlignmentFlag.AlignBottom
            painter.drawText(box.adjusted(_PADDING_PX, 0, -_PADDING_PX, -4), flags | Qt.TextFlag.TextWordWrap, title)
        if sorts:
            rising = self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
            paint_chevron(painter, QPointF(box.center().x(), box.top() + 4), up=rising)


def wrap_headings(table: Table) -> None:
    old, header = table.horizontalHeader(), _WrappedHeadings(Qt.Orientation.Horizontal)
    sections = [(old.sectionSize(at), old.sectionResizeMode(at)) for at in range(old.count())]
    table.setHorizontalHeader(header)
    header.setSectionsClickable(True)
    header.setFixedHeight(scaled(_HEIGHT_PX))
    for at, (width_px, mode) in enumerate(sections):
        header.resizeSection(at, width_px)
        header.setSectionResizeMode(at, mode)
