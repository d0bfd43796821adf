"""The user's own entries and imports, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator

from advisor.catalog.load import Catalog
from advisor.catalog.own import Entry, OwnCard, OwnMachine, OwnOffer, OwnPrice
from advisor.market.entering import PRICINGS, Stored
from advisor.market.price_list.read import PriceList
from advisor.market.usual import usual_card
from advisor.present.as_json import Json
from advisor.present.catalog.history import CONDITION_NAMES
from advisor.store.own import tag
from advisor.text import figure, grouped, money, plural

HEADER = ("ID", "Name", "Type", "Price", "Date seen", "Note")
_LISTS = {OwnPrice: "prices", OwnCard: "cards", OwnMachine: "machines", OwnOffer: "offers"}
_CONDITIONS = {key: name.lower() for key, name in CONDITION_NAMES.items()}
_TERMS = {key: name for name, key in PRICINGS.items()}
_ODD_BELOW, _ODD_ABOVE = 0.5, 2.5


def cells(stored: Stored, entry: Entry) -> tuple[str, ...]:
    """Under `HEADER`."""
    gpu, unused = (
        stored.gpu_name(entry).removeprefix("GeForce "),
        "Not in use. " if tag(entry) not in stored.in_use else "",
    )
    if isinstance(entry, OwnCard):
        like = stored.catalog.gpus.get(entry.like_id or "")
        card = stored.catalog.gpus[entry.gpu_id]
        specs = card.memory_gib, card.bandwidth_gb_s, card.fp32_tflops, card.board_power_w
        units = zip(specs, ("GiB", "GB/s", "TFLOPS", "W"), strict=True)
        figures = ", ".join(f"{figure(value, 4)} {unit}" for value, unit in units if value)
        shown = entry.name, "card", "", f"{f'Based on the {like.short_name}' if like else entry.vendor}: {figures}"
    elif isinstance(entry, OwnMachine):
        price = _exact(entry.price, entry.currency)
        shown = entry.name, f"{_CONDITIONS[entry.condition]} computer", price, f"{entry.gpu_count} × {gpu}"
    elif isinstance(entry, OwnOffer):
        name, price = f"{entry.gpu_count} × {gpu} at {entry.provider}", _exact(entry.per_hour, entry.currency)
        shown = name, _TERMS[entry.pricing], f"{price} an hour", (entry.continent or "").capitalize()
    else:
        note = " · ".join(filter(None, (entry.note, entry.file)))
        shown = gpu, _CONDITIONS[entry.condition], _asked(entry), note
    return tag(entry), *shown[:3], entry.observed_on, (unused + shown[3]).strip()


def _exact(amount: float, currency: str) -> str:
    return money(amount, currency, cents=amount != int(amount))


def _asked(price: OwnPrice) -> str:
    return _exact(price.price, price.currency) + (" + tax" if price.before_tax else "")


def entry_json(stored: Stored, entry: Entry) -> Json:
    common: Json = {"id": tag(entry), "gpu": stored.gpu_name(entry), "observed_on": entry.observed_on}
    if isinstance(entry, OwnCard):
        like = stored.catalog.gpus.get(entry.like_id or "")
        keys = "vendor", "memory_gib", "bandwidth_gb_s", "fp32_tflops", "board_power_w"
        return common | {"like": like and like.name} | {key: getattr(entry, key) for key in keys}
    common |= {"currency": entry.currency, "in_use": tag(entry) in stored.in_use}
    if isinstance(entry, OwnOffer):
        terms = {"provider": entry.provider, "pricing": entry.pricing, "region": entry.continent}
        return common | terms | {"count": entry.gpu_count, "price": entry.per_hour}
    common |= {"condition": entry.condition, "price": entry.price}
    if isinstance(entry, OwnMachine):
        return common | {"name": entry.name, "count": entry.gpu_count}
    return common | {"note": entry.note or None, "file": entry.file or None, "before_tax": bool(entry.before_tax)}


def stored_json(stored: Stored) -> Json:
    lists = {name: [entry_json(stored, e) for e in stored.entries if type(e) is kind] for kind, name in _LISTS.items()}
    feeds = [{"id": f.id, "fetched_on": f.fetched_on, "observed_on": f.observed_on} for f in stored.feeds.values()]
    return lists | {"feeds": feeds, "set_aside": stored.set_aside}


def stored_notes(stored: Stored) -> Iterator[str]:
    if stored.feeds:
        last = max(feed.fetched_on for feed in stored.feeds.values())
        days = ", ".join(f"{feed.id} {feed.observed_on}" for feed in stored.feeds.values())
        yield f"Prices were last refreshed on {last}. The feeds' own dates are: {days}."
    yield from (f"A damaged file was set aside as {path}." for path in stored.set_aside)


def entry_warnings(stored: Stored, entry: Entry) -> list[str]:
    if isinstance(entry, OwnOffer):
        return list(filter(None, [_odd_rent(stored.catalog, entry)]))
    if not isinstance(entry, OwnPrice):
        return []
    unused = "It is not in use, as you have a newer price for that card." if tag(entry) not in stored.in_use else ""
    return list(filter(None, (oddity(stored.catalog, entry), unused)))


def _odd_rent(catalog: Catalog, offer: OwnOffer) -> str:
    listed = [o.usd_per_hour / o.gpu_count for o in catalog.offers if o.gpu_id == offer.gpu_id and not o.is_own]
    scale = offer.gpu_count * catalog.exchange_rates[offer.currency].per_usd
    if not listed or min(listed) * _ODD_BELOW <= offer.per_hour / scale <= max(listed) * _ODD_ABOVE:
        return ""
    low, high = (money(usd * scale, offer.currency, rate=True) for usd in (min(listed), max(listed)))
    return f"This is far from the listed rents for the same GPUs, which are {low} to {high} an hour. Check it."


def oddity(catalog: Catalog, price: OwnPrice) -> str:
    """Says so if it is far from the market's, as a slip or a wrong currency would be."""
    per_usd, ours = catalog.exchange_rates[price.currency].per_usd, catalog.prices.get(price[:2])
    usd, usual = price.price / per_usd, usual_card(catalog, catalog.gpus[price.gpu_id])
    if _ODD_BELOW <= usd / ours.price_usd <= _ODD_ABOVE if ours else usd >= usual.suspect_usd:
        return ""
    near, like = ours.price_usd if ours else usual.low_usd, " for similar cards" if usual.of_like else ""
    side = "below" if usd < near else "above"
    return f"This is far {side} the market price of {money(near * per_usd, price.currency)}{like}. Check it."


def price_cells(catalog: Catalog, price: OwnPrice) -> tuple[str, ...]:
    name = catalog.gpus[price.gpu_id].short_name
    return name, _CONDITIONS[price.condition], _asked(price), price.observed_on


def oddities(catalog: Catalog, found: PriceList) -> Iterator[str]:
    for line in found.lines:
        if line.price and (odd := oddity(catalog, line.price)):
            name, _, paid, _ = price_cells(catalog, line.price)
            yield f"{line.place}: {name} at {paid}. {odd}"


def counted(number: int, noun: str) -> str:
    return plural(number, noun, digits=9)


def import_summary(catalog: Catalog, found: PriceList, added: int | None) -> str:
    """`added` is None before the import."""
    good, held = len(found.prices), sum(bool(line.held) for line in found.lines)
    bad = len(found.problems) - held
    text = f"{counted(good, 'price')} can be imported." if added is None else f"Imported {counted(added, 'price')}."
    if added is not None and good > added:
        text += f" {grouped(good - added)} had been entered before."
    if bad:
        text += f" {counted(bad, 'row')} {'is' if bad == 1 else 'are'} left out."
    if held:
        text += f" {counted(held, 'price')} far from the usual will not be used unless you confirm."
    if odd := sum(bool(oddity(catalog, price)) for price in found.prices):
        text += f" {counted(odd, 'price')} {'is' if odd == 1 else 'are'} far from the market price."
    several = any(n > 1 for n in Counter(price[:2] for price in found.prices).values())
    return text + (" If a card has several prices, the lowest of the newest is used." if several else "")


def import_json(catalog: Catalog, found: PriceList, added: int | None) -> Json:
    return {
        "read": len(found.prices),
        "added": added or 0,
        "prices": [
            {"sheet": at.sheet or None, "row": at.row, "gpu": catalog.gpus[at.price.gpu_id].name}
            | {key: getattr(at.price, key) for key in ("condition", "price", "currency", "observed_on", "before_tax")}
            for at in found.lines
            if at.price
        ],
        "problems": [{"sheet": p.sheet or None, "row": p.row, "reason": p.problem} for p in found.problems],
        "unconfirmed": [{"sheet": p.sheet or None, "row": p.row} for p in found.lines if p.held],
        "warnings": list(oddities(catalog, found)),
        "notes": found.notes,
    }
