"""Timing that both wgpu and NumPy use. A `Timed` does its work so many times, waits, and returns the seconds."""

import statistics
import time
from collections.abc import Callable, Iterator

from advisor.machine.messages import report

Timed = Callable[[int], float]
# Long against the cost of waiting for it, and short against Windows' two-second watchdog.
BURST_S = 0.1
_MOST_REPEATS = 2000


def repeats_for_burst(work: Timed) -> int:
    """Also the warm-up. It grows from one, so that no burst is long on however slow a device."""
    work(1)  # drivers compile on first use
    repeats = 1
    while (seconds := work(repeats)) < BURST_S / 4 and repeats < _MOST_REPEATS:
        repeats *= 4
    return max(1, min(round(repeats * BURST_S / seconds), _MOST_REPEATS))


def rounds(seconds: float, at_least: int) -> Iterator[int]:
    """Counts until both are reached."""
    end, done = time.monotonic() + seconds, 0
    while done < at_least or time.monotonic() < end:
        yield done
        done += 1


def median_rate(work: Timed, amount: float, seconds: float) -> float:
    """`amount` is what one repeat does."""
    repeats, rates = repeats_for_burst(work), []
    for _ in rounds(seconds, at_least=3):
        rates.append(amount * repeats / work(repeats))
        report("alive")
    return statistics.median(rates)


def on_host(work: Callable[[], object]) -> Timed:
    def timed(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        return time.perf_counter() - start

    return timed
