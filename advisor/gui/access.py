"""For those who use the keyboard or a screen reader."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget


def announce(widget: QWidget, text: str) -> None:
    """Has a screen reader say what has appeared away from the focus."""
    if text and QAccessible.isActive():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))


def order_tabs(root: QWidget) -> None:
    """Qt's order is that in which the widgets were added, which puts a new row after the page's last button."""
    for first, second in pairwise(tab_stops(root)):
        QWidget.setTabOrder(first, second)


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """In the order of the layouts, which is that of reading."""
    if widget.isHidden():
        return
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield widget
    if isinstance(widget, QScrollArea) and (content := widget.widget()):
        yield from tab_stops(content)
    elif layout := widget.layout():
        places = {child: _place(layout, child) for child in widget.children() if isinstance(child, QWidget)}
        for child in sorted((child for child in places if places[child]), key=places.__getitem__):
            yield from tab_stops(child)


def _place(layout: QLayout, widget: QWidget) -> list[int]:
    """Its index in each layout on the way to it. PySide's `itemAt` would leave wrappers of items that Qt deletes."""
    if (index := layout.indexOf(widget)) >= 0:
        return [index]
    inner = (child for child in layout.children() if isinstance(child, QLayout))
    return next(([layout.indexOf(child), *place] for child in inner if (place := _place(child, widget))), [])
