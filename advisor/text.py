"""Figures as people read them."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import NamedTuple

from advisor.outside import printable

SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹", "JPY": "¥"}
_MONTHS = "January February March April May June July August September October November December"
_NUMBER = re.compile(r"(\d+(?:,\d{3})*)(\.\d+)?")
# Not one that is part of a name or a version: "llama-3.1-8b", "PCIe 4.0", "2.13.0".
_NUMBER_IN_WORDS = re.compile(rf"(?<![\w.,-])(?<!PCIe )(?>{_NUMBER.pattern})(?!\.\d)")


class Numerals(NamedTuple):
    """How a locale writes numbers and money. The defaults are what programs and the command line get."""

    decimal_mark: str = "."
    group_mark: str = ","
    upper_group_digits: int = 3  # 2 in India: 1,50,000
    least_grouped_digits: int = 4  # 5 in Spain: 1500, but 15.000
    symbol_after: bool = False
    symbol_gap: str = ""
    mistakable: frozenset[str] = frozenset()  # currencies whose symbol the reader would take for their own


PLAIN = Numerals()
_adopted = PLAIN
_for_now: ContextVar[Numerals] = ContextVar("numerals")


def numerals() -> Numerals:
    """Those in use."""
    return _for_now.get(_adopted)


def adopt_numerals(chosen: Numerals) -> None:
    """For every thread, from now on."""
    global _adopted
    _adopted = PLAIN if chosen == PLAIN else chosen


@contextmanager
def plain_numerals() -> Iterator[None]:
    """For text that is stored, or that programs read. Other threads go on as they were."""
    token = _for_now.set(PLAIN)
    try:
        yield
    finally:
        _for_now.reset(token)


def number(value: float, spec: str = "g") -> str:
    """Like `format`, in the numerals in use."""
    return _in_numerals(format(value, spec))


def grouped(count: float) -> str:
    return number(count, ",")


def localised(text: str, currency: str | None = None) -> str:
    """Words that were written in plain numerals, with their numbers and any money in `currency` in those in use."""
    if numerals() is PLAIN:
        return text
    if currency is None:
        return _NUMBER_IN_WORDS.sub(_respelled, text)
    sign = re.escape(SYMBOLS.get(currency, f"{currency} "))
    parts = re.split(rf"(?<!\w){sign}(\d+(?:,\d{{3}})*(?:\.\d+)?)", text)  # words and amounts, in turn
    return "".join(_priced(localised(part), currency) if at % 2 else localised(part) for at, part in enumerate(parts))


def _in_numerals(digits: str) -> str:
    return digits if numerals() is PLAIN else _NUMBER.sub(_respelled, digits)


def _respelled(match: re.Match[str]) -> str:
    style, whole, fraction = numerals(), match[1], match[2] or ""
    if "," in whole:
        whole = whole.replace(",", "")
        if len(whole) >= style.least_grouped_digits:
            upper, size = whole[:-3], style.upper_group_digits
            groups = [upper[max(end - size, 0) : end] for end in range(len(upper), 0, -size)]
            whole = style.group_mark.join([*reversed(groups), whole[-3:]])
    return whole + fraction.replace(".", style.decimal_mark)


def currency_symbol(currency: str) -> str | None:
    """None where it has none that the reader could not mistake."""
    if currency in numerals().mistakable:
        return "US$" if currency == "USD" else None
    return SYMBOLS.get(currency)


def _priced(digits: str, currency: str, *, or_code: bool = True) -> str:
    style, symbol = numerals(), currency_symbol(currency)
    if not (symbol or or_code):
        return digits
    gap = style.symbol_gap if symbol else style.symbol_gap or " "
    return digits + gap + (symbol or currency) if style.symbol_after else (symbol or currency) + gap + digits


def money(amount: float, currency: str, *, rate: bool = False, short: bool = False, cents: bool = False) -> str:
    """Whole units, but cents for small amounts and for a `rate`. A `short` one fits a chart's axis."""
    if short:
        return _priced(compact(amount), currency, or_code=False)
    decimals = 2 if cents or 0 < abs(amount) < (100 if rate else 10) else 0
    sign = "−" if round(amount, decimals) < 0 else ""
    return sign + _priced(number(abs(amount), f",.{decimals}f"), currency)


def money_in(currency: str) -> Callable[..., str]:
    return partial(money, currency=currency)


def fine_money(amount: float, currency: str) -> str:
    """For what cents are too coarse for."""
    return _priced(figure(amount, 2), currency)


def figure(value: float, digits: int = 3) -> str:
    """`value` to a few significant digits, never in exponent form."""
    if value == 0:
        return "0"
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    text = f"{round(value, decimals):,.{max(decimals, 0)}f}"
    return _in_numerals(text.rstrip("0").rstrip(".") if "." in text else text)


def compact(value: float) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if value >= size:
            return figure(value / size) + suffix
    return figure(value)


def plural(value: float, noun: str, digits: int = 3) -> str:
    text = figure(value, digits)
    return f"{text} {noun}" if text == "1" else f"{text} {noun}s"


def duration(hours: float) -> str:
    if hours < 1:
        return plural(max(round(hours * 60), 1), "minute")
    return plural(hours, "hour", 2) if hours < 100 else plural(hours / 24, "day", 2)


@cache
def month_name(iso_date: str) -> str:
    """Some sources give only a year."""
    return f"{_MONTHS.split()[int(iso_date[5:7]) - 1]} {iso_date[:4]}" if len(iso_date) > 4 else iso_date


def day_name(iso_date: str) -> str:
    """Some sources give only a month."""
    return f"{int(iso_date[8:10])} {month_name(iso_date)}" if iso_date[8:10] else month_name(iso_date)


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[0].upper() + text[1:]


def uncapitalised(text: str) -> str:
    return text[0].lower() + text[1:]


def sentence(clause: str) -> str:
    return f"{capitalised(clause)}."


def pcie_link(generation: int | None, lanes: int | None) -> str:
    """Such as "4.0 x16", with what is unknown left out."""
    return " ".join(([f"{generation}.0"] if generation else []) + ([f"x{lanes}"] if lanes else []))


def one_line(text: str, most: int = 200) -> str:
    """The user's words, without what would move a terminal's cursor."""
    return " ".join(printable(text[:most]).split())


def paragraphs(text: str) -> list[str]:
    """The same for longer text, where only an empty line starts a new one."""
    return list(filter(None, (one_line(part, len(part)) for part in re.split(r"\n\s*\n", text))))
