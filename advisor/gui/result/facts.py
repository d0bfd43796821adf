"""An option's figures, where the name of each estimate opens what stands behind it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton

from advisor.api import Costed, Decision
from advisor.gui.controls import Button
from advisor.gui.tips import explained
from advisor.gui.widgets import Rows
from advisor.present import wording

_OPENS = "<p>Show the inputs and measurements behind it.</p>"


class Facts(Rows):
    opened = Signal(Costed, str)

    def __init__(self) -> None:
        super().__init__()
        self._option: Costed | None = None
        self.links: list[QPushButton] = []

    def show_option(self, advice: Decision, option: Costed) -> None:
        self._option = option
        self.set_rows(wording.facts(advice, option))
        for link in self.links:
            opens = link.text() in wording.ESTIMATES
            link.setEnabled(opens)
            link.setToolTip((_OPENS if opens else "") + explained(link.text()))

    def _add_name(self, row: int) -> QPushButton:
        link = Button("", "fact")
        link.clicked.connect(self._open)
        self.links.append(link)
        self._grid.addWidget(link, row, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        return link

    def _open(self) -> None:
        link = self.sender()
        assert isinstance(link, QPushButton)
        self.opened.emit(self._option, link.text())
