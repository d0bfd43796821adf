"""Keeps the wizard's answers: aside while others are open, and from one start to the next."""

from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject

from advisor.errors import CannotStore
from advisor.gui.widgets import button
from advisor.gui.wizard.wizard import Origin, Wizard
from advisor.store import remembered


class Drafts(QObject):
    def __init__(self, wizard: Wizard) -> None:
        super().__init__(wizard)
        self._wizard, self._usual = wizard, wizard.state()
        self._aside: list[tuple[dict[str, Any], Origin | None]] = []
        self.back = button("Back to my earlier answers", "link")
        self.afresh = button("Clear my last answers", "link")
        for link in (self.back, self.afresh):
            wizard.links.addWidget(link)
            link.hide()
        self.back.clicked.connect(self._go_back)
        self.afresh.clicked.connect(self.start_afresh)
        with suppress(CannotStore):  # the Saved page tells of it
            self._recall(remembered.last_answers())
        self._kept = wizard.state()

    def _recall(self, state: dict[str, Any]) -> None:
        if state:
            try:
                self._wizard.restore(state)
                self.afresh.show()
            except Exception:  # edited by hand, into anything at all: the window must still open
                self._wizard.restore(self._usual)

    @property
    def _shows_example(self) -> bool:
        origin = self._wizard.origin
        return bool(origin and not origin.plan and self._wizard.as_opened and origin.words == self._wizard.words)

    def set_aside(self) -> None:
        draft = self._wizard.state(), self._wizard.origin
        if not self._shows_example and draft not in self._aside[-1:]:
            self._aside.append(draft)
        self.afresh.hide()
        self.back.show()

    def start_afresh(self) -> None:
        self.set_aside()
        self._wizard.restore(self._usual)

    def remember(self) -> None:
        """Answers that have not changed are not written, as another window's may be newer."""
        state = self._aside[-1][0] if self._shows_example else self._wizard.state()
        if state != self._kept:
            with suppress(CannotStore):
                remembered.keep_answers({} if state == self._usual else state)
                self._kept = state

    def _go_back(self) -> None:
        self._wizard.restore(*self._aside.pop())
        self.back.setVisible(bool(self._aside))
