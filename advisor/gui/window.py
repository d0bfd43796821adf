"""The main window: a sidebar of steps beside the wizard, the advice, the plans, the catalog or the self-test."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QIcon, QKeySequence, QShortcut
from PySide6.QtWidgets import QButtonGroup, QFrame, QLabel, QMainWindow, QPushButton, QStackedWidget, QWidget

from advisor import api
from advisor.advice.records import Advice, Option
from advisor.catalog.load import Catalog
from advisor.catalog.records import OWN
from advisor.errors import InputError
from advisor.estimate.workload import Workload
from advisor.gui.background import Background
from advisor.gui.dialogs import tell
from advisor.gui.plans.desk import Desk
from advisor.gui.result.page import ResultPage
from advisor.gui.result.sliders import Sliders
from advisor.gui.theme import DARK, LIGHT, RESOURCES, Theme, apply_theme
from advisor.gui.widgets import STRETCH, button, column, frame, label, row
from advisor.gui.wizard.wizard import STEPS, Wizard, with_words
from advisor.machine.records import Detection
from advisor.needs.model import Needs
from advisor.report import wording
from advisor.report.sheet import Sheet
from advisor.store.current import current_catalog
from advisor.text import month_name

if TYPE_CHECKING:
    from advisor.gui.catalog.page import CatalogPage
    from advisor.gui.plans.page import SavedPage
    from advisor.gui.selftest.page import SelfTestPage
    from advisor.selftests import Outcome


class MainWindow(QMainWindow):
    advised = Signal()

    def __init__(self, detect: Callable[[], Detection] = api.detect) -> None:
        super().__init__()
        self._catalog, self._detect = current_catalog(), detect
        hints = QGuiApplication.styleHints()
        self.theme = DARK if hints.colorScheme() == Qt.ColorScheme.Dark else LIGHT
        apply_theme(self.theme)
        self.setWindowTitle("GPU Advisor")
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self.wizard, self.sliders = Wizard(self._catalog), Sliders()
        self.result: ResultPage | None = None  # made when first needed, with its charts
        self.selftest: SelfTestPage | None = None
        self.catalog: CatalogPage | None = None
        self.saved: SavedPage | None = None
        self.desk = Desk(self.wizard)
        self._detection: Detection | None = None
        self._stack = QStackedWidget()
        self._stack.addWidget(self.wizard)
        self.setCentralWidget(frame(row(self._sidebar(), column(self._stack, self.desk.bar, spacing=0), spacing=0)))
        self.setMinimumSize(900, 570)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 800)))
        self._background = Background(self)
        self._background.failed.connect(self._show_failure)
        self._warm_up = QTimer(self, singleShot=True, interval=300)
        self._warm_up.timeout.connect(self._prepare_sliders)
        self.wizard.page_shown.connect(self._show_wizard)
        self.wizard.completed.connect(self._ask)
        self.wizard.computer.test_wanted.connect(self.selftest_step.click)
        self.wizard.workload.evidence_wanted.connect(self._explain_memory)
        self.sliders.needs_changed.connect(self._rerank)
        self.sliders.answer_changed.connect(self.wizard.set_answer)
        self.desk.opened.connect(self._show_advice)
        self.desk.reworded.connect(self._rerank)
        self.desk.saved.connect(self._hide_changes)
        for keys, act in (
            ("Ctrl+O", self.desk.browse),
            ("Ctrl+N", self.desk.drafts.start_afresh),
            ("Ctrl+S", partial(self._press_with_advice, self.desk.bar.save)),
            ("Ctrl+E", partial(self._press_with_advice, self.desk.bar.export)),
        ):
            QShortcut(QKeySequence(keys), self).activated.connect(act)
        hints.colorSchemeChanged.connect(self._follow_system)
        self._show_wizard(0)
        self.wizard.setFocus()
        QTimer.singleShot(0, self, self._start_background_work)

    def _sidebar(self) -> QFrame:
        logo = QLabel()
        logo.setPixmap(self.windowIcon().pixmap(28, 28))
        names = [f"{n}   {page.step}" if n <= STEPS else page.step for n, page in enumerate(self.wizard.pages, 1)]
        self.page_steps = [button(name, "step", checkable=True) for name in names]
        self.steps = [*self.page_steps[:STEPS], button("→  Advice", "step", checkable=True)]
        self._steps = QButtonGroup(self)
        for index, step in enumerate(self.page_steps):
            self._steps.addButton(step)
            step.clicked.connect(partial(self.wizard.go_to, index))
        self._steps.addButton(self.steps[-1])
        self.steps[-1].clicked.connect(self.wizard.finish)
        self.saved_step, self.catalog_step, self.selftest_step = extras = [
            button(name, "step", checkable=True) for name in ("Saved plans", "Catalog and prices", "Self-test")
        ]
        for step in extras:
            self._steps.addButton(step)
        self.saved_step.clicked.connect(self._show_saved)
        self.catalog_step.clicked.connect(self._show_catalog)
        self.selftest_step.clicked.connect(self._show_selftest)
        self.theme_switch = button("Light or dark", "link")
        self.theme_switch.clicked.connect(self._switch_theme)
        self.accuracy = button("Accuracy", "link")
        self.accuracy.clicked.connect(self._show_accuracy)
        self.dated = label(role="small")
        self._follow_catalog(self._catalog)
        brand = row(logo, label("GPU Advisor", "brand", wrap=False), STRETCH, margin=8)
        foot = column(self.dated, row(self.accuracy, STRETCH, self.theme_switch), spacing=0, margin=10)
        steps = column(*self.steps, frame(column(), "footer"), *self.page_steps[STEPS:], *extras, spacing=0)
        sidebar = frame(column(brand, steps, self.sliders, STRETCH, foot, margin=10), "sidebar")
        sidebar.setFixedWidth(216)
        return sidebar

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        apply_theme(theme)
        for page in (self.result, self.catalog, self.selftest):
            if page:
                page.set_theme(theme)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.desk.drafts.remember()
        self.desk.bar.exporter.wait()
        if self.selftest:
            self.selftest.stop_and_wait()
        super().closeEvent(event)

    def _switch_theme(self) -> None:
        self.set_theme(LIGHT if self.theme == DARK else DARK)

    def _follow_system(self, scheme: Qt.ColorScheme) -> None:
        self.set_theme(DARK if scheme == Qt.ColorScheme.Dark else LIGHT)

    def _start_background_work(self) -> None:
        self._background.run(self._detect, self._show_detection)
        # pyqtgraph makes Qt objects as it loads, so it must do that on this thread; NumPy need not.
        self._background.run(lambda: import_module("numpy"), lambda _: self._result_page())

    def _show_detection(self, detection: Detection) -> None:
        self._detection = detection
        self.wizard.computer.show_detection(detection)
        if self.selftest:
            self.selftest.show_detection(detection)

    def _turn_to(self, page: QWidget) -> None:
        self._stack.setCurrentWidget(page)
        for of_advice in (self.sliders, self.desk.bar):
            of_advice.setVisible(page is self.result)

    def _show_saved(self) -> None:
        if self.saved is None:
            from advisor.gui.plans.page import SavedPage

            self.saved = SavedPage()
            self.saved.browse.clicked.connect(self.desk.browse)
            self.saved.new.clicked.connect(self.desk.drafts.start_afresh)
            self.saved.open_wanted.connect(self.desk.open)
            self._stack.addWidget(self.saved)
        self._turn_to(self.saved)
        self.saved.refresh()

    def _show_catalog(self) -> None:
        if self.catalog is None:
            from advisor.gui.catalog.page import CatalogPage

            self.catalog = CatalogPage(self.theme)
            self.catalog.loaded.connect(self._follow_catalog)
            self.catalog.sheets_wanted.connect(self._show_sheets)
            for link, page in ((self.catalog.work, self.wizard.workload), (self.catalog.place, self.wizard.budget)):
                link.clicked.connect(partial(self.wizard.show_page, self.wizard.pages.index(page)))
            self.catalog.listing.selftest.clicked.connect(self.selftest_step.click)
            self._stack.addWidget(self.catalog)
        self.catalog.show_answers(*self.wizard.work_and_place())
        self._turn_to(self.catalog)

    def _follow_catalog(self, catalog: Catalog) -> None:
        self._catalog = catalog
        yours = ", and your own" * (OWN in catalog.sources)
        self.dated.setText(f"Prices of {month_name(catalog.prices_on)}{yours}")

    def _show_selftest(self) -> None:
        if self.selftest is None:
            from advisor.gui.selftest.page import SelfTestPage

            self.selftest = SelfTestPage(self._catalog, self.theme, self._detect)
            self.selftest.finished.connect(self.wizard.computer.use_newest_selftest)
            self.selftest.advice_wanted.connect(self._advise_by_selftest)
            self._stack.addWidget(self.selftest)
            if self._detection:
                self.selftest.show_detection(self._detection)
        self._turn_to(self.selftest)

    def _advise_by_selftest(self, outcome: "Outcome", own: str) -> None:
        self.wizard.computer.use_selftest(outcome, own)
        self.wizard.show_page(0)

    def _result_page(self) -> ResultPage:
        if self.result is None:
            self.result = ResultPage(self._catalog, self.theme)
            self.result.evidence_wanted.connect(self._explain_option)
            self.result.assumptions.clicked.connect(self.page_steps[-1].click)
            self.result.study.failed.connect(self._show_failure)
            self._stack.addWidget(self.result)
        return self.result

    def _show_wizard(self, index: int) -> None:
        self._turn_to(self.wizard)
        self.page_steps[index].setChecked(True)

    def _press_with_advice(self, pressed: QPushButton) -> None:
        """From the wizard, it is the advice for the answers as they stand that is saved or exported."""
        if pressed.isVisible():
            pressed.click()
        elif self.wizard.isVisible() and (needs := self.wizard.checked_needs()):
            self._ask(needs, pressed)

    def _ask(self, needs: Needs, then_press: QPushButton | None = None) -> None:
        def show(advice: Advice) -> None:
            self._show_advice(advice)
            if then_press:
                then_press.click()

        self.wizard.status.setText("Comparing…")
        self._background.run(lambda: api.recommend(needs), show)

    def _show_advice(self, advice: Advice) -> None:
        page = self._result_page()
        page.options.choose(None)
        page.show_advice(advice, self.desk.follow(advice))
        page.verticalScrollBar().setValue(0)
        self._turn_to(page)
        page.setFocus()
        self.steps[-1].setChecked(True)
        self.sliders.start(advice.request)
        self.desk.drafts.remember()
        self.advised.emit()
        # When nothing fits, lighter workloads are tried, which would stall the slider that first gets there.
        self._warm_up.start()

    def _prepare_sliders(self) -> None:
        if self.result and self.result.advice:
            needs = replace(self.result.advice.request.needs, budget=0)
            self._background.run(lambda: api.prepare(needs), lambda _: None)

    def _rerank(self, needs: Needs) -> None:
        """Only costs change, which takes a few milliseconds: quicker here than by way of a thread."""
        try:
            advice = api.recommend(with_words(needs, self.wizard.current_words()))
        except InputError:  # the config.json has changed on disk
            self.wizard.finish()
        else:
            self._result_page().show_advice(advice, self.desk.follow(advice))

    def _hide_changes(self) -> None:
        self._result_page().show_changes(None)

    def _explain_option(self, option: Option, name: str) -> None:
        from advisor.report import explain

        advice = self._result_page().advice
        assert advice
        self._show_sheets(wording.heading(option), lambda: explain.of_option(advice, option), name)

    def _explain_memory(self, workload: Workload) -> None:
        from advisor.report import explain

        self._show_sheets("Memory needed", lambda: [explain.of_memory(workload)])

    def _show_accuracy(self) -> None:
        from advisor.report import explain

        self._show_sheets("How accurate the estimates are", lambda: [explain.of_accuracy()])

    def _show_sheets(self, title: str, make: Callable[[], list[Sheet]], first: str = "") -> None:
        from advisor.gui.sheets import SheetsDialog  # like the sheets, it is no part of the first paint

        self._background.run(make, lambda sheets: SheetsDialog(self, self.theme, title, sheets, first).open())

    def _show_failure(self, error: Exception) -> None:
        self.wizard.show_page(self.wizard.index)
        tell(self, f"That did not work, and your answers are kept.\n{type(error).__name__}: {error}")
