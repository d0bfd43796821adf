"""Keeps Python's own housekeeping from stalling the window."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCH_S = 0.00005


def share_the_interpreter() -> None:
    """Qt calls Python for each cell of a table, and by default each call would wait 5 ms for background work."""
    sys.setswitchinterval(_SWITCH_S)


@contextmanager
def sparing_the_collector() -> Iterator[None]:
    """For loading what will last: the garbage collector stops every thread, so it should never look at that."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
