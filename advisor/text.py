"""Figures as people read them, and users' files as people save them."""

import codecs
import math
from pathlib import Path

from advisor.errors import InputError, quoted

_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹", "JPY": "¥"}
_MONTHS = (
    "January February March April May June July August September October November December"
).split()
_MAX_FILE_BYTES = 2**20


def money(amount: float, currency: str, *, rate: bool = False) -> str:
    """Whole units, but cents for small amounts and for a `rate` such as the price of an hour."""
    decimals = 2 if 0 < abs(amount) < (100 if rate else 10) else 0
    sign = "−" if round(amount, decimals) < 0 else ""
    return f"{sign}{_SYMBOLS.get(currency, currency + ' ')}{abs(amount):,.{decimals}f}"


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


def month_name(iso_date: str) -> str:
    return f"{_MONTHS[int(iso_date[5:7]) - 1]} {iso_date[:4]}"


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def read_text_file(path: Path, field: str, label: str) -> str:
    """A small text file in UTF-8, UTF-16 or the Windows encoding."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        why = getattr(error, "strerror", None) or error
        raise InputError(field, f"{label} {quoted(path)} cannot be read: {why}.") from None
    if len(data) > _MAX_FILE_BYTES:
        raise InputError(field, f"{label} {quoted(path)} is over 1 MiB, so it is some other kind of file.")
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if utf16 else ("utf-8-sig", "cp1252"):
        try:
            return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            continue
    raise InputError(field, f"{label} {quoted(path)} is not text. Save it as UTF-8.")
