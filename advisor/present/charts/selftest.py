"""The self-test's charts."""

import math
from collections.abc import Sequence

from advisor.present.charts.plot import (
    DASHED,
    GREY,
    PURPLE,
    ROUND_STEPS,
    SERIES,
    Axis,
    Bars,
    Line,
    Note,
    Plot,
    Point,
    even_ticks,
    series,
    time_ticks,
)
from advisor.present.selftest import Comparison, Trace
from advisor.text import compact, figure

_BAR_COLOURS = {"tested": PURPLE, "same": SERIES[1], "other": GREY}
_MOST_POINTS = 600


def trace_plot(name: str, trace: Trace, end_s: float) -> Plot:
    points = [point for line in trace.lines.values() for point in line]
    end_s, top = max([end_s, *(at_s for at_s, _ in points)]), trace.top
    lines = series([(label if len(trace.lines) > 1 else "", _thinned(line)) for label, line in trace.lines.items()][:4])
    if trace.limit:
        lines.append(Line([(0, trace.limit), (end_s, trace.limit)], "error", dash=DASHED))
    values = [(value, compact(value)) for value in even_ticks(top * 0.999, ROUND_STEPS)]
    y = Axis(min([-0.05 * top, *(value for _, value in points)]), top, values, grid=True)
    return Plot(name, trace.caption, Axis(0, end_s * 1.02, time_ticks(end_s)), y, lines)


def _thinned(points: Sequence[Point]) -> list[Point]:
    """A long burn-in keeps each stretch's lowest and highest reading, so that no dip is lost."""
    size = math.ceil(2 * len(points) / _MOST_POINTS) or 1
    stretches = (points[start : start + size] for start in range(0, len(points), size))
    return [p for part in stretches for p in sorted({end(part, key=lambda p: p[1]) for end in (min, max)})]


def comparison_plot(comparison: Comparison) -> Plot:
    title, caption, rates = comparison
    names, bars, notes = [], [], []
    for index, (name, value, kind) in enumerate(rates):
        names.append((float(-index), f"▶ {name}" if kind == "tested" else name))
        bars.append(Bars([(0, value, -index)], _BAR_COLOURS[kind], 0.68))
        notes.append(Note((value, -index), figure(value), (0, 0.5)))
    axes = Axis(0, 1.4 * rates[0].value, []), Axis(0.3 - len(rates), 0.7, names)
    return Plot(title, caption, *axes, bars=bars, notes=notes)
