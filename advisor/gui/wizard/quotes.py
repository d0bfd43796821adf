"""The shortlist: pasted listings and other quotes, which are one list."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from advisor.api import current_catalog
from advisor.gui.access import announce
from advisor.gui.background import Slices
from advisor.gui.controls import Button
from advisor.gui.shortlist import Columns
from advisor.gui.widgets import STRETCH, column, frame, row, show_text
from advisor.gui.wizard.fields import Field
from advisor.gui.wizard.quote_form import QuoteForm
from advisor.inputs.amounts import for_editing
from advisor.inputs.quotes import PRICE_KEYS

if TYPE_CHECKING:
    from advisor.present.shortlist import Comparison

_WORDS = ("name", "gpu", "group")  # the keys whose text is no amount


class _Entry:
    def __init__(self, quote: Mapping[str, Any]) -> None:
        self.stored = dict(quote)  # in plain numerals, and valid or not
        self.form: QuoteForm | None = None  # while it is being edited

    @property
    def is_whole(self) -> bool:
        return bool(self.stored.get("gpu")) and any(map(self.stored.get, PRICE_KEYS))

    def typed(self) -> dict[str, object]:
        """As its form would hold it."""
        given = {key: value for key, value in self.stored.items() if value is not None}
        return given | {
            key: for_editing(text) for key, text in given.items() if key not in _WORDS and isinstance(text, str)
        }


class QuotesField(Field):
    """The one store of quotes. Only those that are being edited have a form."""

    opened = Signal(QWidget)

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._forms, self.table = column(spacing=14), Columns()
        self.add_purchase = Button("Add a quote for a computer or cards", "link")
        self.add_rental = Button("Add a quote to rent", "link")
        buttons = row(self.add_purchase, self.add_rental, STRETCH, spacing=20)
        super().__init__("quotes", "", frame(column(self._forms, self.table, buttons, spacing=12)))
        self._slices = Slices(self)
        self.add_purchase.clicked.connect(lambda: self._add_empty("price"))
        self.add_rental.clicked.connect(lambda: self._add_empty("per_hour"))
        self.table.edit_wanted.connect(lambda index: self._edit(self._entries[index]))
        self.table.removal_wanted.connect(lambda index: self._remove(self._entries[index]))
        self.table.trusted.connect(self._trust)

    @property
    def forms(self) -> list[QuoteForm]:
        return [entry.form for entry in self._entries if entry.form]

    @property
    def busy(self) -> bool:
        return self._slices.busy

    def value(self) -> list[dict[str, object]] | None:
        return [entry.typed() for entry in self._entries] or None

    def stored(self) -> list[dict[str, object]]:
        return [dict(entry.stored) for entry in self._entries]

    def prepare(self, quotes: Sequence[Mapping[str, Any]]) -> Iterator[None]:
        """Makes their columns one at a time, ahead of `set_value`."""
        self._suspend()
        return self.table.making(len(quotes))

    def set_value(self, value: Any) -> None:
        for entry in self._entries:
            self._close(entry)
        self._entries = [_Entry(quote) for quote in value or ()]
        for entry in self._entries:
            if not entry.is_whole:
                self._open(entry)
        self._renumber()

    def add(self, quotes: Sequence[Mapping[str, Any]]) -> None:
        self._entries += map(_Entry, quotes)
        self._renumber()

    def show_compared(self, compared: "Comparison | None") -> None:
        names = [str(entry.stored.get("name") or entry.stored.get("gpu") or "") for entry in self._entries]

        def showing() -> Iterator[None]:
            yield from self.table.showing(names, compared)
            self.table.setEnabled(True)

        self._slices.run(showing())

    def show_error(self, message: str) -> None:
        """In the form of the quote that it is about, if it is about one."""
        for number, entry in enumerate(self._entries, 1):
            if message.startswith(f"Quote {number}:"):
                show_text(self._open(entry).error, message)
            elif entry.form:
                show_text(entry.form.error, "")
        show_text(self.error, "" if any(form.error.text() for form in self.forms) else message)
        announce(self, message)

    @property
    def at_fault(self) -> QWidget:
        return next((form for form in self.forms if form.error.text()), self)

    def _renumber(self) -> None:
        for number, entry in enumerate(self._entries, 1):
            if entry.form:
                entry.form.number(number)
        self._suspend()
        self.changed.emit()

    def _suspend(self) -> None:
        """Until the columns are shown again, their links would reach other entries."""
        self._slices.stop()
        self.table.setEnabled(False)

    def _add_empty(self, price_key: str) -> None:
        self.add([{price_key: None}])
        self._edit(self._entries[-1])

    def _edit(self, entry: _Entry) -> None:
        form = self._open(entry)
        form.inputs["price" if entry.stored.get("price") else "name"].editor.setFocus()
        self.opened.emit(form)

    def _open(self, entry: _Entry) -> QuoteForm:
        if entry.form is None:
            form = entry.form = QuoteForm(current_catalog().short_names, buys="price" in entry.stored)
            form.set_value(entry.stored)
            form.inputs["name"].editor.setProperty("cursorPosition", 0)
            form.number(self._entries.index(entry) + 1)
            self._forms.insertWidget(self.forms.index(form), form)
            form.remove.clicked.connect(partial(self._remove, entry))
            form.done.clicked.connect(partial(self._finish, entry))
            for field in form.inputs.values():  # not `finished`: a quote that is being filled in is no mistake yet
                field.changed.connect(partial(self._take, entry))
        return entry.form

    def _take(self, entry: _Entry) -> None:
        if entry.form:
            entry.stored = entry.form.state()
            self.changed.emit()

    def _trust(self, index: int) -> None:
        entry = self._entries[index]
        entry.stored["checked"] = True
        if entry.form:
            entry.form.inputs["checked"].set_value(True)
        self.changed.emit()

    def _close(self, entry: _Entry) -> None:
        form, entry.form = entry.form, None
        if form:
            form.hide()
            form.deleteLater()

    def _finish(self, entry: _Entry) -> None:
        self._close(entry)
        self.finished.emit()  # a mistake opens it again

    def _remove(self, entry: _Entry) -> None:
        self.add_purchase.setFocus()  # what has the focus is about to go
        self._close(entry)
        self._entries.remove(entry)
        self._renumber()
