"""Runs a self-test off the GUI thread, and shows it or an earlier one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QProgressBar

from advisor.api.detection import Detection
from advisor.api.selftests import Outcome, Progress, Verdict, as_own, results, selftests
from advisor.catalog.load import Catalog
from advisor.errors import CannotWrite, InputError
from advisor.gui.access import announce
from advisor.gui.background import Background
from advisor.gui.controls import Button, ComboBox
from advisor.gui.dialogs import choose_to_open, choose_to_write
from advisor.gui.failures import in_words
from advisor.gui.selftest.charts import LivePlots
from advisor.gui.selftest.findings import Figures, Findings, ReportDialog
from advisor.gui.selftest.form import Form
from advisor.gui.theme import Theme
from advisor.gui.widgets import STRETCH, card, label, row, show_text
from advisor.gui.wizard.page import Page
from advisor.present import selftest as wording

_FILES = "Self-test results"
_STOPS_WITHIN_S = 8


class SelfTestPage(Page):
    finished = Signal()
    advice_wanted = Signal(object, str)
    _progressed = Signal(object)

    def __init__(self, catalog: Catalog, theme: Theme, detect: Callable[[], Detection]) -> None:
        super().__init__()
        self._detect, self._cancel, self._idle = detect, Event(), Event()
        self._idle.set()
        self.shown: Outcome | None = None
        self.report: ReportDialog | None = None
        self.form, self.findings = Form(catalog), Findings()
        self.live, self.figures = LivePlots(theme), Figures(catalog)
        self.start, self.cancel, self.open = Button("Start", "primary"), Button("Cancel"), Button("Open a result…")
        self.progress, self.phase, self.error = QProgressBar(), label(role="muted"), label(role="error")
        self.progress.setTextVisible(False)
        self.progress.setAccessibleName("Progress")
        self.earlier = ComboBox()
        self.earlier.setPlaceholderText("Earlier results")
        self.earlier.setAccessibleName("Earlier results")
        self.earlier.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.earlier.setMinimumContentsLength(28)
        self._plots = card(self.live)
        actions = row(self.start, self.cancel, STRETCH, self.earlier, self.open)
        self.lay_out(
            "Test your GPU",
            "The test trains a small network, checks the memory and watches the sensors. It changes no setting, "
            "and stops if the card reports that it is too hot.",
            card(self.form, actions, self.error, self.progress, self.phase),
            self.findings,
            self._plots,
            self.figures,
        )
        for widget in (self.findings, self._plots, self.figures, self.error, self.earlier):
            widget.hide()
        self._background, self._lister = Background(self), Background(self)
        self._background.failed.connect(self._fail)
        self._progressed.connect(self._show_progress)
        self.start.clicked.connect(self._start)
        self.cancel.clicked.connect(self._stop)
        self.open.clicked.connect(self._open)
        self.earlier.activated.connect(self._show_earlier)
        self.findings.save.clicked.connect(self._save)
        self.findings.report.clicked.connect(self._write_report)
        self.findings.use.clicked.connect(self._use)
        self.set_theme(theme)
        self._set_running(False)
        self._list_kept()

    def set_theme(self, theme: Theme) -> None:
        self.live.set_theme(theme)
        self.figures.set_theme(theme)

    def stop_and_wait(self) -> None:
        """So that no engine outlives the window."""
        self._cancel.set()
        self._idle.wait(_STOPS_WITHIN_S)
        self.findings.exporter.wait()

    def _set_running(self, running: bool) -> None:
        for widget in (self.form, self.start, self.earlier, self.open):
            widget.setEnabled(not running)
        for shown in (self.cancel, self.progress, self.phase):
            shown.setVisible(running)
        self.cancel.setEnabled(running)

    def _start(self) -> None:
        order = self.form.order()

        def show(progress: Progress) -> None:
            with suppress(RuntimeError):  # the window has gone
                self._progressed.emit(progress)

        def work() -> Outcome:
            try:  # detected afresh, as the power limit may have been changed since
                return selftests.run(order, self._detect(), self._cancel, show)
            finally:
                self._idle.set()

        self._clear_errors()
        self._cancel.clear()
        self._idle.clear()
        self.progress.setValue(0)
        self.phase.setText("Getting ready…")
        self._set_running(True)
        self._background.run(work, self._finish)

    def _stop(self) -> None:
        self._cancel.set()
        self.cancel.setEnabled(False)
        self.phase.setText("Stopping…")

    def _show_progress(self, progress: Progress) -> None:
        self.findings.hide()
        self.figures.hide()
        self._plots.show()
        self.progress.setValue(round(100 * progress.share))
        if not self._cancel.is_set():
            self.phase.setText(f"{wording.PHASE_NAMES[progress.phase]}…")
        self.live.show_result(progress.so_far, running=True)

    def _finish(self, outcome: Outcome) -> None:
        self._set_running(False)
        self._show(outcome)
        announce(self, outcome.verdict.text)
        show_text(self.error, outcome.not_kept)
        self._list_kept()
        self.finished.emit()

    def _fail(self, error: Exception) -> None:
        self._set_running(False)
        if isinstance(error, InputError) and (field := self.fields.get(error.field)) and field.isVisible():
            field.show_error(error.message)
            self.reveal(field)
        else:
            show_text(self.error, in_words(error))

    def _clear_errors(self) -> None:
        self.error.hide()
        for field in self.fields.values():
            field.show_error("")

    def _show(self, outcome: Outcome) -> None:
        self.shown = outcome
        self._clear_errors()
        self.findings.show_verdict(outcome.verdict, is_filed=outcome.path is not None)
        self.live.show_result(outcome.verdict.result, running=False)
        self.figures.show_verdict(outcome.verdict)
        self.findings.show()
        self.figures.show()
        self._plots.setVisible(bool(outcome.verdict.result.steps or outcome.verdict.result.readings))
        QTimer.singleShot(0, self, lambda: self.ensureWidgetVisible(self.findings.save))

    def _list_kept(self) -> None:
        self._lister.run(selftests.kept, self._show_kept)

    def _show_kept(self, kept: Sequence[tuple[Path, Verdict | InputError]]) -> None:
        self.earlier.clear()
        for path, found in kept:
            text = f"{path.name} (cannot be read)" if isinstance(found, InputError) else wording.summary(found)
            self.earlier.addItem(text, str(path))
        self.earlier.setCurrentIndex(self.earlier.findData(str(self.shown.path)) if self.shown else -1)
        self.earlier.setVisible(bool(kept))

    def _show_earlier(self, index: int) -> None:
        self._show_file(Path(self.earlier.itemData(index)))

    def _open(self) -> None:
        choose_to_open(self, "Open a self-test", f"{_FILES} (*.json)", self._show_opened)

    def _show_opened(self, path: Path) -> None:
        self.earlier.setCurrentIndex(-1)
        self._show_file(path)

    def _show_file(self, path: Path) -> None:
        try:
            self._show(Outcome(selftests.open_file(path), path))
        except InputError as error:
            self._fail(error)

    def _save(self) -> None:
        assert self.shown
        start = self.findings.exporter.start_in(f"self-test-{self.shown.verdict.result.started.date()}.json")
        choose_to_write(self, "Save this self-test", start, _FILES, partial(self._save_to, self.shown.verdict))

    def _save_to(self, verdict: Verdict, path: Path) -> None:
        try:
            results.save(verdict, path)
            self.error.hide()
            self.findings.exporter.say(f"Wrote {path.name}")
        except CannotWrite as error:
            show_text(self.error, str(error))
            self.ensureWidgetVisible(self.error)

    def _write_report(self) -> None:
        assert self.shown
        if self.report is None or self.report.outcome is not self.shown:
            self.report = ReportDialog(self.findings.exporter, self.shown)
        self.report.open()

    def _use(self) -> None:
        assert self.shown
        self.advice_wanted.emit(self.shown, as_own(self.shown.verdict))
