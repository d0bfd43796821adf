"""Uses the window as a person would, and tells how long it did not answer."""

import time
from collections.abc import Callable
from functools import partial
from threading import active_count

from PySide6.QtCore import QEventLoop, Qt, QTimer

_TICK_MS, _BETWEEN_ACTS_MS, _REST_MS = 2, 40, 500
Act = Callable[[], object]


class Pulse:
    """A timer that is late by as long as the window is busy, or waits for another thread."""

    def __init__(self) -> None:
        self._last, self._longest_s, self._rested_ms = time.perf_counter(), 0.0, 0.0
        self._loop, self._timer = QEventLoop(), QTimer(interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start()

    def longest_ms(self, acts: Act | list[Act]) -> float:
        """From the first act until the background work has ended, and the window has been at rest for a while."""
        self._last, self._longest_s, self._rested_ms = time.perf_counter(), 0, 0
        QTimer.singleShot(0, partial(self._act, acts if isinstance(acts, list) else [acts]))
        self._loop.exec()
        return self._longest_s * 1000

    def _act(self, left: list[Act]) -> None:
        if left:
            self._rested_ms = 0
            left[0]()
            QTimer.singleShot(_BETWEEN_ACTS_MS, partial(self._act, left[1:]))

    def _beat(self) -> None:
        gap_s, self._last = (now := time.perf_counter()) - self._last, now
        self._longest_s = max(self._longest_s, gap_s)
        self._rested_ms = self._rested_ms + gap_s * 1000 if active_count() == 1 and gap_s < 0.02 else 0
        if self._rested_ms > _REST_MS:
            self._loop.quit()
