"""Every GPU of the catalog on one workload: its speed, and what it takes to buy or to rent. Money has tax in it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from advisor.catalog.gpu_names import split_name
from advisor.catalog.load import Catalog
from advisor.catalog.records import OWN, Gpu, Offer
from advisor.decision.frontier import unbeaten
from advisor.estimate import Estimate
from advisor.findings import Finding, exclusion, holding
from advisor.options.cards import CARDS_AT_A_DESK, CARDS_IN_A_SERVER
from advisor.options.housing import DESKTOP_CARDS, house
from advisor.options.placement import Placed, Placement, Placer, placer_for
from advisor.options.quoted import why_set_aside
from advisor.options.renting import about_offer, nearest_offers
from advisor.options.request import Setting

CONDITIONS = ("new", "used")


class Rental(NamedTuple):
    offer: Offer
    price: Estimate  # of an hour of the whole instance
    findings: tuple[Finding, ...]

    @property
    def per_gpu_hour(self) -> float:
        return self.price.value / self.offer.gpu_count


class Value(NamedTuple):
    gpu: Gpu
    needed: int | None  # the fewest GPUs that can do the work
    placement: Placement | None  # on that many
    prices: dict[str, Estimate]  # of one board, by condition
    doubtful: frozenset[str]  # the conditions whose price counts at the top of its range
    board_cost: float | None  # the lower of them, as the advice counts it
    cost_kind: str | None  # new, used, quote or user
    rental: Rental | None  # the cheapest on demand that could be a pick
    why_not: Finding | None  # it cannot do the work
    holds: tuple[Finding, ...]  # what keeps it from being a pick to buy
    host_cost: float = 0  # of a larger computer, where a usual one cannot take that many
    alarms: tuple[Finding, ...] = ()  # about a price of the user's own
    on_frontier: bool = False  # nothing that could be a pick is both cheaper and faster

    @property
    def speed(self) -> Estimate | None:
        return self.placement and self.placement.speed

    @property
    def cost(self) -> float | None:
        if not (self.board_cost and self.needed):
            return None
        return self.board_cost * self.gpu.boards(self.needed) + self.host_cost

    @property
    def speed_per_thousand(self) -> float | None:
        return self.speed.value / self.cost * 1000 if self.speed and self.cost else None

    @property
    def speed_per_watt(self) -> float | None:
        return self.gpu.per_watt(self.speed.value / self.needed) if self.speed and self.needed else None

    @property
    def price_per_gib(self) -> float | None:
        return self.board_cost and self.board_cost / (self.gpu.memory_gib * self.gpu.gpus_per_board)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (self.why_not,) if self.why_not else self.holds + self.alarms

    def price(self, condition: str) -> float | None:
        return self.prices[condition].value if condition in self.prices else None


# Each figure that the table sorts by, and whether more of it is better.
FIGURES: dict[str, tuple[Callable[[Value], float | None], bool]] = {
    "memory": (lambda row: row.gpu.memory_gib, True),
    "speed": (lambda row: row.speed and row.speed.value, True),
    "new": (lambda row: row.price("new"), False),
    "used": (lambda row: row.price("used"), False),
    "value": (lambda row: row.speed_per_thousand, True),
    "per-watt": (lambda row: row.speed_per_watt, True),
    "per-gb": (lambda row: row.price_per_gib, False),
    "rent": (lambda row: row.rental and row.rental.per_gpu_hour, False),
}


class Filters(NamedTuple):
    search: str = ""
    vendor: str | None = None
    max_price: float | None = None  # of all the cards that the work needs
    pickable: bool = False
    everything: bool = False  # also what cannot do the work

    def passes(self, row: Value) -> bool:
        gpu, sought = row.gpu, split_name(self.search)
        text = " ".join((gpu.name, gpu.vendor, gpu.architecture, gpu.segment, *split_name(gpu.name).words)).lower()
        return (
            all(word in text for word in sought.words or self.search.lower().split() * (not sought.memory_gib))
            and sought.memory_gib in (None, gpu.memory_gib)
            and self.vendor in (None, gpu.vendor)
            and (self.max_price is None or 0 < (row.cost or row.board_cost or 0) <= self.max_price)
            and not (self.pickable and (row.holds or not row.cost))
            and (self.everything or row.why_not is None)
        )


def in_order(rows: Iterable[Value], by: str, *, reverse: bool = False) -> list[Value]:
    """The best first, or by "name". What lacks the figure is last either way."""
    named = sorted(rows, key=lambda row: row.gpu.short_name.casefold(), reverse=reverse and by == "name")
    if by == "name":
        return named
    figure, more_is_better = FIGURES[by]
    sign = -1 if more_is_better != reverse else 1
    return sorted(named, key=lambda row: (figure(row) is None, sign * (figure(row) or 0)))


def value_table(catalog: Catalog, setting: Setting) -> list[Value]:
    placer, offers = placer_for(catalog, setting), rentals(catalog, setting)
    rows = [value_of(catalog, setting, placer, gpu, offers[gpu.id]) for gpu in catalog.gpus.values()]
    points = (
        (row.gpu.id, row.cost, row.speed.value)
        for row in in_order(rows, "name")
        if row.cost and row.speed and not row.holds
    )
    frontier = {gpu_id for gpu_id, *_ in unbeaten(points, itemgetter(1), itemgetter(2))}
    return [row._replace(on_frontier=row.gpu.id in frontier) for row in rows]


def rentals(catalog: Catalog, setting: Setting) -> dict[str, list[Rental]]:
    """By GPU, the cheapest for each GPU first."""
    found, book = [], setting.prices(catalog)
    for offer in nearest_offers(catalog, setting):
        price = book.offer(offer)
        found.append(Rental(offer, price.paid(setting.place), (*about_offer(catalog, setting, offer), *price.findings)))
    by_gpu = defaultdict(list)
    for rental in sorted(found, key=lambda rental: (round(rental.per_gpu_hour, 3), rental.offer.gpu_count)):
        by_gpu[rental.offer.gpu_id].append(rental)
    return by_gpu


def _fewest(placer: Placer, setting: Setting, gpu: Gpu) -> Placed:
    sizes = CARDS_AT_A_DESK if gpu.is_card and not setting.datacenter else CARDS_IN_A_SERVER
    for count in (1,) if gpu.is_built_in else sizes:
        placed = placer.place(gpu, count, gpu.memory_gib)
        if isinstance(placed, Placement) and placed.speed.value >= setting.load.min_speed:
            return placed
    alone = placer.place(gpu, 1, gpu.memory_gib)
    return alone if isinstance(alone, Finding) else exclusion("under-min-speed")


def value_of(catalog: Catalog, setting: Setting, placer: Placer, gpu: Gpu, offers: Sequence[Rental] = ()) -> Value:
    book, place, allow = setting.prices(catalog), setting.place, setting.allow
    asks = {condition: price for condition in CONDITIONS if gpu.is_card and (price := book.card(gpu, condition))}
    prices = {condition: price.paid(place) for condition, price in asks.items()}
    doubtful = frozenset(condition for condition, price in asks.items() if price.cost > price.estimate.value)
    # The user's quote for such cards comes before the catalog's prices.
    quotes = ((q, gpus) for q, gpus in setting.quotes if gpus.gpu.id == gpu.id and gpu.is_card and not q.complete)
    quotes = ((quote, gpus) for quote, gpus in quotes if not why_set_aside(catalog, setting, quote, gpus))
    costs: list[tuple[tuple[Finding, ...], float, str]]
    costs = [((), quote.price / gpu.boards(gpus.count), "quote") for quote, gpus in quotes if quote.price] or [
        (holding(price.findings, allow), price.cost * place.tax_factor(price.add_tax), OWN if price.is_own else market)
        for market, price in asks.items()
        if not (setting.only_quotes or (price.used and setting.new_only))
    ]
    doubts, cost, kind = min(costs, key=lambda one: (bool(one[0]), one[1]), default=((), None, None))
    rental = next((r for r in offers if r.offer.pricing == "on_demand" and not holding(r.findings, allow)), None)
    if isinstance(placed := _fewest(placer, setting, gpu), Finding):
        return Value(gpu, None, None, prices, doubtful, cost, kind, rental, placed, ())
    held, host_cost = holding(placed.findings, allow), 0.0
    housing = house(catalog, setting, gpu, placed.gpus, 1) if cost else None
    if isinstance(housing, Finding):
        held += (housing,)
    elif housing:
        held += holding(housing.findings, allow)
        if gpu.boards(placed.gpus) > DESKTOP_CARDS and not setting.datacenter:
            host_cost = housing.host_usd * place.per_usd * place.tax_factor()
    alarms = tuple(finding for price in asks.values() for finding in price.findings if finding.severity == "alert")
    return Value(gpu, placed.gpus, placed, prices, doubtful, cost, kind, rental, None, held + doubts, host_cost, alarms)
