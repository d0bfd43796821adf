"""An error that nobody expected gets a dialog and a place in the log, and the window goes on."""

import math
import sys
import threading
import time
import traceback
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from advisor.errors import MEANT_FOR_PEOPLE
from advisor.gui.controls import Button
from advisor.gui.widgets import STRETCH, column, label, row, text_box
from advisor.store import error_log
from advisor.text import one_line

if TYPE_CHECKING:
    from advisor.api.detection import Detection

_SAME_WITHIN_S = 2  # an error in painting comes again as soon as its dialog closes
_WENT_WRONG = "Something went wrong", "This is a fault in GPU Advisor. What you asked for may not have been done."
_CRASHED = "GPU Advisor crashed last time", "What you had saved is safe. Answers since the last advice may be lost."


def is_meant(error: BaseException) -> bool:
    """Whether its message was written for people."""
    return isinstance(error, MEANT_FOR_PEOPLE)


def in_words(error: BaseException) -> str:
    return str(error) if is_meant(error) else f"That did not work. {type(error).__name__}: {error}"


def open_log_folder() -> bool:
    folder = error_log.log_path().parent
    return folder.is_dir() and QDesktopServices.openUrl(QUrl.fromLocalFile(folder))


class FailureDialog(QDialog):
    def __init__(self, parent: QWidget | None, words: tuple[str, str], summary: str, trace: str, logged: bool) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._unlogged = "" if logged else trace
        where = f"It is logged in {error_log.log_path()}." if logged else "The log could not be written."
        self.summary, self.where = label(summary, "strong"), label(where, "small")
        self.details = text_box("Details", trace, read_only=True)
        self.copy, self.close_it = Button("Copy diagnostics"), Button("Close", "primary")
        for text in (self.summary, self.where):
            text.setMinimumWidth(1)
        self.summary.setVisible(bool(summary))
        top = label(words[0], "heading"), label(words[1]), self.summary
        self.setLayout(column(*top, self.details, self.where, row(self.copy, STRETCH, self.close_it), margin=16))
        self.resize(620, 380)
        self.close_it.setDefault(True)
        self.close_it.setFocus()
        self.copy.clicked.connect(self._copy)
        self.close_it.clicked.connect(self.accept)

    def _copy(self) -> None:
        failures().copy_diagnostics(self._unlogged)
        self.copy.setText("Copied")


class Failures(QObject):
    _raised = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.detection: Detection | None = None
        self._dialog: FailureDialog | None = None
        self._last, self._last_at = "", -math.inf
        # Queued, as it may come from another thread, or from the middle of painting.
        self._raised.connect(self._take, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = lambda _kind, error, _trace: self.report(error)
        threading.excepthook = lambda raised: self.report(raised.exc_value or raised.exc_type())

    def report(self, error: BaseException) -> None:
        self._raised.emit(*_described(error))

    def tell_of_crash(self, trace: str) -> None:
        if trace:
            self._open(_CRASHED, "", trace, logged=True)

    def give_up(self, error: BaseException) -> None:
        """For one that keeps the window from opening. It returns once the dialog is closed."""
        summary, trace = _described(error)
        words = "GPU Advisor cannot start", "Your files are unchanged. Its commands may still work in a terminal."
        FailureDialog(None, words, summary, trace, error_log.record(trace)).exec()

    def copy_diagnostics(self, trace: str = "") -> None:
        from advisor.gui.diagnostics import diagnostics
        from advisor.present.documents.privacy import without_folders

        QGuiApplication.clipboard().setText(diagnostics(self.detection) + without_folders(trace))

    def _take(self, summary: str, trace: str) -> None:
        is_repeat = trace == self._last and (self._dialog or time.monotonic() - self._last_at < _SAME_WITHIN_S)
        self._last, self._last_at = trace, time.monotonic()
        if not is_repeat:
            self._open(_WENT_WRONG, summary, trace, logged=error_log.record(trace))

    def _open(self, words: tuple[str, str], summary: str, trace: str, *, logged: bool) -> None:
        if self._dialog is None:
            shown = (window for window in QApplication.topLevelWidgets() if window.isVisible() and not window.parent())
            parent = QApplication.activeModalWidget() or next(shown, None)
            self._dialog = FailureDialog(parent, words, summary, trace, logged)
            self._dialog.destroyed.connect(self._note_closed)
            self._dialog.open()

    def _note_closed(self) -> None:
        self._dialog, self._last_at = None, time.monotonic()


def _described(error: BaseException) -> tuple[str, str]:
    return one_line(f"{type(error).__name__}: {error}", 300), "".join(traceback.format_exception(error))


@cache
def failures() -> Failures:
    """The one of this process, as Python has one hook for them."""
    return Failures()
