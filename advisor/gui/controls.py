"""Buttons, boxes and panels that paint themselves in the theme's colours."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPalette, QPen, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QLineEdit, QPushButton, QSizePolicy, QWidget

from advisor.gui.theme import colour, font, scaled

_BOX_PX = 32
_WHITE = QColor("white")
_ARROWS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}
_STATUS_COLOURS = {"pass": "good", "warn": "warning", "fail": "error"}


def _shape(painter: QPainter, box: QRectF, fill: str | None, line: str | None, radius: float, width: float = 1) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colour(line), width) if line else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(colour(fill) if fill else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box.adjusted(width / 2, width / 2, -width / 2, -width / 2), radius, radius)


def paint_rounded(painter: QPainter, box: QRectF, fill: QColor, radius: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(box, radius, radius)


def _stroke(painter: QPainter, ink: QColor, centre: QPointF, *points: tuple[float, float]) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(ink, 1.8, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin))
    painter.drawPolyline([centre + QPointF(*point) for point in points])


def paint_chevron(painter: QPainter, centre: QPointF, *, up: bool = False) -> None:
    rise = -2 if up else 2
    _stroke(painter, colour("muted"), centre, (-4, -rise), (0, rise), (4, -rise))


def paint_tick_box(painter: QPainter, box: QRectF, *, on: bool, focused: bool = False) -> None:
    line = "text" if focused else "accent" if on else "muted"
    _shape(painter, box, "accent" if on else "surface", line, 4, 2 if focused else 1)
    if on:
        _stroke(painter, _WHITE, box.center(), (-4, 0.5), (-1, 3.5), (4, -3))


def mark(widget: QWidget, name: str, value: bool | str) -> None:
    """Sets what its painting looks at: "invalid" on a box, "recommended" or "status" on a panel."""
    if (widget.property(name) or False) != value:
        widget.setProperty(name, value)
        widget.update()


class Panel(QFrame):
    """A "card", a "verdict", the "sidebar" or a "footer"."""

    def __init__(self, role: str = "card") -> None:
        super().__init__()
        self._role = role

    def paintEvent(self, _event: QPaintEvent) -> None:
        box = QRectF(self.rect())
        with QPainter(self) as painter:
            if self._role == "sidebar":
                painter.fillRect(box, colour("surface"))
                painter.fillRect(self.width() - 1, 0, 1, self.height(), colour("border"))
            elif self._role == "footer":
                painter.fillRect(0, 0, self.width(), 1, colour("border"))
            elif line := "accent" if self.property("recommended") else _STATUS_COLOURS.get(self.property("status")):
                _shape(painter, box, "surface", line, 10, 2)
            elif self._role == "verdict":
                _shape(painter, box, "tint", None, 10)
            else:
                _shape(painter, box, "surface", "border", 10)


class _Kind(NamedTuple):
    across_px: int  # on each side of the text
    down_px: int
    font_px: int = 13
    is_text: bool = False  # it has no box, and starts at the left


_BUTTONS = {
    "": _Kind(17, 8),
    "primary": _Kind(28, 8),
    "choice": _Kind(11, 4, 12),
    "offer": _Kind(12, 5),
    "tab": _Kind(12, 9),
    "tile": _Kind(0, 0),
    "step": _Kind(11, 7, is_text=True),
    "link": _Kind(0, 4, is_text=True),
    "fact": _Kind(0, 0, is_text=True),
}


class Button(QPushButton):
    def __init__(self, text: str = "", role: str = "", *, checkable: bool = False) -> None:
        super().__init__(text)
        self._role, self._kind = role, _BUTTONS[role]
        self.setFont(font(self._kind.font_px, bold=role == "primary"))
        self.setCheckable(checkable)
        if role == "step":  # the sidebar must fit a small screen
            self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a focus ring only for those who use the keyboard
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setAttribute(Qt.WidgetAttribute.WA_LayoutUsesWidgetRect)

    def sizeHint(self) -> QSize:
        metrics, kind = self.fontMetrics(), self._kind
        size = QSize(metrics.horizontalAdvance(self.text()) + 2, metrics.height())
        return size + QSize(2 * scaled(kind.across_px), 2 * scaled(kind.down_px))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint() - QSize(0, 2 * self._kind.down_px - 2 if self._role == "step" else 0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter presses it, but on a choice that is already made Enter is for the page."""
        group, step = self.group(), _ARROWS.get(event.key())
        if group and step:  # Qt would make the next choice, and not say that it was clicked
            choices = [choice for choice in group.buttons() if choice.isVisible()]
            choices[(choices.index(self) + step) % len(choices)].setFocus(Qt.FocusReason.TabFocusReason)
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif group and self.isChecked():
            event.ignore()
        else:
            self.click()

    def _colours(self) -> tuple[str | None, str | None, QColor]:
        """Its fill, its outline and its text."""
        on, chosen, pointed_at = self.isEnabled(), self.isChecked() or self.isDown(), self.underMouse()
        if self._role == "step":
            return "tint" if chosen else "window" if pointed_at else None, None, colour("link" if chosen else "text")
        if self._role == "tab":
            return None, None, colour("link" if chosen else "text" if pointed_at else "muted")
        if self._kind.is_text:
            return "tint" if self.hasFocus() else None, None, colour("link" if on else "muted")
        if not on:
            return "window", "border", colour("muted")
        if self._role == "primary":
            return "accent", "link" if pointed_at else "accent", _WHITE
        ink = colour("link" if self._role == "offer" else "text")
        return "tint" if chosen else "surface", "accent" if chosen else "link" if pointed_at else "edge", ink

    def paintEvent(self, _event: QPaintEvent) -> None:
        (fill, line, ink), box, kind = self._colours(), QRectF(self.rect()), self._kind
        is_link, width = kind.is_text and self._role != "step", 2 if self.isChecked() else 1
        if self.hasFocus():
            line, width = ("link", 1) if is_link else ("text", 2)
        underlined = is_link and self.isEnabled() and (self._role == "fact" or self.underMouse())
        bold = self._role == "primary" or (self._role == "step" and self.isChecked())
        with QPainter(self) as painter:
            _shape(painter, box, fill, line, 2 if is_link else 10 if self._role == "tile" else 7, width)
            if self._role == "tab" and self.isChecked():
                paint_rounded(painter, box.adjusted(6, box.height() - 3, -6, 0), colour("link"), 1.5)
            painter.setPen(ink)
            painter.setFont(font(kind.font_px, bold=bold, underlined=underlined))
            side = Qt.AlignmentFlag.AlignLeft if kind.is_text else Qt.AlignmentFlag.AlignHCenter
            inner = box.adjusted(scaled(kind.across_px) * kind.is_text, 0, 0, 0)
            painter.drawText(inner, side | Qt.AlignmentFlag.AlignVCenter, self.text())


def _paint_box(painter: QPainter, box: QWidget) -> None:
    line = "error" if box.property("invalid") else "link" if box.hasFocus() else "edge"
    fill, line = ("surface", line) if box.isEnabled() else ("window", "border")
    _shape(painter, QRectF(box.rect()), fill, line, 7, 2 if box.hasFocus() else 1)


def _bare(line: QLineEdit) -> None:
    palette = QPalette()
    palette.setColor(QPalette.ColorRole.Base, Qt.GlobalColor.transparent)
    line.setPalette(palette)
    line.setFrame(False)


class LineEdit(QLineEdit):
    def __init__(self, text: str = "", placeholder: str = "") -> None:
        super().__init__(text)
        _bare(self)
        self.setPlaceholderText(placeholder)
        self.setTextMargins(8, 0, 8, 0)
        self.setFixedHeight(scaled(_BOX_PX))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint_box(painter, self)
        super().paintEvent(event)


class ComboBox(QComboBox):
    def __init__(self, *, editable: bool = False) -> None:
        super().__init__()
        self.setFixedHeight(scaled(_BOX_PX))
        if editable:
            line = QLineEdit()
            self.setLineEdit(line)
            _bare(line)
            line.setTextMargins(6, 0, 0, 0)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # last, as setLineEdit changes it

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(16, 0)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(scaled(110), self.height()))  # its text can be cut short

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the page past it must not change an answer

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint_box(painter, self)
            paint_chevron(painter, QPointF(self.width() - 14, self.height() / 2))
            if not self.isEditable():
                inner, text = self.rect().adjusted(10, 0, -24, 0), self.currentText() or self.placeholderText()
                painter.setPen(colour("text" if self.isEnabled() and self.currentText() else "muted"))
                shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, inner.width())
                painter.drawText(inner, Qt.AlignmentFlag.AlignVCenter, shown)


class CheckBox(QCheckBox):
    _SIDE_PX, _TEXT_AT_PX = 18, 26

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(self._TEXT_AT_PX + metrics.horizontalAdvance(self.text()) + 4, max(metrics.height(), 20))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def hitButton(self, place: QPoint) -> bool:
        return place.x() < self.sizeHint().width()

    def paintEvent(self, _event: QPaintEvent) -> None:
        box = QRectF(0, (self.height() - self._SIDE_PX) // 2, self._SIDE_PX, self._SIDE_PX)
        with QPainter(self) as painter:
            paint_tick_box(painter, box, on=self.isChecked(), focused=self.hasFocus())
            painter.setPen(colour("text" if self.isEnabled() else "muted"))
            inner = self.rect().adjusted(self._TEXT_AT_PX, 0, 0, 0)
            painter.drawText(inner, Qt.AlignmentFlag.AlignVCenter, self.text())
