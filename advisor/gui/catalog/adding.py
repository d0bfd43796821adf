"""The forms for a price, a card, a machine and a cloud offer of the user's own."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from advisor.api.prices import entering, stored
from advisor.catalog.load import Catalog
from advisor.catalog.own import Entry
from advisor.errors import InputError
from advisor.gui.background import Background
from advisor.gui.controls import Button, CheckBox
from advisor.gui.failures import in_words
from advisor.gui.tips import Tips
from advisor.gui.widgets import STRETCH, column, label, row, searchable, show_text
from advisor.gui.wizard.fields import ButtonsField, Field, ListField, TextField
from advisor.gui.wizard.page import grid
from advisor.inputs.fields import REGIONS
from advisor.present.catalog.own import entry_warnings

_TAXED = "Enter what you would pay, including any tax."


class Form(NamedTuple):
    lead: str
    keep: Callable[..., Entry]
    fields: Callable[[Catalog, str], list[Field]]  # is given the currency


def _gpu(catalog: Catalog, key: str = "gpu", title: str = "GPU", hint: str = "") -> Field:
    return ListField(key, title, searchable(catalog.short_names, "Such as RTX 3090"), hint)


def _terms(currency: str) -> list[Field]:
    condition = ButtonsField("condition", "Condition", {"Second-hand": "used", "New": "new"})
    return [TextField("price", f"Price, in {currency}", hint=_TAXED), condition, _date()]


def _date() -> Field:
    return TextField("date", "Date seen", "Today")


def _price_fields(catalog: Catalog, currency: str) -> list[Field]:
    return [_gpu(catalog), *_terms(currency), TextField("note", "Note", "Such as the shop")]


def _card_fields(catalog: Catalog, _currency: str) -> list[Field]:
    specs = {
        "memory": "Memory (GB)",
        "bandwidth": "Memory bandwidth (GB/s)",
        "tflops": "FP32 TFLOPS",
        "watts": "Rated power (watts)",
    }
    vendors = {"Same as that card": None} | {name: name for name in entering.VENDORS}
    return [
        TextField("name", "Name", "Such as RTX 4090 48GB"),
        _gpu(catalog, "like", "Based on", "If you choose a card here, enter only what differs from it."),
        *(TextField(key, title) for key, title in specs.items()),
        ListField.of("vendor", "Vendor", vendors),
    ]


def _machine_fields(catalog: Catalog, currency: str) -> list[Field]:
    gpu = _gpu(catalog, hint='For shared memory, add the size, as in "M4 Max 64GB".')
    return [TextField("name", "Name"), gpu, TextField("count", "Number of GPUs", "1"), *_terms(currency)]


def _offer_fields(catalog: Catalog, currency: str) -> list[Field]:
    regions = {"Not specified": None} | {name.capitalize(): name for name in REGIONS}
    return [
        ListField("provider", "Provider", searchable(sorted(p.name for p in catalog.providers.values()), "Any name")),
        _gpu(catalog),
        TextField("count", "Number of GPUs", "1"),
        TextField("price", f"Instance price per hour, in {currency}", hint=_TAXED),
        ListField.of("pricing", "Pricing", {name.replace("-", " ").capitalize(): name for name in entering.PRICINGS}),
        ListField.of("region", "Region", regions),
        _date(),
    ]


FORMS = {
    "A card's price": Form("Your price replaces the catalog's.", entering.set_price, _price_fields),
    "A card": Form("Add a card that the catalog lacks, and then give it a price.", entering.add_card, _card_fields),
    "A computer": Form("Add a whole computer that you could buy.", entering.add_machine, _machine_fields),
    "A cloud offer": Form("Add an instance that you could rent.", entering.add_offer, _offer_fields),
}


class AddDialog(QDialog):
    kept = Signal(str)  # what to tell the user

    def __init__(self, parent: QWidget, name: str, catalog: Catalog, currency: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("GPU Advisor")
        self._form, self._currency = FORMS[name], currency
        self.fields = {field.key: field for field in self._form.fields(catalog, currency)}
        self.error, self.add, cancel = label(role="error"), Button("Add", "primary"), Button("Cancel")
        self.is_right = CheckBox("That price is right")
        for hidden in (self.error, self.is_right):
            hidden.hide()
        for field in self.fields.values():
            field.changed.connect(self._forget_doubt)
        heading = column(label(f"Add {name.lower()}", "heading"), label(self._form.lead, "muted"), spacing=2)
        buttons = row(self.is_right, STRETCH, cancel, self.add)
        self.setLayout(column(heading, grid(list(self.fields.values()), 2), self.error, buttons, spacing=14, margin=18))
        self.setMinimumWidth(620)
        for choice in self.findChildren(type(cancel)):
            choice.setAutoDefault(False)
        self.add.setDefault(True)
        Tips(self)
        self._background = Background(self)
        self._background.failed.connect(self._refuse)
        cancel.clicked.connect(self.reject)
        self.add.clicked.connect(self._keep)

    def reject(self) -> None:
        if self.add.isEnabled():  # or it is being kept all the same
            super().reject()

    def _forget_doubt(self) -> None:
        self.is_right.setChecked(False)
        self.is_right.hide()

    def _keep(self) -> None:
        values: dict[str, Any] = {key: field.value() or "" for key, field in self.fields.items()}
        if "price" in values:
            values["price"] = entering.Money(values["price"], usual=self._currency, confirmed=self.is_right.isChecked())
        self.add.setEnabled(False)

        def keep() -> list[str]:
            entry = self._form.keep(**values)
            return entry_warnings(stored(), entry)

        self._background.run(keep, self._finish)

    def _finish(self, warnings: list[str]) -> None:
        self.kept.emit(" ".join(["Your entry is saved.", *warnings]))
        self.accept()

    def _refuse(self, error: Exception) -> None:
        named = error.field if isinstance(error, InputError) else ""
        at_fault = "price" if named in ("currency", "confirm") else named
        if named == "confirm":
            self.is_right.show()
        for key, field in self.fields.items():
            field.show_error(str(error) if key == at_fault else "")
        show_text(self.error, "" if at_fault in self.fields else in_words(error))
        self.add.setEnabled(True)
