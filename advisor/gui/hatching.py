"""Hatching, so that the parts of a bar are never told apart by colour alone."""

from collections.abc import Sequence
from functools import cache
from html import escape

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter

_Style = Qt.BrushStyle
_PATTERNS = (
    _Style.NoBrush,
    _Style.BDiagPattern,
    _Style.HorPattern,
    _Style.Dense6Pattern,
    _Style.FDiagPattern,
    _Style.VerPattern,
    _Style.DiagCrossPattern,
    _Style.CrossPattern,
    _Style.Dense4Pattern,
)
_INK = QColor(0, 0, 0, 150)
_SWATCH_PX = 22, 13


def hatch(index: int) -> QBrush:
    """To be painted over a colour."""
    return QBrush(_INK, _PATTERNS[index % len(_PATTERNS)])


def paint_part(painter: QPainter, box: QRectF, colour: str, index: int) -> None:
    painter.fillRect(box, QColor(colour))
    painter.fillRect(box, hatch(index))


def legend(keys: Sequence[tuple[str, int, str]], across: int) -> str:
    """Rich text for each colour, hatching and name. In a line, Qt would break between a swatch and its name."""
    cells = [
        f'<td valign="middle"><img src="{_swatch(colour, index)}"></td><td>{escape(name)}&nbsp;&nbsp;</td>'
        for colour, index, name in keys
    ]
    rows = ("".join(cells[start : start + across]) for start in range(0, len(cells), across))
    return f'<table cellspacing="3"><tr>{"</tr><tr>".join(rows)}</tr></table>'


@cache
def _swatch(colour: str, index: int) -> str:
    image, png = QImage(*_SWATCH_PX, QImage.Format.Format_RGB32), QBuffer()
    with QPainter(image) as painter:
        paint_part(painter, QRectF(image.rect()), colour, index)
    image.save(png, "PNG")  # type: ignore[call-overload]
    return f"data:image/png;base64,{bytes(png.data().toBase64().data()).decode()}"
