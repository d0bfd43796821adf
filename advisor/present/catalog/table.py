"""The value table, as text and as JSON."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from advisor.catalog.load import Catalog
from advisor.catalog.records import OWN
from advisor.decision.value import CONDITIONS, FIGURES, Rental, Value
from advisor.findings import holding
from advisor.options.request import Request
from advisor.present.as_json import Json, estimate_json, rounded, workload_json
from advisor.present.messages import say, say_all
from advisor.present.names import priced_from
from advisor.present.speed_columns import UNKNOWN, SpeedColumns, speed_cell, speed_title
from advisor.text import money, number

OWN_SIGN = "✎"
_UNBEATEN, _CHECK, _HELD, _UNSUITABLE = "Fastest for the price", "Check your price", "Not advised", "Unsuitable"
STATUSES = (_UNBEATEN, "", _CHECK, _HELD, _UNSUITABLE)  # the best first


class Column(NamedTuple):
    key: str  # what it sorts by
    title: str
    about: str
    text: Callable[[Value], str]


def columns(request: Request, speeds: SpeedColumns) -> list[Column]:
    scale, value, watt = speeds

    def cash(key: str, title: str, about: str) -> Column:
        def text(row: Value) -> str:
            amount = FIGURES[key][0](row)
            return _mark(row, key) + money(amount, request.currency, rate=key == "rent") if amount else UNKNOWN

        return Column(key, title, about, text)

    return [
        Column("name", "GPU", "The GPU, and how many the work needs if one is not enough.", name_of),
        Column("memory", "Memory (GiB)", "The memory (VRAM) of each GPU.", lambda row: number(row.gpu.memory_gib)),
        Column(
            "speed",
            speed_title(scale),
            "The estimated speed on this work, with all the GPUs that it needs.",
            lambda row: speed_cell(scale, row.speed and row.speed.value),
        ),
        cash("new", "New, per card", "The price of one new card."),
        cash("used", "Second-hand, per card", "The price of one second-hand card."),
        Column(
            "value",
            value.title,
            f"The speed, in {value.unit}, divided by what the cards cost. More is better.",
            lambda row: value.cell(row.speed_per_thousand),
        ),
        Column(
            "per-watt",
            watt.title,
            f"The speed, in {watt.unit}, divided by the cards' rated power. More is better.",
            lambda row: watt.cell(row.speed_per_watt),
        ),
        cash("per-gb", "Price per GiB", "The card's price divided by its memory."),
        cash("rent", "Rent per hour", "The lowest on-demand rent for one such GPU, among the offers that are advised."),
        Column("status", "Status", "Choose a card to see why it has its status.", status),
    ]


def _mark(row: Value, key: str) -> str:
    price = row.rental.price if key == "rent" and row.rental else row.prices.get(key)
    return f"{OWN_SIGN} " if price and price.basis == OWN else ("≈" if key in row.doubtful else "")


def name_of(row: Value) -> str:
    return (
        (f"{row.needed} × " if (row.needed or 1) > 1 else "")
        + row.gpu.short_name
        + (f" {OWN_SIGN}" if row.gpu.is_own else "")
    )


def status(row: Value) -> str:
    words = {_UNSUITABLE: row.why_not, _HELD: row.holds, _CHECK: row.alarms, _UNBEATEN: row.on_frontier}
    return next((word for word, applies in words.items() if applies), "")


def explained(request: Request, row: Value) -> str:
    said = [say(row.why_not)] if row.why_not else ["It is not advised.", say_all(row.holds)] if row.holds else []
    if row.on_frontier:
        said.append("It is the fastest for the price: no card that could be advised is both cheaper and faster.")
    if row.host_cost:
        said.append(f"This many cards need a larger computer, which costs {money(row.host_cost, request.currency)}.")
    return " ".join([*map(say, row.alarms), *said])


def about_prices(catalog: Catalog, request: Request) -> Iterator[str]:
    yield from catalog.problems
    yield f"Prices are {priced_from(request.setting.place, catalog.prices_on)}."
    if OWN in catalog.sources:
        yield f"{OWN_SIGN} marks your own prices. Tax is added to them only if you gave them before tax."


def table_notes(catalog: Catalog, request: Request) -> Iterator[str]:
    yield from about_prices(catalog, request)
    yield (
        "Speed for the money uses the lower price, takes an uncertain one (≈) at the top of its range, and includes a "
        "larger computer if the cards need one. The advice also counts electricity and resale."
    )


def rental_json(catalog: Catalog, request: Request, rental: Rental) -> Json:
    offer = rental.offer
    return {
        **{key: getattr(offer, key) for key in ("provider", "instance", "region", "tier", "pricing")},
        "count": offer.gpu_count,
        "price": estimate_json(rental.price, catalog.sources),
        "per_gpu_hour": rounded(rental.per_gpu_hour),
        "pickable": not holding(rental.findings, request.setting.allow),
        "warnings": [say(finding) for finding in rental.findings],
    }


def value_json(catalog: Catalog, request: Request, row: Value) -> Json:
    return {
        **{key: getattr(row.gpu, key) for key in ("name", "vendor", "memory_gib", "board_power_w")},
        "own": row.gpu.is_own,
        "gpus_needed": row.needed,
        "speed": estimate_json(row.speed, catalog.sources),
        "prices": {condition: estimate_json(row.prices.get(condition), catalog.sources) for condition in CONDITIONS},
        **{
            key: rounded(getattr(row, key)) for key in ("cost", "speed_per_thousand", "speed_per_watt", "price_per_gib")
        },
        "cheapest_rental": row.rental and rental_json(catalog, request, row.rental),
        "on_frontier": row.on_frontier,
        "pickable": bool(row.cost and not row.holds),
        "warnings": [say(finding) for finding in row.findings],
    }


def asked_json(catalog: Catalog, request: Request) -> Json:
    place = request.setting.place
    return {
        "currency": place.currency,
        "tax_percent": place.tax_percent,
        "workload": workload_json(request.setting.workload),
        "notes": list(table_notes(catalog, request)),
    }


def table_json(catalog: Catalog, request: Request, rows: Sequence[Value]) -> Json:
    return asked_json(catalog, request) | {"gpus": [value_json(catalog, request, row) for row in rows]}
