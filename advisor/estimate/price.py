"""One current asking price for each card and condition, from observations of many dates and kinds."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from advisor.catalog.records import CardPrice, Gpu, PriceObservation, Source

NEW_MAX_AGE_DAYS = 120
USED_MAX_AGE_DAYS = 365
_POOL_DAYS = 100
_HALF_LIFE_DAYS = 30
_WEAK_LISTINGS = 5
_OUTLIER_LOG = 0.3
# Cards that can hold a model have risen much faster than the rest, so each group has its own index.
_LARGE_MEMORY_GIB = 16
# Each statistic as a share of the median ask, and the listings behind it when the source does not say.
_STATISTICS = {
    "median_asking": (1.0, 5), "average_asking": (1.0, 5), "single_listing": (1.0, 1), "list_price": (1.0, 5),
    "median_sold": (0.92, 5), "average_sold": (0.92, 5), "sold_unspecified": (0.92, 1), "range_midpoint": (0.92, 1),
    "average_3_lowest_asking": (0.78, 3), "lowest_asking": (0.78, 1),
}  # fmt: skip


class _Point(NamedTuple):
    row: PriceObservation
    day: int
    log_ask: float
    listings: int
    weight: float

    @property
    def month(self) -> str:
        return self.row.observed_on[:7]


def current_prices(
    observations: Sequence[PriceObservation], gpus: Mapping[str, Gpu], sources: Mapping[str, Source]
) -> list[CardPrice]:
    """Prices in the month of the newest observation. A card whose prices are too old gets none."""
    points = [_point(row, sources[row.source_id]) for row in observations if row.condition != "launch"]
    today = max(point.day for point in points)
    cards: dict[tuple[str, str], list[_Point]] = defaultdict(list)
    for point in points:
        limit = NEW_MAX_AGE_DAYS if point.row.condition == "new" else USED_MAX_AGE_DAYS
        if today - point.day <= limit:
            cards[point.row.gpu_id, point.row.condition].append(point)

    def is_large(gpu_id: str) -> bool:
        return gpus[gpu_id].memory_gib >= _LARGE_MEMORY_GIB

    indexes = {
        large: market_index([rows for (gpu, kind), rows in cards.items() if kind == "used" and is_large(gpu) == large])
        for large in (False, True)
    }
    return [
        _pool(rows, indexes[is_large(gpu_id)] if condition == "used" else {}, today, sources)
        for (gpu_id, condition), rows in sorted(cards.items())
    ]


def _point(row: PriceObservation, source: Source) -> _Point:
    share, usual_listings = _STATISTICS[row.statistic]
    if row.condition == "new":
        share = 1.0  # shops' lowest and median prices lie within a few percent
    listings = row.sample_size or usual_listings
    # A row dated by its month alone stands in the middle of it.
    day = date.fromisoformat((row.observed_on + "-15")[:10]).toordinal()
    weight = math.sqrt(min(listings, 100)) * (0.5 if source.relayed else 1.0)
    return _Point(row, day, math.log(row.price_usd / share), listings, weight)


def market_index(cards: Sequence[Sequence[_Point]]) -> dict[str, float]:
    """Each month's log price level against the newest, from cards that were seen in several months."""
    repeats = [rows for rows in cards if len({point.month for point in rows}) > 1]
    index = {point.month: 0.0 for rows in repeats for point in rows}
    for _ in range(200):  # card levels and month levels, each solved in turn
        sums: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for rows in repeats:
            # One much-quoted card must not become the market.
            crowd = {month: sum(p.month == month for p in rows) for month in {p.month for p in rows}}
            level = _mean([(p.log_ask - index[p.month], p.weight / crowd[p.month]) for p in rows])
            for point in rows:
                sums[point.month].append((point.log_ask - level, point.weight / crowd[point.month]))
        index = {month: _mean(values) for month, values in sums.items()}
    return {month: level - index[max(index)] for month, level in index.items()}


def _pool(rows: Sequence[_Point], index: Mapping[str, float], today: int, sources: Mapping[str, Source]) -> CardPrice:
    newest = max(rows, key=lambda point: point.day)
    recent = [point for point in rows if newest.day - point.day <= _POOL_DAYS]
    levels = [
        (p.log_ask - index.get(p.month, 0.0), p.weight * 0.5 ** ((newest.day - p.day) / _HALF_LIFE_DAYS))
        for p in recent
    ]
    middle = _median(levels)
    centre = _mean([(min(max(x, middle - _OUTLIER_LOG), middle + _OUTLIER_LOG), w) for x, w in levels])
    scatter = math.sqrt(_mean([((x - centre) ** 2, w) for x, w in levels]))
    listings = sum(point.listings for point in recent)
    age_months = (today - newest.day) / 30.4
    is_new = newest.row.condition == "new"
    if listings == 1:
        evidence = "lone"
    elif (listings < _WEAK_LISTINGS and not is_new) or age_months > 5 or scatter > _OUTLIER_LOG:
        evidence = "weak"
    else:
        evidence = "indexed" if age_months > 1.5 and not is_new else "solid"
    floor = {"lone": 0.2, "weak": 0.14}.get(evidence, 0.04 if is_new else 0.07)
    factor = math.exp(1.2816 * math.sqrt(floor**2 + min(scatter, _OUTLIER_LOG) ** 2 + 0.03**2 * age_months**2))
    if evidence != "solid" and abs(index.get(newest.month, 0.0)) > 0.01:
        basis = "modelled"
    else:
        relayed = sum(w for point, (_, w) in zip(recent, levels, strict=True) if sources[point.row.source_id].relayed)
        basis = "quoted" if relayed > sum(w for _, w in levels) / 2 else "measured"
    price = math.exp(centre)
    return CardPrice(
        newest.row.gpu_id,
        newest.row.condition,
        round(price),
        round(price / factor),
        round(price * factor),
        evidence,
        basis,
        newest.row.observed_on,
        ";".join(sorted({point.row.source_id for point in recent})),
    )


def _mean(weighted: Sequence[tuple[float, float]]) -> float:
    return sum(value * weight for value, weight in weighted) / sum(weight for _, weight in weighted)


def _median(weighted: Sequence[tuple[float, float]]) -> float:
    remaining = sum(weight for _, weight in weighted) / 2
    for value, weight in sorted(weighted):
        remaining -= weight
        if remaining <= 0:
            return value
    raise ValueError("no weights")
