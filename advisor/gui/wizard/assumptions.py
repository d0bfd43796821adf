"""Every assumption, with its default and its reason."""

from collections.abc import Iterator, Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent

from advisor.api import Request
from advisor.catalog.load import Catalog
from advisor.gui.controls import Button
from advisor.gui.widgets import STRETCH, card, column, label, row
from advisor.gui.wizard.fields import AmountField, Field
from advisor.gui.wizard.page import Page, grid
from advisor.inputs.assumptions import usual_assumptions
from advisor.present.assumptions import EXPLANATIONS, GROUPS
from advisor.text import number


class AssumptionsPage(Page):
    step, group = "Assumptions", "assumptions"
    field_added = Signal(Field)

    def __init__(self, catalog: Catalog) -> None:
        super().__init__()
        self._defaults, self._cards = usual_assumptions(catalog)._asdict(), column(spacing=14)
        self.reset = Button("Reset all to the defaults", "link")
        self.reset.clicked.connect(self._reset)
        self.lay_out(
            "What is assumed?",
            "An empty box has the default that it shows. Amounts marked $ are in US dollars, and are converted.",
            row(self.reset, STRETCH),
            self._cards,
        )
        self._waiting: dict[str, Any] = {}  # remembered values whose fields are not made yet
        self.making = self._make_fields()

    def _make_fields(self) -> Iterator[None]:
        """They are half of the wizard's, so the first paint does not wait for them."""
        for title, names in GROUPS.items():
            made = [AmountField(name, EXPLANATIONS[name].label, hint=EXPLANATIONS[name].reason) for name in names]
            self._cards.addWidget(card(label(title, "heading"), grid(made, 3)))
            for field in made:
                field.set_value(self._waiting.pop(field.key, None))
                self.fields[field.key] = field
                self.field_added.emit(field)
            self._show_defaults()
            yield

    def showEvent(self, event: QShowEvent) -> None:
        list(self.making)
        super().showEvent(event)

    def state(self) -> dict[str, Any]:
        return dict.fromkeys(EXPLANATIONS) | self._waiting | super().state()

    def restore(self, state: Mapping[str, Any]) -> None:
        unmade = EXPLANATIONS.keys() - self.fields.keys()
        super().restore({key: value for key, value in state.items() if key not in unmade})
        self._waiting = {name: str(state[name]) for name in unmade if state.get(name) is not None}

    def _fill(self, values: Mapping[str, Any]) -> None:
        self._waiting = {}
        while any(values.get(name) is not None for name in EXPLANATIONS.keys() - self.fields.keys()):
            next(self.making)
        super()._fill(values)

    def answers(self) -> dict[str, Any]:
        while self._waiting:
            next(self.making)
        return {"assume": super().answers()}

    def set_answers(self, answers: Mapping[str, Any]) -> None:
        super().set_answers(answers.get("assume", {}))

    def preview(self, request: Request | None) -> None:
        if request:  # some defaults follow the site, or another assumption
            self._defaults = request.setting.assumptions._asdict()
            self._show_defaults()

    def _show_defaults(self) -> None:
        for name, field in self.fields.items():
            if field.value() is None:
                field.set_placeholder(number(self._defaults[name]))

    def _reset(self) -> None:
        self.set_answers({})
