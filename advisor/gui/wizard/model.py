"""The one box that chooses a model: by its name in the catalog, its size, its hub id or its config.json."""

import re
from collections.abc import Collection
from pathlib import Path

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QCompleter

from advisor import api
from advisor.catalog.load import Catalog
from advisor.catalog.models import catalog_name, hub_id, model_key
from advisor.gui.background import Background
from advisor.gui.controls import Button
from advisor.gui.dialogs import choose_to_open
from advisor.gui.failures import in_words
from advisor.gui.widgets import STRETCH, row, searchable
from advisor.gui.wizard.fields import ListField

BROWSE = "Open a config.json…"
_DOWNLOAD = "Download its config.json from Hugging Face"
_ANY_MODEL = "Type a name, a size such as 8B, a Hugging Face id or a config.json's path."


def _has_word(name: str, word: str) -> bool:
    if word[:1].isdigit():  # 20B is not the end of 120B
        return bool(re.search(rf"(?<![\d.]){re.escape(word)}", name.lower()))
    return model_key(word) in model_key(name)


class _Matches(QCompleter):
    def splitPath(self, _path: str) -> list[str]:
        return [""]  # its list holds nothing but matches


class ModelField(ListField):
    def __init__(self, catalog: Catalog) -> None:
        super().__init__("model", "Model", searchable([], "Search for a model"))
        self._catalog, self._named, self._asked_for = catalog, "", ""
        self._names: list[str] = []
        self.matches, line = QStringListModel(self), self.box.lineEdit()
        assert line
        line.setCompleter(_Matches(self.matches, self))
        self.download = Button(_DOWNLOAD, "link")
        self.rows.insertLayout(self.rows.indexOf(self.hint), row(self.download, STRETCH))
        self.download.hide()
        self._background = Background(self)
        self._background.failed.connect(self._show_failure)
        line.textEdited.connect(self._search)
        self.box.textActivated.connect(self._browse)
        self.download.clicked.connect(self._download)
        self.changed.connect(self._follow_name)

    def offer_kinds(self, kinds: Collection[str], usual: str | None) -> None:
        """Only a language model can be read from a config.json, or be known by its size."""
        self._names = sorted(name for name, model in self._catalog.models.items() if model.kind in kinds)
        is_open = "decoder" in kinds or "encoder" in kinds
        self.set_choices({name: name for name in ([BROWSE, *self._names] if is_open else self._names)})
        self.set_hint(_ANY_MODEL if "decoder" in kinds else "Choose the model that is nearest to yours.")
        self.box.setCurrentIndex(self.box.findText(usual or ""))
        self.set_value(usual)
        self.changed.emit()

    def value(self) -> object:
        return (self._named or None) if self.box.currentText() == BROWSE else super().value()

    def _search(self, typed: str) -> None:
        """By every word, in any order and spelling, so that "Llama 8B" finds llama-3.1-8b."""
        words = re.split(r"[\s/]+", typed.lower())
        spellings = [(name, name) for name in self._names] + list(self._catalog.model_aliases.items())
        found = {name for spelling, name in spellings if all(_has_word(spelling, word) for word in words)}
        self.matches.setStringList([name for name in self._names if name in found])

    def _follow_name(self) -> None:
        name = self._named = str(self.value() or "")
        self.download.setVisible(bool(hub_id(name)) and catalog_name(self._catalog, name) is None)

    def _browse(self, chosen: str) -> None:
        if chosen == BROWSE:
            named = self._named
            self.box.setCurrentIndex(self.box.findText(named))
            self.set_value(named)
            choose_to_open(self, "Open a model's config.json", "JSON files (*.json)", self._use_config)

    def _use_config(self, path: Path) -> None:
        self.set_value(path)
        self.finished.emit()

    def _download(self) -> None:
        name = self._asked_for = self._named
        self._set_busy(True)
        self._background.run(lambda: api.download(name), self._read_again)

    def _set_busy(self, busy: bool) -> None:
        self.download.setEnabled(not busy)
        self.download.setText("Downloading…" if busy else _DOWNLOAD)

    def _read_again(self, _: None) -> None:
        self._set_busy(False)
        self.changed.emit()
        self.finished.emit()

    def _show_failure(self, error: Exception) -> None:
        self._set_busy(False)
        if self._named == self._asked_for:
            self.show_error(in_words(error))
