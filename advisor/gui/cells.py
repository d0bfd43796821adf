"""How a table's cells and headings are painted."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from advisor.gui.controls import paint_chevron, paint_tick_box
from advisor.gui.theme import colour

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_PADDING_PX, _TICK_PX = 7, 16


def _write(painter: QPainter, box: QRect, side: Qt.AlignmentFlag, text: str | None) -> None:
    inner = box.adjusted(_PADDING_PX, 0, -_PADDING_PX, 0)
    fitted = painter.fontMetrics().elidedText(text or "", Qt.TextElideMode.ElideRight, inner.width() + _PADDING_PX - 1)
    painter.drawText(inner, side | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine, fitted)


class Cells(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        box, state, model = QRect(option.rect), option.state, index.model()
        painter.save()
        painter.fillRect(box, colour("tint" if state & QStyle.StateFlag.State_Selected else "surface"))
        painter.fillRect(box.left(), box.bottom(), box.width(), 1, colour("border"))
        if state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(colour("link"))
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        if (ticked := model.data(index, Role.CheckStateRole)) is not None:
            place = QRectF(box.left() + 3, box.center().y() - _TICK_PX // 2 + 1, _TICK_PX, _TICK_PX)
            paint_tick_box(painter, place, on=ticked == Qt.CheckState.Checked)
            box.setLeft(box.left() + _TICK_PX + 4)
        painter.setPen(model.data(index, Role.ForegroundRole) or colour("text"))
        _write(painter, box, model.data(index, Role.TextAlignmentRole), model.data(index, Role.DisplayRole))
        painter.restore()


class Headings(QHeaderView):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)

    def paintSection(self, painter: QPainter, box: QRect, section: int) -> None:
        side, title = (
            self.model().headerData(section, self.orientation(), role)
            for role in (Role.TextAlignmentRole, Role.DisplayRole)
        )
        sorts = self.isSortIndicatorShown() and self.sortIndicatorSection() == section
        painter.fillRect(box, colour("surface"))
        painter.fillRect(box.left(), box.bottom(), box.width(), 1, colour("edge"))
        painter.setPen(colour("text" if sorts else "muted"))
        _write(painter, box.adjusted(0, 4, 0, 0), side or Qt.AlignmentFlag.AlignLeft, title)
        if sorts:
            rising = self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
            paint_chevron(painter, QPointF(box.center().x(), box.top() + 4), up=rising)
