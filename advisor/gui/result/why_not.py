"""Asks about any card or computer in the catalog."""

from functools import partial
from html import escape

from PySide6.QtWidgets import QWidget

from advisor.api import Decision
from advisor.api.study import walk_away_for
from advisor.catalog.computer_names import find_gpu_or_computers
from advisor.catalog.load import Catalog
from advisor.catalog.records import Gpu
from advisor.errors import InputError
from advisor.findings import Finding
from advisor.gui.controls import Button
from advisor.gui.theme import scaled
from advisor.gui.widgets import STRETCH, RichLabel, column, gpu_list, label, prose, row, show_text
from advisor.present import wording
from advisor.present.why_not import why_not

_OFTEN_ASKED = ("RTX 3090", "RTX 5090", "Mac Studio")


class WhyNot(QWidget):
    def __init__(self, catalog: Catalog) -> None:
        super().__init__()
        self._advice: Decision | None = None
        computers = [system.name for system in catalog.systems]
        self.box = gpu_list(catalog.short_names, "Type or choose a name", first=computers)
        self.box.setAccessibleName("Why not")
        self.box.setMaximumWidth(scaled(340))
        self.answer = RichLabel()
        self.answer.setMinimumWidth(1)
        self.usual = {name: Button(name, "choice") for name in _OFTEN_ASKED}
        for name, button in self.usual.items():
            button.clicked.connect(partial(self.box.setEditText, name))
        asked = row(*self.usual.values(), STRETCH, spacing=6)
        lead = label("Name any card or computer to see how it compares with the advice.", "small")
        self.setLayout(column(label("Why not…?", "heading"), lead, self.box, asked, prose(self.answer), spacing=6))
        self.box.currentTextChanged.connect(self._explain)

    def show_advice(self, advice: Decision) -> None:
        self._advice, owned = advice, advice.request.setting.owned
        for name, button in self.usual.items():
            button.setVisible(not (owned and owned.gpu.short_name == name))
        self._explain()

    def _explain(self) -> None:
        typed, advice = self.box.currentText().strip(), self._advice
        rows = _rows(advice, typed) if typed and advice else []
        lines = (f"<b>{escape(head)}</b><br>{escape(text)}" if head else escape(text) for head, text in rows)
        show_text(self.answer, "".join(f'<p style="margin: 6px 0">{line}</p>' for line in lines))


def _rows(advice: Decision, typed: str) -> list[tuple[str, str]]:
    try:
        rival = find_gpu_or_computers(advice.catalog, typed, "gpu")
    except InputError as error:
        return [("", error.message)]
    rows = why_not(advice, rival)
    if isinstance(rival, Gpu) and not isinstance(limit := walk_away_for(advice, rival), Finding):
        rows.append(("If you are offered one second-hand", wording.walk_away_sentence(advice, limit)))
    return rows
