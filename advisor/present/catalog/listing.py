"""The check of a listing, as blocks and as JSON."""

from collections.abc import Iterator

from advisor.catalog.load import Catalog
from advisor.catalog.title import MOST_CHARACTERS
from advisor.decision.listing import Listing
from advisor.present.as_json import Json, estimate_json, rounded
from advisor.present.messages import say
from advisor.present.sheet import Block, Bullets, Heading
from advisor.text import grouped, money, money_in, number

READS_AS = {
    "box": "This reads as an empty box or a picture, with no card.",
    "accessory": "This reads as a part or an accessory, with no working card.",
    "service": "This reads as a service, a fee or a total, with no card.",
    "laptop": "This reads as a laptop or a laptop's GPU, which is slower than the card of that name.",
    "computer": "This reads as a whole computer, so a card's price says little about it.",
    "bundle": "This reads as a card with other parts, so a card's price says little about it.",
    "external": "This reads as an external GPU or its enclosure, which is priced otherwise than a card.",
    "for_parts": "This reads as a faulty card, sold for parts. Assume that it will never work.",
    "wanted": "This reads as someone who wants to buy or to swap.",
    "modified": "This reads as a modified card or a sample. It has no warranty, and no fair price is known for it.",
}


def summary(listing: Listing) -> str:
    title, fair, verdict, cash = listing.title, listing.fair, listing.verdict, money_in(listing.currency)
    if listing.kind == "not_a_card":
        return READS_AS[title.what]
    if title.gpu is None or listing.price_each is None:
        return _why_no_verdict(listing)
    each = " each" if listing.kind == "lot" else ""
    what = f"{cash(listing.price_each)}{each} for a {listing.condition} {title.gpu.short_name}"
    why_none = ", as it may be faulty" if fair else ": there is no recent price to judge it by"
    said = [f"{verdict.capitalize()}: {what}." if verdict else f"No verdict on {what}{why_none}."]
    if fair:
        said.append(f"For a working card, fair is {cash(fair.low)} to {cash(fair.high)}, around {cash(fair.value)}.")
    if listing.new_price:
        said.append(f"A new one costs about {cash(listing.new_price)}.")
    if listing.unsuited:
        said.append(f"One alone will not do your work. {say(listing.unsuited)}")
    return " ".join(said)


def _why_no_verdict(found: Listing) -> str:
    title = found.title
    if title.what == "too_long":
        return f"This is over {grouped(MOST_CHARACTERS)} characters, so it has not been read. Paste the title alone."
    if title.what == "modified":
        return READS_AS[title.what]
    if title.what == "lot" and not title.count:
        return "This reads as several cards, and does not say how many. Ask, and check the price of one."
    if title.could_be:
        names = (
            gpu.short_name + (f" ({money(r.low, found.currency)} to {money(r.high, found.currency)})" if r else "")
            for gpu, r in found.could_be.items()
        )
        return f"The title leaves it open: it could be the {' or the '.join(names)}. Ask the seller."
    if title.model and title.what != "unknown":
        return f"This reads as the {title.model}, which is not in the catalog. You can add it as a card of your own."
    return "The title does not plainly offer one card that is known here. Ask the seller what exactly is on sale."


def _questions(found: Listing) -> Iterator[str]:
    gpu = found.title.gpu
    if found.kind == "lot":
        yield "Is the price for all of them, and has each one been tested?"
    if found.title.what == "modified":
        yield "Who changed it, and does it need a special driver or BIOS?"
    if found.condition == "new":
        yield "Is it sealed, and is there a receipt that the maker's warranty will accept?"
    else:
        yield "What was it used for, and for how long? Has it been opened, repaired or given another BIOS?"
        size = f"its {number(gpu.memory_gib)} GB of memory" if gpu else "its memory"
        yield f"Can you show it running in nvidia-smi or GPU-Z, with its name, {size} and its temperature under load?"
        yield "Is there a receipt, and any warranty left?"
    yield "Can you send a photo of this very card, with its label, its power sockets and today's date on paper?"
    yield "Can I return it if it fails a test, and pay in a way that has buyer protection?"


def on_arrival(listing: Listing) -> str | None:
    if listing.kind == "not_a_card":
        return None
    gpu = listing.title.gpu
    sold_as = f' --sold-as "{gpu.short_name}"' if gpu and not gpu.is_own else ""
    return (
        f"Run the self-test (gpu-advisor selftest{sold_as}) while you can still return it. It checks that the card is "
        "what was sold, and its memory, arithmetic and speed."
    )


def listing_blocks(catalog: Catalog, listing: Listing) -> list[Block]:
    """What follows its summary."""
    warnings = [*catalog.problems, *map(say, listing.findings)]
    blocks: list[Block] = [Bullets(warnings)] if warnings else []
    if step := on_arrival(listing):
        blocks += [Heading("Ask the seller"), Bullets([*_questions(listing)]), Heading("When it arrives"), step]
    return blocks


def listing_json(catalog: Catalog, listing: Listing) -> Json:
    title = listing.title
    return {
        "kind": listing.kind,
        "gpu": title.gpu and title.gpu.name,
        "verdict": listing.verdict,
        "summary": summary(listing),
        "reads_as": title.what,
        "could_be": [gpu.name for gpu in title.could_be],
        "count": title.count,
        "condition": listing.condition,
        "currency": listing.currency,
        "price": listing.price,
        "price_each": rounded(listing.price_each),
        "fair": estimate_json(listing.fair, catalog.sources),
        "warnings": [*catalog.problems, *map(say, listing.findings)],
        "questions": [] if listing.kind == "not_a_card" else [*_questions(listing)],
        "on_arrival": on_arrival(listing),
    }
