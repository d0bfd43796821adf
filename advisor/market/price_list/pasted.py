"""Listings as people paste them: one to a line, in columns, or as a marketplace's page copies.

Whatever could put a price on the wrong card is handed back with the reason.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from advisor.catalog.load import Catalog
from advisor.catalog.records import Gpu
from advisor.catalog.title import MOST_CHARACTERS, Title, read_title
from advisor.errors import InputError, quoted
from advisor.findings import Money
from advisor.inputs.amounts import Stored, plain_decimal
from advisor.inputs.fields import GPU_COUNT
from advisor.inputs.quotes import MOST_QUOTES, Quote
from advisor.market.place import Place
from advisor.market.price_list import printed, values
from advisor.text import grouped, listed

MOST_LINES = 2000
_MOST_PRICE_WORDS, _REACH = 8, 140
_LINK = re.compile(r"\(?(?:https?://|www\.)\S+")
_FRILLS = re.compile(
    r"(?i)^\s*(?:[-*•>]\s|\d\d?[.)]\s)|^new listing\s*|opens in a new (?:window|tab).*|\*\*"
    r"|\x1b\[[\d;]*m|[\0\u200b-\u200f\ufeff]|^```.*"
)
# A comma parts cells unless it is in a number: 1,150 or 749,99 or 1.399,--
_CELL = re.compile(r'\s*"((?:[^"]|"")*)"|((?:(?<![\d.,])\d{1,3}(?:,\d{2,3})+(?!\d)|\d,(?=\d\d?\b|[-–])|[^\t;|·,])+)')
_HEADING = re.compile(
    r"(?i)(?:title|listing|item|name|product|gpu|card|(?:sold )?(?:price|date)|cost|condition|link|url|notes?|seller"
    r"|remarks?|titel|produkt|preis|zustand|sep=|\W)*"
)
_SALES_TALK = re.compile(
    r"(?i)buy it now|best offer|^sponsored$|free returns|^(?:obo|ono|vb|firm)$|pick.?up|^located in |\d bids?\b"
)
_SHIPPING = re.compile(rf"(?i){printed.SHIPPING}")
_NO_PRICE_AFTER = re.compile(r"(?i)\b(?:was|statt|list(?: price)?|msrp|rrp|uvp|save|extra|coupon|paid)\W*$")
_NO_PRICE_BEFORE = re.compile(r"(?i)\W*(?:off\b|coupon|(?:per |an? |/ ?)(?:mo|month|week|day|h|hr|hour)\b|monthly)")
_EXTRA_BEFORE = re.compile(rf"(?i)\s*(?:for |est\w*\.? )?(?:{printed.SHIPPING}|import (?:fees|charges))(?! in[ck]l)")
_BARE_EXTRA = re.compile(rf"(?i)\+ ?(\d[\d.,]*) {printed.SHIPPING}")
_EXTRA_AFTER = re.compile(rf"(?i)(?:^|[(+])\W*{printed.SHIPPING}\W*$")
_EACH = re.compile(r"(?i)\b(?:each|ea|apiece|(?:per|pro|je) (?:card|unit|piece|stück))\b")
_BIDS = re.compile(r"(?i)\b\d+ (?:bids?|gebote?)\b|current bid")


class Found(NamedTuple):
    quote: dict[str, Any]  # under a plan's keys
    shipping: Money | None  # this and the tax have been added to its price
    tax: Money | None


class Unread(NamedTuple):
    line: int
    text: str  # as it was pasted
    why: str


class Pasted(NamedTuple):
    found: list[Found]
    unread: list[Unread]
    repeated: int  # how many were on the list already


@dataclass
class _Line:
    number: int
    words: list[str] = field(default_factory=list)
    prices: list[str] = field(default_factory=list)
    bare: list[str] = field(default_factory=list)  # numbers with no currency
    shipping: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    names_gpu: bool = False

    @property
    def text(self) -> str:
        return ", ".join(self.words)

    @property
    def is_price(self) -> bool:
        return bool(self.prices) and not self.names_gpu


def read_pasted(catalog: Catalog, text: str, place: Place, had: Sequence[Quote], *, any_currency: bool) -> Pasted:
    """With `any_currency`, the first price sets it, unless some listing is in the place's own."""
    pasted = _read_all(catalog, text, place, had, place.currency)
    return _read_all(catalog, text, place, had, None) if any_currency and not pasted.found else pasted


def _read_all(catalog: Catalog, text: str, place: Place, had: Sequence[Quote], currency: str | None) -> Pasted:
    typed = text.splitlines()
    if len(typed) > MOST_LINES:
        raise InputError("listings", f"This is over {grouped(MOST_LINES)} lines. Paste only the listings to compare.")
    lines = [_read_line(catalog, number, line) for number, line in enumerate(typed, 1) if not _HEADING.fullmatch(line)]
    marked = [line for line in lines if line.names_gpu or line.prices]
    price_first = bool(marked) and marked[0].is_price and not any(map(_is_stray, lines[: lines.index(marked[0]) + 1]))
    known = {(quote.name, quote.price, quote.condition) for quote in had}
    found: list[Found] = []
    unread, repeated = [], 0
    for block in _blocks(catalog, lines, price_first):
        as_typed = "\n".join(typed[block[0].number - 1 : block[-1].number])
        try:
            if price_first and marked[-1].is_price and len(marked) > 1:
                raise _refusal("The text starts and ends with a price, so it is not clear which title each belongs to.")
            one, paid = _listing(catalog, block, as_typed, place, currency)
            if (key := (one.quote["name"], paid.amount, one.quote["condition"])) in known:
                repeated += 1
            elif len(had) + len(found) >= MOST_QUOTES:
                raise _refusal(f"The shortlist is full, as it holds {MOST_QUOTES}. Remove one first.")
            else:
                known.add(key)
                found.append(one)
                currency = paid.currency
        except InputError as error:
            unread.append(Unread(next((x for x in block if x.names_gpu), block[0]).number, as_typed, error.message))
    return Pasted(found, unread, repeated)


def _refusal(message: str) -> InputError:
    return InputError("listings", message)


def _read_line(catalog: Catalog, number: int, typed: str) -> _Line:
    line = _Line(number)
    if len(typed) > MOST_CHARACTERS:
        return _Line(number, [typed], names_gpu=True)
    text = _FRILLS.sub("", _LINK.sub("", unicodedata.normalize("NFKC", typed)))
    line.shipping += _BARE_EXTRA.findall(text)
    for in_quotes, plain in _CELL.findall(_BARE_EXTRA.sub("", text)):
        _read_cell(line, " ".join((in_quotes.replace('""', '"') or plain).split()))
    line.names_gpu = bool(read_title(line.text, catalog.gpu_names).model)
    return line


def _is_price(text: str) -> bool:
    return printed.has_currency(re.sub(r"(?<=\d)[kK]\b", "", text))


def _read_cell(line: _Line, cell: str) -> None:
    while parts := _around_price(cell):
        before, price, cell = parts
        if _EXTRA_AFTER.search(before) or (
            _EXTRA_BEFORE.match(cell) and (not before or before.endswith(("+", "plus")))
        ):
            line.shipping.append(price)
            before, cell = _EXTRA_AFTER.sub("", before).removesuffix("plus"), _EXTRA_BEFORE.sub("", cell, count=1)
        elif _NO_PRICE_AFTER.search(before) or _NO_PRICE_BEFORE.match(cell):
            before, cell = _NO_PRICE_AFTER.sub("", before), _NO_PRICE_BEFORE.sub("", cell, count=1)
        else:
            line.prices.append(price)
        _read_words(line, before)
    if printed.is_amount(cell):
        line.bare.append(cell)
    else:
        _read_words(line, cell)


def _read_words(line: _Line, text: str) -> None:
    text = " ".join(text.replace(" = ", " ").split()).strip(" +:=@–—-")
    if condition := values.condition_named(re.sub(r"(?i)^(?:condition|zustand)\W+", "", text)[:40]):
        line.conditions.append(condition)
    elif re.search(r"\w", text):
        line.words.append(text)


def _around_price(cell: str) -> tuple[str, str, str] | None:
    """What stands before its first price, that price, and the rest."""
    spaced = re.sub(r"(?i)(\+ ?|\((?=[^)]*[$€£])|(?<=\d)(?=[$£]\d))", r" \1 ", cell)
    spaced = re.sub(r"(?i)\b(only|nur) ", r"\1 = ", spaced)  # it may end "box only", so is no part of a price
    start = max(sign.start() - _REACH if (sign := re.search("[$€£]", spaced)) else len(spaced) - 2 * _REACH, 0)
    parts = printed.name_and_price(spaced[start : start + 2 * _REACH])  # it reads no long line
    for before, rest in (("", spaced), (spaced[:start] + parts[0], parts[-1] + spaced[start + 2 * _REACH :])):
        words = rest.split()
        # Shipping is left over, to be read as a sum of its own.
        most = next((at for at, word in enumerate(words) if at and ("+" in word or _SHIPPING.match(word))), len(words))
        for end in range(min(most, _MOST_PRICE_WORDS), 0, -1):
            price = " ".join(words[:end]).rstrip(".!?)")
            if _is_price(price) and not price.startswith("+"):
                return before.rstrip("( "), price.lstrip("( "), " ".join(words[end:])
    return None


def _warns(catalog: Catalog, line: _Line) -> bool:
    """Whether a line beside the title tells of a fault or an empty box."""
    title = read_title(f"RTX 3090 24GB, {line.text}", catalog.gpu_names)  # any card would do
    return title.what in ("for_parts", "box") or bool(title.doubts)


def _is_unknown(line: _Line) -> bool:
    return bool(line.words) and not (line.names_gpu or _SALES_TALK.search(line.text) or _SHIPPING.search(line.text))


def _is_stray(line: _Line) -> bool:
    """It may be a title that names no known card."""
    return _is_unknown(line) and len(line.text.split()) > 1


def _blocks(catalog: Catalog, lines: Sequence[_Line], price_first: bool) -> Iterator[list[_Line]]:
    """The lines of each listing, and any that belong to none."""
    blocks: list[list[_Line]] = [[]]
    for line in lines:
        block = blocks[-1]
        titles, priced = [one for one in block if one.names_gpu], [one for one in block if one.prices]
        if line.names_gpu:
            is_repeat = titles and not priced and titles[-1].text == line.text  # as a picture's caption is
            if not (is_repeat or (price_first and not titles and not line.prices)):
                blocks.append([])
        elif line.prices and price_first:
            if any(one.words for one in block):
                blocks.append([])
        elif line.prices and _is_stray(line):
            blocks.append([])
        elif line.prices and priced:
            since = block[block.index(priced[-1]) + 1 :]
            if strays := [one for one in since if _is_stray(one)]:
                at = block.index(strays[-1])
                blocks[-1:] = block[:at], block[at:]
        elif _is_unknown(line) and titles and (titles[-1].prices or titles[-1].bare) and not _warns(catalog, line):
            blocks.append([])
        blocks[-1].append(line)
    for block in blocks:
        if any(line.names_gpu or line.prices or _is_unknown(line) for line in block):
            yield block


def _listing(
    catalog: Catalog, block: Sequence[_Line], as_typed: str, place: Place, currency: str | None
) -> tuple[Found, Money]:
    if not (titled := next((line for line in block if line.names_gpu), None)):
        said = quoted(" ".join(as_typed.split()))
        raise _refusal(f"{said} names no card that is known here, or several. Give one model, such as RTX 3090.")
    # The warnings are found again from the name, so it takes in what the other lines say against the card.
    against = (line.text for line in block if line.words and not line.names_gpu and _warns(catalog, line))
    name = ", ".join([titled.text, *against])
    title = read_title(name, catalog.gpu_names)
    gpu = _card(catalog, title, name)
    cards = title.count or 1
    if (title.what == "lot" and not title.count) or cards * gpu.gpus_per_board > GPU_COUNT.high:
        raise _refusal(f"{quoted(name)} reads as several cards. Say how many, up to {GPU_COUNT.high:g}, as in 2x.")
    printed_price = _only_price(block, name, as_typed)
    amount, currency = _amount(catalog, printed_price, currency or place.currency, is_open=not currency)
    values.check_price(catalog, amount, currency)
    amount *= cards if _EACH.search(as_typed) else 1
    before_tax = printed.says_before_tax(" ".join(as_typed.split()))
    if before_tax and place.tax_percent is None:
        raise _refusal(f"The price of {quoted(name)} is before tax. Give the price with tax, or your rate of tax.")
    tax = amount * place.tax_share if before_tax else 0
    shipping = sum(_amount(catalog, price, currency)[0] for line in block for price in line.shipping)
    conditions = {title.condition, *(condition for line in block for condition in line.conditions)} - {None}
    paid = Money(round(amount + tax + shipping, 2), currency)
    quote = {
        "name": name,
        "gpu": gpu.short_name,
        **({"count": count} if (count := cards * gpu.gpus_per_board) > 1 else {}),
        "price": Stored(f"{plain_decimal(paid.amount)} {currency}"),  # it stays that sum if the country changes
        "condition": "new" if conditions == {"new"} else "used",
        "checked": False,
    }
    return Found(quote, *(Money(added, currency) if added else None for added in (shipping, tax))), paid


def _card(catalog: Catalog, title: Title, name: str) -> Gpu:
    """Of a box or a broken card, any of that model: it is listed only to be set aside."""
    if title.what == "too_long":
        raise _refusal(f"It is over {grouped(MOST_CHARACTERS)} characters, and is not read. Paste the title alone.")
    if title.could_be and title.what in ("card", "lot"):
        names = " or the ".join(gpu.short_name for gpu in title.could_be[:6])
        raise _refusal(f"{quoted(name)} could be the {names}. Ask the seller, and add that to the title.")
    if title.what == "unknown":
        raise _refusal(f"{quoted(name)} does not plainly offer one card. Ask the seller what exactly is on sale.")
    of_model = (
        () if title.what in ("card", "lot") else title.could_be or catalog.gpu_names.candidates(title.model or "")
    )
    if not (gpu := title.gpu or next(iter(of_model), None)):
        what = "a laptop" if title.what == "laptop" else f"the {title.model}, which is not in the catalog"
        raise _refusal(f"{quoted(name)} reads as {what}, so it cannot be compared.")
    if not gpu.is_card:
        raise _refusal(f"The {gpu.short_name} is not a card. Give the whole computer as a quote to buy.")
    return gpu


def _only_price(block: Sequence[_Line], name: str, as_typed: str) -> str:
    prices = [price for line in block for price in line.prices] or [price for line in block for price in line.bare]
    if not (prices := list(dict.fromkeys(prices))):
        raise _refusal(f"{quoted(name)} has no price to buy it at. Add one with its currency, such as $750.")
    if len(prices) > 1:
        given = listed([quoted(price) for price in prices[:4]])
        raise _refusal(f"{quoted(name)} has several prices: {given}. Keep the one that you would pay.")
    if bids := _BIDS.search(as_typed):
        said = f"{quoted(name)} is an auction, so its price may rise"
        raise _refusal(f"{said}. Put in the most that you would bid, and delete {quoted(bids[0])}.")
    return prices[0]


def _amount(catalog: Catalog, price: str, currency: str, *, is_open: bool = False) -> tuple[float, str]:
    # No card's price has three decimals, so "1.150 €" is not in doubt.
    plain = re.sub(r"^(\D*\d{1,3})[.,](\d{3})(?![\d.,kK])", r"\1\2", printed.taxed_price(price)[0])
    amount, mark = values.PRICE.parse_money(Stored(plain))
    if (its := values.read_currency(catalog, [mark], currency)) != currency and not is_open:
        said = f"Price {quoted(price)} is in {its}, and your other amounts are in {currency}"
        raise _refusal(f"{said}. Give it in {currency}, or change the country or the currency.")
    return amount, its
