"""The offer to use a self-test of the GPU that is named."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from advisor.catalog.load import Catalog
from advisor.catalog.owned import find_owned
from advisor.errors import InputError
from advisor.gui.wizard.fields import CheckField
from advisor.store.home import kept_paths

if TYPE_CHECKING:
    from advisor.api.detection import Detection
    from advisor.api.selftests import Outcome


class TestedField(CheckField):
    def __init__(self, catalog: Catalog) -> None:
        super().__init__("selftest", "Use its self-test", checked=True)
        self._catalog = catalog
        self.detection: Detection | None = None
        self._chosen: Outcome | None = None
        self._found: Outcome | None = None

    def choose(self, outcome: "Outcome | None") -> None:
        """In place of the newest that is kept."""
        self._chosen = outcome
        self.box.setChecked(True)

    @property
    def wish(self) -> str | None:
        """As in a plan: a file, "none", or nothing for the newest that is kept."""
        return "none" if not self.box.isChecked() else self._chosen and str(self._chosen.path)

    def set_wish(self, wish: str | None) -> None:
        self._chosen = None
        self.box.setChecked(wish != "none")
        if wish and wish != "none":
            from advisor.api.selftests import selftests

            with suppress(InputError):  # it has gone since it was remembered, and the page shows what is used instead
                self._chosen = selftests.Outcome(selftests.open_file(Path(wish)), Path(wish))

    def look_up(self, own: str) -> bool:
        """Whether there is one of that GPU."""
        self._found = self._outcome(own)
        if self._found:
            self.box.setText(f"Use its self-test of {self._found.verdict.result.started.date()}")
            self.set_hint(self._found.verdict.text)
        return self._found is not None

    def _outcome(self, own: str) -> "Outcome | None":
        try:
            owned = find_owned(self._catalog, own or None)
        except InputError:
            return None
        if owned and self._chosen and self._chosen.verdict.card == owned.gpu:
            return self._chosen
        if not (owned and kept_paths(owned.gpu.id)):
            return None
        from advisor.api.selftests import selftests  # slow to import

        return selftests.newest(owned, self.detection)

    def value(self) -> str:  # type: ignore[override]
        return str(self._found.path) if self._found and self.box.isChecked() else "none"
