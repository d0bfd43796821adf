"""Figures as people read them."""

import math
import re
from collections.abc import Sequence
from functools import cache

_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹", "JPY": "¥"}
_JOINERS = "\u200c\u200d"  # some scripts, and emoji, need them
_MONTHS = "January February March April May June July August September October November December"


def _symbol(currency: str) -> str:
    return _SYMBOLS.get(currency, currency + " ")


def money(amount: float, currency: str, *, rate: bool = False, short: bool = False, cents: bool = False) -> str:
    """Whole units, but cents for small amounts and for a `rate`. A `short` one fits a chart's axis."""
    if short:
        return _SYMBOLS.get(currency, "") + compact(amount)
    decimals = 2 if cents or 0 < abs(amount) < (100 if rate else 10) else 0
    sign = "−" if round(amount, decimals) < 0 else ""
    return f"{sign}{_symbol(currency)}{abs(amount):,.{decimals}f}"


def fine_money(amount: float, currency: str) -> str:
    """For what cents are too coarse for."""
    return _symbol(currency) + figure(amount, 2)


def figure(value: float, digits: int = 3) -> str:
    """`value` to a few significant digits, never in exponent form."""
    if value == 0:
        return "0"
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    text = f"{round(value, decimals):,.{max(decimals, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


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
    return f"{int(iso_date[8:10])} {month_name(iso_date)}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[0].upper() + text[1:]


def sentence(clause: str) -> str:
    return f"{capitalised(clause)}."


def pcie_link(generation: int | None, lanes: int | None) -> str:
    """Such as "4.0 x16", with what is unknown left out."""
    return " ".join([f"{generation}.0"] * bool(generation) + [f"x{lanes}"] * bool(lanes))


def one_line(text: str, most: int = 200) -> str:
    """The user's words, without what would move a terminal's cursor."""
    return " ".join("".join(c if c.isprintable() or c in _JOINERS else " " for c in text[:most]).split())


def paragraphs(text: str) -> list[str]:
    """The same for longer text, where only an empty line starts a new one."""
    return list(filter(None, (one_line(part, len(part)) for part in re.split(r"\n\s*\n", text))))
