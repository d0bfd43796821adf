"""Steps through the pages, and checks their answers with the same code as the command line."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from advisor import api
from advisor.advice.request import Request
from advisor.catalog.load import Catalog
from advisor.errors import InputError
from advisor.gui.widgets import STRETCH, button, column, frame, label, row
from advisor.gui.wizard.budget import BudgetPage
from advisor.gui.wizard.computer import ComputerPage
from advisor.gui.wizard.fields import TextField
from advisor.gui.wizard.page import Page
from advisor.gui.wizard.usage import UsagePage
from advisor.gui.wizard.workload import WorkloadPage
from advisor.needs.model import Needs


class Wizard(QWidget):
    page_shown = Signal(int)
    completed = Signal(Needs)

    def __init__(self, catalog: Catalog) -> None:
        super().__init__()
        self.computer, self.workload = ComputerPage(catalog), WorkloadPage(catalog)
        self.usage, self.budget = UsagePage(), BudgetPage(catalog)
        self.pages: tuple[Page, ...] = self.computer, self.workload, self.usage, self.budget
        self._stack = QStackedWidget()
        self.back, self.next = button("Back"), button("Next", "primary")
        self.status = label(role="muted", wrap=False)
        footer = frame(row(self.status, STRETCH, self.back, self.next, margin=14), "footer")
        self.setLayout(column(self._stack, footer, spacing=0))
        for page in self.pages:
            self._stack.addWidget(page)
            page.react()
            for field in page.fields.values():
                field.changed.connect(self._on_edit)
                field.finished.connect(self._point_out)
        self.workload.preset_chosen.connect(self.budget.suggest_local)
        self.back.clicked.connect(self._go_back)
        self.next.clicked.connect(self._go_on)
        self.show_page(0)

    @property
    def index(self) -> int:
        return self._stack.currentIndex()

    def show_page(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        self.back.setEnabled(index > 0)
        self.next.setText("Get advice" if index == len(self.pages) - 1 else "Next")
        self.status.setText(f"Step {index + 1} of {len(self.pages)}")
        self._on_edit()
        self.page_shown.emit(index)

    def go_to(self, index: int) -> None:
        """Shows a page, or past the last one asks for advice. A bad answer on the way stops it there."""
        if about_work := self._try(self.pages.index(self.workload)):
            self.usage.count_work_in(about_work.setting.workload.work_unit)
        try:
            request = self._request(min(index, len(self.pages)) - 1)
        except InputError as error:
            self._show_error(error, reveal=True)
            return
        if index < len(self.pages):
            self.show_page(index)
        else:
            self.completed.emit(request.needs)

    def set_answer(self, key: str, text: str) -> None:
        """Takes a slider's value back into the form."""
        for page in self.pages:
            if isinstance(field := page.fields.get(key), TextField):
                field.blockSignals(True)
                field.line.setText(text)
                field.blockSignals(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.back.click() if self.back.hasFocus() else self.next.click()
        else:
            super().keyPressEvent(event)

    def _request(self, last_page: int) -> Request:
        answers: dict[str, Any] = {}
        for page in self.pages[: last_page + 1]:
            answers |= page.answers()
        return api.check(Needs.from_answers(answers))

    def _try(self, last_page: int) -> Request | None:
        try:
            return self._request(last_page)
        except InputError:
            return None

    def _on_edit(self) -> None:
        page = self.pages[self.index]
        for field in page.fields.values():
            field.show_error("")
        page.react()
        page.preview(self._try(self.index))

    def _point_out(self) -> None:
        try:
            self._request(self.index)
        except InputError as error:
            self._show_error(error, reveal=False)

    def _show_error(self, error: InputError, *, reveal: bool) -> None:
        for index, page in enumerate(self.pages):
            if field := page.fields.get(error.field):
                if reveal:
                    self.show_page(index)
                field.show_error(error.message)
                if reveal:
                    page.reveal(field)
                return
        # A currency is typed as part of an amount, and has no field of its own.
        self._show_error(InputError("budget", error.message), reveal=reveal)

    def _go_back(self) -> None:
        self.show_page(self.index - 1)

    def _go_on(self) -> None:
        self.go_to(self.index + 1)
