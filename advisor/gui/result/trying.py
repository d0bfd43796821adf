"""Applies a suggestion's change to the answers, and takes it back."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from advisor import api
from advisor.api import Decision
from advisor.gui.asking import Asking
from advisor.gui.background import Newest
from advisor.gui.dialogs import tell_of
from advisor.gui.wizard.wizard import Wizard
from advisor.inputs.needs import Needs
from advisor.present import plans


class _Before(NamedTuple):
    action: str
    state: dict[str, Any]  # the wizard's
    advice: Decision


class Trying(QObject):
    undoable = Signal(str)  # the change that Undo would take back, if any

    def __init__(self, wizard: Wizard, asking: Asking) -> None:
        super().__init__(wizard)
        self._wizard, self._asking, self._work = wizard, asking, Newest(self)
        self._advice: Decision | None = None
        self._made: list[_Before] = []
        self._answers: dict[str, Any] = {}  # as the changes and the sliders have left them
        self._work.failed.connect(lambda error: tell_of(wizard.window(), error))
        wizard.page_shown.connect(self._work.forget)
        asking.answered.connect(self._follow_question)
        asking.reranked.connect(self._follow)

    def apply(self, action: str, change: Mapping[str, Any]) -> None:
        self._asking.then(partial(self._try, action, change))

    def undo(self) -> None:
        if self._made:
            self._work.forget()
            before = self._made.pop()
            self._wizard.restore(before.state | {"words": self._wizard.words}, self._wizard.origin)
            self._adopt(before.advice)

    def _try(self, action: str, change: Mapping[str, Any]) -> None:
        before = self._advice
        assert before

        def take(found: tuple[Decision, dict[str, Any]]) -> None:
            if self._advice is before and not self._asking.busy:  # or the user has moved on
                self._made.append(_Before(action, self._wizard.state(), before))
                self._wizard.amend(found[1])
                self._adopt(found[0])

        self._work.run(partial(_advise, before.request.needs.changed(change)), take)

    def _adopt(self, advice: Decision) -> None:
        self._answers = self._wizard.answers()
        self._asking.adopt(advice)

    def _follow_question(self, advice: Decision) -> None:
        if self._asking.answers != self._answers:  # Undo would throw away what the user has typed since
            self._made.clear()
        self._follow(advice)
        self.undoable.emit(self._made[-1].action if self._made else "")

    def _follow(self, advice: Decision) -> None:
        self._advice, self._answers = advice, self._asking.answers


def _advise(needs: Needs) -> tuple[Decision, dict[str, Any]]:
    advice = api.decide(needs)
    return advice, plans.typed_answers(advice)
