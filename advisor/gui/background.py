"""The one way to do slow work: off the GUI thread, with the outcome delivered back on it."""

from collections.abc import Callable
from threading import Thread
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal, Slot

T = TypeVar("T")


class Background(QObject):
    failed = Signal(Exception)
    _finished = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._finished.connect(self._deliver)

    def run(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        def task() -> None:
            outcome: tuple[Callable[[Any], object], Any]
            try:
                outcome = then, work()
            except Exception as error:
                outcome = self._fail, error
            try:
                self._finished.emit(*outcome)
            except RuntimeError:  # the window was closed meanwhile
                return

        # A daemon, so that a hung driver cannot keep the closed app alive.
        Thread(target=task, daemon=True).start()

    @Slot(object, object)
    def _deliver(self, then: Callable[[Any], object], result: object) -> None:
        then(result)

    def _fail(self, error: Exception) -> None:
        self.failed.emit(error)
