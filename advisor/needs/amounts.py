"""Amounts as people type them: "1,500", "1.500,00 €", "$2k", "60%", "300M"."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from advisor.errors import InputError, quoted

# The currencies that a sign can stand for, the likeliest first.
CURRENCY_SIGNS = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"),
    "€": ("EUR",),
    "£": ("GBP",),
    "¥": ("JPY", "CNY"),
    "₹": ("INR",),
    "₩": ("KRW",),
    "₺": ("TRY",),
    "₪": ("ILS",),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
}
_CURRENCY_WORDS = {
    "us$": "USD", "c$": "CAD", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "r$": "BRL", "zł": "PLN",
    "kč": "CZK", "euro": "EUR", "euros": "EUR", "dollar": "$", "dollars": "$", "pounds": "GBP",
}  # fmt: skip
_MULTIPLIERS = {
    "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9,
    "t": 1e12, "trillion": 1e12,
}  # fmt: skip
_AMOUNT = re.compile(
    r"(?P<minus>-)?\s*(?P<before>[^\d\s.,+-]*)\s*(?P<sign>[+-])?"
    r"(?P<digits>[\d.,][\d.,' _]*?)(?P<exponent>e[+-]?\d{1,3})?(?:[.,]-)?\s*(?P<after>[^\d.,' _].*)?"
)


@dataclass(frozen=True)
class Amount:
    """What one field accepts. `units` maps each word that may follow the number to its factor."""

    key: str
    label: str
    low: float
    high: float
    example: str
    units: Mapping[str, float] = field(default_factory=dict)
    whole: bool = False
    is_money: bool = False

    def parse(self, value: object) -> float:
        return self.parse_money(value)[0]

    def parse_money(self, value: object) -> tuple[float, str | None]:
        """The number, and the currency code or sign that was typed with it."""
        currency = None
        if isinstance(value, str):
            number, currency = self._read(value)
        elif isinstance(value, int | float) and not isinstance(value, bool):
            number = value
        else:
            raise self._refusal(value)
        if not self.low <= number <= self.high or (self.whole and number != int(number)):
            raise self._refusal(value)
        return float(number), currency

    def _refusal(self, value: object) -> InputError:
        kind = "a whole number" if self.whole else "an amount" if self.is_money else "a number"
        span = f"of {self.low:g} or more" if self.high >= 1e12 else f"from {self.low:g} to {self.high:,.10g}"
        fault = "is missing" if value == "" else f"{quoted(value)} is not accepted"
        message = f"{self.label} {fault}: give {kind} {span}, such as {self.example}."
        return InputError(self.key, message)

    def _read(self, typed: str) -> tuple[float, str | None]:
        text = unicodedata.normalize("NFKC", typed).strip().lower().replace("’", "'").replace("−", "-")
        match = _AMOUNT.fullmatch(text) if len(text) < 60 else None
        if not match:
            raise self._refusal(typed)
        scale, currency = self._read_words(typed, match["before"], match["after"] or "")
        scale *= float("1" + (match["exponent"] or ""))
        if match["minus"] or match["sign"] == "-":
            scale = -scale
        readings = [float(f"{reading * scale:.15g}") for reading in _readings(match["digits"])]
        if not readings:
            raise self._refusal(typed)
        if len(readings) == 2 and not match["exponent"] and self.low <= readings[1] <= self.high:
            first, second = (f"{reading:.15g}" for reading in readings)
            raise InputError(
                self.key,
                f"{self.label} {quoted(typed)} could mean {first} or {second}. "
                f"Write {second} for the larger, or {plain_decimal(readings[0])} for the smaller.",
            )
        return readings[0], currency

    def _read_words(self, typed: str, before: str, after: str) -> tuple[float, str | None]:
        """The factor and the currency that the words around a number give."""
        for word, factor in [("", 1.0), *_MULTIPLIERS.items()]:
            if not after.startswith(word):
                continue
            rest = after.removeprefix(word).strip()
            for unit, unit_factor in [("", 1.0), *self.units.items()]:
                if not rest.endswith(unit):
                    continue
                marks = {currency_mark(mark) for mark in (before, rest.removesuffix(unit).strip()) if mark}
                if not marks or (self.is_money and None not in marks and len(marks - {"$"}) <= 1):
                    return factor * unit_factor, max(filter(None, marks), key=len, default=None)
        raise self._refusal(typed)


def currency_mark(mark: str) -> str | None:
    """A sign or a code, from either or a word in lower case."""
    if mark in CURRENCY_SIGNS:
        return mark
    return _CURRENCY_WORDS.get(mark) or (mark.upper() if re.fullmatch("[a-z]{3}", mark) else None)


def plain_decimal(value: float) -> str:
    """`value` spelled so that it cannot be taken for thousands."""
    text = f"{value:.15g}"
    return text + "0" if re.fullmatch(r"\d+\.\d{3}", text) else text


def _readings(digits: str) -> list[float]:
    """What the digits can mean: nothing, one number, or for "1.500" the decimal and then the thousands."""
    digits = digits.strip()
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
        return [float(digits), float(digits.replace(".", ""))]
    # Groups of two before the last are the Indian way: 1,50,000.
    grouped = re.fullmatch(r"([1-9]\d{0,2}([,.' _])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?", digits)
    if grouped:
        return [float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")]
    if re.fullmatch(r"\d+[.,]?\d*|[.,]\d+", digits):
        return [float(digits.replace(",", "."))]
    return []
