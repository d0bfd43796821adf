"""Suggestions, as buttons that apply their change."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPushButton

from advisor.gui.controls import Button
from advisor.gui.widgets import Rows
from advisor.present.offers import Offer


class _OfferButton(Button):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()  # by the second click it may be another offer


class Offers(Rows):
    taken = Signal(str, object)  # its action, and its change

    def __init__(self) -> None:
        super().__init__()
        self._grid.setVerticalSpacing(6)
        self.offers: Sequence[Offer] = ()
        self.buttons: list[QPushButton] = []

    def show_offers(self, offers: Sequence[Offer]) -> None:
        self.offers = offers
        self.set_rows([(offer.action, offer.outcome) for offer in offers])
        for (button, outcome), offer in zip(self._labels, offers, strict=False):
            button.setAccessibleDescription(offer.outcome)
            outcome.setAlignment(Qt.AlignmentFlag.AlignVCenter)

    def _add_name(self, row: int) -> QPushButton:
        self.buttons.append(_OfferButton("", "offer"))
        self.buttons[-1].clicked.connect(partial(self._take, row))
        self._grid.addWidget(self.buttons[-1], row, 0)
        return self.buttons[-1]

    def _take(self, row: int) -> None:
        self.taken.emit(self.offers[row].action, self.offers[row].change)
