"""Keeps Python's own housekeeping from stalling the window."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCH_S = 0.00005
_OLDEST = 2  # of the collector's generations


def share_the_interpreter() -> None:
    # Qt calls Python for each cell of a table, and by default each call would wait 5 ms for background work.
    sys.setswitchinterval(_SWITCH_S)
    gc.callbacks.append(_spare_survivors)
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, 1)  # often, so that there is little each time


def _spare_survivors(phase: str, info: dict[str, int]) -> None:
    """The collector stops every thread, and would go through all of the caches, or a long price list, each time."""
    if phase == "stop" and info["generation"] == _OLDEST:
        gc.freeze()


@contextmanager
def sparing_the_collector() -> Iterator[None]:
    """For loading what will last."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
