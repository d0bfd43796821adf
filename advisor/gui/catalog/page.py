"""The Catalog page's two tabs, and the loading that they share."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from advisor import api
from advisor.api import current_catalog
from advisor.api.cards import value_table
from advisor.api.prices import Stored, Undecided, entering, stored
from advisor.catalog.records import Gpu
from advisor.errors import CannotStore, InputError
from advisor.gui.background import Background, Newest
from advisor.gui.catalog.cards import Browsed, CardsTab
from advisor.gui.catalog.own import OwnTab
from advisor.gui.controls import Button
from advisor.gui.dialogs import confirm
from advisor.gui.failures import in_words
from advisor.gui.theme import Theme
from advisor.gui.widgets import STRETCH, Grow, column, label, row, show_text, tabbed
from advisor.inputs.needs import Needs
from advisor.present.catalog.own import oddity
from advisor.present.work import described
from advisor.store.own import tag

Answers = Mapping[str, Any]


class _Loaded(NamedTuple):
    browsed: Browsed
    stored: Stored | None
    problem: str


class CatalogPage(QWidget):
    loaded = Signal(object)  # the catalog
    sheets_wanted = Signal(str, object)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._answers: Answers = {}
        self._currency = "USD"
        self.cards, self.own = CardsTab(), OwnTab()
        self.tabs, self._stack = tabbed({"Cards": self.cards, "Your prices": self.own})
        self.asked, self.said, self.error = label("Loading…", "muted"), label(role="strong"), label(role="error")
        self.work, self.place = Button("Change the work", "link"), Button("Change the country", "link")
        asked = row(Grow(self.asked), self.work, self.place, spacing=16)
        top = row(label("Catalog", "title", wrap=False), STRETCH, *self.tabs.values())
        self.setLayout(column(top, asked, self.said, self.error, Grow(self._stack), spacing=6, margin=18))
        self._background, self._loading = Background(self), Newest(self)
        for work in (self._background, self._loading):
            work.failed.connect(self._show_error)
        self._stack.currentChanged.connect(self.said.hide)
        self.cards.model.price_typed.connect(self._set_price)
        self.own.changed.connect(self._reload)
        self.own.failed.connect(self._show_error)
        for tab in (self.cards, self.own):
            tab.sheets_wanted.connect(self.sheets_wanted)
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        self.cards.scatter.set_theme(theme)

    def show_answers(self, answers: Answers) -> None:
        self._answers = answers
        self._reload("")

    def start_search(self) -> None:
        self.tabs["Cards"].click()
        self.cards.search.setFocus()
        self.cards.search.selectAll()

    def _reload(self, said: str) -> None:
        show_text(self.said, said)
        self.error.hide()
        self._loading.forget()
        self._loading.run(partial(_load, self._answers), self._show)

    def _show(self, loaded: _Loaded) -> None:
        catalog, request, _ = loaded.browsed
        place = request.setting.place
        self._currency = place.currency
        self.asked.setText(f"For {described(request.setting.workload)}, in {place.country.name}")
        show_text(self.error, loaded.problem)
        self.cards.show_browsed(loaded.browsed)
        self.own.show_stored(loaded.stored, place.currency)
        self.loaded.emit(catalog)

    def _set_price(self, gpu: Gpu, condition: str, typed: str, confirmed: bool = False) -> None:
        if not typed:
            self.own.clear_price(gpu, condition)
            return
        price = entering.Money(typed, usual=self._currency, confirmed=confirmed)

        def change() -> str | Undecided:
            try:
                kept = entering.set_price(gpu.id, price, condition)
            except Undecided as doubt:
                if doubt.field != "confirm":
                    raise
                return doubt
            return f"Your price for the {gpu.short_name} is kept. {oddity(current_catalog(), kept)}".strip()

        def finish(said: str | Undecided) -> None:
            if isinstance(said, str):
                self._reload(said)
            else:
                confirm(self.window(), str(said), "Use it", partial(self._set_price, gpu, condition, typed, True))

        self._background.run(change, finish)

    def _show_error(self, error: Exception) -> None:
        self.said.hide()
        show_text(self.error, in_words(error))


def _load(answers: Answers) -> _Loaded:
    catalog, problem, kept = current_catalog(), "", None
    try:
        request = api.browsing(Needs.from_answers(answers), catalog)
    except InputError as error:
        request = api.browsing(Needs(), catalog)
        problem = f"This is for the defaults, as one of your answers cannot be used. {error}"
    try:
        found = stored()
        kept = found._replace(entries=sorted(found.entries, key=lambda entry: tag(entry) not in found.in_use))
    except CannotStore as error:
        problem = str(error)
    return _Loaded(Browsed(catalog, request, value_table(catalog, request.setting)), kept, problem)
