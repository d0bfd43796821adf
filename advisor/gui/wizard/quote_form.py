"""The form of one quote, to buy or to rent."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from advisor.gui.controls import Button, Panel
from advisor.gui.widgets import STRETCH, column, gpu_list, label, row
from advisor.gui.wizard.fields import AmountField, Field, ListField, TextField
from advisor.gui.wizard.page import grid
from advisor.text import localised

if TYPE_CHECKING:
    pass

_PERIODS = {"An hour": "per_hour", "A month": "per_month", "A year": "per_year"}
_SPEEDS = {
    "A factor on our estimate": "speed_factor",
    "As measured, a second": "speed",
    "Against quote 1": "relative_speed",
}
# A box whose key is chosen in the list beside it.
_CHOSEN = {"rate": ("period", _PERIODS), "pace": ("pace_kind", _SPEEDS)}


class QuoteForm(Panel):
    def __init__(self, gpu_names: Sequence[str], *, buys: bool) -> None:
        super().__init__()
        self._heading = "Listing {}" if buys else "Quote {}, to rent"
        self._title, self.error = label(role="heading", wrap=False), label(role="error")
        self.remove, self.done = Button("Remove", "link"), Button("Done")
        inputs: list[Field] = [
            TextField("name", "Title or name", "The listing's, or the seller's"),
            ListField("gpu", "GPU", gpu_list(gpu_names, "Type part of its name")),
        ]
        count = AmountField("count", "Number of GPUs", "1")
        if buys:
            inputs += [
                AmountField("price", "Price, with tax and shipping", "For all the GPUs"),
                ListField.of("condition", "Condition", {"New": None, "Second-hand": "used"}),
                count,
                ListField.of("complete", "It is for", {"The GPUs alone": None, "A complete computer": True}),
                ListField.of("checked", "Seen working", {"No need": None, "Not yet": False, "Yes": True}),
                AmountField("watts", "Power in use, W", "Estimated"),
            ]
        else:
            inputs += [
                AmountField("rate", "Price, with tax", localised("Such as 2.30")),
                ListField.of("period", "For", _PERIODS),
                count,
                AmountField("term_months", "Committed for, months", "No longer than that"),
                ListField.of("spot", "Interruptions", {"None": None, "Spot": True}),
            ]
        inputs += [
            TextField("group", "Group", "Any name, to pair quotes"),
            AmountField("pace", "Speed", "Our estimate"),
            ListField.of("pace_kind", "That is", _SPEEDS),
        ]
        self.inputs = {field.key: field for field in inputs}
        top = row(self._title, STRETCH, self.remove, self.done, spacing=14)
        self.setLayout(column(top, grid(inputs, 4, spacing=10), self.error, margin=16))
        self.error.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.done.click()
        else:
            super().keyPressEvent(event)

    def number(self, number: int) -> None:
        self._title.setText(self._heading.format(number))

    def state(self) -> dict[str, object]:
        """With its empty boxes, whose keys say what kind of quote it is."""
        values = {key: field.stored() for key, field in self.inputs.items()}
        for box, (chooser, _) in _CHOSEN.items():
            if box in values:
                values[str(values.pop(chooser))] = values.pop(box)
        return values

    def set_value(self, quote: Mapping[str, Any]) -> None:
        values = dict(quote)
        for box, (chooser, choices) in _CHOSEN.items():
            key = next((key for key in choices.values() if key in quote), None)
            values |= {chooser: key, box: quote.get(key or "")}
        for key, field in self.inputs.items():
            field.set_value(values.get(key))
