"""The version, and whose figures and software the app is made of."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from advisor import installation
from advisor.catalog.load import bundled_catalog
from advisor.catalog.records import Source
from advisor.components import Component, components
from advisor.files import data_folder
from advisor.gui.background import Background
from advisor.gui.controls import Button
from advisor.gui.table import Table, TextModel
from advisor.gui.widgets import STRETCH, Grow, column, label, row, tabbed, text_box
from advisor.present.documents.sources import credited, terms
from advisor.text import day_name, month_name

_MOST_LETTERS = 30_000  # are put in at once; a longer text follows in parts


class Credits(QWidget):
    """A table, and under it all that is known of the chosen row."""

    def __init__(self, name: str, lead: str, header: Sequence[str], whole: Callable[[Any], str]) -> None:
        super().__init__()
        self._whole, self._rest = whole, ""
        self.model = TextModel(header)
        self.view = Table(name, self.model, (0, 140, 240))
        self.text = text_box(f"{name}: the chosen one", read_only=True)
        self.setLayout(column(label(lead, "small"), Grow(self.view, 3), Grow(self.text, 2)))
        self.view.selectionModel().currentRowChanged.connect(self._show)
        self.text.verticalScrollBar().valueChanged.connect(self._show_more)

    def show_items(self, items: Sequence[Any], cells: Callable[[Any], Sequence[str]]) -> None:
        self.model.show_items(items, cells)
        self.view.selectRow(0)

    def _show(self, index: QModelIndex) -> None:
        whole, self._rest = self._whole(self.model.items[index.row()]) if index.isValid() else "", ""
        self.text.setPlainText(whole[:_MOST_LETTERS])
        self._rest = whole[_MOST_LETTERS:]

    def _show_more(self, position: int) -> None:
        if self._rest and position == self.text.verticalScrollBar().maximum():
            part, self._rest = self._rest[:_MOST_LETTERS], self._rest[_MOST_LETTERS:]
            cursor = self.text.textCursor()
            cursor.movePosition(cursor.MoveOperation.End)
            cursor.insertText(part)


def _of_source(source: Source) -> str:
    relayed = "Its figures were relayed by a third party." if source.relayed else ""
    return "\n".join(filter(None, (source.title, source.credit, source.url, relayed)))


def _of_component(component: Component) -> str:
    return "\n\n".join(filter(None, (component.url, component.text)))


class AboutDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("About GPU Advisor")
        catalog = bundled_catalog()
        sources = credited(catalog.sources.keys() - {"derived"}, catalog.sources)  # arithmetic has no author
        self.version = label(role="muted")
        self.figures = Credits("Sources", terms(sources), ("Source", "Date", "Licence"), _of_source)
        lead = "Each is its authors' work, under its own licence."
        self.software = Credits("Software", lead, ("Software", "Version", "Licence"), _of_component)
        self.figures.show_items(sources, lambda s: (s.credit or s.title, month_name(s.dated), s.licence))
        self.tabs, stack = tabbed({"Data credits": self.figures, "Software licences": self.software})
        logo, close = QLabel(), Button("Close")
        logo.setPixmap(parent.windowIcon().pixmap(56, 56))
        where = label(f"Your prices, self-tests and last answers are in {data_folder()}", "small")
        where.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        where.setMinimumWidth(1)
        top = row(logo, Grow(column(label("GPU Advisor", "title"), self.version, where, spacing=2)), spacing=14)
        self.setLayout(column(top, row(*self.tabs.values(), STRETCH), stack, row(STRETCH, close), margin=16))
        self.resize(parent.size().boundedTo(QSize(860, 680)))
        close.setDefault(True)
        close.setFocus()
        close.clicked.connect(self.accept)
        Background(self).run(lambda: (installation.version(), components()), self._show_installed)

    def _show_installed(self, found: tuple[str, list[Component]]) -> None:
        self.version.setText(f"Version {found[0]}, with the catalog of {day_name(bundled_catalog().prices_on)}")
        self.software.show_items(found[1], lambda component: component[:3])
