"""The shortlist: pasted listings and other quotes, which are one list."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from advisor.api import Request, current_catalog
from advisor.errors import InputError
from advisor.gui.access import announce
from advisor.gui.background import Background, Newest, Slices
from advisor.gui.controls import Button, Panel
from advisor.gui.failures import in_words
from advisor.gui.shortlist import Columns
from advisor.gui.theme import scaled
from advisor.gui.widgets import STRETCH, Grow, column, frame, gpu_list, label, row, show_text, text_box
from advisor.gui.wizard.fields import AmountField, Field, ListField, TextField, plain
from advisor.gui.wizard.page import Page, grid
from advisor.inputs.amounts import for_editing
from advisor.inputs.fields import QUOTES
from advisor.inputs.needs import Needs
from advisor.inputs.quotes import MOST_QUOTES, PRICE_KEYS
from advisor.present.sheet import Sheet
from advisor.text import localised

if TYPE_CHECKING:
    from advisor.api.shortlist import Pasted
    from advisor.present.shortlist import Comparison

_HOW = (
    "Paste titles and prices, one listing to a line or as a marketplace copies them. For example:\n"
    "EVGA RTX 3090 FTW3 24GB $1,500\nMSI RTX 4060 Ti 16GB, new, $520 + $15 shipping"
)
_MOST_PROBLEMS = 5  # that are told at once
_WORDS = ("name", "gpu", "group")  # the keys whose text is no amount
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
                ListField.of("checked", "Seen working", {"Not yet": None, "Yes": True}),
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
        self._close(entry)
        self._entries.remove(entry)
        self._renumber()


def _read(needs: Needs, text: str) -> tuple["Pasted", list[str]]:
    from advisor.api.shortlist import read_listings  # slow to import
    from advisor.present.shortlist import added_notes

    pasted = read_listings(needs, text)
    return pasted, added_notes(pasted, len(tuple(needs.quotes)))


def _compare(needs: Needs) -> "Comparison":
    from advisor.api.shortlist import compare
    from advisor.present.shortlist import comparison

    return comparison(compare(needs))


class QuotesPage(Page):
    step, group = "Shortlist", QUOTES
    sheets_wanted = Signal(str, object)
    compared = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.current_needs: Callable[[], Needs] = Needs  # of all the pages, which the window knows
        self.comparison: Comparison | None = None
        self.quotes, self.box, self.add = QuotesField(), text_box("Listings to add"), Button("Add to shortlist")
        self.box.setFrameShape(QFrame.Shape.NoFrame)
        self.said, self.problems = label(role="small"), label(role="error")
        self.headline, self.reason, self.asked = label(role="verdict"), label(), label(role="small")
        self.answer = frame(column(self.headline, self.reason, self.asked, spacing=3, margin=12), "verdict")
        pasting = column(
            frame(row(Grow(self.box), column(self.add, STRETCH), margin=8), "card"), self.problems, self.said, spacing=4
        )
        self.lay_out(
            "Which listing should you buy?",
            f"Compare up to {MOST_QUOTES} listings for your own work. They count in the advice and are saved with it.",
            pasting,
            self.answer,
            self.quotes,
            plain("only_quotes"),
        )
        for empty in (self.said, self.problems, self.answer):
            empty.hide()
        self._reading, self._comparing = Background(self), Newest(self)
        self._rest = QTimer(self, singleShot=True, interval=150)  # typing a price is not compared at each digit
        self._rest.timeout.connect(self._ask)
        self._reading.failed.connect(self._refuse)
        self._comparing.failed.connect(self._show_failure)
        self.add.clicked.connect(self._read)
        self.quotes.changed.connect(self._forget)
        self.quotes.opened.connect(lambda form: QTimer.singleShot(0, form, lambda: self.ensureWidgetVisible(form)))
        self.quotes.table.reshaped.connect(self._rest.start)
        self.quotes.table.details_wanted.connect(self._show_details)

    def state(self) -> dict[str, Any]:
        return super().state() | {"pasted": self.box.toPlainText()}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self.box.setPlainText(state.get("pasted", ""))
        self.problems.hide()

    def react(self) -> None:
        has_some = bool(self.quotes.stored())
        self.offer(has_some, "only_quotes")
        self.box.setFixedHeight(scaled(44 if has_some else 180))
        self.box.setPlaceholderText("Paste more titles and prices here." if has_some else _HOW)

    def preview(self, request: Request | None) -> None:
        self._forget()
        self._rest.start()

    def _forget(self) -> None:
        """What is under way, or was said, is about other entries."""
        self._comparing.forget()
        self.said.hide()
        self.answer.setEnabled(False)

    def _read(self) -> None:
        text = self.box.toPlainText()
        try:
            if not text.strip():
                raise InputError("listings", "Paste a listing's title and its price into the box first.")
            needs = self.current_needs()
        except InputError as error:
            self._refuse(error)
            return
        self.box.setReadOnly(True)
        self._reading.run(partial(_read, needs, text), lambda found: self._take(text, *found))

    def _take(self, text: str, pasted: "Pasted", notes: Sequence[str]) -> None:
        self.box.setReadOnly(False)
        if text != self.box.toPlainText():  # it was added by an earlier click, or other answers have been opened
            return
        self.quotes.add([one.quote for one in pasted.found])
        self.box.selectAll()
        self.box.insertPlainText("\n".join(one.text for one in pasted.unread))  # so that Undo brings all of it back
        problems = list(dict.fromkeys(one.why for one in pasted.unread))
        lead = ["What is left in the box has not been added."] if problems else []
        self._tell("\n".join([*lead, *problems[:_MOST_PROBLEMS]]))
        show_text(self.said, " ".join(notes))

    def _refuse(self, error: Exception) -> None:
        self.box.setReadOnly(False)
        self._tell(in_words(error))

    def _tell(self, problems: str) -> None:
        show_text(self.problems, problems)
        announce(self.box, problems)

    def _ask(self) -> None:
        if not self.isVisible():  # it is asked again when the page is next shown
            return
        if not self.quotes.value():
            self._show(None)
            return
        try:
            self._comparing.run(partial(_compare, self.current_needs()), self._show)
        except InputError as error:
            self._show_failure(error)

    def _show_failure(self, error: Exception) -> None:
        self._show(None, in_words(error))

    def _show(self, compared: "Comparison | None", why_not: str = "") -> None:
        self.comparison = compared
        self.answer.setEnabled(True)
        show_text(self.headline, compared.headline if compared else "")
        self.reason.setText(f"{compared.reason}\n{compared.overall}" if compared else f"Not compared yet. {why_not}")
        show_text(self.asked, compared.asked if compared else "")
        self.answer.setVisible(bool(compared or why_not))
        self.quotes.show_compared(compared)
        announce(self.answer, self.headline.text())
        self.compared.emit()

    def _show_details(self, index: int) -> None:
        if self.comparison:
            shown = self.comparison.columns[index]
            self.sheets_wanted.emit(shown.name or shown.heading, lambda: [Sheet("Before you pay", shown.details)])
