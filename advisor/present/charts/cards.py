"""The catalog's chart: price against speed, with the frontier."""

import math
from collections.abc import Sequence

from advisor.decision.value import Value
from advisor.options.request import Request
from advisor.present.catalog.table import name_of
from advisor.present.charts.plot import GREY, ROUND_STEPS, WAY_COLOURS, Axis, Line, Marks, Note, Plot
from advisor.present.speeds import Scale
from advisor.text import compact, money

_HELD, _OTHER, _UNBEATEN = "Not advised", "Other cards", "Fastest for the price"
_LOOKS = {
    _HELD: (GREY, "✕", 8),
    _OTHER: (WAY_COLOURS["buy"], "●", 7),
    _UNBEATEN: (WAY_COLOURS["buy"], "◆", 14),
}
_CAPTION = "Up and to the left is better. Both scales are logarithmic. Click a card to choose it."


def price_plot(request: Request, rows: Sequence[Value], chosen_id: str | None) -> Plot:
    unit, currency, places, tips = request.setting.workload.speed_unit, request.currency, {}, {}
    groups: dict[str, list[str]] = {name: [] for name in _LOOKS}
    notes, scale = [], Scale.of(unit, (row.speed.value for row in rows if row.cost and row.speed))
    for row in sorted(rows, key=lambda row: row.cost or 0):
        if row.cost and row.speed:
            places[row.gpu.id] = math.log10(row.cost), math.log10(row.speed.value)
            tips[row.gpu.id] = f"{name_of(row)}: {money(row.cost, currency)}, {scale.words(row.speed.value)}"
            groups[_UNBEATEN if row.on_frontier else _HELD if row.holds else _OTHER].append(row.gpu.id)
            if row.on_frontier:
                notes.append(Note(places[row.gpu.id], name_of(row), (1.03, 0.9)))
    marks = [Marks([places[chosen_id]], "text", "○", 20)] if chosen_id in places else []
    marks += [Marks([places[one] for one in ids], *_LOOKS[name], name, ids) for name, ids in groups.items() if ids]
    xs, ys = zip(*places.values(), strict=True) if places else ((2, 3), (1, 2))
    costs = [(math.log10(step), money(step, currency, short=True)) for step in ROUND_STEPS]
    x = Axis(min(xs) - 0.3, max(xs) + 0.1, costs, f"What the cards cost, {currency}")
    speeds = [(math.log10(scale.value(step)), compact(step)) for step in ROUND_STEPS]  # faster is always higher
    y = Axis(min(ys) - 0.08, max(ys) + 0.15, speeds, f"Speed, {scale.name}", True)
    frontier = Line([note.at for note in notes], "muted", 1.5)
    return Plot("Price against speed", _CAPTION, x, y, [frontier], marks, notes=notes, tip=tips.__getitem__)
