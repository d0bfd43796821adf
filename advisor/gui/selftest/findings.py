"""A finished test: the verdict, each check, the place among the catalog's GPUs, and its report."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from advisor.api.selftests import CHECK_NAMES, Outcome, Verdict, says_something
from advisor.catalog.load import Catalog, bundled_catalog
from advisor.gui.chart import Chart
from advisor.gui.controls import Button, mark
from advisor.gui.dialogs import NotesDialog
from advisor.gui.exporter import Exporter, file_name
from advisor.gui.theme import Theme
from advisor.gui.widgets import Rows, card, column, columns, frame, label, row, set_role
from advisor.gui.wizard.fields import ButtonsField, CheckField
from advisor.present import selftest as wording
from advisor.present.charts.selftest import comparison_plot
from advisor.present.formats.choose import SELFTEST_FORMATS, write_document

_MARKS = {"pass": "✓", "warn": "!", "fail": "✗", "not_checked": "–"}


class Findings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.verdict, self._about = label(role="verdict"), label(role="muted")
        self.save, self.use = Button("Save as JSON…"), Button("Use it in the advice")
        self.report, self.exporter = Button("Write a report…"), Exporter()
        actions = row(self.report, self.save, self.use, self.exporter)
        self._box = frame(column(self.verdict, self._about, actions, margin=16), "verdict")
        self.checks = {name: (label(wrap=False), label()) for name in CHECK_NAMES}
        grid = QGridLayout()
        grid.setHorizontalSpacing(18)
        grid.setColumnStretch(2, 1)
        for line, (name, cells) in enumerate(self.checks.items()):
            for place, cell in enumerate((label(CHECK_NAMES[name], "strong", wrap=False), *cells)):
                cell.setAlignment(Qt.AlignmentFlag.AlignTop)
                cell.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                grid.addWidget(cell, line, place)
        self.setLayout(column(self._box, card(grid), spacing=14))

    def show_verdict(self, verdict: Verdict, is_filed: bool) -> None:
        result = verdict.result
        self.exporter.say("")
        self.verdict.setText(verdict.text)
        self._about.setText(f"{result.device} · {wording.ENGINE_NAMES[result.engine]} engine · {wording.when(result)}")
        # Green would say that a GPU had passed.
        mark(self._box, "status", verdict.status if result.hardware.is_gpu or verdict.status != "pass" else "none")
        self.use.setVisible(is_filed and says_something(verdict))
        for name, (status, detail) in self.checks.items():
            finding = verdict.checks[name]
            status.setText(f"{_MARKS[finding.status]}  {wording.STATUS_NAMES[finding.status]}")
            set_role(status, finding.status)
            detail.setText(finding.detail)


class Figures(QWidget):
    def __init__(self, catalog: Catalog) -> None:
        super().__init__()
        self._catalog, self.charts, self.measured = catalog, [Chart(left_px=176) for _ in range(2)], Rows()
        self._compared = card(columns(*self.charts))
        self.setLayout(column(self._compared, card(label("Measured", "heading"), self.measured), spacing=14))

    def set_theme(self, theme: Theme) -> None:
        for chart in self.charts:
            chart.set_theme(theme)

    def show_verdict(self, verdict: Verdict) -> None:
        comparisons = wording.comparisons(verdict, self._catalog)
        self._compared.setVisible(bool(comparisons))
        for index, chart in enumerate(self.charts):
            chart.setVisible(index < len(comparisons))
            if index < len(comparisons):
                chart.draw(comparison_plot(comparisons[index]))
        self.measured.set_rows([*wording.facts(verdict.result), *(("Note", note) for note in verdict.result.notes)])


class ReportDialog(NotesDialog):
    """Kept while its test is on show, so that a note outlives a file that could not be written."""

    def __init__(self, exporter: Exporter, outcome: Outcome) -> None:
        self.format = ButtonsField("format", "Format", {name: suffix for suffix, name in SELFTEST_FORMATS.items()})
        self.identify = CheckField(
            "identify",
            "Include the card's fingerprint",
            "Every report on this card has the same fingerprint. The report never names you or this computer.",
            checked=False,
        )
        title = "A report for selling or returning the card"
        super().__init__(exporter.window(), title, "Choose a file…", [self.format], [self.identify])
        self._exporter, self.outcome = exporter, outcome
        self.accepted.connect(self._export)

    def _export(self) -> None:
        verdict, identify, note = self.outcome.verdict, self.identify.value(), self.notes.toPlainText()

        def write(path: Path) -> str:
            from advisor.present.documents.selftest import selftest_document

            return write_document(selftest_document(verdict, bundled_catalog(), identify=identify, note=note), path)

        name = verdict.card.short_name if verdict.card else verdict.result.device
        stem = f"self-test-{file_name(name)}-{verdict.result.started.date()}"
        self._exporter.export(stem, self.format.value(), write, [self.outcome.path])
